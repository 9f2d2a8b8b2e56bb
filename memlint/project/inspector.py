"""Parses an entity again once summaries have shown that it may have a graph finding, and runs the graph rules."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby

from memlint.checks import table
from memlint.checks.graph.context import Context
from memlint.checks.graph.targets import Names
from memlint.checks.obligations.breach import Breach
from memlint.core import limits
from memlint.core.findings import Finding
from memlint.entity.tree import Tree, read_tree
from memlint.graph.graph import Graph, Node

# How many entities that findings point into are kept parsed.
_KEPT_OPEN = 256


class Inspector:
    def __init__(self, graph: Graph, acknowledged: Container[tuple[str, str]]) -> None:
        self._graph = graph
        self._names = Names(graph)
        self._acknowledged = acknowledged
        self._opened: dict[Node, Tree | None] = {}

    def inspect(
        self, nodes: list[Node], breaches: Mapping[str, Sequence[Breach]]
    ) -> Iterator[tuple[str, list[Finding]]]:
        for node, tree in open_entities(nodes):
            context = Context(node, breaches.get(node.id, ()), self._graph, self._names, self._open, self._acknowledged)
            yield node.id, table.run(table.rules_in("graph"), "graph", tree, context) if tree else []

    def _open(self, node: Node) -> Tree | None:
        if node not in self._opened:
            if len(self._opened) >= _KEPT_OPEN:
                self._opened.clear()
            self._opened.update(open_entities([node]))
        return self._opened[node]


def open_entities(nodes: list[Node]) -> Iterator[tuple[Node, Tree | None]]:
    """Each node's file, parsed. None for one that has no text to check."""
    for _, group in groupby(nodes, lambda node: node.mem.name):
        members = list(group)
        contents = members[0].mem.source.read_many([node.path for node in members], limits.ENTITY_BYTES)
        for node, content in zip(members, contents, strict=True):
            yield node, tree_of(node, content) if node.summary.state in ("typed", "untyped") else None


def tree_of(node: Node, content: bytes | OSError) -> Tree:
    return read_tree(content, node.location, node.id, node.mem.name, node.mem.schema)
