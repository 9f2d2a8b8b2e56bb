"""The tree's nodes. Their leaves join to the file's exact text, and each has a fate."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from memlint.core.findings import Span
from memlint.entity.model import Damage, Fate, Section
from memlint.entity.reading import Reading

Kind = Literal["file", "front matter", "field", "title", "section", "heading", "row", "link", "text"]


class Node(NamedTuple):
    kind: Kind
    span: Span
    # That of an inner node is the worst of its leaves'.
    fate: Fate = "kept"
    # Of a leaf: the first cause that explains it.
    damage: Damage | None = None
    children: Sequence["Node"] = ()

    def leaves(self) -> Iterator["Node"]:
        if not self.children:
            yield self
        for child in self.children:
            yield from child.leaves()


def build(reading: Reading, damage: Sequence[Damage]) -> Node:
    return _Leaves(reading, damage).filled(_outline(reading))


def _outline(reading: Reading) -> Node:
    """The structure that the engine sees, without the text between its parts."""
    parsed = reading.parsed
    parts = [Node("row", row.span) for row in parsed.rows] + [Node("link", link.span) for link in parsed.links]
    if parsed.title:
        parts.append(Node("title", parsed.title))
    parts.sort(key=_start)
    children = []
    if parsed.front_matter:
        fields = [Node("field", field.span) for field in parsed.front_matter.fields]
        children.append(Node("front matter", (0, parsed.body_start), children=fields))
    children += _within(parts, reading.preamble)
    children += [_section(section, parts) for section in parsed.sections]
    return Node("file", (0, len(reading.text)), children=children)


def _section(section: Section, parts: list[Node]) -> Node:
    children = [Node("heading", section.heading_span), *_within(parts, (section.heading_end, section.content_end))]
    return Node("section", section.span, children=children)


def _within(parts: list[Node], span: Span) -> list[Node]:
    return parts[bisect_left(parts, span[0], key=_start) : bisect_left(parts, span[1], key=_start)]


def _start(node: Node) -> int:
    return node.span[0]


class _Leaves:
    """Cuts text wherever its fate or its cause changes."""

    def __init__(self, reading: Reading, damage: Sequence[Damage]) -> None:
        dropped = dropped_spans(reading)
        spans = [*dropped, *(span for one in damage for span in one.spans)]
        self._cuts = sorted({0, *(offset for span in spans for offset in span)})
        self._causes: list[Damage | None] = [None] * len(self._cuts)
        self._dropped = [False] * len(self._cuts)
        for one in reversed(damage):
            for span in one.spans:
                first, last = self._indexes(span)
                self._causes[first:last] = [one] * (last - first)
        for span in dropped:
            first, last = self._indexes(span)
            self._dropped[first:last] = [True] * (last - first)

    def filled(self, node: Node) -> Node:
        """The node, with leaves for all the text that its children leave over."""
        position, end = node.span
        children: list[Node] = []
        for child in node.children:
            # A link that is not closed can run on over the next part.
            if child.span[0] >= position and child.span[1] <= end:
                children += self._text(position, child.span[0])
                children.append(self.filled(child))
                position = child.span[1]
        children += self._text(position, end)
        fates = {child.fate for child in children}
        worst: Fate = "dropped" if "dropped" in fates else "misread" if "misread" in fates else "kept"
        return node._replace(fate=worst, children=children)

    def _text(self, start: int, end: int) -> Iterator[Node]:
        if start >= end:
            return
        first = bisect_right(self._cuts, start)
        inner = self._cuts[first : bisect_left(self._cuts, end)]
        for index, span in enumerate(pairwise([start, *inner, end]), first - 1):
            cause = self._causes[index]
            if self._dropped[index]:
                yield Node("text", span, "dropped", cause)
            else:
                yield Node("text", span, "misread" if cause and cause.fate != "kept" else "kept", cause)

    def _indexes(self, span: Span) -> tuple[int, int]:
        return bisect_left(self._cuts, span[0]), bisect_left(self._cuts, span[1])


def dropped_spans(reading: Reading) -> list[Span]:
    """All that the engine's next write leaves out, as far as the file and its schema tell. The graph judges rows."""
    parsed = reading.parsed
    fields = parsed.front_matter.fields if parsed.front_matter else []
    undeclared = [field.span for field in fields if field.key not in reading.layout.fields]
    tails = [(row.link_end, row.end) for row in parsed.rows if row.has_stray_tail]
    return [*parsed.dropped, *undeclared, *tails]
