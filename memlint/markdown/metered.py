"""Running markdown-it within a budget.

Its rules loop over the text in many ways, some worse than linear. All of them index the text to do so, and so the text
itself does the counting. The weights below make a step take about the same time whatever it is spent on.
"""

from typing import Any, Literal, SupportsIndex

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from memlint.core import limits
from memlint.markdown.budget import Budget
from memlint.markdown.model import TooDeepError

# What markdown-it's rules share, such as the link definitions.
Environment = dict[str, Any]

_STEPS_PER_CALL = 10
_STEPS_PER_LINE = 2
_STEPS_PER_TOKEN = 3
_CHARACTERS_PER_STEP = 8
_CONTAINERS = ("blockquote_open", "list_item_open")


def parse_blocks(parser: MarkdownIt, text: str, environment: Environment, budget: Budget) -> list[Token]:
    """The block tokens of a text whose lines end in LF. Their inline content is left unparsed."""
    if len(text) > limits.MARKDOWN_CHARACTERS:
        raise TooDeepError(
            f"it has over {limits.MARKDOWN_CHARACTERS:,} characters of markdown to parse",
            help="split it into smaller files",
        )
    budget.spend(_STEPS_PER_LINE * text.count("\n"))
    state = _BlockState(parser, text, environment, budget)
    parser.block.tokenize(state, 0, state.lineMax)
    return state.tokens


def parse_inline(parser: MarkdownIt, text: str, environment: Environment, budget: Budget) -> list[Token]:
    tokens = parser.inline.parse(_Text(text, budget), parser, environment, [])
    budget.spend(_STEPS_PER_TOKEN * len(tokens))
    return tokens


class _Text(str):
    """A text that charges for each read."""

    budget: Budget

    def __new__(cls, text: str, budget: Budget) -> "_Text":
        budget.spend(_STEPS_PER_CALL + len(text) // _CHARACTERS_PER_STEP)
        self = super().__new__(cls, text)
        self.budget = budget
        return self

    def __getitem__(self, index: SupportsIndex | slice) -> str:
        piece = str.__getitem__(self, index)
        self.budget.spend(1 + len(piece) // _CHARACTERS_PER_STEP)
        return piece


class _BlockState(StateBlock):
    # In the base class this is a property, which is slow to read.
    src = ""

    def __init__(self, parser: MarkdownIt, text: str, environment: Environment, budget: Budget) -> None:
        self.budget = budget
        super().__init__(_Text(text, budget), parser, environment, [])

    def push(self, ttype: str, tag: str, nesting: Literal[-1, 0, 1]) -> Token:
        self.budget.spend(_STEPS_PER_TOKEN)
        # At its own limit the parser would skip the rest of the text without a word.
        if self.level >= limits.MARKDOWN_NESTING - 1 and ttype in _CONTAINERS:
            raise TooDeepError(
                f"it nests lists or quotes {limits.MARKDOWN_NESTING} levels deep",
                help="flatten it: a quote counts as one level, and a list as two",
            )
        return super().push(ttype, tag, nesting)
