"""Lines that are meant as a title or a section's heading, and that the engine does not read as one."""

import re
from bisect import bisect_right
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.entity.model import RELATIONSHIPS, Section
from memlint.entity.plain import LIKE_A_HEADING
from memlint.entity.reading import Reading
from memlint.entity.recovery.recovery import Recovery
from memlint.entity.recovery.rows import holds_only_rows, rows_in
from memlint.schema.model import section_key

_HASHES = r"[ \xa0\u200b\ufeff]*((?:\\?[#＃]){1,6})(.*)"
# What people call Relationships by mistake.
_ROWS_HEADING = r"re[al]\w*|links?|edges|connections"


class Heading(NamedTuple):
    span: Span
    text: str
    # 0 for a line that is at most like a heading, such as one in bold.
    level: int


class NearHeading(NamedTuple):
    heading: Heading
    # That of the section that was meant.
    key: str
    # The undeclared section that the engine makes of it, if it makes one.
    section: Section | None
    below: Span
    # Whether the entity lacks that section, and must have it.
    is_needed: bool


class NearTitle(NamedTuple):
    heading: Heading
    title: str


class NoTitle(NamedTuple):
    pass


def near_headings(recovery: Recovery) -> None:
    reading = recovery.reading
    headings = _candidates(recovery)
    if headings:
        _near_sections(recovery, headings)
    title = reading.parsed.title
    if (not title or title[0] > reading.preamble[1]) and not recovery.explains(0):
        _near_title(recovery, headings)


def subheadings(reading: Reading) -> list[Heading]:
    """The lines that head the text below them for a reader, and start no section for the engine."""
    # Fields above their closing fence look like an underlined heading, and one hash starts a title or a tag.
    headings = [heading for heading in _like_headings(reading) if heading.level != 1]
    return [heading for heading in headings if reading.parsed.front_matter or ":" not in heading.text.rstrip(":")]


def hides_a_title(reading: Reading) -> bool:
    """Whether the only title above the first section is in a fence, indented or quoted."""
    return not reading.parsed.title and re.search(r"\n[ \t>]*+# \S", reading.source(reading.preamble)) is not None


def _like_headings(reading: Reading) -> list[Heading]:
    parsed = reading.parsed
    starts = [match.start() + 1 for match in LIKE_A_HEADING.finditer(parsed.unfenced, parsed.body_start)]
    return [heading for start in (starts if parsed.body_start else [0, *starts]) if (heading := _at(reading, start))]


def _candidates(recovery: Recovery) -> list[Heading]:
    reading = recovery.reading
    parsed = reading.parsed
    headings = [heading for heading in _like_headings(reading) if not recovery.explains(heading.span[1] - 1)]
    headings += _bare_names(reading)
    for section in parsed.sections:
        if section.key not in reading.layout.sections and section.key != RELATIONSHIPS:
            headings.append(Heading(section.heading_span, section.heading, 2))
    # Of two readings of one line, such as text and that text underlined, the longer comes first and explains it.
    return sorted(headings, key=lambda heading: (heading.span[0], -heading.span[1], -heading.level))


def _bare_names(reading: Reading) -> list[Heading]:
    """Lines below the title such as `# Name` or `Name:`, which count only if that section is absent."""
    parsed = reading.parsed
    required = reading.layout.required_sections
    absent = "|".join(re.escape(one.heading) for one in required if one.key not in reading.first_sections)
    if not parsed.title or (parsed.rows and not absent):
        return []
    named = rf"|(?:(?:[ \t>-]++#{{1,6}} )?(?:{absent}):? *+)" if absent else ""
    lines = re.compile(rf"(?m)\n(# [^\r\n]*+{named})\r?$").finditer(parsed.unfenced, parsed.title[1])
    return [Heading(line.span(1), line[1].lstrip("# "), 0) for line in lines if not _is_within_a_sentence(line)]


def _is_within_a_sentence(line: re.Match[str]) -> bool:
    """A wrapped sentence may have a section's name on a line by itself."""
    above = line.string[line.string.rfind("\n", 0, line.start()) + 1 : line.start()].rstrip()
    below = line.string[line.end() + 1 : line.end() + 2]
    return line[1].isalpha() and above[-1:].isalpha() and not above.startswith("#") and below.islower()


