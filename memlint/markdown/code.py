"""Blanking code, as the engine does before it looks for structure.

Parsing markdown costs ten times all else that is done to a file. So code in its plainest forms is found by pattern,
and the parser is called wherever a cheap test cannot rule out a subtler one.
"""

import re
from collections.abc import Iterable

from memlint.core.findings import Span
from memlint.markdown.model import Fence

_PLAIN_SPAN = re.compile(r"`(?<![`\\]`)[^`\r\n]+`(?!`)")
_DEEP_INDENT = r"(?:^|[\r\n])[ >*+\-0-9.)]*?(?:\t| {4})"
# A tag or an arrow after a word, and a bare URL: neither starts a block or can hold a backtick.
_HARMLESS = r"(?:(?<=[^\W\d_])|(?<=[^\W\d_] ))<(?:[\w/-]*+>|[=-]? )|\]\([^\s`()<\\]*+\)"
# What may be the line below a table's header.
_DELIMITER_ROW = r"(?m)^[|: >]*+-[-|: \t]*+\r?$"


def has_fence(text: str) -> bool:
    return "```" in text or ("~" in text and "~~~" in text)


def without_code(text: str) -> str:
    """The text with its code blocks and code spans blanked."""
    if "\n" not in text and "\r" not in text and text[:1].isalpha():
        blanked = _without_plain_spans(text)
    else:
        blanked = _without_plain_fences(text) if has_fence(text) else _without_unfenced_code(text)
    return parsed_without_code(text) if blanked is None else blanked


def plain_fences(text: str) -> list[Fence] | None:
    """The fences, if each is closed and starts at the margin, where it ends any list or quote. Otherwise None."""
    fences, position = [], 0
    while (start := text.find("```", position)) >= 0:
        opener = re.compile(r"(?m)^(`{3,}+)[^`\n]*+\n").match(text, start)
        closer = opener and re.compile(rf"\n {{0,3}}{opener[1]}`*+ *+(?:\r?\n|\Z)").search(text, opener.end() - 1)
        if not (opener and closer) or _may_hide_a_fence(text[position:start]):
            return None
        position = closer.end()
        fences.append(Fence(start, position, opener[1], True))
    has_lone_return = text.count("\r") > text.count("\r\n")
    return None if has_lone_return or "~~~" in text[position:] else fences


def parsed_without_code(text: str) -> str:
    from memlint.markdown import parser as markdown

    return blank(text, sorted([*markdown.blocks(text).code, *markdown.code_spans(text)]))


def blank(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces in place of all but the line ends in the ordered spans, so that offsets still hold."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], _spaces_for(text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def _may_hide_a_fence(text: str) -> bool:
    """Backticks open no fence inside an HTML block, or inside a fence of tildes."""
    return "~~~" in text or ("<" in text and re.search(r"(?m)^ {0,3}<", text) is not None)


def _without_plain_fences(text: str) -> str | None:
    """This and the two below give None where only the parser can tell."""
    # A link's definition is the only thing that reaches across a fence.
    if _may_define_a_link(text) or (fences := plain_fences(text)) is None:
        return None
    pieces, position = [], 0
    for fence in fences:
        pieces += [_without_unfenced_code(text[position : fence.start]), _spaces_for(text[fence.start : fence.end])]
        position = fence.end
    pieces.append(_without_unfenced_code(text[position:]))
    return None if None in pieces else "".join(filter(None, pieces))


def _without_unfenced_code(text: str) -> str | None:
    if ("\t" in text or "    " in text) and re.search(_DEEP_INDENT, text):
        return None
    # A link's definition or a table's cell can take a backtick away from a span.
    if "`" in text and (_may_define_a_link(text) or ("|" in text and _may_split_a_span(text))):
        return None
    return _without_plain_spans(text)


def _without_plain_spans(text: str) -> str | None:
    if "`" not in text:
        return text
    blanked = _PLAIN_SPAN.sub(_spaces, text)
    # So can HTML or a URL. A search for one character is far quicker than one for two.
    if "<" in blanked or ("(" in blanked and "](" in blanked):
        harmless = re.compile(_HARMLESS).match
        if not all(harmless(text, opener.start()) for opener in re.finditer(r"<|\]\(", blanked)):
            return None
    return None if "`" in blanked else blanked


def _may_define_a_link(text: str) -> bool:
    """A definition's label holds no bare bracket, so `[[link]]:` is none."""
    return "]:" in text and ("]:" in text.replace("]]:", "") or "\\]]:" in text)


def _may_split_a_span(text: str) -> bool:
    """Whether a table may cut a span at a pipe, or hold one past its last column, where it is no code."""
    most = min((row.count("|") for row in re.findall(_DELIMITER_ROW, text)), default=None)
    if most is None:
        return "\r" in text.replace("\r\n", "")
    rows = (line.strip() for line in text.split("\n") if "`" in line and "|" in line)
    return any(
        row[0] != "|"
        or row[-1] != "|"
        or row.count("|") > most
        or "\r" in row
        or "|" in "".join(_PLAIN_SPAN.findall(row))
        for row in rows
    )


def _spaces_for(text: str) -> str:
    return re.sub(r"[^\r\n]+", _spaces, text)


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])
