"""A section's text as the engine's format check sees it: top-level blocks, with their items, lines and rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it.token import Token

from memlint.core.whitespace import SPACE
from memlint.markdown import parser as markdown

_NAMES = {
    "paragraph_open": "paragraph",
    "bullet_list_open": "list(bullet)",
    "ordered_list_open": "list(ordered)",
    "table_open": "table",
    "code_block": "code",
    "fence": "code",
    "blockquote_open": "blockquote",
    "hr": "thematicBreak",
    "html_block": "html",
}
_INLINE_MARKUP = re.compile(r"[\\`*_\[<&]")
# The engine's text starts after the backslash of an escape.
_LEADING_ESCAPE = re.compile(r"\A\\(?=[!-/:-@\[-`{-~])")
_ESCAPE = re.compile(r"\\.")


class Block(NamedTuple):
    # As a content expression would name it, such as `list(bullet)`.
    name: str
    # Lines count from 1.
    line: int
    tokens: Sequence[Token]


class Row(NamedTuple):
    line: int
    # Without inline markup, and cut to the header's width. A short row has fewer.
    cells: list[str]
    # By the engine's count of pipes.
    width: int


class Body:
    def __init__(self, text: str) -> None:
        """Raises TooDeepError."""
        # The engine counts lines by LF alone.
        text = text.replace("\r\n", "\n").replace("\r", " ")
        self.lines = text.split("\n")
        self._environment: dict[str, Any] = {}
        self._tokens = markdown.block_tokens(text, self._environment)
        self.blocks = [Block(_name(tokens[0]), _line(tokens[0]), tokens) for tokens in _split(self._tokens, 0)]

    def underlined_headings(self) -> Iterator[tuple[int, int]]:
        """The line and level of each, at any depth."""
        for token, inline in pairwise(self._tokens):
            if token.type == "heading_open" and token.markup in ("=", "-") and not inline.content.startswith("#"):
                yield _line(token), int(token.tag[1])

    def items(self) -> Iterator[tuple[int, str]]:
        """The line and text of each item of the top-level lists."""
        for block in self.blocks:
            if block.name.startswith("list"):
                for tokens in _split(block.tokens, 1):
                    yield _line(tokens[0]), self._item_text(tokens)

    def _item_text(self, tokens: Sequence[Token]) -> str:
        paragraphs = [block for block in _split(tokens, 2) if block[0].type == "paragraph_open"]
        if not paragraphs:
            return ""
        opening, inline = paragraphs[0][:2]
        # In a tight list the engine reads on to the end of the item's last paragraph.
        last = paragraphs[-1][0] if opening.hidden else opening
        first_line = _LEADING_ESCAPE.sub("", inline.content.partition("\n")[0])
        lines = [first_line, *self.lines[_line(opening) : _end_line(last)]]
        return " ".join(filter(None, (line.strip(SPACE) for line in lines)))

    def paragraph_lines(self) -> Iterator[tuple[int, str]]:
        for block in self.blocks:
            if block.name == "paragraph":
                for index in range(block.line - 1, _end_line(block.tokens[0])):
                    if text := self.lines[index].strip(SPACE):
                        yield index + 1, text

    def tables(self) -> Iterator[list[Row]]:
        """The rows of each top-level table, its header first."""
        for block in self.blocks:
            if block.name == "table":
                yield [self._row(tokens) for tokens in _split(block.tokens, 2)]

    def _row(self, tokens: Sequence[Token]) -> Row:
        line = _line(tokens[0])
        text = self.lines[line - 1].strip(SPACE)
        # The engine keeps a leading pipe unless it also finds a trailing one.
        inner = text.removeprefix("|")[:-1] if text.removeprefix("|").endswith("|") else text
        cells = [self._cell_text(token.content) for token in tokens if token.type == "inline"]
        return Row(line, cells, _ESCAPE.sub("", inner).count("|") + 1)

    def _cell_text(self, source: str) -> str:
        if _INLINE_MARKUP.search(source):
            source = _plain_text(markdown.inline_tokens(source, self._environment))
        return source.strip(SPACE)


def _split(tokens: Sequence[Token], level: int) -> list[Sequence[Token]]:
    """The runs of tokens that each start with a block of that level."""
    starts = [index for index, token in enumerate(tokens) if token.level == level and token.nesting >= 0]
    return [tokens[start:end] for start, end in pairwise([*starts, len(tokens)])]


def _name(token: Token) -> str:
    if token.type == "heading_open":
        return f"heading({token.tag[1]})"
    words = token.info.split() if token.type == "fence" else None
    return f"code(lang={words[0]})" if words else _NAMES[token.type]


def _plain_text(tokens: Sequence[Token]) -> str:
    return "".join(_plain_text(token.children) if token.children else token.content for token in tokens)


def _line(token: Token) -> int:
    assert token.map
    return token.map[0] + 1


def _end_line(token: Token) -> int:
    assert token.map
    return token.map[1]
