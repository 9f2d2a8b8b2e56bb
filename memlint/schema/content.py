"""Content expressions, such as `paragraph+ (list | table)?`: which blocks a section may hold, in which order."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memlint.core.findings import quote

_ATTRIBUTES = {
    "paragraph": None,
    "list": "bullet|ordered",
    "table": None,
    "code": "lang=.+",
    "blockquote": None,
    "heading": r"\+?0*[3-6]",
    "thematicBreak": None,
    "html": None,
}
# A name with the attribute that directly follows it, or any other character but a blank.
_TOKEN = r"[A-Za-z][A-Za-z0-9]*(?:\([^ |)]+\))?|[^ \t\n]"
_REPEATS = ("+", "*", "?")


class ContentError(ValueError):
    """Why an expression is not valid."""


class Mismatch(NamedTuple):
    # The index of the first block that does not fit, or the number of blocks if more were due.
    block: int
    expected: list[str]


class Expression:
    """The engine's automaton for an expression (content_expr.rs), with its states numbered in order from 0."""

    def __init__(self) -> None:
        # The names of the blocks that it mentions, without their attributes.
        self.names: set[str] = set()
        self._steps: list[list[tuple[str, int]]] = [[]]
        self._skips: list[list[int]] = [[]]
        self._end = 0

    def mismatch(self, blocks: Sequence[str]) -> Mismatch | None:
        """Blocks are named as in an expression, with their attribute: `list(bullet)`, `heading(3)`."""
        states = self._closure([0])
        for index, block in enumerate(blocks):
            reached = [to for state in states for term, to in self._steps[state] if _admits(term, block)]
            if not reached:
                return Mismatch(index, self._expected(states))
            states = self._closure(reached)
        return None if self._end in states else Mismatch(len(blocks), self._expected(states))

    def append(self, terms: list[str], *, either: bool, repeat: str) -> None:
        self.names.update(term.partition("(")[0] for term in terms)
        start = self._end
        self._end = end = self._chain(start, terms, either)
        if repeat == "+":
            self._join(end, self._chain(end, terms, either))
        elif repeat == "*":
            # Joining both ways is the engine's bug: it lets `a* b*` accept an `a` after a `b`.
            self._join(start, end)
        elif repeat == "?":
            self._skips[start].append(end)

    def _chain(self, state: int, terms: list[str], either: bool) -> int:
        for choices in [terms] if either else [[term] for term in terms]:
            self._steps[state] += [(term, len(self._steps)) for term in choices]
            state = len(self._steps)
            self._steps.append([])
            self._skips.append([])
        return state

    def _join(self, one: int, other: int) -> None:
        self._skips[one].append(other)
        self._skips[other].append(one)

    def _closure(self, pending: list[int]) -> set[int]:
        states = set()
        while pending:
            if (state := pending.pop()) not in states:
                states.add(state)
                pending += self._skips[state]
        return states

    def _expected(self, states: set[int]) -> list[str]:
        return sorted({term for state in states for term, _ in self._steps[state]})


@lru_cache(maxsize=256)
def parse(source: str) -> Expression:
    """The expression, or ContentError."""
    tokens = re.findall(_TOKEN, source)
    for token in tokens:
        if token not in ("(", ")", "|", *_REPEATS):
            _check_term(token)
    if not tokens:
        raise ContentError("it is empty")
    expression = Expression()
    tokens.reverse()
    while tokens:
        token = tokens.pop()
        if token != "(" and not token[0].isalpha():
            raise ContentError(f"`{token}` is out of place")
        terms, either = _group(tokens) if token == "(" else ([token], False)
        expression.append(terms, either=either, repeat=tokens.pop() if tokens and tokens[-1] in _REPEATS else "")
    return expression


def _group(tokens: list[str]) -> tuple[list[str], bool]:
    """Take a group's members from the reversed tokens, and tell whether they are alternatives."""
    members = []
    while tokens and tokens[-1] != ")":
        members.append(tokens.pop())
    if "(" in members:
        raise ContentError("groups cannot nest")
    if not tokens:
        raise ContentError("a `(` is never closed")
    tokens.pop()
    if any(member in _REPEATS for member in members):
        raise ContentError("`+`, `*` and `?` cannot be used inside a group")
    terms = [member for member in members if member != "|"]
    if not terms:
        raise ContentError("a group is empty")
    if "|" in members and any("|" not in pair for pair in pairwise(members)):
        raise ContentError("a group is either a sequence or a choice, not both")
    return terms, "|" in members


def _check_term(term: str) -> None:
    name, _, attribute = term.partition("(")
    if name not in _ATTRIBUTES:
        raise ContentError(f"{quote(name)} is not one of {', '.join(_ATTRIBUTES)}")
    if attribute and not re.fullmatch(_ATTRIBUTES[name] or "", attribute[:-1], re.DOTALL):
        raise ContentError(f"{quote(term)} is not list(bullet), list(ordered), heading(3) to (6) or code(lang=X)")


def _admits(term: str, block: str) -> bool:
    if term.startswith("heading("):
        # The engine reads the level as a number, so it can be written `+3` or `03`.
        term = f"heading({term[-2]})"
    return term in (block, block.partition("(")[0])
