"""Which kind of completion the cursor's place calls for."""

import re
from collections.abc import Iterator

from lsprotocol import types

from memlint.entity.model import RELATIONSHIPS
from memlint.lsp.completion import front_matter, links
from memlint.lsp.completion.choices import Choice, items_for, narrowed
from memlint.lsp.cursor import Cursor

TRIGGERS = ["[", "*", "#", ":", " "]

# A row as far as its type's name. Rows that are being typed are not yet rows to the parser.
_ROW_START = re.compile(r"\s*-(?P<lead>\s*\**)(?P<type>\w*)")
_OPEN_LINK = re.compile(r"\[\[(?P<name>[^\[\]|#]*)\Z")
_HEADING_MARKER = re.compile(r"## ?(?!#)")


def complete(cursor: Cursor) -> types.CompletionList:
    items = [*_items(cursor), *front_matter.skeletons(cursor)]
    if cursor.session.uses_outside_files:
        # The schema may lie outside the repository, and all but a link's target quotes it.
        items = [item for item in items if item.kind == types.CompletionItemKind.Reference]
    for rank, item in enumerate(items):
        item.sort_text = f"{rank:03}"
    # The editor must ask again at each keystroke, or it would keep the list open on an exact match.
    return types.CompletionList(is_incomplete=True, items=items)


def _items(cursor: Cursor) -> list[types.CompletionItem]:
    if inside := front_matter.cursor_inside(cursor):
        return front_matter.keys_or_values(inside)
    parsed = cursor.reading.parsed
    if cursor.offset < parsed.body_start or any(fence.start <= cursor.offset < fence.end for fence in parsed.fences):
        return []
    row = _ROW_START.match(cursor.before) if _in_relationships(cursor) else None
    if link := _OPEN_LINK.search(cursor.before):
        return links.targets(cursor, link["name"], row["type"].upper() if row else "")
    if row and row.end() == len(cursor.before):
        return links.relation_types(cursor, row["lead"], row["type"])
    if marker := _HEADING_MARKER.match(cursor.before):
        typed = cursor.before[marker.end() :]
        headings = narrowed(typed, _headings(cursor, marker[0]))
        return items_for(cursor, types.CompletionItemKind.Module, cursor.span_of(typed), headings)
    return []


def _in_relationships(cursor: Cursor) -> bool:
    above = [section for section in cursor.reading.parsed.sections if section.heading_end < cursor.offset]
    return bool(above) and above[-1].key == RELATIONSHIPS


def _headings(cursor: Cursor, marker: str) -> Iterator[Choice]:
    reading = cursor.reading
    space = "" if marker.endswith(" ") else " "
    taken = {
        section.key for section in reading.parsed.sections if not section.start <= cursor.offset <= section.heading_end
    }
    declared = reading.layout.sections if reading.names_its_type else {}
    for key in [*declared, RELATIONSHIPS]:
        if key not in taken:
            heading = reading.heading_for(key)
            is_required = key in declared and declared[key].required
            yield Choice(heading, space + heading, "required" if is_required else "")
