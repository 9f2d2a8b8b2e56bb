"""Loads one mount, as `from_mounts_inner` in the engine's boot.rs does, and records whatever is amiss in it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from memlint import ENGINE_VERSION
from memlint.core import limits
from memlint.core.findings import quote
from memlint.data.file import DataFile
from memlint.data.shapes import Keys
from memlint.schema import builtin
from memlint.schema.versions import is_version, precedence
from memlint.sources.folder import Folder
from memlint.workspace import formats
from memlint.workspace.catalogue import Catalogue, Resolved, newest
from memlint.workspace.model import Mem
from memlint.workspace.packages import Located, load_sealed
from memlint.workspace.storage import Quarantine
from memlint.workspace.store import LoadError, Mount, load_errors

ANCHORS = ".memstead/anchors.json"
# `check_config` in the engine's config.rs refuses these, and it runs only on a mem that has no workspace.
_RETIRED_KEYS = ("name", "types", "deps", "belongsTo")


class Pin(NamedTuple):
    """A pin, and where it is written."""

    text: str
    file: DataFile
    keys: Keys


class MountAnomalies(NamedTuple):
    """What the engine refuses, discards or warns about in one mount. In a healthy one every field is empty."""

    # The reasons why there is no mem, of which at most one is set.
    unbacked: Quarantine | None = None
    unpinned: bool = False
    unresolved: Quarantine | None = None

    config_errors: Sequence[LoadError] = ()
    anchors_errors: Sequence[LoadError] = ()
    retired_keys: Sequence[str] = ()
    # The config's pin, where the mount has another.
    overriding_pin: str | None = None
    # The pin of a later version of the built-in schema.
    newer_pin: str | None = None
    # Whether the schema is the one that comes with memlint, and which the engine does not have.
    uninstalled: bool = False
    # The release that last wrote the mem, where it is not the one that memlint models.
    other_engine: str | None = None
    # The folders of the mem that could not be listed.
    unlisted: Mapping[str, OSError] = {}
    empty: bool = False


class LoadedMount:
    def __init__(self, mount: Mount, catalogue: Catalogue, chosen: Resolved | None) -> None:
        """`chosen` replaces the mount's schema."""
        self.mount = mount
        self._catalogue = catalogue
        self.opened = catalogue.storage.open(mount, catalogue.store.bare)
        file = self.opened.config
        config_errors = load_errors(file, formats.CONFIG) if file and file.exists else []
        # The engine keeps all of a config, or nothing.
        self.config: dict[str, Any] = file.value if file and file.exists and not config_errors else {}
        self._settled_pin = self._config_pin() or self._mount_pin("schema", mount.pin)
        self.pin = self._mount_pin("migration_target", mount.migration_target) or self._settled_pin
        self.resolved: Resolved | None = None
        # Those of a writable mem, if it has any and the engine can read them.
        self.anchors: DataFile | None = None
        self.anomalies = MountAnomalies(
            config_errors=config_errors, overriding_pin=self._overriding_pin(), other_engine=self._other_engine()
        )
        # The engine names a missing pin or schema before missing storage, but storage is what must be restored first.
        if self.opened.quarantine:
            self.anomalies = self.anomalies._replace(unbacked=self.opened.quarantine)
        elif chosen:
            self.resolved = chosen
        elif self.pin:
            self._resolve(self.pin.text)
        else:
            self.anomalies = self.anomalies._replace(unpinned=True)
        if self.resolved:
            self._inspect_contents()

    def mem(self) -> Mem | None:
        mount, source = self.mount, self.opened.source
        if not self.resolved or not source:
            return None
        grants = self._catalogue.store.grants.of(mount.name)
        is_archive = mount.storage in ("archive", "cached-archive")
        mem = Mem(
            mount.name, source, self.opened.paths, self.resolved.schema, mount.read_only, grants, is_archive=is_archive
        )
        previous = self.previous
        return mem._replace(previous_pin=self._previous_pin(), previous_schema=previous.schema if previous else None)

    @property
    def previous(self) -> Resolved | None:
        """The schema that the mem is leaving, while it migrates."""
        pin = self._previous_pin()
        return self._catalogue.resolve(pin) if pin else None

    def _previous_pin(self) -> str | None:
        settled = self._settled_pin
        if not settled or self.mount.migration_target in (None, settled.text):
            return None
        return settled.text

    def _config_pin(self) -> Pin | None:
        file, pin = self.opened.config, self.config.get("schema")
        return Pin(pin.strip(), file, ("schema",)) if file and pin else None

    def _mount_pin(self, key: str, pin: str | None) -> Pin | None:
        return Pin(pin, self.mount.file, (*self.mount.keys, key)) if pin else None

    def _overriding_pin(self) -> str | None:
        if self._settled_pin and self.mount.pin not in (None, self._settled_pin.text):
            return self._settled_pin.text
        return None

    def _other_engine(self) -> str | None:
        stamp = self.config.get("mutationStamp")
        if not stamp or self.mount.read_only:
            return None
        version: str = stamp["engineVersion"]
        return version if is_version(version) and precedence(version) != precedence(ENGINE_VERSION) else None

    def _resolve(self, pin: str) -> None:
        embedded = self._embedded()
        self.resolved = self._catalogue.resolve(pin, embedded)
        if not self.resolved:
            self.anomalies = self.anomalies._replace(unresolved=self._why_unresolved(pin, embedded))
        elif not self.resolved.located and not self.mount.read_only:
            latest = newest(pin.partition("@")[0], builtin.pins())
            self.anomalies = self.anomalies._replace(
                newer_pin=None if latest == pin else latest,
                uninstalled=pin == builtin.MEMORY_KINDS and not self._catalogue.store.bare,
            )

    def _embedded(self) -> Located | None:
        """An archive's own schema (`embedded_archive_schemas` in boot.rs)."""
        if not self.opened.embedded:
            return None
        from memlint.sources.archive import SCHEMA, Archive
        from memlint.workspace.install import container_errors

        archive = self.opened.source
        assert isinstance(archive, Archive)
        return None if container_errors(archive) else load_sealed(archive, SCHEMA, self.opened.embedded)

    def _why_unresolved(self, pin: str, embedded: Located | None) -> Quarantine:
        code, name, repair = "SCHEMA_NOT_FOUND", quote(pin), "correct the errors in that package"
        if broken := self._catalogue.broken(pin):
            return Quarantine("SCHEMA_LOAD_FAILED", f"the package of {name} does not load", repair, package=broken)
        if broken := self._catalogue.broken_in_registry:
            problem = f"{name} is not found, because one broken package in the mem-repo keeps all of them from loading"
            return Quarantine(code, problem, repair, package=broken)
        if embedded and not embedded.package.schema:
            return Quarantine(code, "the schema in its archive does not load", repair, package=embedded)
        if self.opened.embedded and not embedded:
            problem = f"{name} is not found, as the engine ignores the schema in an archive that `install` refuses"
            return Quarantine(code, problem, "run `memlint check` on the archive to see why")
        return Quarantine(code, f"there is no schema {name}", self._catalogue.advice(pin))

    def _inspect_contents(self) -> None:
        mount, source = self.mount, self.opened.source
        unlisted = source.unlisted if isinstance(source, Folder) else {}
        is_bare_folder = self._catalogue.store.bare and mount.storage == "folder"
        self.anomalies = self.anomalies._replace(
            unlisted=unlisted,
            empty=not (self.opened.paths or unlisted or mount.storage == "in-memory"),
            anchors_errors=self.load_anchors(),
            retired_keys=[key for key in _RETIRED_KEYS if is_bare_folder and key in self.config],
        )

    def load_anchors(self) -> list[LoadError]:
        if self.mount.read_only or not self.opened.source:
            return []
        file = DataFile.read(self.opened.source, ANCHORS, limits.ANCHORS_BYTES)
        self.anchors = None
        if not file.exists:
            return []
        from memlint.workspace import sidecars

        errors = load_errors(file, sidecars.ANCHORS, "ANCHORS_SIDECAR_UNREADABLE")
        self.anchors = None if errors else file
        return errors
