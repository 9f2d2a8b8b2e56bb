"""A position in an entity, with all that completion, navigation and renaming need to know about it."""

from collections.abc import Iterator
from typing import NamedTuple

from memlint.core import limits
from memlint.core.findings import Span
from memlint.entity.reading import Reading
from memlint.graph.graph import Graph, Node
from memlint.lsp.text import Text
from memlint.markdown.model import TooDeepError
from memlint.session.session import Session


class Mention(NamedTuple):
    """A link, in prose or in a row."""

    target: str
    span: Span


class Cursor(NamedTuple):
    session: Session
    node: Node
    reading: Reading
    text: Text
    offset: int

    @property
    def graph(self) -> Graph:
        return self.session.graph

    @property
    def before(self) -> str:
        """The line up to the cursor."""
        return self.reading.text[self.reading.line_span(self.offset)[0] : self.offset]

    @property
    def after(self) -> str:
        """The rest of the line."""
        return self.reading.text[self.offset : self.reading.line_span(self.offset)[1]]

    def entity(self, id: str) -> Node | None:
        """None also for one outside the repository, which a checkout must not be able to have quoted or named."""
        node = self.graph.nodes.get(id)
        return node if node and self.session.boundary.holds(node.location) else None

    def span_of(self, before: str, after: str = "") -> Span:
        """Where the text lies that ends at the cursor, together with the text that starts there."""
        return self.offset - len(before), self.offset + len(after)

    def in_text(self, text: str) -> "Cursor":
        """The same position, in a text that differs only after it."""
        return self._replace(reading=reading_of(self.node, text))

    def mention(self) -> Mention | None:
        """The link that the cursor is on. Between two that touch, it is the second."""
        under = [one for one in mentions(self.reading) if one.target and one.span[0] <= self.offset <= one.span[1]]
        return under[-1] if under else None


def reading_of(node: Node, text: str) -> Reading:
    """Raises TooDeepError past the nesting limit."""
    return Reading(node.location, text, node.id, node.mem.name, node.mem.schema)


def read_entity(node: Node) -> Reading | None:
    """None for an entity that has no text to show."""
    if node.summary.state not in ("typed", "untyped"):
        return None
    try:
        return reading_of(node, node.mem.source.read(node.path, limits.ENTITY_BYTES).decode("utf-8-sig"))
    except (OSError, UnicodeDecodeError, TooDeepError):
        return None


def mentions(reading: Reading) -> Iterator[Mention]:
    yield from (Mention(link.target, link.span) for link in reading.parsed.links)
    yield from (Mention(row.target, row.link_span) for row in reading.parsed.rows)
