"""Structure that a reader and the engine see differently: under an open fence, or in a comment."""

import re
from collections.abc import Iterator

from memlint.checks.file import rows
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, backticked, quote
from memlint.core.whitespace import SPACE
from memlint.entity.model import RELATIONSHIPS
from memlint.markdown.model import Fence
from memlint.schema.model import section_key


def unterminated_fences(subject: Subject) -> Iterator[Finding]:
    for fence in subject.parsed.fences:
        if fence.closed and "\n## " not in subject.source((fence.start, fence.end)):
            continue
        swallowed = _swallowed(subject, fence)
        if not fence.closed or _closes_a_later_block(subject, fence, swallowed):
            yield _unterminated(subject, fence, swallowed)


def _swallowed(subject: Subject, fence: Fence) -> list[tuple[int, str]]:
    """Where each line in the fence that would start a known section is, and that section's key."""
    lines = re.compile(r"\n## (.+)").finditer(subject.text, fence.start, fence.end)
    keys = ((line.start() + 1, section_key(line[1].strip())) for line in lines)
    return [(start, key) for start, key in keys if key in subject.layout.sections or key == RELATIONSHIPS]


def _closes_a_later_block(subject: Subject, fence: Fence, swallowed: list[tuple[int, str]]) -> bool:
    """Whether the fence runs over a section that is now absent, on into another block whose end it takes."""
    start = next((start for start, key in swallowed if not subject.first_sections.get(key)), None)
    opener = re.compile(rf"\n {{0,3}}{fence.marker}+[^\s`~]")
    return start is not None and opener.search(subject.text, start, fence.end) is not None


def _unterminated(subject: Subject, fence: Fence, swallowed: list[tuple[int, str]]) -> Finding:
    keys = list(dict.fromkeys(key for _, key in swallowed))
    subject.lost_sections.update(keys)
    subject.claim((fence.start, fence.end))
    if RELATIONSHIPS in keys:
        rows.note_lost_rows(subject, (swallowed[0][0], fence.end))
    hidden = backticked(f"## {subject.heading_for(key)}" for key in keys) or "all that is added below"
    end = fence.start + len(subject.source((fence.start, swallowed[0][0] if swallowed else fence.end)).rstrip(SPACE))
    # Closing it where the author used a shorter or another marker would leave that one inside the code.
    near_miss = re.compile(r"\n {0,3}(`{2,}|~{2,})\Z").search(subject.text, subject.line_span(fence.start)[1], end)
    closer = (near_miss.span(1), fence.marker) if near_miss else ((end, end), f"\n{fence.marker}")
    section = subject.section_at(fence.start)
    return subject.finding(
        "unterminated-fence",
        (fence.start, subject.line_span(fence.start)[1]),
        f"this fence is not closed, so the engine takes {hidden} for code",
        help=f"end the code with a line of {len(fence.marker)} {'backticks' if fence.marker[0] == '`' else 'tildes'}",
        code="UNTERMINATED_FENCE",
        details={
            "section": section.kept_as if section else None,
            "fence": fence.marker,
            "entity_type": subject.parsed.type,
            "swallowed_sections": [subject.heading_for(key) for key in keys if key != RELATIONSHIPS],
        },
        fix=subject.fix("close the fence", closer),
    )


def hidden_structure(subject: Subject) -> Iterator[Finding]:
    parsed = subject.parsed
    if "<" not in parsed.unfenced or "<!--" not in parsed.unfenced:
        return
    live = {section.start for section in parsed.sections} | {subject.line_span(row.start)[0] for row in parsed.rows}
    live.update(parsed.title[:1] if parsed.title else ())
    comments = re.compile(r"(?ms)^ {0,3}(<!--).*?(-->|\Z)").finditer(parsed.unfenced, parsed.body_start)
    for comment in comments:
        inside = [subject.line_span(start) for (start, _), _ in subject.lines_in(comment.span()) if start in live]
        if not inside:
            continue
        subject.claim(comment.span(1))
        subject.claim(comment.span(2))
        yield subject.finding(
            "hidden-structure",
            inside[0],
            f"the engine still reads {quote(subject.source(inside[0]))}, although it is in a comment",
            help="delete it, or take it out of the comment",
            related=[subject.related(comment.span(1), "the comment starts here")],
        )
