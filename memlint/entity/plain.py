"""A quick test that a file is as the engine would write it, which spares most files all of recovery.

It may call a healthy file odd, and never the reverse. A property test holds it to that.
"""

import re

from memlint.entity.conflicts import find_markers
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.reading import Reading
from memlint.schema.values import value_fault

# The days that every year has, so that few dates need a calendar.
_DAY = r"(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
SURE_DATE = re.compile(rf"[1-9]\d{{3}}-(?:{_DAY})(?:T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\dZ)?")
# The start of any line, other than `# ` or `## `, that is a heading of some sort or underlines one.
LIKE_A_HEADING = re.compile(
    r"\n(?!##? |[A-Za-z\n])[ \xa0\u200b\ufeff]{0,3}"
    r"(?:\\?[#＃]|__|<[hH]\d|(?:-+|=+|\*\*[^*\n]*+\*\*:?)[^\S\n]*+(?:\n|\Z))"
)


def is_plain(reading: Reading) -> bool:
    parsed = reading.parsed
    if parsed.dropped or not reading.names_its_type:
        return False
    return _has_plain_fields(reading) and _has_plain_sections(reading) and _has_plain_text(reading)


def links_after_a_label(reading: Reading) -> list[int]:
    """Where the links are that follow bold text or a colon, as the link of a row does."""
    text = reading.text
    starts = [link.start for link in reading.parsed.links]
    return [start for start in starts if "*" in text[start - 5 : start] or text[start - 2] == ":"]


def _has_a_row_in_prose(reading: Reading) -> bool:
    starts = links_after_a_label(reading)
    if not starts:
        return False
    from memlint.entity.loose_rows import read_listed_row

    lines = map(reading.source, set(map(reading.line_span, starts)))
    return any(read_listed_row(line, reading.schema) for line in lines)


def _has_plain_fields(reading: Reading) -> bool:
    front_matter, values = reading.parsed.front_matter, reading.parsed.values
    if not (front_matter and front_matter.plain):
        return False
    for key, value in values.items():
        declared = reading.layout.fields.get(key)
        if declared is None or value_fault(declared, value):
            return False
        if declared.field_type in ("date", "boolean") and not SURE_DATE.fullmatch(value):
            return False
    return all(declared.key in values for declared in reading.layout.required_fields)


def _has_plain_sections(reading: Reading) -> bool:
    parsed, layout = reading.parsed, reading.layout
    if not parsed.title or parsed.title[0] > reading.preamble[1]:
        return False
    filled = set()
    for section in parsed.sections:
        declared = layout.sections.get(section.key)
        if section.key != RELATIONSHIPS and (declared is None or declared.heading != section.heading):
            return False
        if section.content_end > section.content_start:
            filled.add(section.key)
    return all(declared.key in filled for declared in layout.required_sections)


def _has_plain_text(reading: Reading) -> bool:
    text, parsed = reading.text, reading.parsed
    assert parsed.title
    unfenced = parsed.unfenced
    if "\0" in text or ("\r" in text and text.count("\r") != text.count("\r\n")):
        return False
    if find_markers(unfenced) or ("<" in unfenced and "<!--" in unfenced):
        return False
    if LIKE_A_HEADING.search(unfenced, parsed.body_start):
        return False
    if not parsed.rows and unfenced.find("\n# ", parsed.title[1]) >= 0:
        return False
    may_hold_fences = unfenced is not text
    if may_hold_fences and any(text[one.content_start : one.content_end][:1].isspace() for one in parsed.sections):
        return False
    for fence in parsed.fences:
        if not fence.closed or reading.headings_in(fence):
            return False
    return not _has_a_row_in_prose(reading) and not any(row.has_stray_tail for row in parsed.rows if row.tail)
