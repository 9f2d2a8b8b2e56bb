"""One version of an entity under proof, and an objection to it."""

from functools import cached_property
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.entity.nodes import Node as TreeNode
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

    @cached_property
    def leaves(self) -> list[TreeNode]:
        return list(self.tree.root.leaves())

    @cached_property
    def dropped(self) -> list[Span]:
        in_the_file = [leaf.span for leaf in self.leaves if leaf.fate == "dropped"]
        return in_the_file + dropped_rows(self.tree, self.node, self.graph)

    @cached_property
    def edges(self) -> set[tuple[str, str]]:
        """The type and target of each row that the engine keeps."""
        rows = self.tree.parsed.rows
        return {(row.type, row.target) for row in rows if self.graph.keeps(self.node, row.type, row.target)}
