"""Would-be rows that make no relation: malformed, wrapped, or outside Relationships."""

import posixpath
import re
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.entity import ids
from memlint.entity.loose_rows import (
    BULLET,
    LooseRow,
    indent_of,
    read_listed_row,
    read_row,
    read_targets,
    relation_names,
)
from memlint.entity.model import RELATIONSHIPS, Row, Section
from memlint.entity.plain import links_after_a_label
from memlint.entity.reading import Reading
from memlint.entity.recovery.recovery import Recovery
from memlint.entity.writing import row_text
from memlint.markdown import code

# What starts a block of its own, and so does not carry on the line above.
_BLOCK_START = rf"\s*(?:(?![–—−]){BULLET}(?![-\w])|[#>|]|<!--|```|~~|[-*_=]{{3,}}\s*$)"
_LISTED_TARGET = r"\s++[-*+] (\[\[[^\]]++\]\])\s*+"

_Line = tuple[Span, str]


class NearRow(NamedTuple):
    # From the start of its line.
    span: Span
    row: LooseRow


class WrappedRow(NamedTuple):
    row: Row
    # The lines that carry on its description, and their text as one line.
    span: Span
    text: str


class MisplacedRow(NamedTuple):
    span: Span
    row: LooseRow
    # Whether the engine could have written it as prose, in which each link has a row of some type.
    may_be_prose: bool


def near_rows(recovery: Recovery) -> None:
    reading = recovery.reading
    parsed = reading.parsed
    for row in parsed.rows:
        if row.has_stray_tail and (links := read_targets(row.tail).links):
            recovery.add(None, "dropped", rows=[(row.type, ids.resolve(link, reading.mem)) for link in links])
    section = parsed.section(RELATIONSHIPS)
    if not section or not any(section.start < start < section.content_end for start, _ in parsed.dropped):
        return
    row_lines = {reading.line_span(offset)[0]: row for row in parsed.rows for offset in (row.start, row.link_start)}
    for first, *below in _items(recovery, section, set(row_lines)):
        read = row_lines.get(first[0][0])
        if not read:
            _near_row(recovery, first, below)
        elif _is_wrapped(read.tail, below):
            span = (below[0][0][1] - len(below[0][1].lstrip()), below[-1][0][1])
            recovery.add(WrappedRow(read, span, " ".join(line.strip() for _, line in below)), "dropped", span)


def _items(recovery: Recovery, section: Section, row_lines: set[int]) -> list[list[_Line]]:
    """Each line that is not explained yet, with the lines that carry it on."""
    reading = recovery.reading
    unfenced = code.blank(reading.text, [(fence.start, fence.end) for fence in reading.parsed.fences])
    items: list[list[_Line]] = []
    is_open = in_comment = False
    for span, line in reading.lines_in(section.content_span):
        in_comment |= line.lstrip().startswith("<!--")
        inactive = in_comment or recovery.explains(span[0]) or not unfenced[span[0] : span[1]].strip()
        in_comment &= "-->" not in line
        if inactive:
            is_open = False
        elif is_open and span[0] not in row_lines and (_carries_on(reading, line) or _is_listed(items[-1], line)):
            items[-1].append((span, line))
        else:
            items.append([(span, line)])
            is_open = True
    return items


def _carries_on(reading: Reading, line: str) -> bool:
    return bool(line.strip()) and not re.match(_BLOCK_START, line) and not _as_row(reading, line)


def _is_listed(item: list[_Line], line: str) -> bool:
    """Whether the line is one target in a list below a type that has none of its own."""
    if "[" in item[0][1] or not re.fullmatch(_LISTED_TARGET, line):
        return False
    # One that is nested deeper is about the target above it.
    return len(item) == 1 or indent_of(line) <= indent_of(item[1][1])


def is_wrapped(reading: Reading, row: Row) -> bool:
    """Whether the next line carries on what follows the row's link."""
    line_end = reading.text.find("\n", row.end)
    span = reading.line_span(line_end + 1)
    line = reading.source(span)
    return line_end >= 0 and _carries_on(reading, line) and _is_wrapped(row.tail, [(span, line)])


def _is_wrapped(tail: str, below: list[_Line]) -> bool:
    """Whether the lines below carry on a description. A row with none may be followed by any text."""
    return bool(below) and (tail.strip() not in ("", ".") or below[0][1].lstrip()[0] in "-–—−")


def _as_row(reading: Reading, line: str) -> LooseRow | None:
    """The row that a line is meant as. Prose such as `See [[x]]` or `Note: later` is none."""
    row = read_row(line, posixpath.dirname(ids.path_of(reading.id)))
    if not row:
        return None
    has_link = "[[" in line.replace("\\", "")
    if row.type not in relation_names(reading.schema) and not (row.marked and has_link):
        return None
    is_sentence = not row.marked and re.match(r"\s+\w|\s*[?？!]|[,;.]\s+\w", row.tail)
    return None if is_sentence else row


def _near_row(recovery: Recovery, first: _Line, below: list[_Line]) -> None:
    reading = recovery.reading
    (start, end), line = first
    row = _as_row(reading, line)
    if below and (not row or line.count("[") > line.count("]") or _is_wrapped(row.tail, below)):
        rest = [re.sub(f"^{_LISTED_TARGET}$", r"\1", text).strip() for _, text in below]
        if whole := _as_row(reading, " ".join([line.rstrip(), *rest])):
            row, end = whole, below[-1][0][1]
    # A line in the right form is no row for another reason, such as backticks around it.
    if row and not line.startswith(row_text(row.type, row.links[0])):
        recovery.add(NearRow((start, end), row), "dropped", (start, end), rows=_meant(reading, row))


def misplaced_rows(recovery: Recovery) -> None:
    """A row before the first section is dropped, and one in another section is only text with a link."""
    reading = recovery.reading
    starts = links_after_a_label(reading)
    if reading.parsed.dropped:
        preamble = code.without_code(reading.source(reading.preamble))
        starts += [reading.preamble[0] + match.start() for match in re.finditer(r"\[\[", preamble)]
    present = {(row.type, row.target) for row in reading.parsed.rows}
    related = {target for _, target in present}
    for span in dict.fromkeys(map(reading.line_span, starts)):
        line = reading.source(span)
        row = None if recovery.explains(span[0]) else read_listed_row(line, reading.schema)
        if not row:
            continue
        meant = _meant(reading, row)
        are_related = all(target in related for _, target in meant)
        # A list such as `- **Uses**: [[x]]` whose links have their rows is prose, and so is a copy of a real row.
        is_prose = row.type not in line and (are_related or "**" not in line)
        is_kept = reading.is_prose(span[0])
        is_sentence = is_kept and re.match(r"\s+\w", row.tail)
        if not is_prose and not is_sentence and not present.issuperset(meant):
            recovery.add(MisplacedRow(span, row, is_kept and are_related), "misread", span, rows=meant)


def holds_only_rows(reading: Reading, section: Section) -> bool:
    names = relation_names(reading.schema)
    for _, line in reading.lines_in(section.content_span):
        row = read_row(line)
        if line.strip() and not (row and row.type in names and row.type in line):
            return False
    return not section.is_empty


def rows_in(reading: Reading, span: Span) -> list[tuple[str, str]]:
    """The type and target of each row that the lines are meant as."""
    rows = (_as_row(reading, line) for _, line in reading.lines_in(span))
    return [meant for row in rows if row for meant in _meant(reading, row)]


def _meant(reading: Reading, row: LooseRow) -> list[tuple[str, str]]:
    return [(row.type, ids.resolve(link, reading.mem)) for link in row.links]
