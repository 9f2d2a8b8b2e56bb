"""What a CommonMark parser sees in a text. This is the slow, exact path; `code` decides when it is needed."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, backtick
from markdown_it.token import Token

from memlint.core import limits
from memlint.core.findings import Span
from memlint.markdown.dialect import new_parser
from memlint.markdown.model import Fence, TooDeepError

# Unlike the engine, CommonMark also ends a line at a lone CR.
_LINE_END = re.compile(r"\r\n?|\n")


class Blocks(NamedTuple):
    code: list[Span]
    # The fences that are in no list or quote.
    fences: list[Fence]
    heading_starts: set[int]


@cache
def parser() -> MarkdownIt:
    """CommonMark with tables, as the engine configures it."""
    return new_parser()


def blocks(text: str) -> Blocks:
    tokens, starts, _ = _parse(text)
    found = Blocks([], [], set())
    for token in tokens:
        if not token.map:
            continue
        start, line_end, end = starts[token.map[0]], starts[token.map[0] + 1], starts[token.map[1]]
        if token.type == "heading_open":
            found.heading_starts.add(start)
        elif token.type == "code_block":
            first_line = token.content.partition("\n")[0].strip()
            found.code.append((max(start, text.rfind(first_line, start, line_end)), end))
        elif token.type == "fence":
            start = text.find(token.markup, start)
            found.code.append((start, end))
            if token.level == 0:
                found.fences.append(Fence(start, end, token.markup, _is_closed(token)))
    return found


def code_spans(text: str) -> Iterator[Span]:
    """Where the inline code is. Tokens have no offsets, but their backticks are those of their source lines."""
    tokens, starts, references = _parse(text)
    line, ticks, used = -1, list[int](), 0
    for token in tokens:
        if token.type != "inline" or not token.map or "`" not in token.content:
            continue
        # The cells of a table row share one line, so the count runs on.
        if token.map[0] != line:
            line, used = token.map[0], 0
            ticks = _backticks(text, starts[line], starts[token.map[1]])
        offsets = dict(zip(_backticks(token.content, 0, len(token.content)), ticks[used:], strict=False))
        used += len(offsets)
        recorded: list[Span] = []
        # Brackets are slow to parse, and only those of a link can keep a backtick from opening a span.
        _span_parser(links=bool(references) or "](" in token.content).parseInline(
            token.content, {"references": references, "spans": recorded}
        )
        yield from ((offsets[start], offsets[end - 1] + 1) for start, end in recorded)


@lru_cache(maxsize=2)
def _parse(text: str) -> tuple[list[Token], list[int], object]:
    """The block tokens, where each line starts, and the link definitions."""
    environment: dict[str, object] = {}
    # For the engine, a tab after the marker keeps a line from closing a fence.
    tokens = _block_parser().parse(re.sub(r"(?m)^([ >]*+(?:`{3,}+|~{3,}+) *+)\t", r"\1.", text), environment)
    starts = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
    for token in tokens:
        # At its limit the parser skips the rest of the text without a word.
        if token.level >= limits.MARKDOWN_NESTING - 1 and token.nesting == 1 and token.type in _CONTAINERS:
            raise TooDeepError
    return tokens, starts, environment.get("references", {})


_CONTAINERS = ("blockquote_open", "list_item_open")


def _is_closed(fence: Token) -> bool:
    assert fence.map
    content_lines = fence.content.count("\n") + (fence.content[-1:] not in ("", "\n"))
    return fence.map[1] - fence.map[0] > content_lines + 1


def _backticks(text: str, start: int, end: int) -> list[int]:
    return [match.start() for match in re.compile("`").finditer(text, start, end)]


@cache
def _block_parser() -> MarkdownIt:
    return new_parser().disable(["inline", "text_join"])


@cache
def _span_parser(*, links: bool) -> MarkdownIt:
    # An image parses its label as a text of its own, which would restart the offsets.
    markdown = new_parser().disable(["image", "emphasis", "entity", "text_join", *([] if links else ["link"])])
    markdown.inline.ruler.at("backticks", _recording_backtick)
    return markdown


def _recording_backtick(state: StateInline, silent: bool) -> bool:
    start, count = state.pos, len(state.tokens)
    matched = backtick(state, silent)
    if len(state.tokens) > count and state.tokens[-1].type == "code_inline":
        state.env["spans"].append((start, state.pos))
    return matched
