"""Completion at the top of a file: a skeleton for each type, then keys and their values."""

import re
from collections.abc import Iterable, Iterator

from lsprotocol import types

from memlint.core.kinds import MemoryKind
from memlint.entity import ids
from memlint.entity.front_matter import written
from memlint.entity.layout import layout_for
from memlint.entity.skeleton import skeleton, title_for
from memlint.lsp.completion.choices import Choice, abbreviates, items_for, narrowed
from memlint.lsp.cursor import Cursor
from memlint.schema.model import Field

# A file that holds no more than an opening fence, and then the word that is being typed.
_NEARLY_EMPTY = re.compile(r"\s*(?:---\s*\n)?(?P<word>[\w-]*)")
_OPENING_FENCE = re.compile(r"---\r?\n")
_HEADING = re.compile(r"^#+ ", re.MULTILINE)
# Where front matter that has no closing fence ends.
_END_OF_FIELDS = re.compile(r"\n(?=\r?\n|#)|\Z")


def skeletons(cursor: Cursor) -> list[types.CompletionItem]:
    text, offset = cursor.reading.text, cursor.offset
    start = _NEARLY_EMPTY.fullmatch(text, 0, offset)
    if not start or text[offset:].strip():
        return []
    schema = cursor.node.mem.schema
    title = title_for(ids.path_of(cursor.node.id))
    # The skeleton brings its own fence, which must be the file's first line.
    above = [types.TextEdit(cursor.text.range((0, start.start("word"))), "")] if start.start("word") else None
    replaced = cursor.text.range(start.span("word"))
    return [
        types.CompletionItem(
            name,
            kind=types.CompletionItemKind.Struct,
            detail="a new entity of this type",
            text_edit=types.TextEdit(replaced, skeleton(layout_for(schema, name), title)),
            additional_text_edits=above,
        )
        for name in schema.types
        if abbreviates(start["word"], name)
    ]


def cursor_inside(cursor: Cursor) -> Cursor | None:
    """None unless the cursor is in the front matter. Front matter that is not yet closed is read as if it were."""
    text, offset = cursor.reading.text, cursor.offset
    if front_matter := cursor.reading.parsed.front_matter:
        return cursor if front_matter.start <= offset <= front_matter.end else None
    fence = _OPENING_FENCE.match(text)
    if not fence or offset < fence.end() or _HEADING.search(text, 0, offset):
        return None
    end = _END_OF_FIELDS.search(text, offset)
    assert end
    return cursor.in_text(f"{text[: end.start()]}\n---\n")


def keys_or_values(cursor: Cursor) -> list[types.CompletionItem]:
    key, colon, value = cursor.before.partition(":")
    if colon:
        return _values(cursor, key.strip(), value)
    if not re.fullmatch(r"\w*", key):
        return []
    return items_for(cursor, types.CompletionItemKind.Property, cursor.span_of(key), narrowed(key, _keys(cursor)))


def _keys(cursor: Cursor) -> Iterator[Choice]:
    reading = cursor.reading
    assert reading.parsed.front_matter
    taken = {field.key for field in reading.parsed.front_matter.fields if not field.start <= cursor.offset <= field.end}
    colon = "" if cursor.after.startswith(":") else ": "
    for key, field in reading.layout.fields.items():
        if key not in taken and (reading.names_its_type or key == "type"):
            detail = f"{field.field_type}, required" if field.required else field.field_type
            yield Choice(key, key + colon, detail)


def _values(cursor: Cursor, key: str, typed: str) -> list[types.CompletionItem]:
    field = cursor.reading.layout.fields.get(key) if cursor.reading.names_its_type else None
    if field and field.serialization == "csv_array":
        typed = typed.rpartition(",")[2]
    space = "" if typed.startswith(" ") else " "
    is_text = not field or field.field_type == "string"
    choices = [Choice(value, space + (written(value) if is_text else value)) for value in _allowed(cursor, key, field)]
    return items_for(
        cursor, types.CompletionItemKind.EnumMember, cursor.span_of(typed.lstrip()), narrowed(typed, choices)
    )


def _allowed(cursor: Cursor, key: str, field: Field | None) -> Iterable[str]:
    if key == "type":
        return cursor.node.mem.schema.types
    if field and field.enum_values:
        return field.enum_values
    if key == "memory_kind":
        return [kind.value for kind in MemoryKind]
    if field and field.field_type == "boolean":
        return "true", "false"
    return ()
