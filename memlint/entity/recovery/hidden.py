"""Structure that a reader and the engine see differently: under an open fence, or in a comment."""

import re
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.core.whitespace import SPACE
from memlint.entity.model import RELATIONSHIPS, Section
from memlint.entity.reading import Reading
from memlint.entity.recovery.recovery import Recovery
from memlint.entity.recovery.rows import rows_in
from memlint.markdown import code
from memlint.markdown.model import Fence


class OpenFence(NamedTuple):
    fence: Fence
    # The keys of the sections that the engine takes for code.
    swallowed: list[str]
    # Where the code was meant to end: a shorter or another marker, or else an empty span.
    closer: Span


class IndentedFence(NamedTuple):
    """The engine trims a section's text before an update. That makes a fence of its first line, and of no other."""

    section: Section
    marker: str


class LiveComment(NamedTuple):
    """A comment that holds a title, a heading or a row, which the engine reads all the same."""

    opener: Span
    first_live_line: Span


def open_fences(recovery: Recovery) -> None:
    reading = recovery.reading
    for fence in reading.parsed.fences:
        swallowed = reading.headings_in(fence)
        if fence.closed and not _closes_a_later_block(reading, fence, swallowed):
            continue
        keys = list(dict.fromkeys(key for _, key in swallowed))
        code_end = swallowed[0][0] if swallowed else fence.end
        recovery.add(
            OpenFence(fence, keys, _closer(reading, fence, code_end)),
            "misread",
            (fence.start, fence.end),
            rows=rows_in(reading, (code_end, fence.end)) if RELATIONSHIPS in keys else (),
            sections=keys,
        )


def indented_fences(recovery: Recovery) -> None:
    """This models `entity_conformance` in the engine's ops/integrity.rs, which looks at declared sections."""
    reading = recovery.reading
    for section in reading.stored_sections():
        text = reading.source(section.content_span)
        if (
            section.key == section.kept_as
            and text[:1].isspace()
            and code.has_fence(text)
            and not recovery.explains(section.content_end - 1)
        ):
            from memlint.markdown import parser

            fences = parser.blocks(text.strip(SPACE)).fences
            if fences and not fences[-1].closed:
                recovery.add(IndentedFence(section, fences[-1].marker), "misread", section.content_span)


def _closes_a_later_block(reading: Reading, fence: Fence, swallowed: list[tuple[int, str]]) -> bool:
    """Whether the fence runs over a section that is now absent, on into another block whose end it takes."""
    start = next((start for start, key in swallowed if key not in reading.first_sections), None)
    if start is None:
        return False
    return re.compile(rf"\n {{0,3}}{fence.marker}+[^\s`~]").search(reading.text, start, fence.end) is not None


def _closer(reading: Reading, fence: Fence, code_end: int) -> Span:
    end = fence.start + len(reading.source((fence.start, code_end)).rstrip(SPACE))
    near_miss = re.compile(r"\n {0,3}(`{2,}|~{2,})\Z").search(reading.text, reading.line_span(fence.start)[1], end)
    return near_miss.span(1) if near_miss else (end, end)


def live_comments(recovery: Recovery) -> None:
    reading = recovery.reading
    parsed = reading.parsed
    if "<!--" not in parsed.unfenced:
        return
    live = {section.start for section in parsed.sections} | {reading.line_span(row.start)[0] for row in parsed.rows}
    if parsed.title:
        live.add(parsed.title[0])
    for comment in re.compile(r"(?ms)^ {0,3}(<!--).*?(-->|\Z)").finditer(parsed.unfenced, parsed.body_start):
        starts = [start for (start, _), _ in reading.lines_in(comment.span()) if start in live]
        if starts:
            cause = LiveComment(comment.span(1), reading.line_span(starts[0]))
            recovery.add(cause, "misread", comment.span(1), comment.span(2))
