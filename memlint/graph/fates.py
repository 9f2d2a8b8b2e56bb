"""What the engine drops of an entity once it has judged the rows against the graph."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from memlint.core.findings import Span
from memlint.graph.cycles import components
from memlint.graph.graph import Graph, Node, acyclic_spaces

if TYPE_CHECKING:
    from memlint.entity.reading import Reading

# A source, a relation type and a target.
Edge = tuple[str, str, str]


def dropped_rows(reading: "Reading", node: Node, graph: Graph) -> list[Span]:
    """The rows that are invalid or close a cycle, and the descriptions that are forbidden."""
    spans = []
    for row in reading.parsed.rows:
        if not graph.keeps(node, row.type, row.target):
            spans.append(row.span)
        elif row.tail and graph.verdict(node, row.type, row.target).description == "forbidden":
            spans.append((row.link_end, row.end))
    return spans


def closing_cycles(graph: Graph, new: Collection[Edge]) -> set[Edge]:
    """Those of some edges that would lie on a cycle which their type forbids, if the graph gained them all."""
    by_space: dict[tuple[str, ...], list[Edge]] = {}
    for edge in new:
        for space in acyclic_spaces(graph.nodes[edge[0]].mem.schema).get(edge[1], ()):
            by_space.setdefault(space, []).append(edge)
    closing: set[Edge] = set()
    for space, edges in by_space.items():
        component = components(_reachable(graph, space, edges))
        closing.update(edge for edge in edges if component[edge[0]] == component[edge[2]])
    return closing


def _reachable(graph: Graph, space: tuple[str, ...], new: list[Edge]) -> dict[str, list[str]]:
    """The targets of each entity that the new edges lead to, along rows of the types in `space`."""
    added: dict[str, list[str]] = {}
    for source, _, target in new:
        added.setdefault(source, []).append(target)
    targets: dict[str, list[str]] = {}
    pending = list(added)
    while pending:
        id = pending.pop()
        if id not in targets:
            node = graph.nodes.get(id)
            rows = graph.edges(node) if node else []
            targets[id] = [target for rel_type, target in rows if rel_type in space] + added.get(id, [])
            pending += targets[id]
    return targets
