"""One version of an entity under proof, and an objection to it."""

from bisect import bisect_right
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.core.lazy import lazy
from memlint.entity.nodes import dropped_spans
from memlint.entity.tree import Tree
from memlint.graph.fates import dropped_rows
from memlint.graph.graph import Graph, Node
from memlint.graph.summary import Summary


class Objection(NamedTuple):
    reason: str
    # Where it lies in the text after the repair, if it lies in one place.
    offset: int | None = None
    # Whether it only keeps the repair from being safe.
    is_about_grade: bool = False


class Version:
    def __init__(self, tree: Tree, node: Node, graph: Graph) -> None:
        """`node` is the file's place in the graph, whatever text it holds there."""
        self.tree = tree
        self.graph = graph
        self.node = Node(node.id, node.mem, node.path, Summary(tree.state, tree.parsed.type))

    @lazy
    def lines(self) -> list[str]:
        return split_lines(self.tree.text)

    @lazy
    def dropped(self) -> list[Span]:
        return dropped_spans(self.tree) + dropped_rows(self.tree, self.node, self.graph)

    def is_sound(self, span: Span) -> bool:
        """Whether the engine keeps all of this text, and no damage lies in it."""
        first_to_end_within = bisect_right(self._unsound, span[0], key=lambda leaf: leaf[1])
        return first_to_end_within == len(self._unsound) or self._unsound[first_to_end_within][0] >= span[1]

    @lazy
    def _unsound(self) -> list[Span]:
        return [leaf.span for leaf in self.tree.root.leaves() if leaf.fate != "kept" or leaf.damage]

    @lazy
    def edges(self) -> set[tuple[str, str]]:
        """The type and target of each row that the engine keeps."""
        rows = self.tree.parsed.rows
        return {(row.type, row.target) for row in rows if self.graph.keeps(self.node, row.type, row.target)}


def split_lines(text: str) -> list[str]:
    return (text.replace("\r\n", "\n") if "\r" in text else text).split("\n")
