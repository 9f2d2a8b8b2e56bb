"""A position in an entity, with all that completion and navigation need to know about it."""

from typing import NamedTuple

from lsprotocol import types

from memlint.checks.subject import Subject
from memlint.graph.graph import Graph, Node
from memlint.lsp.text import Text
from memlint.lsp.view import View
from memlint.markdown.model import TooDeepError


class Cursor(NamedTuple):
    graph: Graph
    node: Node
    subject: Subject
    text: Text
    offset: int


def cursor_at(view: View, text: Text, position: types.Position) -> Cursor | None:
    """None if the file is no entity. One that is half written, and so does not load yet, counts."""
    if not (node := view.node(text.document.path)):
        return None
    try:
        subject = Subject(node.location, text.document.text, node.id, node.mem.name, node.mem.schema)
    except TooDeepError:
        return None
    return Cursor(view.project.graph, node, subject, text, text.offset(position))
