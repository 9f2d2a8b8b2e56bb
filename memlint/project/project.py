"""A loaded workspace that can be updated and asked for findings. Every front end works through it."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Protocol

from memlint.checks.obligations.facts import needs_of
from memlint.core import limits
from memlint.core.findings import Finding
from memlint.core.plain import Plain
from memlint.graph.graph import Graph, Node
from memlint.graph.summary import Summary, pack, unpack
from memlint.project import recall
from memlint.project.checker import Checker
from memlint.project.loader import Summaries, load_summaries
from memlint.sources.folder import Folder
from memlint.workspace.model import Mem, Workspace

PathFilter = Callable[[str], bool]

_EXCLUDED = Summary("unread")
# Writing the cache takes about as long as inspecting or proving this many files.
_WORTH_SAVING = 10


class Exclusions(Protocol):
    """Which files are left unread. `root` is a mem's folder."""

    def excluded(self, root: str, path: str) -> bool: ...

    def included(self, root: str, paths: Sequence[str]) -> Sequence[str]: ...


class Project:
    def __init__(
        self,
        workspace: Workspace,
        *,
        cache: bool = True,
        parallel: bool = True,
        exclusions: Exclusions | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        """`progress` takes the files read and their total."""
        self.workspace = workspace
        self.graph = Graph(workspace)
        self.parallel = parallel
        self._proved = 0
        self._exclusions = exclusions
        self._needs = needs_of(mem.schema for mem in workspace.mems)
        parts = [Summaries(mem, self._included(mem), self._needs, cached=cache) for mem in workspace.mems]
        load_summaries(parts, self._needs, parallel=parallel, progress=progress)
        # The files that a setting leaves unread.
        self.unread = {location for part in parts for location in map(part.mem.source.location, part.left_out)}
        for part in parts:
            self.graph.add(part.mem, part.mem.paths, map(part.packed.get, part.mem.paths, repeat(pack(_EXCLUDED))))
        self.checker = Checker(self.graph, self._needs.anything, parallel=parallel)
        # None once the project differs from what the cache is about.
        self._parts = parts if cache and parts and not workspace.archive else None
        self._has_resumed = self._resume()
        for part in parts:
            if part.is_worth_saving:
                part.save()
                self._has_resumed = False

    def remember(self) -> None:
        """Leave what has been worked out for the next run, unless that is little more than the last run left."""
        if self._parts and (not self._has_resumed or self.checker.inspected + self._proved > _WORTH_SAVING):
            recall.save(self.checker.recall(), self.workspace, self._parts, self.checker.ledgers)

    @property
    def proofs(self) -> Mapping[str, Plain]:
        """What the proof has made of the fixes in each file, as long as nothing that it rests on has changed."""
        return self.checker.proofs

    def keep_proofs(self, proofs: Mapping[str, Plain]) -> None:
        # Whether a gate rests on an entity's check depends on other entities' fields. Only entities have stamps.
        if not self._needs.digest:
            self.checker.proofs.update({path: proof for path, proof in proofs.items() if path.endswith(".md")})
            self._proved += len(proofs)

    def _resume(self) -> bool:
        parts, graph = self._parts, self.graph
        if not parts or graph.shadowed or not (earlier := recall.load(self.workspace, parts, self.checker.ledgers)):
            return False
        edits = [(graph.node_at(part.mem, path), old) for part in parts for path, old in part.replaced.items()]
        if any(node is None for node, _ in edits):
            return False
        return self.checker.resume(earlier, [(node, unpack(old)) for node, old in edits if node])

    def findings(self, wanted: PathFilter | None = None) -> list[Finding]:
        """The workspace's own findings, and those of the files asked for. No setting has been applied to them."""
        if self.workspace.archive:
            from memlint.checks.archive.verdict import verdict

            return verdict(self.workspace, self.checker.findings(_everything))
        return self.checker.findings(wanted or _everything)

    def update(self, location: str, content: bytes | None) -> None:
        """Take an entity or one of the engine's files to hold `content`, whatever is on disk. None removes it."""
        self._parts = None
        if folder := self._engine_folder(location):
            folder.disk.overlay[location] = content
        if location in self.checker.ledger_files:
            self.checker.ledger_changed()
        for loaded in self.workspace.loaded if location.endswith(".json") else ():
            if loaded.anchors and loaded.anchors.document.path == location:
                loaded.load_anchors()
                self.checker.anchors_changed()
        for mem, folder, path in self._owners(location):
            folder.disk.overlay[location] = content
            summary = None if content is None else _EXCLUDED
            if content is not None and not self._is_excluded(mem, location):
                from memlint.project.workers import summarize_files

                [summary] = summarize_files(mem, [path], self._needs)
            elif content is not None:
                self.unread.add(location)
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
        locations = {node.mem.source.location(node.path) for node in (*self.graph.nodes.values(), *self.graph.shadowed)}
        return sum(map(wanted or _everything, locations - self.unread))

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
        if not (self._exclusions and isinstance(mem.source, Folder)):
            return mem.paths
        return self._exclusions.included(mem.source.root, mem.paths)

    def _is_excluded(self, mem: Mem, location: str) -> bool:
        rules = self._exclusions
        return bool(rules and isinstance(mem.source, Folder) and rules.excluded(mem.source.root, location))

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
