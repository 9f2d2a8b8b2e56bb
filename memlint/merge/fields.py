"""Merging the front matter: fields by key, lists as sets, and the engine's stamps by time."""

import re
from collections.abc import Iterator

from memlint.core.findings import quote
from memlint.entity.front_matter import written
from memlint.entity.layout import Layout
from memlint.merge.outcome import Clash, Piece
from memlint.merge.outline import Entry, Key
from memlint.merge.versions import Versions, merged_order, merged_set
from memlint.schema.model import Field

_TIME = re.compile(r"\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?")


def merge_fields(fields: Versions[dict[Key, Entry]], layout: Layout) -> Iterator[Piece]:
    ranks = {field.key: rank for rank, field in enumerate(layout.type.metadata_fields)}
    for key in merged_order(fields.map(list), lambda key: ranks.get(key[0], len(ranks))):
        entries = entries_at(fields, key)
        line = _merge_declared(entries, layout.fields.get(key[0]))
        yield merge_entry(entries, f"the field {quote(key[0])}") if line is None else line


def entries_at(entries: Versions[dict[Key, Entry]], key: Key) -> Versions[Entry | None]:
    return entries.map(lambda version: version.get(key))


def merge_entry(entries: Versions[Entry | None], unit: str) -> Piece:
    """A value that only one side may change."""
    texts = entries.map(lambda entry: entry.text if entry else "")
    meanings = entries.map(lambda entry: entry.meaning if entry else None)
    return Clash(unit, *texts) if meanings.differ else texts.pick_by(meanings)


def members(value: str) -> list[str]:
    """The members of a list field."""
    return [member.strip() for member in value.split(",") if member.strip()]


def merged_stamp(field: Field | None, ours: Entry | None, theirs: Entry | None) -> str | None:
    """For a time that the engine stamps, the line that stays: the later modification, or the earlier creation."""
    if not (field and ours and theirs and _TIME.fullmatch(ours.value or "") and _TIME.fullmatch(theirs.value or "")):
        return None
    earlier, later = sorted([ours, theirs], key=lambda entry: entry.meaning)
    if field.auto_timestamp:
        return later.text
    return earlier.text if field.init_timestamp else None


def _merge_declared(entries: Versions[Entry | None], field: Field | None) -> str | None:
    """The merge of a field that both sides changed, if its declaration says how."""
    if not field or not entries.map(lambda entry: entry and entry.meaning).differ:
        return None
    if field.serialization == "csv_array":
        return _merge_list(entries, field.key)
    # Two corrections of a creation date are a real clash.
    return merged_stamp(field, entries.ours, entries.theirs) if field.auto_timestamp else None


def _merge_list(entries: Versions[Entry | None], key: str) -> str | None:
    # The engine reads a YAML list, in brackets or on further lines, as something else.
    if any(entry and (entry.value is None or entry.value.startswith("[")) for entry in entries):
        return None
    lists = entries.map(lambda entry: members(entry.value or "") if entry else [])
    merged = merged_set(Versions(*lists))
    for entry, side in ((entries.ours, lists.ours), (entries.theirs, lists.theirs)):
        if side == merged:
            return entry.text if entry else ""
    if not merged:
        return ""
    line = entries.ours or entries.theirs
    line_end = "\r\n" if line and line.text.endswith("\r\n") else "\n"
    return f"{key}: {written(', '.join(merged))}{line_end}"
