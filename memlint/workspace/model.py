"""A loaded workspace: its mems, what each may link to, and what went wrong while loading."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memlint.schema.model import Schema
from memlint.sources.source import Source

if TYPE_CHECKING:
    from memlint.workspace.install import LoneArchive
    from memlint.workspace.mems import LoadedMount
    from memlint.workspace.schemas import Schemas
    from memlint.workspace.store import Mount, Store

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
    # While the mem migrates to `schema`: the pin that it is leaving, and that pin's schema if it resolves.
    previous_pin: str | None = None
    previous_schema: Schema | None = None
    is_archive: bool = False


class WorkspaceAnomalies(NamedTuple):
    """What is amiss in a workspace as a whole. In a healthy one every field is empty."""

    has_no_mounts: bool = False
    # The mounts whose folders lie inside a mem of another workspace.
    nested: Sequence["Mount"] = ()
    # Why the root could not be searched for mems.
    unentered: OSError | None = None
    # The names in the `readMems` of old configs that the engine will move to mounts.json, and the mems that give them.
    read_mems: Sequence[str] = ()
    read_mem_hosts: Sequence["LoadedMount"] = ()
    # The top of the repository around the workspace, if that does not ignore the mem-repo.
    unignoring_repository: str | None = None


class Workspace:
    """A bare mem is a workspace of one mem, and a schema package or a refused workspace one of none."""

    def __init__(self, store: "Store", source: Source, mems: Sequence[Mem] = (), *, bare: bool = False) -> None:
        self.root = store.root
        self.store = store
        self.source = source
        # The mems that load, in mount order.
        self.mems = mems
        # Whether there are no mounts to tell which other mems exist.
        self.bare = bare
        # Mounted names that are not in `mems`, and why. Links into them cannot be checked.
        self.absent: Mapping[str, str] = {}
        # How the loading of each mount went, unless it was skipped.
        self.loaded: Sequence[LoadedMount] = ()
        self.anomalies = WorkspaceAnomalies()
        # None where there are only built-in schemas.
        self.schemas: Schemas | None = None
        # Set for a lone archive, which is judged as `memstead install` would judge it.
        self.archive: LoneArchive | None = None

    @property
    def mounts(self) -> "Sequence[Mount]":
        """Every mount that the workspace declares, whether it loads, fails or is skipped."""
        return self.store.mounts

    @property
    def packages(self) -> frozenset[str]:
        """The folders of the schema packages that are checked with the workspace."""
        return self.schemas.folders if self.schemas else frozenset()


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
    # Without this, a mem in a folder loads with no paths. That is enough to learn its name and schema.
    lists_entities: bool = True


class Target:
    """A workspace, and the part of it that the user asked about."""

    def __init__(
        self, workspace: Workspace, files: Iterable[str], prefixes: Iterable[str], inner_mems: Iterable[str] = ()
    ) -> None:
        """`inner_mems` are prefixes below `prefixes` that belong to a nearer mem, which has a target of its own."""
        self.workspace = workspace
        # The workspaces and bare mems that the search for this one passed over.
        self.left_out: Collection[str] = ()
        self._files = frozenset(files)
        self._prefixes = _outermost(prefixes)
        self._inner_mems = _outermost(inner_mems)

    def includes(self, path: str) -> bool:
        if path in self._files:
            return True
        return _starts_with_any(path, self._prefixes) and not _starts_with_any(path, self._inner_mems)


def _outermost(prefixes: Iterable[str]) -> list[str]:
    """The prefixes that start with no other, sorted."""
    kept: list[str] = []
    for prefix in sorted(prefixes):
        if not kept or not prefix.startswith(kept[-1]):
            kept.append(prefix)
    return kept


def _starts_with_any(path: str, outermost: list[str]) -> bool:
    # Only the last prefix that sorts before the path can match, so thousands of mounts cost little more than one.
    index = bisect_right(outermost, path)
    return index > 0 and path.startswith(outermost[index - 1])
