"""Lines that are meant as a title or a section's heading, and that the engine does not read as one."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple
from unicodedata import category

from memlint.checks.file import rows
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Span, quote
from memlint.core.words import keeps_words
from memlint.entity.model import RELATIONSHIPS, Section
from memlint.schema.model import section_key

# The start of any line, other than `# ` or `## `, that is a heading of some sort or underlines one.
_SUSPECT = re.compile(
    r"\n(?!##? |[A-Za-z\n])[ \xa0\u200b\ufeff]{0,3}(?:\\?[#＃]|\*\*|__|<[hH]\d|(?:-+|=+)[ \r]*(?:\n|\Z))"
)
_HASHES = r"[ \xa0\u200b\ufeff]*((?:\\?[#＃]){1,6})(.*)"

# What people call Relationships by mistake.
_ROWS_HEADING = r"re[al]\w*|links?|edges|connections"


class _Heading(NamedTuple):
    span: Span
    text: str
    # 0 for a line that is at most like a heading, such as one in bold.
    level: int


def malformed_headings(subject: Subject) -> Iterator[Finding]:
    parsed = subject.parsed
    suspects = _SUSPECT.finditer(parsed.unfenced, parsed.body_start)
    headings = [heading for match in suspects if (heading := _heading_at(subject, match.start() + 1))]
    if not parsed.body_start and (heading := _heading_at(subject, 0)):
        headings.insert(0, heading)
    headings += _faint(subject)
    for section in parsed.sections:
        if section.key not in subject.layout.sections and section.key != RELATIONSHIPS:
            headings.append(_Heading(section.heading_span, section.heading, 2))
    # Of two readings of one line, such as text and that text underlined, the longer comes first and claims it.
    headings.sort(key=lambda heading: (heading.span[0], -heading.span[1], -heading.level))
    if headings:
        yield from _would_be_sections(subject, headings)
    if not parsed.title or parsed.title[0] > subject.preamble[1]:
        yield from _title(subject, headings)


def _faint(subject: Subject) -> list[_Heading]:
    """Lines below the title such as `# Name` or `Name:`, which count only if that section is absent."""
    parsed = subject.parsed
    present = {section.key for section in parsed.sections}
    absent = "|".join(re.escape(one.heading) for one in subject.layout.required_sections if one.key not in present)
    if not parsed.title or (parsed.rows and not absent):
        return []
    named = rf"|(?:(?:[ \t>-]++#{{1,6}} )?(?:{absent}):? *+)" if absent else ""
    lines = re.compile(rf"(?m)\n(# [^\r\n]*+{named})\r?$").finditer(parsed.unfenced, parsed.title[1])
    return [_Heading(line.span(1), line[1], 0) for line in lines]


def _heading_at(subject: Subject, offset: int) -> _Heading | None:
    span = subject.line_span(offset)
    line = subject.source(span)
    if subject.is_claimed(offset) or line.startswith(("# ", "## ")):
        return None
    if match := re.fullmatch(_HASHES, line):
        return _Heading(span, match[2], len(match[1].replace("\\", "")))
    if match := re.fullmatch(r" *<h(\d)>(.*)</h\d>\s*", line, re.IGNORECASE):
        return _Heading(span, match[2], int(match[1]))
    if match := re.fullmatch(r" *(\*\*|__)([^*]+)\1:?\s*", line):
        return _Heading(span, match[2], 0)
    if re.fullmatch(r" *(-+|=+) *", line) and offset - 1 > subject.parsed.body_start:
        above = subject.line_span(offset - 1)
        text = subject.parsed.unfenced[above[0] : above[1]]
        if re.match(r" {0,3}(?![-*+>] |#)\S", text):
            return _Heading((above[0], span[1]), text, 2 if "-" in line else 1)
    return None


def _would_be_sections(subject: Subject, headings: list[_Heading]) -> Iterator[Finding]:
    parsed = subject.parsed
    declared = subject.layout.sections if subject.typed else {}
    keys = {_name(one.heading): key for key, one in declared.items() if section_key(one.heading) == key}
    keys[RELATIONSHIPS] = RELATIONSHIPS
    present = {section.key for section in parsed.sections}
    sections = {section.start: section for section in parsed.sections}
    starts = [*sections, len(subject.text) + 1]
    links = [*(match.start() for match in re.finditer(r"\[\\?\[", subject.text)), len(subject.text)]
    # The text below is claimed last, as it may hold further headings.
    displaced: dict[int, int] = {}
    for heading in headings:
        start, section = heading.span[0], sections.get(heading.span[0])
        key = keys.get(_name(heading.text))
        if section and not key and re.fullmatch(_ROWS_HEADING, section.key) and rows.holds_only_rows(subject, section):
            key = RELATIONSHIPS
        if key is None or subject.is_claimed(start):
            continue
        needed = (
            key not in present and key not in subject.lost_sections and (key == RELATIONSHIPS or declared[key].required)
        )
        if heading.level != 2 and not needed:
            continue
        below = (heading.span[1], min(starts[bisect_right(starts, start)], len(subject.text)))
        # With no link below it, this is prose about relationships.
        if heading.level != 2 and key == RELATIONSHIPS and links[bisect_right(links, start)] >= below[1]:
            continue
        displaced.setdefault(below[1], below[0])
        yield _section_finding(subject, heading, key, section, below)
    for end, start in displaced.items():
        subject.claim((start, end))


def _section_finding(subject: Subject, heading: _Heading, key: str, section: Section | None, below: Span) -> Finding:
    right = f"## {subject.heading_for(key)}"
    line = subject.source(subject.line_span(heading.span[0]))
    subject.lost_sections.add(key)
    subject.claim(heading.span)
    if key == RELATIONSHIPS:
        rows.note_lost_rows(subject, below)
        effect = "so the rows below it make no relations"
    elif section:
        effect = f"so it files the text below under `## {subject.layout.catch_all.heading}`"
    elif subject.is_prose(heading.span[0]):
        effect = "so it joins the text below to the section above"
    else:
        effect = "so it drops the text below"
    # A number or a picture before the name goes to no other place, so dropping it is not safe.
    markup = "h2" if line.lstrip().startswith("<") else ""
    same_words = keeps_words(subject.source(heading.span), f"{right} {markup}")
    safe = heading.level == 2 and same_words and not any(category(character) == "So" for character in heading.text)
    return subject.finding(
        "malformed-heading",
        heading.span,
        f"the engine does not read {quote(line)} as the heading `{right}`, {effect}",
        help=f"write `{right}`",
        fix=subject.fix(f"write `{right}`", (heading.span, right), safe=safe, spare=markup),
    )


def _name(text: str) -> str:
    """A heading less its numbering, emphasis, punctuation and pictures."""
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"^\W*\d+[.)]\s|\{#[\w-]*+\}", "", text).lower()))


def _title(subject: Subject, headings: list[_Heading]) -> Iterator[Finding]:
    parsed = subject.parsed
    if subject.is_claimed(0):
        return
    first = next((heading for heading in headings if not subject.is_claimed(heading.span[0])), None)
    opens_body = first and not subject.text[parsed.body_start : first.span[0]].strip()
    section = parsed.sections[0] if first and parsed.sections and parsed.sections[0].start == first.span[0] else None
    text = first.text.strip().rstrip("#").strip() if first else ""
    if (
        first
        and text
        and (first.level == 1 or opens_body)
        and first.span[0] <= subject.preamble[1]
        and not (section and section.kept_as)
    ):
        subject.claim(first.span)
        # `#word` may be a tag, and a line in bold or at another level may be anything.
        safe = first.level == 1 and not re.match(r"\s*#\w+\s*$|\s*<", subject.source(first.span))
        yield subject.finding(
            "malformed-heading",
            first.span,
            f"the engine does not read {quote(subject.source(first.span))} as the title, and drops it",
            help=f"write {quote(f'# {text}', 200)}",
            fix=subject.fix("make it the title", (first.span, f"# {text}"), safe=safe),
        )
        return
    if parsed.title:
        span, source = parsed.title, f"takes {quote(subject.source(parsed.title))} from inside a section"
    else:
        span, source = subject.line_span(min(subject.preamble[1], len(subject.text))), "uses the file's name"
    yield subject.finding(
        "missing-title",
        span,
        f"there is no title before the first section, so the engine {source}",
        help="add a line `# Title` below the front matter",
    )
