"""An entity's text cut into what merges by key: fields and sections. The pieces join to the exact text."""

import re
from typing import NamedTuple

from memlint.entity.model import RELATIONSHIPS, Entity, FrontMatter
from memlint.merge.blocks import Prose, lines_of, split
from memlint.merge.versions import numbered

# A name, and how often it came before in the file.
Key = tuple[str, int]

# The title, and whatever else stands above the first heading.
PREAMBLE: Key = ("", 0)
ROWS: Key = (RELATIONSHIPS, 0)


class Entry(NamedTuple):
    """A field or a row with the lines that continue it, or a line among them that is neither."""

    text: str
    # Equal for two entries that differ only in how they are written.
    meaning: str
    # A field's value, if the entry holds nothing besides.
    value: str | None = None
    # A row's type and target.
    row: tuple[str, str] | None = None


class Part(NamedTuple):
    """A section, or the preamble."""

    # The blank lines above the heading.
    gap: str
    heading_line: str
    heading: str
    prose: Prose

    @property
    def text(self) -> str:
        return self.heading_line + self.prose.text


class Outline(NamedTuple):
    entity: Entity
    # The line that opens the front matter. The one that closes it starts the preamble.
    opening: str
    fields: dict[Key, Entry]
    parts: dict[Key, Part]
    # The lines of the part `ROWS`, once more.
    rows: dict[Key, Entry]
    # The blank lines at the end.
    ending: str


def outline(text: str, entity: Entity, with_fields: bool = True) -> Outline:
    """The text must end with a line end. Without fields, the front matter is text of the preamble."""
    opening, closing, fields, start = "", "", {}, 0
    if entity.front_matter and with_fields:
        opening, fields = text[: entity.front_matter.start], _fields(text, entity.front_matter)
        start = text.index("\n", entity.body_start) + 1
        closing = text[entity.front_matter.end + 1 : start]

    sections = [section for section in entity.sections if section.start >= start]
    ends = [*(section.start for section in sections), len(text)]
    prose, gap = _prose_and_gap(text[start : ends[0]])
    parts, rows = {PREAMBLE: Part("", closing, "", prose)}, {}
    keys = numbered(["", *(section.key for section in sections)])[1:]
    for key, section, end in zip(keys, sections, ends[1:], strict=True):
        start = text.index("\n", section.start) + 1
        prose, next_gap = _prose_and_gap(text[start:end])
        parts[key] = Part(gap, text[section.start : start], section.heading, prose)
        if key == ROWS:
            rows = _rows(text, entity, start + len(prose.lead), start + len(prose.text))
        gap = next_gap
    return Outline(entity, opening, fields, parts, rows, gap)


def title_of(text: str) -> str:
    """Enough to name an entity by, without parsing it."""
    title = re.search(r"(?m)^# (.*)", text)
    return title[1].strip() if title else ""


def _prose_and_gap(text: str) -> tuple[Prose, str]:
    prose = split(text)
    return prose, text[len(prose.text) :]


def _fields(text: str, front_matter: FrontMatter) -> dict[Key, Entry]:
    by_line = {text.rfind("\n", 0, field.start) + 1: field for field in front_matter.fields}
    names, entries = [], []
    for start, lines in _entries(text, front_matter.start, front_matter.end + 1, r"[ \t]+\S|- "):
        field = by_line.get(start)
        names.append(field.key if field else lines.strip())
        if field and not text[field.value_end : start + len(lines)].strip():
            entries.append(Entry(lines, field.value, value=field.value))
        else:
            entries.append(Entry(lines, " ".join(lines.split())))
    return dict(zip(numbered(names), entries, strict=True))


def _rows(text: str, entity: Entity, start: int, end: int) -> dict[Key, Entry]:
    by_line = {text.rfind("\n", 0, row.start) + 1: row for row in entity.rows}
    names, entries = [], []
    for line_start, lines in _entries(text, start, end, r"[ \t]++(?!-\s*\*\*)\S"):
        if row := by_line.get(line_start):
            names.append(f"{row.type} {row.target}")
            tail = text[row.link_end : line_start + len(lines)].split()
            entries.append(Entry(lines, " ".join([names[-1], *tail]), row=(row.type, row.target)))
        else:
            names.append(lines.strip())
            entries.append(Entry(lines, " ".join(lines.split())))
    return dict(zip(numbered(names), entries, strict=True))


def _entries(text: str, start: int, end: int, continuation: str) -> list[tuple[int, str]]:
    """Each line with those that continue it, and where it starts."""
    entries: list[tuple[int, list[str]]] = []
    for line in lines_of(text[start:end]):
        if not (entries and re.match(continuation, line)):
            entries.append((start, []))
        entries[-1][1].append(line)
        start += len(line)
    return [(start, "".join(lines)) for start, lines in entries]
