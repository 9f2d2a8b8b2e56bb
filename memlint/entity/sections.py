"""A body's title and `## ` sections."""

import re
from functools import lru_cache

from memlint.core.findings import Span
from memlint.core.whitespace import ANY_SPACE, SPACE
from memlint.entity.layout import Layout
from memlint.entity.model import RELATIONSHIPS, Section, make
from memlint.markdown import code
from memlint.markdown.model import Fence
from memlint.schema.model import section_key

# These start with a line feed and not with `^`, which `re` would try at every character.
_HEADING = re.compile(r"\n(## .+)")
_TITLE = re.compile(r"\n(# .*)")
_BLANK_LINES = re.compile(rf"{ANY_SPACE}*\n")


def outline(text: str, body_start: int) -> tuple[str, list[Fence], Span | None, list[Span]]:
    """The text with fenced code blanked, the fences, the title's line and each heading's line."""
    body = text[body_start:]
    if not code.has_fence(body):
        return text, [], *_title_and_headings(body, body_start)
    heading_starts = None
    if (fences := code.plain_fences(body)) is not None:
        unfenced = code.blank(body, [(fence.start, fence.end) for fence in fences])
    else:
        from memlint.markdown import parser as markdown

        spans, fences, heading_starts = markdown.blocks(body)
        unfenced = code.blank(body, spans)
    title, headings = _title_and_headings(unfenced, body_start)
    fences = [fence._replace(start=fence.start + body_start, end=fence.end + body_start) for fence in fences]
    if headings and heading_starts is not None:
        in_html = {start for start, _ in headings if start - body_start not in heading_starts}
        headings = _with_uncovered_headings(text, headings, in_html)
    return text[:body_start] + unfenced, fences, title, headings


def split_sections(text: str, headings: list[Span], layout: Layout, dropped: list[Span]) -> list[Section]:
    """The sections in order. Adds to `dropped` those that the engine does not keep."""
    sections, seen = [], set()
    ends = [*[start for start, _ in headings[1:]], len(text)]
    for (start, heading_end), end in zip(headings, ends, strict=False):
        content_start, content_end = _content(text, heading_end, end)
        heading, key = _name_and_key(text[start:heading_end])
        kept_as: str | None = key
        if key in seen:
            kept_as = None
        elif key not in layout.sections and key != RELATIONSHIPS:
            kept_as = layout.catch_all.key if content_end > content_start else None
        if kept_as is None:
            dropped.append((start, content_end))
        seen.add(key)
        sections.append(make(Section, (key, heading, start, heading_end, content_start, content_end, kept_as)))
    return sections


@lru_cache(maxsize=256)
def _name_and_key(heading_line: str) -> tuple[str, str]:
    name = heading_line[3:].strip(SPACE)
    return name, section_key(name)


def _title_and_headings(body: str, offset: int) -> tuple[Span | None, list[Span]]:
    body, offset = "\n" + body, offset - 1
    title = _TITLE.search(body)
    if "\r" in body:
        headings = [_line(match, offset) for match in _HEADING.finditer(body)]
    else:
        headings = [(match.start(1) + offset, match.end() + offset) for match in _HEADING.finditer(body)]
    return _line(title, offset) if title else None, headings


def _line(match: re.Match[str], offset: int) -> Span:
    start, end = match.span(1)
    return start + offset, end + offset - (match.string[end - 1] == "\r")


def _content(text: str, heading_end: int, end: int | None) -> Span:
    content_end = heading_end + len(text[heading_end:end].rstrip(SPACE))
    blank_lines = _BLANK_LINES.match(text, heading_end, content_end)
    return blank_lines.end() if blank_lines else heading_end, content_end


def _with_uncovered_headings(text: str, headings: list[Span], in_html: set[int]) -> list[Span]:
    """A heading inside an HTML block is read again from its own start, where fences may pair another way."""
    found = []
    for heading, end in zip(headings, [*(start for start, _ in headings[1:]), len(text)], strict=True):
        found.append(heading)
        reread = heading[0] in in_html
        while reread:
            uncovered, reread = _uncovered(text, found[-1], end)
            found += uncovered
    return found


def _uncovered(text: str, heading: Span, end: int) -> tuple[list[Span], bool]:
    """The headings in a section that is read by itself, up to one inside HTML, and whether there is such a one."""
    from memlint.markdown import parser as markdown

    content_start, content_end = _content(text, heading[1], end)
    piece = f"{text[heading[0] : heading[1]]}\n{text[content_start:content_end]}"
    blocks, found = markdown.blocks(piece), []
    for match in _HEADING.finditer(code.blank(piece, blocks.code)):
        found.append(_line(match, content_end - len(piece)))
        if match.start(1) not in blocks.heading_starts:
            return found, True
    return found, False
