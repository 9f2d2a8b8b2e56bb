"""Go to definition, find references and hover."""

from collections.abc import Iterator

from lsprotocol import types

from memlint.checks.subject import Subject
from memlint.core.findings import Span
from memlint.graph.graph import Node
from memlint.lsp.cursor import Cursor
from memlint.lsp.editor import Editor
from memlint.project.inspector import open_entities
from memlint.sources.folder import Folder

_HOVER_CHARACTERS = 400


def definition(cursor: Cursor, editor: Editor) -> types.Location | None:
    link = _link_at(cursor)
    return _declaration(cursor.graph.nodes.get(link[0]), editor) if link else None


def references(cursor: Cursor, editor: Editor, with_declaration: bool) -> list[types.Location]:
    """The links and rows that name the link's target, or else the entity that the cursor is in."""
    graph, link = cursor.graph, _link_at(cursor)
    id = link[0] if link else cursor.node.id
    declaration = _declaration(graph.nodes.get(id), editor) if with_declaration else None
    found = [declaration] if declaration else []
    # A summary leaves out an entity's links to itself.
    nodes = [graph.nodes[source] for source in sorted(graph.referrers({id}) | ({id} & graph.nodes.keys()))]
    for node, subject in open_entities(list(filter(_is_file, nodes))):
        if subject:
            uri, text = editor.uri(node.location), editor.text(node.location)
            places = [subject.place(span) for target, span in _links(subject) if target == id]
            found += [types.Location(uri, text.range_of(place)) for place in sorted(places)]
    return found


def hover(cursor: Cursor) -> types.Hover | None:
    """The target's title, type and first words. As plain text, so that no entity can put an image or a link there."""
    if not ((link := _link_at(cursor)) and (node := cursor.graph.nodes.get(link[0]))):
        return None
    parts = [f"{node.id} ({node.summary.type})" if node.summary.type else node.id]
    [(_, subject)] = open_entities([node])
    if subject:
        if title := subject.parsed.title:
            parts.insert(0, subject.source(title).removeprefix("#").strip())
        texts = (subject.source((one.content_start, one.content_end)) for one in subject.stored_sections())
        if first := next(filter(None, texts), ""):
            parts.append(first if len(first) <= _HOVER_CHARACTERS else f"{first[:_HOVER_CHARACTERS]}…")
    return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(parts)), cursor.text.range(link[1]))


def _declaration(node: Node | None, editor: Editor) -> types.Location | None:
    if not (node and _is_file(node)):
        return None
    [(_, subject)] = open_entities([node])
    start = subject.parsed.title[0] if subject and subject.parsed.title else 0
    return types.Location(editor.uri(node.location), editor.text(node.location).range((start, start)))


def _is_file(node: Node) -> bool:
    """An editor cannot open what lies on a branch or in an archive."""
    return isinstance(node.mem.source, Folder)


def _link_at(cursor: Cursor) -> tuple[str, Span] | None:
    links = [link for link in _links(cursor.subject) if link[0] and link[1][0] <= cursor.offset <= link[1][1]]
    return links[-1] if links else None


def _links(subject: Subject) -> Iterator[tuple[str, Span]]:
    yield from ((link.target, link.span) for link in subject.parsed.links)
    yield from ((row.target, row.link_span) for row in subject.parsed.rows)
