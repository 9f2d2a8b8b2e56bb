"""The entities of one type, in their graph."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from memlint.checks.obligations.edges import Edges
from memlint.graph.graph import Graph, Node
from memlint.graph.summary import Facts

_NO_FACTS = Facts({}, (), {}, "")


class Scope(NamedTuple):
    graph: Graph
    edges: Edges
    nodes: list[Node]

    def facts(self, id: str) -> Facts:
        node = self.graph.nodes.get(id)
        return (node.summary.facts if node else None) or _NO_FACTS

    def having(self, field: str | None, value: str | None) -> Iterator[Node]:
        """Those whose field has the value, or all if no field is named."""
        return (node for node in self.nodes if not field or self.facts(node.id).values.get(field) == value)

    def is_unknown(self, id: str) -> bool:
        """Whether an entity may exist that memlint could not read. It gets the benefit of the doubt."""
        node = self.graph.nodes.get(id)
        return node.summary.state in ("refused", "unread") if node else not self.graph.is_missing(id)


def has_meant_row(node: Node, rel_types: Collection[str]) -> bool:
    """Whether a row that is reported already would meet the obligation once it is repaired."""
    return any(rel_type in rel_types for rel_type, _ in node.summary.meant_rows)