def _at(reading: Reading, offset: int) -> Heading | None:
    span = reading.line_span(offset)
    line = reading.source(span)
    if line.startswith(("# ", "## ")):
        return None
    if match := re.fullmatch(_HASHES, line):
        return Heading(span, match[2], len(match[1].replace("\\", "")))
    if match := re.fullmatch(r" *<h(\d)>(.*)</h\d>\s*", line, re.IGNORECASE):
        return Heading(span, match[2], int(match[1]))
    if match := re.fullmatch(r" *(\*\*|__)([^*]+)\1:?\s*", line):
        return Heading(span, match[2], 0)
    if re.fullmatch(r" *(-+|=+) *", line) and offset - 1 > reading.parsed.body_start:
        above = reading.line_span(offset - 1)
        text = reading.parsed.unfenced[above[0] : above[1]]
        if re.match(r" {0,3}(?![-*+>] |#)\S", text):
            return Heading((above[0], span[1]), text, 2 if "-" in line else 1)
    return None


def _near_sections(recovery: Recovery, headings: list[Heading]) -> None:
    reading = recovery.reading
    declared = reading.layout.sections if recovery.typed else {}
    keys = {_name(one.heading): key for key, one in declared.items() if section_key(one.heading) == key}
    keys[RELATIONSHIPS] = RELATIONSHIPS
    sections = {section.start: section for section in reading.parsed.sections}
    ends = [*sections, len(reading.text)]
    links = [*(match.start() for match in re.finditer(r"\[\\?\[", reading.text)), len(reading.text)]
    # The text below is explained last, as it may hold further headings.
    displaced: dict[int, int] = {}
    named = [heading.span[0] for heading in headings if _name(heading.text) in keys]
    for heading in headings:
        start, section = heading.span[0], sections.get(heading.span[0])
        key = keys.get(_name(heading.text))
        if section and not key and re.fullmatch(_ROWS_HEADING, section.key) and holds_only_rows(reading, section):
            key = RELATIONSHIPS
        if key is None or recovery.explains(start):
            continue
        below = (heading.span[1], ends[bisect_right(ends, start)])
        has_link_below = links[bisect_right(links, start)] < below[1]
        is_wanted = (
            (has_link_below or _starts_with_a_row(reading, below)) if key == RELATIONSHIPS else declared[key].required
        )
        is_needed = is_wanted and key not in reading.first_sections and key not in recovery.meant_sections
        # At another level it is a sub-heading, unless the entity needs that section.
        if heading.level != 2 and not is_needed:
            continue
        displaced.setdefault(below[1], below[0])
        # What follows the next such heading is that one's.
        following = bisect_right(named, start)
        own = (below[0], min(below[1], named[following])) if following < len(named) else below
        rows = rows_in(reading, own) if key == RELATIONSHIPS else []
        recovery.add(
            NearHeading(heading, key, section, own, is_needed), "misread", heading.span, rows=rows, sections=[key]
        )
    for end, start in displaced.items():
        recovery.add(None, "misread", (start, end))


def _starts_with_a_row(reading: Reading, span: Span) -> bool:
    first = re.compile(r"\S.*").search(reading.text, *span)
    return first is not None and bool(rows_in(reading, first.span()))


def _name(text: str) -> str:
    """A heading less its numbering, emphasis, punctuation and pictures."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"^\W*\d+[.)]\s|\{#[\w-]*+\}", "", text).lower()))


def _near_title(recovery: Recovery, headings: list[Heading]) -> None:
    first = next((heading for heading in headings if not recovery.explains(heading.span[0])), None)
    title = first.text.strip().rstrip("#").strip() if first else ""
    if first and title and _may_be_title(recovery.reading, first):
        recovery.add(NearTitle(first, title), "dropped", first.span)
    else:
        recovery.add(NoTitle(), "kept")


def _may_be_title(reading: Reading, heading: Heading) -> bool:
    start = heading.span[0]
    if re.match(r"\s*#(?:[a-z\d]|\w.* #\w)", reading.source(heading.span)):
        # These are tags, or a number.
        return False
    if _name(heading.text) in (RELATIONSHIPS, *reading.layout.sections):
        return False
    section = reading.section_at(start)
    if section and (section is not reading.parsed.sections[0] or section.start != start or section.kept_as):
        return False
    return heading.level == 1 or not reading.text[reading.parsed.body_start : start].strip()
