"""What a CommonMark parser sees in a text. This is the slow, exact path; `code` decides when it is needed.

Each public function raises `TooDeepError` past the limit on nesting or on work.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, backtick
from markdown_it.token import Token

from memlint.core.findings import Span
from memlint.markdown.budget import Budget, current, remembered
from memlint.markdown.dialect import new_parser
from memlint.markdown.metered import Environment, parse_blocks, parse_inline
from memlint.markdown.model import Fence

# Unlike the engine, CommonMark also ends a line at a lone CR.
_LINE_END = re.compile(r"\r\n?|\n")
_TAB_AFTER_FENCE = re.compile(r"(?m)^([ >]*+(?:`{3,}+|~{3,}+) *+)\t")
_BACKTICK = re.compile("`")
_LONG_WORD = 10_000


class Blocks(NamedTuple):
    code: list[Span]
    # The fences that are in no list or quote.
    fences: list[Fence]
    heading_starts: set[int]


class _Parsed(NamedTuple):
    text: str
    tokens: list[Token]
    line_starts: list[int]
    environment: Environment


@remembered
def blocks(text: str, budget: Budget) -> Blocks:
    """Models memstead-base's `markdown.rs`: `mask_code_blocks`, `heading_starts`, `closing_fence_if_unterminated`."""
    return _blocks(_parse(text, budget))


@remembered
def all_code(text: str, budget: Budget) -> list[Span]:
    """The code blocks and code spans, in order. Models memstead-base's `markdown.rs`, `code_ranges`."""
    parsed = _parse(text, budget)
    return sorted([*_blocks(parsed).code, *_code_spans(parsed, budget)])


def block_tokens(text: str, environment: Environment) -> list[Token]:
    """The tokens of a text whose lines end in LF. A table's short rows are not filled with empty cells."""
    return parse_blocks(_parser(), text, environment, current())


def inline_tokens(text: str, environment: Environment) -> list[Token]:
    """The tokens of a block's content, given the environment that `block_tokens` filled."""
    return parse_inline(_parser(), text, environment, current())


@cache
def _parser() -> MarkdownIt:
    return new_parser()


def _parse(text: str, budget: Budget) -> _Parsed:
    # For the engine, a tab after the marker keeps a line from closing a fence.
    source = _TAB_AFTER_FENCE.sub(r"\1.", text) if "\t" in text else text
    source = source.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")
    if len(source) > _LONG_WORD:
        # A pasted image is one huge word, whose middle has no bearing on the structure.
        source = re.sub(rf"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{{{_LONG_WORD},}}+", _ends_of, source)
    environment: Environment = {}
    tokens = parse_blocks(_parser(), source, environment, budget)
    line_starts = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
    return _Parsed(text, tokens, line_starts, environment)


def _ends_of(word: re.Match[str]) -> str:
    """Together they are still too long for a link's label, as the word was."""
    return word[0][:1000] + word[0][-1000:]


def _blocks(parsed: _Parsed) -> Blocks:
    text, tokens, line_starts, _ = parsed
    found = Blocks([], [], set())
    for token in tokens:
        if not token.map:
            continue
        first_line, end_line = token.map
        start, end = line_starts[first_line], line_starts[end_line]
        if token.type == "heading_open":
            found.heading_starts.add(start)
        elif token.type == "code_block":
            # The code starts after any markers of lists and quotes on its first line.
            first_code = token.content.partition("\n")[0].strip()
            code_start = text.rfind(first_code, start, line_starts[first_line + 1])
            found.code.append((max(start, code_start), end))
        elif token.type == "fence":
            start = text.find(token.markup, start)
            found.code.append((start, end))
            if token.level == 0:
                closed = _is_closed(token.content, end_line - first_line)
                found.fences.append(Fence(start, end, token.markup, closed))
    return found


def _is_closed(content: str, fence_lines: int) -> bool:
    """A closed fence has two lines besides those of its content."""
    content_lines = content.count("\n")
    if content and not content.endswith("\n"):
        content_lines += 1
    return fence_lines >= content_lines + 2


def _code_spans(parsed: _Parsed, budget: Budget) -> Iterator[Span]:
    """Where the inline code is. Tokens have no offsets, but their backticks are those of their source lines."""
    text, tokens, line_starts, environment = parsed
    line = -1
    source_backticks: Iterator[int] = iter(())
    for token in tokens:
        if token.type != "inline" or not token.map or "`" not in token.content:
            continue
        # The cells of a table row share one line, so each takes its backticks where the last left off.
        if token.map[0] != line:
            line = token.map[0]
            source_backticks = _backticks(text, line_starts[line], line_starts[token.map[1]])
        spans = _spans_in(token.content, environment, budget)
        content_backticks = _backticks(token.content, 0, len(token.content))
        offsets = dict(zip(content_backticks, source_backticks, strict=False))
        for start, end in spans:
            yield offsets[start], offsets[end - 1] + 1


def _spans_in(content: str, environment: Environment, budget: Budget) -> list[Span]:
    # Brackets are slow to parse, and only those of a link can keep a backtick from opening a span.
    may_have_links = "references" in environment or "](" in content
    spans: list[Span] = []
    parse_inline(_span_parser(links=may_have_links), content, environment | {"spans": spans}, budget)
    return spans


def _backticks(text: str, start: int, end: int) -> Iterator[int]:
    return (match.start() for match in _BACKTICK.finditer(text, start, end))


@cache
def _span_parser(*, links: bool) -> MarkdownIt:
    """A parser that stops only at what can open a code span, or can take a backtick away from one."""
    markdown = new_parser()
    # An image parses its label as a text of its own, which would restart the offsets.
    markdown.disable(["image", "emphasis", "entity", "newline", "balance_pairs", "fragments_join"])
    if not links:
        markdown.disable("link")
    markdown.inline.terminator_re = re.compile(r"[`\\<\[\]]" if links else r"[`\\<]")
    markdown.inline.ruler.at("backticks", _recording_backtick)
    return markdown


def _recording_backtick(state: StateInline, silent: bool) -> bool:
    start, token_count = state.pos, len(state.tokens)
    matched = backtick(state, silent)
    if len(state.tokens) > token_count and state.tokens[-1].type == "code_inline":
        state.env["spans"].append((start, state.pos))
    return matched
