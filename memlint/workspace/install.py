"""A lone `.mem` archive as a workspace, with what `memstead install` would refuse before it reads the entities.

The engine's side is `validate_impl` in validator/mod.rs and `extract_entries` in validator/archive.rs.
"""

import os
from collections.abc import Iterator

from memlint.core import limits
from memlint.core.document import Document
from memlint.core.findings import quote
from memlint.data.file import DataFile, first_undecodable, to_text
from memlint.errors import UsageError
from memlint.schema import builtin
from memlint.schema.model import Schema
from memlint.sources.archive import CONFIG, SCHEMA, Archive
from memlint.workspace import packages, sidecars
from memlint.workspace.catalogue import Catalogue
from memlint.workspace.model import LoadOptions, Mem, Target, Workspace
from memlint.workspace.packages import Located
from memlint.workspace.storage import Storage
from memlint.workspace.store import LoadError, Store, load_errors

CODE = "ARCHIVE_VALIDATION_FAILED"
SCHEMA_CODE = "EMBEDDED_SCHEMA_INVALID"
_ANCHORS = ".memstead/anchors.json"


class LoneArchive:
    def __init__(self, source: Archive, home: Store, storage: Storage, options: LoadOptions) -> None:
        """`home` is the workspace that `install` would add the archive to."""
        self.source = source
        self.config = DataFile.read(source, CONFIG, untyped=True)
        config_errors = load_errors(self.config, sidecars.ARCHIVE_CONFIG, CODE) if self.config.exists else []
        self.errors = [*container_errors(source), *config_errors]
        self.mem: Mem | None = None
        # The embedded package if it does not load, and the error if there is none and the pin does not resolve.
        self.broken_package: Located | None = None
        self.unresolved: LoadError | None = None
        # The entity files of the writable mem in `home` that has the archive's name, if there is one.
        self.shadowed_paths: set[str] | None = None
        if not self.config.exists or config_errors or any(flaw.fatal for flaw in source.flaws):
            return
        name = self.config.value["name"]
        catalogue = Catalogue(home, storage, options.schema_paths)
        if schema := self._schema(self.config.value["schema"].strip(), catalogue):
            schema = catalogue.choose(options.schema).schema if options.schema else schema
            self.mem = Mem(name, source, source.entity_paths(), schema, False, None, is_archive=True)
        for mount in home.mounts:
            if mount.name == name and not mount.read_only:
                self.shadowed_paths = set(storage.open(mount, home.bare).paths)

    def _schema(self, pin: str, catalogue: Catalogue) -> Schema | None:
        """The embedded schema, else the one that the pin names (`check_embedded_schema` in validator/mod.rs)."""
        files = [path for path in self.source.members if path.startswith(SCHEMA)]
        if not files:
            resolved = catalogue.resolve(pin)
            if resolved and (resolved.located or pin != builtin.MEMORY_KINDS):
                return resolved.schema
            problem = f"it contains no schema, and the engine does not know {quote(pin)}"
            self.unresolved = self._at_pin(problem, catalogue.advice(pin), "SCHEMA_NOT_FOUND")
            return None
        if SCHEMA + packages.MANIFEST not in files:
            self.errors.append(self._at_pin(f"its schema has no `{packages.MANIFEST}`", "export the mem again"))
            return None
        located = packages.load_sealed(self.source, SCHEMA, files)
        schema = located.package.schema
        if not schema:
            self.broken_package = located
        elif schema.pin != pin:
            help = f"change the pin to {quote(schema.pin)}, or export the mem again"
            self.errors.append(self._at_pin(f"it pins {quote(pin)}, but the schema in it is {quote(schema.pin)}", help))
            return None
        return schema

    def _at_pin(self, problem: str, help: str, code: str = SCHEMA_CODE) -> LoadError:
        return LoadError(self.config.document, self.config.span(("schema",)), problem, help, code, self.config.content)


def archive_target(path: str, home: Store | None, storage: Storage, options: LoadOptions) -> Target:
    """`home` is the workspace that the current folder is in, if any."""
    try:
        source = Archive(path, storage.disk, limits.ARCHIVE_ZIPPED_BYTES)
    except OSError as error:
        raise UsageError(f"cannot read {quote(os.path.basename(path))}: {(error.strerror or '').lower()}") from None
    store = Store(path, ())
    archive = LoneArchive(source, home or store, storage, options)
    workspace = Workspace(store, source, [archive.mem] if archive.mem else [], bare=True)
    workspace.archive = archive
    return Target(workspace, [path], [source.location("")])


def container_errors(archive: Archive) -> list[LoadError]:
    """The errors that also keep a mount from reading the archive's schema."""
    return [*_flaws(archive), *_misencoded(archive), *_sidecar_errors(archive)]


def _flaws(archive: Archive) -> Iterator[LoadError]:
    for member, problem, help, _ in archive.flaws:
        document = Document(archive.location(member) if member else archive.path, "")
        yield LoadError(document, (0, 0), problem, help, CODE, archive.members.get(member or "", b""))


def _misencoded(archive: Archive) -> Iterator[LoadError]:
    for path, content in archive.members.items():
        is_text = path.startswith(SCHEMA) or path.endswith(".md")
        if is_text and (offset := first_undecodable(content)) is not None:
            document = Document(archive.location(path), to_text(content))
            yield LoadError(document, (offset, offset + 1), "this file is not UTF-8", "save it as UTF-8", CODE, content)


def _sidecar_errors(archive: Archive) -> Iterator[LoadError]:
    shapes = {
        _ANCHORS: sidecars.ARCHIVE_ANCHORS,
        ".memstead/checks.json": sidecars.checks(archive.members),
        ".memstead/proposals.json": sidecars.PROPOSALS,
    }
    for path, shape in shapes.items():
        file = DataFile.read(archive, path)
        # The engine takes blank anchors for none.
        if file.exists and (path != _ANCHORS or file.content.strip()):
            yield from load_errors(file, shape, CODE)
