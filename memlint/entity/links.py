"""The links of a kept section, and the rows of `## Relationships`."""

import re
from bisect import bisect_right
from itertools import accumulate

from memlint.core.findings import Span
from memlint.core.whitespace import ANY_SPACE, LINE_SPACE, SPACE
from memlint.core.words import words
from memlint.entity import ids
from memlint.entity.model import Link, Row, Section, make
from memlint.markdown import code

# The closing brackets are optional only so that a run of unclosed links is scanned once.
LINK = re.compile(r"\[\[([^\]]*)(\]\])?")
_ROW = re.compile(
    # The type takes in all of non-ASCII, which `_is_word` narrows to Rust's `\w`.
    rf"^{LINE_SPACE}*+(-){ANY_SPACE}*+\*\*([^\0-/:-@\[-^`{{-\x7f]++)\*\*:{ANY_SPACE}*+(\[\[[^\]\n]++\]\]).*",
    re.MULTILINE,
)


def parse_links(text: str, section: Section, mem: str) -> list[Link]:
    content = text[section.content_start : section.content_end]
    if "[" not in content or "[[" not in content:
        return []
    return _links(code.without_code(content), section.content_start, section.key, mem)


def parse_joined_links(text: str, parts: list[Section], mem: str) -> list[Link]:
    """The links of a catch-all and the sections that it takes in. An unclosed `[[` reads on into the next."""
    # A section is taken in with its heading, so a link there counts too.
    spans = [(part.content_start if part.kept_as == part.key else part.start, part.content_end) for part in parts]
    pieces = [code.without_code(text[start:end]) for start, end in spans]
    offsets = list(accumulate((len(piece) + 2 for piece in pieces), initial=0))
    links = []
    for link in _links("\n\n".join(pieces), 0, parts[0].kept_as or "", mem):
        index = bisect_right(offsets, link.start) - 1
        shift = spans[index][0] - offsets[index]
        links.append(link._replace(start=link.start + shift, end=min(link.end + shift, spans[index][1])))
    return links


def _links(blanked: str, offset: int, key: str, mem: str) -> list[Link]:
    return [
        make(Link, (match[1] and ids.resolve(match[1], mem), offset + match.start(), offset + match.end(), key))
        for match in LINK.finditer(blanked)
        if match[2]
    ]


def parse_rows(text: str, section: Section, mem: str, dropped: list[Span]) -> list[Row]:
    """The section's rows. Adds to `dropped` all else that it holds."""
    offset = section.content_start
    content = text[offset : section.content_end]
    blanked = code.without_code(content)
    rows, position = [], 0
    for match in _ROW.finditer(blanked):
        start, (type_start, type_end), (link_start, link_end) = match.start(1), match.span(2), match.span(3)
        name, link = content[type_start:type_end], content[link_start + 2 : link_end - 2]
        target = ids.resolve(link, mem)
        if not ids.path_of(target) or not (name.isascii() or _is_word(name)):
            continue
        if start > position + 1:
            dropped.append((offset + position, offset + start))
        if blanked is not content:
            dropped += _blanked_spans(content, blanked, start, link_start, offset)
        if ("|" in link or "#" in link) and (label := _label_start(link, target)) is not None:
            dropped.append((offset + link_start + 2 + label, offset + link_end - 2))
        position = match.end()
        tail = content[link_end:position].rstrip(SPACE)
        places = offset + start, offset + type_start, offset + type_end, offset + link_start, offset + link_end
        rows.append(make(Row, (name.upper(), target, tail, *places)))
    if position < len(content):
        dropped.append((offset + position, section.content_end))
    return rows


def _is_word(name: str) -> bool:
    import regex

    return regex.fullmatch(r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]+", name) is not None


def _blanked_spans(content: str, blanked: str, start: int, end: int, offset: int) -> list[Span]:
    """Code inside a row is white space to the row's pattern, and so is not kept."""
    gaps = re.compile(r"\s+").finditer(blanked, start, end)
    return [(offset + gap.start(), offset + gap.end()) for gap in gaps if content[gap.start() : gap.end()] != gap[0]]


def _label_start(link: str, target: str) -> int | None:
    """Where a link's anchor or label starts, if it holds a word that the target does not."""
    start = len(ids.unlabelled(link))
    return start if words(link[start:]) - words(target) else None


def names_in(text: str) -> set[str]:
    """What the links and rows of a text are spelt with, less labels and anchors. Those in code count too."""
    return {ids.undecorated(link[1]) for link in LINK.finditer(text)}
