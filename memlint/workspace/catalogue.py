"""Resolves a pin to a schema, through the places that the engine searches and the user's `schema-paths`."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memlint import ENGINE_VERSION
from memlint.core import limits
from memlint.core.findings import quote
from memlint.errors import UsageError
from memlint.schema import builtin
from memlint.schema.model import Schema
from memlint.schema.versions import is_pin, precedence
from memlint.sources.disk import resolve
from memlint.workspace import packages
from memlint.workspace.packages import Located
from memlint.workspace.storage import Storage
from memlint.workspace.store import Store

if TYPE_CHECKING:
    from memlint.sources.git import Branch


class Resolved(NamedTuple):
    schema: Schema
    # None for a built-in.
    located: Located | None = None


class Catalogue:
    def __init__(self, store: Store, storage: Storage, schema_paths: Sequence[str]) -> None:
        self.store = store
        self.storage = storage
        self.folder = os.path.join(store.root, ".memstead", "schemas")
        self._schema_paths = schema_paths

    @cached_property
    def installed(self) -> list[Located]:
        disk = self.storage.disk
        return [packages.load_folder(folder, disk, "installed") for folder in packages.folders_in(self.folder, disk)]

    @cached_property
    def registry(self) -> "Branch | None":
        checkouts = (mount.path for mount in self.store.mounts if mount.checkout and self.store.bare)
        gitdir = next(checkouts, os.path.join(self.store.root, "mem-repo", ".git"))
        if os.path.isdir(gitdir):
            # A repository that cannot be read is reported for the mems that it holds.
            with suppress(UsageError):
                return self.storage.registry(gitdir, remote=self.store.bare)
        return None

    @cached_property
    def registered(self) -> list[Located]:
        """The packages on the mem-repo's registry branch."""
        if not self.registry:
            return []
        files: dict[str, set[str]] = {}
        for path in self.registry.blobs:
            if path.startswith("schemas/") and path.count("/") > 1:
                files.setdefault(f"schemas/{path.split('/')[1]}/", set()).add(path)
        whole = ((prefix, paths) for prefix, paths in files.items() if prefix + packages.MANIFEST in paths)
        return [packages.load_sealed(self.registry, prefix, paths) for prefix, paths in whole]

    @cached_property
    def supplied(self) -> list[Located]:
        disk = self.storage.disk
        return [
            packages.load_standalone(folder, disk)
            for path in self._schema_paths
            for folder in ([path] if packages.has_manifest(path, disk) else packages.folders_in(path, disk))
        ]

    def resolve(self, pin: str, embedded: Located | None = None) -> Resolved | None:
        for located in self._candidates(embedded):
            if located.package.schema and located.package.schema.pin == pin:
                return Resolved(located.package.schema, located)
        schema = builtin.load(pin)
        return Resolved(schema) if schema else None

    def choose(self, schema: str) -> Resolved:
        """The schema that `--schema` names."""
        disk = self.storage.disk
        folder = resolve(os.path.dirname(schema) if os.path.basename(schema) == packages.MANIFEST else schema)
        if packages.has_manifest(folder, disk):
            located = packages.load_standalone(folder, disk)
            if located.package.schema:
                return Resolved(located.package.schema, located)
            [first, *_] = located.package.findings
            where = f"{os.path.basename(first.place.path)}:{first.place.line}"
            raise UsageError(f"the schema in {quote(schema, 200)} does not load ({where}: {first.message})")
        if resolved := self.resolve(schema.strip()):
            return resolved
        problem = (
            "there is no schema" if is_pin(schema) else f"neither a pin nor a folder with a `{packages.MANIFEST}`:"
        )
        raise UsageError(f"--schema: {problem} {quote(schema, 200)}; {self.advice(schema.strip())}")

    def broken(self, pin: str) -> Located | None:
        """The installed or supplied package that would have this pin if it loaded."""
        for located in (*self.installed, *self.supplied):
            if not located.package.schema and _claims(located, pin):
                return located
        return None

    def advice(self, pin: str) -> str:
        """What to do about a pin that does not resolve."""
        from memlint.core.suggest import nearest

        loaded = (located.package.schema for located in self._candidates(None))
        known = [*(schema.pin for schema in loaded if schema), *builtin.pins(), builtin.MEMORY_KINDS]
        name = pin.partition("@")[0]
        names = [other.partition("@")[0] for other in known]
        meant = name if name in names else nearest(name, names)
        exact = f"{meant}@{pin.partition('@')[2]}"
        closest = exact if exact in known else newest(meant, known) if meant else nearest(pin, known)
        supply = (
            f"for a schema of your own, or one newer than Memstead {ENGINE_VERSION}, "
            "run `memstead schema install` on its package or list its folder in the `schema-paths` setting"
        )
        return f"the nearest known pin is {quote(closest)}; {supply}" if closest else supply

    def _candidates(self, embedded: Located | None) -> Iterator[Located]:
        yield from self.installed
        # The engine reads the registry's packages all or none.
        if all(located.package.schema for located in self.registered):
            yield from self.registered
        if embedded:
            yield embedded
        yield from self.supplied


def newest(name: str, pins: Sequence[str]) -> str | None:
    versions = (pin for pin in pins if pin.partition("@")[0] == name and is_pin(pin))
    return max(versions, key=lambda pin: precedence(pin.partition("@")[2]), default=None)


def _claims(located: Located, pin: str) -> bool:
    """The engine reads the name and version of a broken package from its unindented lines."""
    try:
        lines = located.source.read(located.files[0], limits.SCHEMA_FILE_BYTES).decode().split("\n")
    except (OSError, UnicodeDecodeError):
        return False
    name, version = (
        next((line[len(key) :].strip().strip('"') for line in lines if line.startswith(key)), "")
        for key in ("name:", "version:")
    )
    return pin == f"{name}@{version or pin.partition('@')[2]}"
