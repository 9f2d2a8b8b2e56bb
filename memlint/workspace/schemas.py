"""Findings about the schema packages of a workspace: their refusals, and their drift from where they were written."""

import os
from collections.abc import Iterator, Sequence

from memlint.core.findings import Finding, Related, quote
from memlint.data.file import DataFile
from memlint.sources.folder import Folder
from memlint.workspace import packages
from memlint.workspace.catalogue import Catalogue
from memlint.workspace.mems import Loading
from memlint.workspace.packages import Located
from memlint.workspace.store import locate

_STAMP = "install-provenance.json"


def review(catalogue: Catalogue, loadings: Sequence[Loading]) -> tuple[list[Finding], frozenset[str]]:
    """The findings, and the folders of the packages that they cover."""
    users: dict[str, list[Loading]] = {}
    for loading in loadings:
        if loading.resolved:
            users.setdefault(loading.resolved.schema.pin, []).append(loading)
    drifts = [_Drift(pin, mems, catalogue) for pin, mems in sorted(users.items()) if _has_writer(mems)]
    findings = [finding for drift in drifts for finding in drift.findings()]
    findings += [finding for loading in loadings for finding in _headings(loading)]

    used = {located.manifest: located for drift in drifts if (located := drift.located)}
    blamed = {located.manifest: located for loading in loadings if (located := loading.blamed)}
    authored = {drift.authored.manifest: drift.authored for drift in drifts if drift.authored}
    # A fault that an installed copy shares with its source is mended in the source.
    copies = {drift.located.manifest for drift in drifts if drift.located and drift.is_faithful}
    sources = {drift.authored.manifest for drift in drifts if drift.authored and drift.is_faithful}
    installed = {located.manifest: located for located in (*catalogue.installed, *catalogue.registered)}
    reviewed = installed | blamed | used | authored
    rotten = {finding.place.path for finding in findings if finding.code == "SCHEMA_UNSTAMPED_SOURCE_ROT"}
    for manifest, located in reviewed.items():
        if manifest in copies - sources or not rotten.isdisjoint(map(located.source.location, located.files)):
            continue
        refusals = _refusals(located, headings=manifest not in used and manifest not in sources)
        in_use = manifest in used or manifest in blamed or manifest in authored
        findings += refusals if in_use else [finding._replace(severity="warning") for finding in refusals]
    return findings, frozenset(map(os.path.dirname, reviewed))


def _has_writer(mems: Sequence[Loading]) -> bool:
    return not all(loading.mount.read_only for loading in mems)


def _refusals(located: Located, headings: bool) -> list[Finding]:
    """What `schema validate` would refuse. It does not read the sealed packages of a mem-repo or an archive."""
    package = located.package
    gates = package.gate_findings() if isinstance(located.source, Folder) else []
    return [finding for finding in (*package.findings, *gates) if headings or finding.rule != "heading-roundtrip"]


def _headings(loading: Loading) -> Iterator[Finding]:
    if not loading.resolved or not loading.resolved.located:
        return
    for finding in loading.resolved.located.package.heading_findings():
        severity = "warning" if loading.mount.read_only else finding.severity
        yield finding._replace(details={"mem": loading.mount.name, **finding.details}, severity=severity)


class _Drift:
    """A schema in use, against the folder that `schema install` took it from."""

    def __init__(self, pin: str, mems: Sequence[Loading], catalogue: Catalogue) -> None:
        self.pin = pin
        self.catalogue = catalogue
        self.mems = sorted(loading.mount.name for loading in mems)
        self.located = next(filter(None, (loading.resolved and loading.resolved.located for loading in mems)), None)
        self.stamp = self._stamp()
        self.authored: Located | None = None
        if self.stamp and catalogue.storage.disk.is_folder(folder := locate(catalogue.store.root, self.stamped_path)):
            self.authored = packages.load_folder(folder, catalogue.storage.disk, "installed")

    @property
    def stamped_path(self) -> str:
        assert self.stamp
        return str(self.stamp.value["authoring_path"])

    @property
    def is_faithful(self) -> bool:
        return bool(self.authored and self.located and self.authored.package.content == self.located.package.content)

    def findings(self) -> Iterator[Finding]:
        name = quote(self.pin)
        if not self.stamp:
            yield from self._rot()
        elif self.catalogue.store.bare and self.catalogue.registry:
            # The path counts from a workspace that a clone of the mem-repo does not have.
            return
        elif not self.authored:
            message = f"{name} was installed from {quote(self.stamped_path)}, which is no longer a folder"
            help = "restore the folder, or run `memstead schema install` on its new place"
            yield self._at_stamp("SCHEMA_AUTHORING_SOURCE_MISSING", message, help)
        elif not self.is_faithful:
            change = "has changed" if self.authored.package.schema else "no longer loads"
            message = f"{quote(self.stamped_path)} {change}, and the engine still runs on its installed copy, {name}"
            help = "undo the change, or give it a new version, run `memstead schema install` and move the pin"
            yield self._at_stamp("SCHEMA_AUTHORING_SOURCE_DIVERGED", message, help)

    def _stamp(self) -> DataFile | None:
        catalogue = self.catalogue
        file = DataFile.read(Folder(catalogue.folder, catalogue.storage.disk), f"{self.pin}/{_STAMP}", untyped=True)
        if not file.exists and catalogue.registry:
            file = DataFile.read(catalogue.registry, f"schemas/{self.pin}/{_STAMP}", untyped=True)
        return file if isinstance(file.value, dict) and isinstance(file.value.get("authoring_path"), str) else None

    def _at_stamp(self, code: str, message: str, help: str) -> Finding:
        assert self.stamp
        details = {"schema_ref": self.pin, "stamped_path": self.stamped_path, "mems": self.mems}
        return self.stamp.finding("schema-drift", ("authoring_path",), message, help=help, code=code, details=details)

    def _rot(self) -> Iterator[Finding]:
        catalogue = self.catalogue
        manifest = os.path.join(catalogue.folder, self.pin, packages.MANIFEST)
        copy = next((located for located in catalogue.installed if located.manifest == manifest), None)
        for located in catalogue.registered if copy is None else ():
            if located.files[0] == f"schemas/{self.pin}/{packages.MANIFEST}":
                copy = located.reloaded("installed")
        if copy is None or copy.package.schema:
            return
        first, *others = copy.package.findings
        yield first._replace(
            rule="schema-drift",
            severity="warning",
            message=f"the installed copy of {quote(self.pin)} could not be installed again: {first.message}",
            code="SCHEMA_UNSTAMPED_SOURCE_ROT",
            details={"schema_ref": self.pin, "mems": self.mems},
            related=tuple(Related(finding.place, finding.message) for finding in others),
            fix=None,
        )
