"""Parses an entity again once summaries have shown that it may have a graph finding, and runs the graph rules."""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from memlint.checks import table
from memlint.checks.graph.context import Context
from memlint.checks.graph.suspects import rules_for
from memlint.checks.graph.targets import Names
from memlint.checks.obligations.breach import Breach
from memlint.core import limits
from memlint.core.findings import Finding
from memlint.core.plain import Plain, plain
from memlint.entity import ids
from memlint.entity.tree import Tree, read_tree, unread_tree
from memlint.graph.graph import Graph, Node
from memlint.markdown.budget import OneFile
from memlint.markdown.model import TooDeepError
from memlint.project import forks
from memlint.project.past import Past
from memlint.workspace.archive_budget import ArchiveBudget
from memlint.workspace.model import Mem

if TYPE_CHECKING:
    from memlint.history.renames import Fate

# How many entities that findings point into are kept parsed.
_KEPT_OPEN = 256
# The fix that moves a file edits and proves every file that links to it, so only this many are offered at once.
_MOST_MOVES = 100
_BATCH = 5
_ENTITIES_TO_FORK = 25


class Inspector:
    def __init__(self, graph: Graph, past: Past, acknowledged: Container[tuple[str, str]], *, every_move: bool) -> None:
        self._graph = graph
        self._past = past
        self._every_move = every_move
        self._names = Names(graph)
        self._acknowledged = acknowledged
        self._opened: dict[Node, Tree | None] = {}
        # Whether a rule has looked at something, such as another file, whose change a later run would not notice.
        self._has_looked_further = False

    def inspect_all(
        self, nodes: list[Node], breaches: Mapping[str, Sequence[Breach]], parallel: bool
    ) -> Iterator[tuple[str, Plain, bool]]:
        """Each id with its findings, and whether they rest only on summaries, its file and git's kept answers."""

        def inspect_batch(batch: list[Node]) -> list[tuple[str, Plain, bool]]:
            results = []
            self._has_looked_further = False
            for id, findings in self.inspect(batch, breaches):
                results.append((id, plain(tuple(findings)), not self._has_looked_further))
                self._has_looked_further = False
            return results

        # An archive has one budget, so its entities are one batch, and stay in this process.
        yield from inspect_batch([node for node in nodes if node.mem.is_archive])
        nodes = [node for node in nodes if not node.mem.is_archive]
        batches = [nodes[start : start + _BATCH] for start in range(0, len(nodes), _BATCH)]
        processes = forks.processes_for(len(nodes), _ENTITIES_TO_FORK) if parallel else 1
        if processes > 1:
            self._past.prepare_for(nodes)
        for _, results in forks.share(inspect_batch, batches, processes):
            yield from results

    def inspect(
        self, nodes: list[Node], breaches: Mapping[str, Sequence[Breach]]
    ) -> Iterator[tuple[str, list[Finding]]]:
        budget = ArchiveBudget()
        for node, content in _contents(nodes):
            own_breaches = breaches.get(node.id, ())
            outside = self._open, self._fate, self._may_move, self._has_file
            context = Context(node, own_breaches, self._graph, self._names, *outside, self._acknowledged)
            self._has_looked_further |= isinstance(content, OSError)
            is_entity = node.summary.state in ("typed", "untyped")
            rules = [rule for rule in rules_for(node, self._graph, breaches) if is_entity or rule.about_the_file]
            is_read = node.summary.state != "unread"
            with OneFile():
                findings = _findings(rules, content, context) if is_read else []
                budget.spend(node.mem, node.path, node.summary.type, findings)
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
        """The files that need another name, or the first of them."""
        graph = self._graph
        misnamed = (node for id, node in graph.nodes.items() if not ids.is_linkable(ids.path_of(id)))
        entities = (node for node in misnamed if node.summary.state in ("typed", "untyped") and not node.mem.read_only)
        originals = sorted(node.id for node in entities if not graph.copy_at(node))
        return set(originals if self._every_move else originals[:_MOST_MOVES])

    def _fate(self, id: str, asker: Mem) -> "Fate | None":
        if not self._past.can_tell(id, asker):
            return None
        fate = self._past.fate(id)
        self._has_looked_further |= not self._past.is_kept(id)
        return fate

    def _open(self, node: Node) -> Tree | None:
        self._has_looked_further = True
        if node not in self._opened:
            if len(self._opened) >= _KEPT_OPEN:
                self._opened.clear()
            self._opened.update(open_entities([node]))
        return self._opened[node]


def _findings(rules: list[table.Rule], content: bytes | OSError, context: Context) -> list[Finding]:
    node = context.node
    try:
        return table.run_on_entity(rules, "graph", tree_of(node, content), context)
    except TooDeepError as error:
        tree = unread_tree(content, error, node.location, node.id, node.mem.name, node.mem.schema)
        return table.run([table.RULES["over-limit"]], "file", tree)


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
