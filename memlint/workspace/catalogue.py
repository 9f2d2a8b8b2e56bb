"""Resolves a pin to a schema, through the places that the engine searches and the user's `schema-paths`.

The engine's side is `load_workspace_schemas_with_failures` and `resolve` in its boot.rs.
"""

import os
from collections.abc import Sequence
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
from memlint.sources.boundary import leaves_repository
from memlint.sources.disk import resolve
from memlint.workspace import packages
from memlint.workspace.packages import Located
from memlint.workspace.storage import Storage
from memlint.workspace.store import MEM_REPO, Store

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
        folders = packages.folders_in(self.folder, self.storage.disk)
        return [self.storage.package(folder, "authored") for folder in folders]

    @cached_property
    def registry(self) -> "Branch | None":
        checkouts = (mount.path for mount in self.store.mounts if mount.checkout and self.store.bare)
        gitdir = next(checkouts, os.path.join(self.store.root, MEM_REPO, ".git"))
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
            self.storage.package(folder, packages.tier_of(folder, disk))
            for path in self._schema_paths
            for folder in ([path] if packages.has_manifest(path, disk) else packages.folders_in(path, disk))
        ]

    @cached_property
    def broken_in_registry(self) -> Located | None:
        return next((located for located in self.registered if not located.package.schema), None)

    def resolve(self, pin: str, embedded: Located | None = None) -> Resolved | None:
        own = _by_pin([embedded] if embedded else [])
        if resolved := self._engine_pins.get(pin) or own.get(pin) or self._supplied_pins.get(pin):
            return resolved
        schema = builtin.load(pin)
        return Resolved(schema) if schema else None

    def choose(self, schema: str) -> Resolved:
        """The schema that `--schema` names."""
        disk = self.storage.disk
        folder = resolve(os.path.dirname(schema) if os.path.basename(schema) == packages.MANIFEST else schema)
        if packages.has_manifest(folder, disk):
            located = self.storage.package(folder, packages.tier_of(folder, disk))
            if located.package.schema:
                return Resolved(located.package.schema, located)
            [first, *_] = located.package.errors
            if leaves_repository(schema) or leaves_repository(first.place.path):
                problem = f"the schema in {quote(schema, 200)} does not load, and has files outside the repository"
                raise UsageError(f"{problem}; to see more, give the folder in which they really lie")
            where = f"{os.path.basename(first.place.path)}:{first.place.line}"
            raise UsageError(f"the schema in {quote(schema, 200)} does not load ({where}: {first.message})")
        if resolved := self.resolve(schema.strip()):
            return resolved
        if is_pin(schema):
            problem = f"there is no schema {quote(schema, 200)}"
        else:
            problem = f"{quote(schema, 200)} is neither a pin nor a folder with a `{packages.MANIFEST}`"
        raise UsageError(f"--schema: {problem}; {self.advice(schema.strip())}")

    def broken(self, pin: str) -> Located | None:
        """The installed or supplied package that would have this pin if it loaded."""
        name = pin.partition("@")[0]
        return self._broken_pins.get(pin) or self._broken_pins.get(f"{name}@")

    def advice(self, pin: str) -> str:
        """What to do about a pin that does not resolve."""
        from memlint.core.suggest import nearest

        known = [*self._engine_pins, *self._supplied_pins, *builtin.pins(), builtin.MEMORY_KINDS]
        name, _, version = pin.partition("@")
        names = [other.partition("@")[0] for other in known]
        meant = name if name in names else nearest(name, names)
        closest: str | None = f"{meant}@{version}"
        if closest not in known:
            closest = newest(meant, known) if meant else nearest(pin, known)
        supply = (
            f"for a schema of your own, or one newer than Memstead {ENGINE_VERSION}, "
            "run `memstead schema install` on its package or list its folder in the `schema-paths` setting"
        )
        return f"the nearest known pin is {quote(closest)}; {supply}" if closest else supply

    @cached_property
    def _engine_pins(self) -> dict[str, Resolved]:
        # The engine reads the registry's packages all or none.
        return _by_pin(self.installed if self.broken_in_registry else [*self.installed, *self.registered])

    @cached_property
    def _supplied_pins(self) -> dict[str, Resolved]:
        return _by_pin(self.supplied)

    @cached_property
    def _broken_pins(self) -> dict[str, Located]:
        broken = [located for located in (*self.installed, *self.supplied) if not located.package.schema]
        return {_claimed_pin(located): located for located in reversed(broken)}


def newest(name: str, pins: Sequence[str]) -> str | None:
    versions = (pin for pin in pins if pin.partition("@")[0] == name and is_pin(pin))
    return max(versions, key=lambda pin: precedence(pin.partition("@")[2]), default=None)


def _by_pin(candidates: Sequence[Located]) -> dict[str, Resolved]:
    """Those that load. Of two with one pin, the first wins."""
    found: dict[str, Resolved] = {}
    for located in candidates:
        if schema := located.package.schema:
            found.setdefault(schema.pin, Resolved(schema, located))
    return found


def _claimed_pin(located: Located) -> str:
    """The engine reads the name and version of a broken package from its unindented lines. No version fits any."""
    # To the engine, a package that is past one of memlint's limits may not be broken at all.
    if located.package.pin and located.package.is_over_limit:
        return located.package.pin
    try:
        lines = located.source.read(located.files[0], limits.SCHEMA_FILE_BYTES).decode().split("\n")
    except (OSError, UnicodeDecodeError):
        return ""

    def value(key: str) -> str:
        line = next((line for line in lines if line.startswith(key)), "")
        return line.removeprefix(key).strip().strip('"')

    return f"{value('name:')}@{value('version:')}"
