"""A loaded workspace: its mems, what each may link to, and what went wrong while loading."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from memlint.core.findings import Finding
from memlint.schema.model import Schema
from memlint.sources.source import Source

# Why a mounted mem is absent. One that is unloadable has a finding of its own.
SKIPPED = "skipped"
UNLOADABLE = "unloadable"


class Mem(NamedTuple):
    name: str
    source: Source
    # The source's entity files, listed once.
    paths: Sequence[str]
    schema: Schema
    read_only: bool
    # The other mems that this one's rows may point into; None grants all.
    grants: frozenset[str] | None


class Workspace(NamedTuple):
    """A bare mem is a workspace of one mem, and a schema package or a refused workspace one of none."""

    root: str
    # The mems that load, in mount order.
    mems: Sequence[Mem]
    # Mounted names that are not in `mems`, and why. Links into them cannot be checked.
    absent: Mapping[str, str]
    # Whether there are no mounts to tell which other mems exist.
    bare: bool
    # Findings about the workspace, its mounts and its schemas.
    findings: Sequence[Finding]
    source: Source
    # Whether this is a lone archive, to be judged as `memstead install` would judge it.
    archive: bool = False
    # The folders of the schema packages that `findings` covers.
    packages: frozenset[str] = frozenset()


class LoadOptions(NamedTuple):
    # A pin or a package's folder, which replaces the pin of the writable mems that were asked for.
    schema: str | None = None
    # The name of a bare mem.
    mem_name: str | None = None
    skip_mems: Sequence[str] = ()
    # Absolute folders of schema packages.
    schema_paths: Sequence[str] = ()
    # Takes the folder below which default excludes count, and an absolute path.
    excluded: Callable[[str, str], bool] | None = None


class Target(NamedTuple):
    """A workspace, and the part of it that the user asked about."""

    workspace: Workspace
    files: frozenset[str]
    prefixes: tuple[str, ...]
    # Folders below `prefixes` that belong to a nearer mem, which has a target of its own.
    ceded: tuple[str, ...] = ()

    def asks(self, path: str) -> bool:
        return path in self.files or (path.startswith(self.prefixes) and not path.startswith(self.ceded))
