"""A bound on the markdown parser's work for one file.

Work is counted in steps and not in seconds, so that a file gets the same verdict on every machine.
"""

from collections.abc import Callable
from contextvars import ContextVar, Token
from functools import lru_cache, wraps
from typing import Any, TypeVar

from memlint.core import limits
from memlint.markdown.model import TooDeepError

Result = TypeVar("Result")


class Budget:
    """The steps that the parser has taken, and what it has found for them."""

    __slots__ = ("results", "steps")

    def __init__(self, steps: int = 0) -> None:
        self.steps = steps
        self.results: dict[tuple[object, str], Any] = {}

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > limits.MARKDOWN_STEPS:
            raise TooDeepError(
                f"its markdown takes over {limits.MARKDOWN_STEPS:,} steps to parse",
                help="split it into smaller files",
            )


_file_budget: ContextVar[Budget | None] = ContextVar("file_budget", default=None)


class OneFile:
    """All the parsing in a `with OneFile():` block shares one budget. A block within another shares the outer one's."""

    __slots__ = ("_previous",)
    _previous: Token[Budget | None]

    def __enter__(self) -> None:
        self._previous = _file_budget.set(current())

    def __exit__(self, *exception: object) -> None:
        _file_budget.reset(self._previous)


def current() -> Budget:
    """The file's budget. Outside a `OneFile` block, each call of the parser has a budget of its own."""
    return _file_budget.get() or Budget()


def remembered(parse: Callable[[str, Budget], Result]) -> Callable[[str], Result]:
    """Keep the results of a function that parses, since rules and repairs ask about the same text many times.

    A file pays once for each text, even one that an earlier file had, so its verdict depends on its own bytes alone.
    """

    @lru_cache(maxsize=16)
    def result_and_steps(text: str) -> tuple[Result, int]:
        spent_before = current().steps
        trial = Budget(spent_before)
        result = parse(text, trial)
        return result, trial.steps - spent_before

    @wraps(parse)
    def paid_result(text: str) -> Any:
        budget = current()
        if (parse, text) not in budget.results:
            result, steps = result_and_steps(text)
            budget.spend(steps)
            budget.results[parse, text] = result
        return budget.results[parse, text]

    return paid_result
