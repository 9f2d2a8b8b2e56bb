"""A schema's patterns, run on the Rust regex engine as Memstead runs them."""

import re
from collections.abc import Callable
from functools import lru_cache

HELP = "rewrite it in the syntax of Rust's regex crate, which has no look-around or backreferences"
# An escape, a class, or the opening of a named group.
_GROUP_NAME = r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|\(\?P?<([^>]*)>?"
# A class over all of Unicode is large: the engine takes `\w{200}`, and little more.
_WIDE_CLASS_STATES = 100
_MOST_STATES = 200 * _WIDE_CLASS_STATES


def matches(pattern: str, value: str) -> bool:
    """Whether the pattern matches all of the value. One that does not compile demands nothing."""
    test = _compile(anchored(pattern))
    return isinstance(test, str) or test(value)


def anchored(pattern: str) -> str:
    return f"^(?:{pattern})$"


def fault(pattern: str) -> str | None:
    """Why the pattern does not compile, if it does not."""
    test = _compile(pattern)
    return test if isinstance(test, str) else None


def size(pattern: str) -> float:
    """A generous estimate of the compiled size, as a share of the 10 MiB at which the regex engine gives up."""
    states = len(pattern) + _WIDE_CLASS_STATES * len(re.findall(r"\\[wWpP]", pattern))
    for count in re.findall(r"([0-9]{1,9})[\s,]*+\}", pattern):
        states = min(states * max(int(count), 1), _MOST_STATES)
    return min(states / _MOST_STATES, 1)


def group_names(pattern: str) -> list[str]:
    return [name for name in re.findall(_GROUP_NAME, pattern) if name]


@lru_cache(maxsize=512)
def _compile(pattern: str) -> Callable[[str], bool] | str:
    from pydantic_core import SchemaError, SchemaValidator

    try:
        return SchemaValidator({"type": "str", "pattern": pattern, "regex_engine": "rust-regex"}).isinstance_python
    except SchemaError as error:
        reason = str(error).splitlines()[-1].rpartition("rror: ")[2].rstrip(".")
        return reason[:1].lower() + reason[1:]
