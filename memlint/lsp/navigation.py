"""Go to definition, find references and hover."""

from lsprotocol import types

from memlint.graph.graph import Node
from memlint.lsp.cursor import Cursor, mentions, read_entity
from memlint.lsp.editor import Editor
from memlint.sources.folder import Folder

_HOVER_CHARACTERS = 400


def definition(cursor: Cursor, editor: Editor) -> types.Location | None:
    mention = cursor.mention()
    return _declaration(cursor.entity(mention.target), editor) if mention else None


def references(cursor: Cursor, editor: Editor, with_declaration: bool) -> list[types.Location]:
    """The links and rows that name the link's target, or else the entity that the cursor is in."""
    mention = cursor.mention()
    id = mention.target if mention else cursor.node.id
    found = []
    if with_declaration and (declaration := _declaration(cursor.entity(id), editor)):
        found.append(declaration)
    # A summary leaves out an entity's links to itself.
    for source in sorted({id, *cursor.graph.referrers({id})}):
        node = cursor.entity(source)
        if node and _is_file(node) and (reading := read_entity(node)):
            uri, text = editor.uri(node.location), editor.checked_text(node.location)
            spans = sorted(one.span for one in mentions(reading) if one.target == id)
            found += [types.Location(uri, text.range_of(reading.place(span))) for span in spans]
    return found


def hover(cursor: Cursor) -> types.Hover | None:
    """The target's title, type and first words. As plain text, so that no entity can put an image or a link there."""
    mention = cursor.mention()
    node = cursor.entity(mention.target) if mention else None
    if not mention or not node:
        return None
    parts = [f"{node.id} ({node.summary.type})" if node.summary.type else node.id]
    if reading := read_entity(node):
        if title := reading.parsed.title:
            parts.insert(0, reading.source(title).removeprefix("#").strip())
        texts = (reading.source((one.content_start, one.content_end)) for one in reading.stored_sections())
        if first := next(filter(None, texts), ""):
            parts.append(first if len(first) <= _HOVER_CHARACTERS else f"{first[:_HOVER_CHARACTERS]}…")
    content = types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(parts))
    return types.Hover(content, cursor.text.range(mention.span))


def _declaration(node: Node | None, editor: Editor) -> types.Location | None:
    if not node or not _is_file(node):
        return None
    reading = read_entity(node)
    line = reading.place(reading.parsed.title).line - 1 if reading and reading.parsed.title else 0
    start = types.Position(line, 0)
    return types.Location(editor.uri(node.location), types.Range(start, start))


def _is_file(node: Node) -> bool:
    """An editor cannot open what lies on a branch or in an archive."""
    return isinstance(node.mem.source, Folder)
