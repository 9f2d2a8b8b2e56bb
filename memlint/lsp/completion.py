"""What may be typed next, by the schema and the graph."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from memlint.core.findings import Span
from memlint.core.kinds import MemoryKind
from memlint.entity import ids
from memlint.entity.front_matter import written
from memlint.entity.model import RELATIONSHIPS
from memlint.graph.graph import Node
from memlint.lsp.cursor import Cursor

TRIGGERS = ["[", "*", "#", ":", " "]

# Past this many, the editor is told to ask again as more is typed.
_MOST_ITEMS = 100
# A row as far as its type's name. Rows that are being typed are not yet rows to the parser.
_ROW_START = re.compile(r"\s*-(\s*\**)(\w*)")


class _Choice(NamedTuple):
    label: str
    text: str
    detail: str = ""


def complete(cursor: Cursor) -> types.CompletionList | None:
    subject, offset = cursor.subject, cursor.offset
    start, end = subject.line_span(offset)
    before, after = subject.text[start:offset], subject.text[offset:end]
    front_matter = subject.parsed.front_matter
    if front_matter and offset < subject.parsed.body_start:
        return _in_front_matter(cursor, before, after) if front_matter.start <= offset <= front_matter.end else None
    if any(fence.start <= offset < fence.end for fence in subject.parsed.fences):
        return None
    row = _ROW_START.match(before) if _in_relationships(cursor) else None
    _, opening, typed = before.rpartition("[[")
    if opening and not re.search(r"[\]|#]", typed):
        return _targets(cursor, typed, after, row[2].upper() if row else "")
    if row and row.end() == len(before):
        return _relation_types(cursor, row, after)
    if heading := re.match(r"## ?(?!#)", before):
        return _listed(cursor, Kind.Module, (start + heading.end(), end), _headings(cursor, heading[0]))
    return None


def _in_relationships(cursor: Cursor) -> bool:
    above = [section for section in cursor.subject.parsed.sections if section.heading_end < cursor.offset]
    return bool(above) and above[-1].key == RELATIONSHIPS


def _targets(cursor: Cursor, typed: str, after: str, rel_type: str) -> types.CompletionList:
    graph, node, offset = cursor.graph, cursor.node, cursor.offset
    # A type that fits nothing is a fault of its own, and should not leave the list empty.
    filtered = rel_type in _fitting_types(cursor, None)

    def fits(other: Node) -> bool:
        if other is node or other.summary.state == "stray" or not graph.is_granted(node, other.id):
            return False
        return (
            not graph.verdict(node, rel_type, other.id).reason if filtered else ids.is_linkable(ids.path_of(other.id))
        )

    # Brackets that close the name are written again, so that the cursor ends up past them. A label is left alone.
    rest = re.match(r"[^\[\]|#]*(?:\]\]|(?=([|#])[^\[\]]*\]\]))", after)
    closing = "" if rest and rest[1] else "]]"
    names = ((ids.link_to(one.id, node.mem.name), one) for one in filter(fits, _matching(cursor, typed)))
    choices = (_Choice(name, name + closing, one.summary.type) for name, one in names)
    return _listed(cursor, Kind.Reference, (offset - len(typed), offset + (rest.end() if rest else 0)), choices)


def _matching(cursor: Cursor, typed: str) -> Iterator[Node]:
    """The entities whose link holds what was typed: those of this mem first, and those that start with it first."""
    nodes, own = cursor.graph.nodes, f"{cursor.node.mem.name}--"
    wanted = typed.lower().replace(":", "--", 1)
    found = sorted(id for id in nodes if wanted in id)
    # What was typed may be part of this mem's name, which its links leave out.
    near = [id for id in found if id.startswith(own) and (id.find(wanted, len(own)) >= 0 or wanted.startswith(own))]
    yield from (nodes[id] for id in near if id.startswith(wanted, len(own)))
    yield from (nodes[id] for id in near if not id.startswith(wanted, len(own)))
    yield from (nodes[id] for id in found if not id.startswith(own))


def _relation_types(cursor: Cursor, row: re.Match[str], after: str) -> types.CompletionList:
    offset, lead = cursor.offset, row[1]
    rest = re.match(r"(\w*)\**:?\s*(?:\[\[([^\]]+)\]\])?", after)
    assert rest
    names = _fitting_types(cursor, ids.resolve(rest[2], cursor.subject.mem) if rest[2] else None)
    opening = ("" if lead else " ") + "*" * (2 - lead.count("*"))
    if "[[" in after:
        end, closing = offset + len(rest[1]), ""
    else:
        end, closing = offset + rest.end(), "**: "
    choices = [_Choice(name, opening + name + closing) for name in names]
    return _listed(cursor, Kind.EnumMember, (offset - len(row[2]), end), choices)


def _fitting_types(cursor: Cursor, target: str | None) -> list[str]:
    """The relation types that the engine keeps from this entity: to the target, or else to any mem it may link to."""
    graph, node = cursor.graph, cursor.node
    if not (target and ids.is_linkable(ids.path_of(target))):
        # An entity that does not exist has no type, so it rules nothing out.
        targets = [stub for mem in graph.mems if graph.is_granted(node, stub := f"{mem}---")]
    else:
        targets = [target]
    pairs = ((name, one) for one in targets for name in graph.verdict(node, "", one).vocabulary)
    return sorted({name for name, one in pairs if not graph.verdict(node, name, one).reason} - {"_default"})


def _headings(cursor: Cursor, marker: str) -> Iterator[_Choice]:
    subject, space = cursor.subject, "" if marker.endswith(" ") else " "
    taken = {one.key for one in subject.parsed.sections if not one.start <= cursor.offset <= one.heading_end}
    for key in [*(subject.layout.sections if subject.typed else ()), RELATIONSHIPS]:
        if key not in taken:
            heading, section = subject.heading_for(key), subject.layout.sections.get(key)
            yield _Choice(heading, space + heading, "required" if section and section.required else "")


def _in_front_matter(cursor: Cursor, before: str, after: str) -> types.CompletionList:
    subject, offset = cursor.subject, cursor.offset
    key, colon, value = before.partition(":")
    field = subject.layout.fields.get(key.strip()) if subject.typed else None
    if not colon:
        rest, has_colon, _ = after.partition(":")
        return _listed(cursor, Kind.Property, (offset - len(key), offset + len(rest)), _keys(cursor, bool(has_colon)))
    values: Iterable[str] = ()
    if key.strip() == "type":
        values = subject.schema.types
    elif field and field.enum_values:
        values = field.enum_values
    elif key.strip() == "memory_kind":
        values = [kind.value for kind in MemoryKind]
    elif field and field.field_type == "boolean":
        values = ("true", "false")
    if field and field.serialization == "csv_array":
        value, after = value.rpartition(",")[2], after.partition(",")[0]
    space, is_text = "" if value.startswith(" ") else " ", not field or field.field_type == "string"
    choices = [_Choice(one, space + (written(one) if is_text else one)) for one in values]
    return _listed(cursor, Kind.EnumMember, (offset - len(value.lstrip()), offset + len(after)), choices)


def _keys(cursor: Cursor, has_colon: bool) -> Iterator[_Choice]:
    subject = cursor.subject
    assert subject.parsed.front_matter
    taken = {one.key for one in subject.parsed.front_matter.fields if not one.start <= cursor.offset <= one.end}
    for key, field in subject.layout.fields.items():
        if key not in taken and (subject.typed or key == "type"):
            detail = f"{field.field_type}, required" if field.required else field.field_type
            yield _Choice(key, key if has_colon else f"{key}: ", detail)


def _listed(cursor: Cursor, kind: Kind, span: Span, choices: Iterable[_Choice]) -> types.CompletionList:
    first, replaced = list(islice(choices, _MOST_ITEMS + 1)), cursor.text.range(span)
    items = [
        types.CompletionItem(
            label, kind=kind, detail=detail or None, sort_text=f"{rank:03}", text_edit=types.TextEdit(replaced, text)
        )
        for rank, (label, text, detail) in enumerate(first[:_MOST_ITEMS])
    ]
    return types.CompletionList(is_incomplete=len(first) > _MOST_ITEMS, items=items)
