"""The schema packages of a workspace: who uses each, and how an installed one compares with its source."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from memlint.data.file import DataFile
from memlint.sources.folder import Folder
from memlint.workspace import packages
from memlint.workspace.catalogue import Catalogue
from memlint.workspace.mems import LoadedMount
from memlint.workspace.packages import Located
from memlint.workspace.store import Mount, locate

_STAMP = "install-provenance.json"


class Held(NamedTuple):
    """A package, and what it is to the workspace."""

    located: Located
    # Whether `schema validate` reads it. It does not read the sealed packages of a mem-repo or an archive.
    validated: bool
    # Whether a writable mem runs on it or on a copy of it, or any mem fails for want of it.
    needed: bool = True
    # The mounts that run on it.
    users: Sequence[Mount] = ()
    # Whether the mems run on a copy that says the same. Faults that the two share are mended in the source.
    is_faithful_source: bool = False
    # Whether its errors show elsewhere: at its source, or as the rot of an installation.
    is_covered: bool = False


class Installation:
    """A schema that a writable mem uses, beside its source (`authoring_drift_findings` in the engine's health.rs)."""

    def __init__(self, pin: str, users: Sequence[LoadedMount], catalogue: Catalogue) -> None:
        self.pin = pin
        self.mems = sorted(user.mount.name for user in users)
        # None for a built-in.
        self.copy = next((user.resolved.located for user in users if user.resolved and user.resolved.located), None)
        # The file in which `schema install` noted the folder that it read, and the package that is there now.
        self.stamp = _stamp(pin, catalogue)
        self.stamped_path: str = self.stamp.value["authoring_path"] if self.stamp else ""
        self.source: Located | None = None
        if self.stamp and catalogue.storage.disk.is_folder(folder := locate(catalogue.store.root, self.stamped_path)):
            self.source = catalogue.storage.package(folder, "authored")
        # The stamped path counts from a workspace, which a clone of the mem-repo does not have.
        self.can_reach_source = not (catalogue.store.bare and catalogue.registry)
        # The installed copy, if it has no stamp and would be refused as a source.
        self.rotten = None if self.stamp else _refused_as_source(pin, catalogue)

    @property
    def is_faithful(self) -> bool:
        if not self.source or not self.copy:
            return False
        return self.source.package.content == self.copy.package.content


class Schemas(NamedTuple):
    held: Sequence[Held]
    installations: Sequence[Installation] = ()

    @property
    def folders(self) -> frozenset[str]:
        return frozenset(os.path.dirname(held.located.manifest) for held in self.held)

    def locations(self) -> list[str]:
        """Every file that was read."""
        files = [location for held in self.held for location in held.located.locations]
        return files + [one.stamp.document.path for one in self.installations if one.stamp]


def gather(catalogue: Catalogue, loaded: Sequence[LoadedMount]) -> Schemas:
    by_pin: dict[str, list[LoadedMount]] = {}
    users: dict[str, list[Mount]] = {}
    present = [*catalogue.installed, *catalogue.registered]
    needed: list[Located] = []
    for one in loaded:
        if one.resolved:
            by_pin.setdefault(one.resolved.schema.pin, []).append(one)
            if located := one.resolved.located:
                users.setdefault(located.manifest, []).append(one.mount)
        elif one.anomalies.unresolved and one.anomalies.unresolved.package:
            needed.append(one.anomalies.unresolved.package)
    installations = [
        Installation(pin, group, catalogue)
        for pin, group in sorted(by_pin.items())
        if not all(one.mount.read_only for one in group)
    ]
    needed += [located for one in installations for located in (one.copy, one.source) if located]
    faithful = [one for one in installations if one.is_faithful]
    sources = {one.source.manifest for one in faithful if one.source}
    covered = {one.copy.manifest for one in faithful if one.copy} - sources
    covered |= {one.rotten.manifest for one in installations if one.rotten}
    # Of someone else's package, such as an archive's, only what the engine warns about is passed on.
    foreign = [one.resolved.located for one in loaded if one.resolved and one.resolved.located]
    covered |= users.keys() - {located.manifest for located in (*present, *needed)}

    needed_manifests = {located.manifest for located in needed}
    by_manifest = {located.manifest: located for located in (*foreign, *present, *needed)}
    held = [
        Held(
            located,
            validated=isinstance(located.source, Folder),
            needed=manifest in needed_manifests,
            users=users.get(manifest, ()),
            is_faithful_source=manifest in sources,
            is_covered=manifest in covered,
        )
        for manifest, located in by_manifest.items()
    ]
    return Schemas(held, installations)


def _stamp(pin: str, catalogue: Catalogue) -> DataFile | None:
    file = DataFile.read(Folder(catalogue.folder, catalogue.storage.disk), f"{pin}/{_STAMP}", untyped=True)
    if not file.exists and catalogue.registry:
        file = DataFile.read(catalogue.registry, f"schemas/{pin}/{_STAMP}", untyped=True)
    is_whole = isinstance(file.value, dict) and isinstance(file.value.get("authoring_path"), str)
    return file if is_whole else None


def _refused_as_source(pin: str, catalogue: Catalogue) -> Located | None:
    """`check_package_reauthorable` in the engine's loader.rs."""
    manifest = os.path.join(catalogue.folder, pin, packages.MANIFEST)
    copies = [located for located in catalogue.installed if located.manifest == manifest]
    if not copies:
        path = f"schemas/{pin}/{packages.MANIFEST}"
        copies = [located.reloaded("authored") for located in catalogue.registered if located.files[0] == path]
    return next((copy for copy in copies if not copy.package.schema), None)
