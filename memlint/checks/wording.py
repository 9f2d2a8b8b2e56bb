"""The phrases that several rules' messages and help are made of."""

import re
from collections.abc import Collection
from unicodedata import name

from memlint.core.findings import backticked, quote
from memlint.schema import builtin
from memlint.schema.model import Schema

# A longer list would bury the rest of the help.
_MOST_LISTED = 20
_UNSEEN = "[\t\xa0\u1680\u2000-\u200b\u202f\u205f\u2060\u3000\ufeff]"

FORMATTER_ADVICE = (
    "stop the formatter from escaping links: install mdformat-wikilink for mdformat, or remark-wiki-link for remark"
)


def to_type(line: str) -> str:
    """A line that the help tells the user to write. Only a very long one is shortened."""
    return quote(line, 300)


def either(names: Collection[str]) -> str:
    *others, last = names
    return f"{backticked(others)} or `{last}`" if others else f"`{last}`"


def use_one_of(names: Collection[str], otherwise: str = "") -> str:
    """`otherwise` says where to find the names if they are too many."""
    if len(names) == 1:
        return f"use {backticked(names)}"
    if len(names) <= _MOST_LISTED or not otherwise:
        return f"use one of {backticked(names)}"
    return f"use one of those that {otherwise}"


def explain_command(schema: Schema, type_name: str = "") -> str:
    """The command that describes the type, or the whole schema if it has no such type."""
    if type_name not in schema.types:
        return f"`memlint explain --schema {schema.pin}`"
    # A built-in pin is found from any folder. A schema of one's own is found through the nearest mem.
    option = f" --schema {schema.pin}" if builtin.load(schema.pin) else ""
    return f"`memlint explain {type_name}{option}`"


def did_you_mean(similar: str | None, otherwise: str) -> str:
    """A mere likeness is worded as a question."""
    return f"did you mean {to_type(similar)}? If not, {otherwise}" if similar else otherwise


def grant_advice(mem: str, other: str) -> str:
    return f'list `"{other}"` for `{mem}` under `[cross_mem_links]` in workspace.toml'


def unseen(text: str) -> str:
    """A clause that names the fault in a line that looks right, or nothing."""
    if text.startswith("\t"):
        return ", as it is indented with a tab"
    if text.startswith(" "):
        return ", as it is indented"
    odd = re.search(_UNSEEN, text)
    if not odd:
        return ""
    return ", as it holds a tab" if odd[0] == "\t" else f", as it holds U+{ord(odd[0]):04X} ({name(odd[0]).lower()})"
