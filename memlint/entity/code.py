"""Blanking code, as the engine does before it looks for structure.

Parsing markdown costs ten times all else that is done to a file, so it is done only where a few cheap tests
cannot tell where the code is.
"""

import re
from collections.abc import Iterable

from memlint.findings import Span

_DEEP_INDENT = r"(?:^|[\r\n])[ >*+\-0-9.)]*?(?:\t| {4})"
_PLAIN_SPAN = re.compile(r"`(?<![`\\]`)[^`\r\n]+`(?!`)")


def has_fence(text: str) -> bool:
    return "```" in text or ("~" in text and "~~~" in text)


def without_code(text: str) -> str:
    """The text with its code blocks and code spans blanked."""
    if has_fence(text) or (("\t" in text or "    " in text) and re.search(_DEEP_INDENT, text)):
        return parsed_without_code(text)
    if "`" not in text:
        return text
    # A table's pipes and a link's definition, HTML or a URL can each take a backtick away from a span.
    if "|" not in text and "]:" not in text:
        blanked = _PLAIN_SPAN.sub(_spaces, text)
        if "`" not in blanked and "<" not in blanked and "](" not in blanked:
            return blanked
    return parsed_without_code(text)


def parsed_without_code(text: str) -> str:
    from memlint.entity import markdown

    return blank(text, sorted([*markdown.blocks(text).code, *markdown.code_spans(text)]))


def blank(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces in place of all but the line ends in the ordered spans, so that offsets still hold."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], re.sub(r"[^\r\n]+", _spaces, text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])
