"""A lone `.mem` archive as a workspace, with what `memstead install` would refuse before it reads the entities."""

import os
from collections.abc import Iterator

from memlint.core import limits
from memlint.core.document import Document
from memlint.core.findings import Finding, quote
from memlint.data.file import DataFile, first_undecodable
from memlint.errors import UsageError
from memlint.schema import builtin
from memlint.schema.model import Schema
from memlint.sources.archive import CONFIG, SCHEMA, Archive
from memlint.workspace import packages, sidecars
from memlint.workspace.catalogue import Catalogue
from memlint.workspace.model import LoadOptions, Mem, Target, Workspace
from memlint.workspace.storage import Storage
from memlint.workspace.store import Store

REFUSED = "`memstead install` refuses the archive"
CODE = "ARCHIVE_VALIDATION_FAILED"


def archive_target(path: str, home: Store | None, storage: Storage, options: LoadOptions) -> Target:
    """`home` is the workspace that `install` would add the archive to, if the current folder is in one."""
    try:
        archive = Archive(path, storage.disk, limits.ARCHIVE_ZIPPED_BYTES)
    except OSError as error:
        raise UsageError(f"cannot read {quote(os.path.basename(path))}: {(error.strerror or '').lower()}") from None
    findings = [*container_refusals(archive), *_overwritten(archive)]
    mems = []
    config = DataFile.read(archive, CONFIG, untyped=True)
    if config.exists:
        faults = config.refusals(sidecars.ARCHIVE_CONFIG, "invalid-archive", REFUSED, code=CODE)
        findings += faults
        if not faults and not any(flaw.fatal for flaw in archive.flaws):
            catalogue = Catalogue(home or Store(path, ()), storage, options.schema_paths)
            schema = _schema(archive, config, catalogue, findings)
            if options.schema and schema:
                schema = catalogue.choose(options.schema).schema
            if schema:
                mems.append(Mem(config.value["name"], archive, archive.entity_paths(), schema, False, None))
            findings += _shadowing(archive, config, home, storage) if home else ()
    workspace = Workspace(path, mems, {}, True, findings, archive, archive=True)
    return Target(workspace, frozenset([path]), (archive.location(""),))


def container_refusals(archive: Archive) -> list[Finding]:
    """The faults that also keep a mount from reading the archive's schema."""
    findings = [
        Document(archive.location(member) if member else archive.path, "").finding(
            "invalid-archive", (0, 0), f"{REFUSED}: {problem}", help=help, code=CODE
        )
        for member, problem, help, _ in archive.flaws
    ]
    for path, content in archive.members.items():
        if path.startswith(SCHEMA) or path.endswith(".md"):
            findings += _misencoded(archive.location(path), content)
    shapes = {
        ".memstead/anchors.json": sidecars.ARCHIVE_ANCHORS,
        ".memstead/checks.json": sidecars.checks(archive.members),
        ".memstead/proposals.json": sidecars.PROPOSALS,
    }
    for path, shape in shapes.items():
        file = DataFile.read(archive, path)
        if file.exists and (archive.members[path].strip() or shape is not sidecars.ARCHIVE_ANCHORS):
            findings += file.refusals(shape, "invalid-archive", REFUSED, code=CODE)
    return findings


def _overwritten(archive: Archive) -> Iterator[Finding]:
    for name in dict.fromkeys(archive.overwritten):
        message = f"the archive holds {quote(name)} more than once, and the engine drops all but the last"
        yield Document(archive.path, "").finding("dropped-text", (0, 0), message, help="remove or rename the others")


def _misencoded(location: str, content: bytes) -> Iterator[Finding]:
    if (offset := first_undecodable(content)) is not None:
        document = Document(location, content.decode("utf-8-sig", "replace"))
        message = f"{REFUSED}: this file is not UTF-8"
        yield document.finding("invalid-archive", (offset, offset + 1), message, help="save it as UTF-8", code=CODE)


def _schema(archive: Archive, config: DataFile, catalogue: Catalogue, findings: list[Finding]) -> Schema | None:
    """The embedded schema, else the one that the pin names. Adds to `findings` why there is none."""
    pin = config.value["schema"].strip()
    files = [path for path in archive.members if path.startswith(SCHEMA)]
    code = "EMBEDDED_SCHEMA_INVALID"
    if not files:
        resolved = catalogue.resolve(pin)
        if resolved and (resolved.located or pin != builtin.MEMORY_KINDS):
            return resolved.schema
        code, problem = "SCHEMA_NOT_FOUND", f"it embeds no schema, and the engine has no {quote(pin)}"
        help = catalogue.advice(pin)
    elif SCHEMA + packages.MANIFEST not in files:
        problem, help = f"its schema has no `{packages.MANIFEST}`", "export the mem again"
    else:
        package = packages.load_sealed(archive, SCHEMA, files).package
        if not package.schema:
            reported = {finding.place.path for finding in findings}
            findings += [
                finding._replace(rule="invalid-archive", code=code, message=f"{REFUSED}: {finding.message}")
                for finding in package.findings
                if finding.place.path not in reported
            ]
            return None
        if package.schema.pin == pin:
            return package.schema
        problem = f"it pins {quote(pin)} and embeds {quote(package.schema.pin)}"
        help = f"change the pin to {quote(package.schema.pin)}, or export the mem again"
    rule = "unloadable-mem" if code == "SCHEMA_NOT_FOUND" else "invalid-archive"
    findings.append(config.finding(rule, ("schema",), f"{REFUSED}: {problem}", help=help, code=code))
    return None


def _shadowing(archive: Archive, config: DataFile, home: Store, storage: Storage) -> Iterator[Finding]:
    name = config.value["name"]
    for mount in home.mounts:
        if mount.name == name and not mount.read_only:
            # Checking an archive in the workspace that exported it is the usual way to publish.
            exported = not archive.members.keys().isdisjoint(storage.open(mount, home.bare).paths)
            yield config.finding(
                "invalid-archive",
                ("name",),
                f"{REFUSED} in this workspace, which has a writable mem named {quote(name)}",
                help="install it in another workspace, or rename that mem with `memstead mem rename`",
                code="READ_MEM_SHADOWS_WRITABLE",
                details={"archive_name": name, "shadows_writable": name},
                severity="warning" if exported else None,
            )
