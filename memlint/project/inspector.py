"""Parses an entity again once summaries have shown that it may have a graph finding, and runs those checks."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby

from memlint.checks.graph import links, relations
from memlint.checks.graph.context import Context
from memlint.checks.graph.targets import Names
from memlint.checks.obligations.breach import Breach, report
from memlint.checks.subject import Subject
from memlint.core import limits
from memlint.core.findings import Finding
from memlint.graph.graph import Graph, Node
from memlint.markdown.model import TooDeepError

# How many entities that findings point into are kept parsed.
_KEPT_OPEN = 256


class Inspector:
    def __init__(self, graph: Graph, acknowledged: Container[tuple[str, str]]) -> None:
        self._context = Context(graph, Names(graph), self._open, acknowledged)
        self._opened: dict[Node, Subject | None] = {}

    def inspect(
        self, nodes: list[Node], breaches: Mapping[str, Sequence[Breach]]
    ) -> Iterator[tuple[str, list[Finding]]]:
        for node, subject in open_entities(nodes):
            yield node.id, list(self._check(subject, node, breaches.get(node.id, ()))) if subject else []

    def _check(self, subject: Subject, node: Node, breaches: Sequence[Breach]) -> Iterator[Finding]:
        context = self._context
        yield from relations.check_rows(subject, node, context)
        yield from links.check_targets(subject, node, context)
        yield from links.check_escapes(subject, node, context)
        yield from (report(subject, breach, context) for breach in breaches)
        if node.id in context.graph.first_unchecked:
            yield from links.unchecked_link(subject, context.graph)

    def _open(self, node: Node) -> Subject | None:
        if node not in self._opened:
            if len(self._opened) >= _KEPT_OPEN:
                self._opened.clear()
            self._opened.update(open_entities([node]))
        return self._opened[node]


def open_entities(nodes: list[Node]) -> Iterator[tuple[Node, Subject | None]]:
    """Each node's file, parsed. None for one that has no text to check, or has ceased to since it was summarized."""
    for _, group in groupby(nodes, lambda node: node.mem.name):
        members = list(group)
        contents = members[0].mem.source.read_many([node.path for node in members], limits.ENTITY_BYTES)
        for node, content in zip(members, contents, strict=True):
            yield node, _subject(node, content)


def _subject(node: Node, content: bytes | OSError) -> Subject | None:
    if isinstance(content, OSError) or node.summary.state not in ("typed", "untyped"):
        return None
    try:
        subject = Subject(node.location, content.decode("utf-8-sig"), node.id, node.mem.name, node.mem.schema)
    except (UnicodeDecodeError, TooDeepError):
        return None
    subject.typed &= node.summary.state == "typed"
    subject.lost_sections.update(node.summary.lost_sections)
    return subject
