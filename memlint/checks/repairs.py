"""The edits that several rules' fixes are made of. Each is a span and its new text."""

import re

from memlint.checks.subject import Subject
from memlint.core.findings import Fix, Span
from memlint.entity.model import RELATIONSHIPS

Change = tuple[Span, str]


def row_text(rel_type: str, link: str) -> str:
    return f"- **{rel_type}**: [[{link}]]"


def is_punctuation(text: str) -> bool:
    """Whether text is only stray marks, such as a rule or a full stop, which say nothing once they are gone."""
    return re.fullmatch(r"[\s*_=+#.,;:\]\\–—−-]*", text) is not None


def cut(subject: Subject, span: Span) -> Change:
    """Remove the span with the white space before it, so that no gap is left."""
    start, end = span
    while start and subject.text[start - 1].isspace():
        start -= 1
    return (start, end), ""


def add_rows(subject: Subject, rows: str) -> list[Change]:
    """Add lines to Relationships, which is created where the engine would put it. Nothing if no place is sound."""
    sections = subject.parsed.sections
    if section := subject.first_sections.get(RELATIONSHIPS):
        # Below other text a row could become part of that text, such as of a fence.
        is_tidy = subject.parsed.rows and subject.parsed.rows[-1].end == section.content_end
        return _insert(subject, section.content_end if is_tidy else section.heading_end, f"\n{rows}")
    if not sections or RELATIONSHIPS in subject.lost_sections:
        return []
    last = subject.last_required_section or sections[-1]
    return _insert(subject, last.content_end, "\n\n## Relationships", f"\n{rows}")


def add_to_catch_all(subject: Subject, text: str) -> list[Change]:
    """Add a paragraph to the type's catch-all section, which is created at the end. Nothing if no place is sound."""
    catch_all, sections = subject.layout.catch_all, subject.parsed.sections
    if not subject.typed or not sections or catch_all.key in subject.lost_sections:
        return []
    if section := subject.first_sections.get(catch_all.key):
        return _insert(subject, section.content_end, f"\n\n{text}")
    return _insert(subject, sections[-1].content_end, f"\n\n## {catch_all.heading}", f"\n\n{text}")


def move_to_catch_all(subject: Subject, removal: Change, text: str) -> Fix | None:
    additions = add_to_catch_all(subject, text)
    title = f"move the text into `## {subject.layout.catch_all.heading}`"
    return subject.fix(title, removal, *additions) if additions else None


def catch_all_advice(subject: Subject) -> str:
    return f"move it into `## {subject.layout.catch_all.heading}`" if subject.typed else "move it into a section"


def _insert(subject: Subject, offset: int, *pieces: str) -> list[Change]:
    """A new heading is a piece of its own, so that the fixer adds it once for all the fixes that need it."""
    fences = subject.parsed.fences
    if fences and not fences[-1].closed and offset > fences[-1].start:
        return []
    return [((offset, offset), piece) for piece in pieces]
