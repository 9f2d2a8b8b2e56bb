"""Blanking code, as the engine does before it looks for structure (memstead-base's `markdown.rs`).

Parsing markdown costs ten times all else that is done to a file. So code in its plainest forms is found by pattern,
and the parser is called wherever a cheap test cannot rule out a subtler one.
"""

import re
from collections.abc import Iterable

from memlint.core.findings import Span
from memlint.markdown.model import Fence

# For more than one character, `re` searches in half the time of `in`.
_THREE_BACKTICKS = re.compile("```")
_PLAIN_SPAN = r"`(?<![`\\]`)[^`\r\n]+`(?!`)"
_DEEP_INDENT = r"(?:^|[\r\n])[ >*+\-0-9.)]*?(?:\t| {4})"
# A tag or an arrow after a word, and a bare URL: neither starts a block or can hold a backtick.
_HARMLESS = r"(?:(?<=[^\W\d_])|(?<=[^\W\d_] ))<(?:[\w/-]*+>|[=-]? )|\]\([^\s`()<\\]*+\)"
# What may be the line below a table's header.
_DELIMITER_ROW = r"(?m)\n[|: >]*+-[-|: \t]*+\r?$"
_FENCE_OPENER = r"(?m)^(`{3,}+)[^`\n]*+\n"
_FENCE_CLOSER = r"\n {0,3}(`{3,}+) *+(?=(\r?\n|\Z))"


def has_fence(text: str) -> bool:
    return _THREE_BACKTICKS.search(text) is not None or ("~" in text and "~~~" in text)


def without_code(text: str) -> str:
    """The text with its code blocks and code spans blanked, as by `mask_code_blocks_and_spans`."""
    is_one_line_of_prose = text[:1].isalpha() and not _has_line_end(text)
    if is_one_line_of_prose:
        blanked = _without_plain_spans(text)
    elif "~" in text and "~~~" in text:
        blanked = None
    elif (blanked := _without_unfenced_code(text)) is None and has_fence(text):
        blanked = _without_plain_fences(text)
    return parsed_without_code(text) if blanked is None else blanked


def plain_fences(text: str) -> list[Fence] | None:
    """The fences, if each is closed and starts at the margin, where it ends any list or quote. Otherwise None."""
    fences, position = [], 0
    while (start := text.find("```", position)) >= 0:
        fence = _plain_fence_at(text, start)
        if fence is None or _may_hide_a_fence(text[position:start]):
            return None
        fences.append(fence)
        position = fence.end
    if _has_lone_return(text) or "~~~" in text[position:]:
        return None
    return fences


def parsed_without_code(text: str) -> str:
    from memlint.markdown import parser

    return blank(text, parser.all_code(text))


def blank(text: str, spans: Iterable[Span]) -> str:
    """The text with spaces in place of all but the line ends in the ordered spans, so that offsets still hold."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], _spaces_for(text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def _plain_fence_at(text: str, start: int) -> Fence | None:
    opener = re.compile(_FENCE_OPENER).match(text, start)
    if opener is None:
        return None
    for closer in re.compile(_FENCE_CLOSER).finditer(text, opener.end() - 1):
        if len(closer[1]) >= len(opener[1]):
            return Fence(start, closer.end(2), opener[1], closed=True)
    return None


def _has_lone_return(text: str) -> bool:
    return "\r" in text and text.count("\r") > text.count("\r\n")


def _may_hide_a_fence(text: str) -> bool:
    """Backticks open no fence inside an HTML block, or inside a fence of tildes."""
    if "~~~" in text:
        return True
    return "<" in text and re.search(r"(?m)^ {0,3}<", text) is not None


def _without_plain_fences(text: str) -> str | None:
    """This and the two below give None where only the parser can tell."""
    # A link's definition is the only thing that reaches across a fence.
    if _may_define_a_link(text):
        return None
    fences = plain_fences(text)
    if fences is None:
        return None
    pieces, position = [], 0
    for fence in fences:
        before = _without_unfenced_code(text[position : fence.start])
        if before is None:
            return None
        pieces += [before, _spaces_for(text[fence.start : fence.end])]
        position = fence.end
    rest = _without_unfenced_code(text[position:])
    return None if rest is None else "".join([*pieces, rest])


def _without_unfenced_code(text: str) -> str | None:
    if ("\t" in text or "    " in text) and re.search(_DEEP_INDENT, text):
        return None
    if "`" not in text:
        return text
    # A link's definition or a table's cell can take a backtick away from a span.
    if _may_define_a_link(text) or _may_split_a_span(text):
        return None
    return _without_plain_spans(text)


def _without_plain_spans(text: str) -> str | None:
    """A plain span lies within one line, between single backticks of which the first is not escaped."""
    if "`" not in text:
        return text
    pieces = text.split("`")
    spans = pieces[1::2]
    if len(pieces) % 2 == 0 or not all(pieces[1:-1]) or _has_line_end("".join(spans)):
        return None
    if "\\" in text and any(prose.endswith("\\") for prose in pieces[:-1:2]):
        return None
    pieces[1::2] = [" " * len(span) for span in spans]
    blanked = " ".join(pieces)
    # HTML or a URL can take a backtick away from a span. One character is far quicker to search for than two.
    if "<" in blanked or ("(" in blanked and "](" in blanked):
        harmless = re.compile(_HARMLESS).match
        if not all(harmless(text, opener.start()) for opener in re.finditer(r"<|\]\(", blanked)):
            return None
    return blanked


def _has_line_end(text: str) -> bool:
    return "\n" in text or "\r" in text


def _may_define_a_link(text: str) -> bool:
    """A definition's label holds no bare bracket, so `[[link]]:` is none."""
    if ":" not in text or "]:" not in text:
        return False
    return "]:" in text.replace("]]:", "") or "\\]]:" in text


def _may_split_a_span(text: str) -> bool:
    """Whether a table may cut a span at a pipe, or hold one past its last column, where it is no code."""
    if "|" not in text:
        return False
    delimiter_rows = re.findall(_DELIMITER_ROW, text)
    if not delimiter_rows:
        # A lone CR may hide one from the pattern.
        return _has_lone_return(text)
    fewest_pipes = min(row.count("|") for row in delimiter_rows)
    rows = (line.strip() for line in text.split("\n") if "`" in line and "|" in line)
    return not all(_is_plain_row(row, fewest_pipes) for row in rows)


def _is_plain_row(row: str, most_pipes: int) -> bool:
    """Whether each span of the row lies within a cell that the table has."""
    if not (row.startswith("|") and row.endswith("|")):
        return False
    if row.count("|") > most_pipes or "\r" in row:
        return False
    return not any("|" in span for span in re.findall(_PLAIN_SPAN, row))


def _spaces_for(text: str) -> str:
    return re.sub(r"[^\r\n]+", _spaces, text)


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])
