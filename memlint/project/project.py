"""A loaded workspace that can be updated and asked for findings. Every front end works through it."""

from collections.abc import Callable, Container, Iterable, Iterator, Sequence

from memlint.checks.obligations.facts import needs_of
from memlint.core import limits
from memlint.core.findings import Finding
from memlint.graph.graph import Graph, Node
from memlint.graph.summary import Summary, unpack
from memlint.project.checker import Checker
from memlint.project.loader import load_summaries
from memlint.project.workers import summarize_files
from memlint.sources.folder import Folder
from memlint.workspace.model import Mem, Workspace

PathFilter = Callable[[str], bool]

_EXCLUDED = Summary("unread")


class Project:
    def __init__(
        self,
        workspace: Workspace,
        *,
        cache: bool = True,
        parallel: bool = True,
        excluded: Callable[[str, str], bool] | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        """`excluded` takes a mem's folder and a file's location. `progress` takes the files read and their total."""
        self.workspace = workspace
        self.graph = Graph(workspace)
        self._excluded = excluded
        self._needs = needs_of(mem.schema for mem in workspace.mems)
        loaded = load_summaries(
            workspace.mems, self._needs, self._included, cache=cache, parallel=parallel, progress=progress
        )
        for mem, summaries in zip(workspace.mems, loaded, strict=True):
            for path in mem.paths:
                self.graph.add(mem, path, unpack(summaries[path]) if path in summaries else _EXCLUDED)
        self.checker = Checker(self.graph, self._needs.anything)

    def findings(self, wanted: PathFilter | None = None) -> list[Finding]:
        """The workspace's own findings, and those of the files asked for. No setting has been applied to them."""
        if self.workspace.archive:
            from memlint.checks.archive.verdict import verdict

            return verdict(self.workspace, self.checker.findings(_everything))
        return self.checker.findings(wanted or _everything)

    def update(self, location: str, content: bytes | None) -> None:
        """Take an entity or one of the engine's files to hold `content`, whatever is on disk. None means that it is gone."""
        if folder := self._engine_folder(location):
            folder.disk.overlay[location] = content
        if location in self.checker.ledger_files:
            self.checker.ledger_changed()
        for mem, folder, path in self._owners(location):
            folder.disk.overlay[location] = content
            summary = None if content is None else _EXCLUDED
            if content is not None and not self._is_excluded(mem, location):
                summary = unpack(summarize_files(mem, [path], self._needs)[0])
            self.checker.replace(mem, path, summary)

    def changed(self) -> set[str]:
        """The files whose findings may differ because of the updates since the last call."""
        return self.checker.take_changed()

    def nodes_at(self, location: str) -> list[Node]:
        """The entities that a file in a folder is. There are two if one mem lies inside another."""
        return [node for mem, _, path in self._owners(location) if (node := self.graph.node_at(mem, path))]

    def content(self, location: str) -> bytes:
        """The present content of a file that is `writable`, or OSError."""
        if folder := self._engine_folder(location):
            return folder.disk.read(location, limits.LEDGER_BYTES)
        for _, folder, path in self._owners(location):
            return folder.read(path)
        raise FileNotFoundError(location)

    def exists(self, location: str) -> bool:
        """Whether there is a file where an entity could be."""
        return any(folder.disk.is_file(location) for _, folder, _ in self._owners(location))

    def vouched_for(self) -> Container[str]:
        """The entities with a check that a gate rests on, and that any change to their file would void."""
        return self.checker.vouched_for() if self._needs.digest else ()

    def writable(self, location: str) -> bool:
        """Whether a fix may change the file."""
        if self._engine_folder(location):
            return True
        owners = [mem for mem, _, _ in self._owners(location)]
        return bool(owners) and not any(mem.read_only or self._is_excluded(mem, location) for mem in owners)

    def files(self, wanted: PathFilter | None = None) -> int:
        """How many of the entity files asked for were checked."""
        nodes: Iterable[Node] = (*self.graph.nodes.values(), *self.graph.shadowed)
        return sum(map(wanted or _everything, {node.location for node in nodes if node.summary is not _EXCLUDED}))

    def kind(self, id: str) -> str | None:
        """An entity's `memory_kind` field, or else its type."""
        if not (node := self.graph.nodes.get(id)):
            return None
        return node.summary.type if node.summary.memory_kind is None else node.summary.memory_kind

    def _owners(self, location: str) -> Iterator[tuple[Mem, Folder, str]]:
        for mem in self.workspace.mems:
            if isinstance(mem.source, Folder) and (path := mem.source.entity_path(location)):
                yield mem, mem.source, path

    def _included(self, mem: Mem) -> Sequence[str]:
        return [path for path in mem.paths if not self._is_excluded(mem, mem.source.location(path))]

    def _is_excluded(self, mem: Mem, location: str) -> bool:
        return bool(self._excluded and isinstance(mem.source, Folder) and self._excluded(mem.source.root, location))

    def _engine_folder(self, location: str) -> Folder | None:
        """The folder that has this file as one of the engine's ledgers or JSON files, if a fix may change it."""
        if not location.endswith((".json", ".jsonl")):
            return None
        sources = [mem.source for mem in self.workspace.mems if not mem.read_only]
        for source in [*sources, self.workspace.source]:
            if isinstance(source, Folder) and location.startswith(source.location(".memstead/")):
                return source
        return None


def _everything(location: str) -> bool:
    return True
