"""A schema's patterns, run on the Rust regex engine as Memstead runs them."""

import re
from collections.abc import Callable
from functools import lru_cache

HELP = "rewrite it in the syntax of Rust's regex crate, which has no look-around or backreferences"
# An escape, a class, or the opening of a named group.
_GROUP_NAME = r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]?|\(\?P?<([^>]*)>?"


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
