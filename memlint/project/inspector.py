"""Parses an entity again once summaries have shown that it may have a graph finding, and runs the graph rules."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from memlint.checks import table
from memlint.checks.graph.context import Context
from memlint.checks.graph.targets import Names
from memlint.checks.obligations.breach import Breach
from memlint.core import limits
from memlint.core.findings import Finding
from memlint.core.paths import repository_root
from memlint.core.plain import Plain, plain
from memlint.entity import ids
from memlint.entity.tree import Tree, read_tree
from memlint.graph.graph import Graph, Node
from memlint.markdown.budget import OneFile
from memlint.project import forks
from memlint.sources.folder import Folder
from memlint.workspace.model import Mem

if TYPE_CHECKING:
    from memlint.history.renames import Fate, Renames

# How many entities that findings point into are kept parsed.
_KEPT_OPEN = 256
# The fix that moves a file edits and proves every file that links to it, so only this many are offered at once.
_MOST_MOVES = 100
_BATCH = 20
_ENTITIES_TO_FORK = 100


class Inspector:
    def __init__(self, graph: Graph, acknowledged: Container[tuple[str, str]]) -> None:
        self._graph = graph
        self._names = Names(graph)
        self._acknowledged = acknowledged
        self._opened: dict[Node, Tree | None] = {}
        self._is_in_git = cache(lambda folder: repository_root(folder) is not None)
        # Whether a rule has looked at another file or at git, which can change while every summary stays the same.
        self._has_looked_further = False

    def inspect_all(
        self, nodes: list[Node], breaches: Mapping[str, Sequence[Breach]], parallel: bool
    ) -> Iterator[tuple[str, Plain, bool]]:
        """Each id with its findings, and whether they rest on nothing but summaries and the entity's own file."""

        def inspect_batch(batch: list[Node]) -> list[tuple[str, Plain, bool]]:
            results = []
            self._has_looked_further = False
            for id, findings in self.inspect(batch, breaches):
                results.append((id, plain(tuple(findings)), not self._has_looked_further))
                self._has_looked_further = False
            return results

        batches = [nodes[start : start + _BATCH] for start in range(0, len(nodes), _BATCH)]
        processes = forks.processes_for(len(nodes), _ENTITIES_TO_FORK) if parallel else 1
        for _, results in forks.share(inspect_batch, batches, processes):
            yield from results

    def inspect(
        self, nodes: list[Node], breaches: Mapping[str, Sequence[Breach]]
    ) -> Iterator[tuple[str, list[Finding]]]:
        every_rule = table.rules_in("graph")
        for node, content in _contents(nodes):
            own_breaches = breaches.get(node.id, ())
            outside = self._open, self._fate, self._may_move, self._has_file
            context = Context(node, own_breaches, self._graph, self._names, *outside, self._acknowledged)
            self._has_looked_further |= isinstance(content, OSError)
            is_entity = node.summary.state in ("typed", "untyped")
            rules = every_rule if is_entity else [rule for rule in every_rule if rule.about_the_file]
            with OneFile():
                is_read = node.summary.state != "unread"
                findings = table.run(rules, "graph", tree_of(node, content), context) if is_read else []
            yield node.id, findings

    def _may_move(self, id: str) -> bool:
        self._has_looked_further = True
        return id in self._movable

    def _has_file(self, mem: Mem, path: str) -> bool:
        self._has_looked_further = True
        with suppress(OSError, ValueError):
            mem.source.read(path, 0)
            return True
        return False

    @cached_property
    def _movable(self) -> set[str]:
        """The first of the files that need another name. Each move lets one more in, until `--fix` has moved all."""
        graph = self._graph
        misnamed = (node for id, node in graph.nodes.items() if not ids.is_linkable(ids.path_of(id)))
        entities = (node for node in misnamed if node.summary.state in ("typed", "untyped") and not node.mem.read_only)
        return set(sorted(node.id for node in entities if not graph.copy_at(node))[:_MOST_MOVES])

    def _fate(self, id: str, asker: Mem) -> "Fate | None":
        if not (ids.mem_of(id) in self._graph.mems and isinstance(asker.source, Folder)):
            return None
        self._has_looked_further |= self._is_in_git(asker.source.root)
        return self._renames.fate(id, asker) if self._is_in_git(asker.source.root) else None

    @cached_property
    def _renames(self) -> "Renames":
        from memlint.history.renames import Renames

        nodes = self._graph.nodes
        targets = {target for node in nodes.values() for target in node.summary.targets}
        files = [(node.mem, node.path) for node in nodes.values()]
        return Renames(self._graph.workspace.mems, files, targets - nodes.keys())

    def _open(self, node: Node) -> Tree | None:
        self._has_looked_further = True
        if node not in self._opened:
            if len(self._opened) >= _KEPT_OPEN:
                self._opened.clear()
            self._opened.update(open_entities([node]))
        return self._opened[node]


def open_entities(nodes: list[Node]) -> Iterator[tuple[Node, Tree | None]]:
    """Each node's file, parsed. None for one that has no text to check."""
    for node, content in _contents(nodes):
        yield node, tree_of(node, content) if node.summary.state in ("typed", "untyped") else None


def _contents(nodes: list[Node]) -> Iterator[tuple[Node, bytes | OSError]]:
    for _, group in groupby(nodes, lambda node: node.mem.name):
        members = list(group)
        contents = members[0].mem.source.read_many([node.path for node in members], limits.ENTITY_BYTES)
        yield from zip(members, contents, strict=True)


def tree_of(node: Node, content: bytes | OSError) -> Tree:
    return read_tree(content, node.location, node.id, node.mem.name, node.mem.schema)
