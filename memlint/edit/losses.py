"""Whether repairs have made the engine drop something that it kept before. A repair that does so is not safe."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from memlint.checks.graph.suspects import odd_references
from memlint.core.words import words
from memlint.entity.parse import parse
from memlint.graph.graph import Graph, Node
from memlint.markdown.code import blank
from memlint.project.project import Project

if TYPE_CHECKING:
    from memlint.edit.changes import Change

_Edge = tuple[str, str, str]


class Losses:
    """Remembers what a project's graph held before any repair."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._summaries = {id: node.summary for id, node in project.graph.nodes.items()}
        self._in_cycles = _in_cycles(project.graph)
        self._invalid = _invalid(project.graph)

    def grown(self, changes: "Iterable[Change]") -> bool:
        graph = self._project.graph
        if _in_cycles(graph) - self._in_cycles:
            return True
        # A row that was no row before is no loss, even if it turns out to be invalid.
        for source, rel_type, target in _invalid(graph) - self._invalid:
            if source in self._summaries and (rel_type, target) in {row[:2] for row in self._summaries[source].rows}:
                return True
        return any(self._drops_more(node, change) for change in changes for node in self._project.nodes_at(change.path))

    def _drops_more(self, node: Node, change: "Change") -> bool:
        before = self._summaries.get(node.id)
        if not before or before.state == "refused" or change.before == change.after:
            return False
        if node.summary.state not in ("typed", "untyped"):
            return True
        graph, old, new = self._project.graph, change.before.decode("utf-8-sig"), change.after.decode("utf-8-sig")
        dropped = dropped_words(node, graph, new)
        return bool(dropped and (dropped & words(old)) - dropped_words(node, graph, old))


def dropped_words(node: Node, graph: Graph, text: str) -> set[str]:
    """The words that the engine would keep nowhere, if this were the node's text."""
    entity = parse(text, node.mem.name, node.mem.schema)
    spans = list(entity.dropped)
    fields = entity.front_matter.fields if entity.front_matter else []
    spans += [(field.start, field.value_end) for field in fields if field.key not in entity.layout.fields]
    for row in entity.rows:
        verdict = graph.verdict(node, row.type, row.target)
        if verdict.reason or (row.target, row.type) in graph.cycles.get(node.id, ()):
            spans.append((row.start, row.end))
        elif row.description is None or (verdict.relation and verdict.relation.per_edge_description == "forbidden"):
            spans.append((row.link_end, row.end))
    return words(text) - words(blank(text, _merged(spans)))


def _in_cycles(graph: Graph) -> set[_Edge]:
    return {(source, rel_type, target) for source, edges in graph.cycles.items() for target, rel_type in edges}


def _invalid(graph: Graph) -> set[_Edge]:
    rows = ((node, row) for node in odd_references(graph.nodes.values(), graph, ()) for row in node.summary.rows)
    return {
        (node.id, rel_type, target)
        for node, (rel_type, target, _) in rows
        if graph.verdict(node, rel_type, target).reason
    }


def _merged(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            start, end = merged[-1][0], max(merged.pop()[1], end)
        merged.append((start, end))
    return merged
