"""The types that a JSON or TOML value must have. A shape yields every misfit, with the keys that lead to it."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from memlint.core.findings import backticked, quote

# The way from the top of a file to one of its values.
Keys = tuple[str | int, ...]
# A table with more keys than this is not searched for one that is a missing key misspelt.
_MOST_KEYS_TO_SEARCH = 1000


class Misfit(NamedTuple):
    keys: Keys
    problem: str
    help: str


Shape = Callable[[Any, Keys], Iterator[Misfit]]


class Repeating(dict[str, Any]):
    """A JSON object that gives some keys more than once."""

    repeated: list[str]


def scalar(description: str, accepts: Callable[[Any], object]) -> Shape:
    def misfits(value: Any, keys: Keys) -> Iterator[Misfit]:
        if not accepts(value):
            yield _wrong(value, keys, description)

    return misfits


def text(description: str, accepts: Callable[[str], object]) -> Shape:
    return scalar(description, lambda value: _is_string(value) and accepts(value))


def whole_number(bits: int) -> Shape:
    return scalar("a whole number, 0 or more", lambda value: type(value) is int and 0 <= value < 2**bits)


def one_of(*choices: str | int) -> Shape:
    def misfits(value: Any, keys: Keys) -> Iterator[Misfit]:
        if type(value) is not type(choices[0]) or value not in choices:
            yield _wrong(value, keys, " or ".join(map(_shown, choices)))

    return misfits


def nullable(shape: Shape) -> Shape:
    return lambda value, keys: iter(()) if value is None else shape(value, keys)


def list_of(shape: Shape) -> Shape:
    def misfits(value: Any, keys: Keys) -> Iterator[Misfit]:
        if not isinstance(value, list):
            yield _wrong(value, keys, "a list")
            return
        for index, item in enumerate(value):
            yield from shape(item, (*keys, index))

    return misfits


def map_of(shape: Shape) -> Shape:
    def misfits(value: Any, keys: Keys) -> Iterator[Misfit]:
        if not isinstance(value, dict):
            yield _wrong(value, keys, "a table of keys")
            return
        for key, item in value.items():
            yield from shape(item, (*keys, key))

    return misfits


def record(
    required: Mapping[str, Shape] | None = None, optional: Mapping[str, Shape] | None = None, *, closed: bool = False
) -> Shape:
    """A table with known keys. One that is closed admits no others."""
    needed = required or {}
    known = {**needed, **(optional or {})}

    def misfits(value: Any, keys: Keys) -> Iterator[Misfit]:
        if not isinstance(value, dict):
            yield _wrong(value, keys, "a table of keys")
            return
        missing = [key for key in needed if key not in value]
        for key, item in value.items():
            if key in known:
                yield from known[key](item, (*keys, key))
            elif closed or (missing and len(value) <= _MOST_KEYS_TO_SEARCH):
                from memlint.core.suggest import nearest

                meant = nearest(key, [name for name in known if name not in value])
                # An unknown key in an open table is harmless, unless it is a missing one misspelt.
                if closed or meant in missing:
                    missing = [name for name in missing if name != meant]
                    help = f"did you mean `{meant}`?" if meant else f"remove it; the valid keys are {backticked(known)}"
                    yield Misfit((*keys, key), f"the key {quote(key)} is unknown", help)
        if missing:
            yield Misfit(keys, f"{_named(keys)} is missing {backticked(missing)}", f"add {backticked(missing)}")
        if isinstance(value, Repeating):
            for key in value.repeated:
                if key in known:
                    yield Misfit((*keys, key), f"`{key}` is given more than once", "remove all but one")

    return misfits


def tagged(tag: str, variants: Mapping[str, Mapping[str, Shape]]) -> Shape:
    """A table whose `tag` key decides which other keys it needs."""
    choice = {tag: one_of(*variants)}
    records = {name: record({**choice, **required}) for name, required in variants.items()}
    untagged = record(choice)

    def misfits(value: Any, keys: Keys) -> Iterator[Misfit]:
        name = value.get(tag) if isinstance(value, dict) else None
        shape = records.get(name, untagged) if isinstance(name, str) else untagged
        return shape(value, keys)

    return misfits


def refined(shape: Shape, test: Shape) -> Shape:
    """A shape with a further test, which sees only values that have the shape."""

    def misfits(value: Any, keys: Keys) -> Iterator[Misfit]:
        found = list(shape(value, keys))
        yield from found or test(value, keys)

    return misfits


def fits(shape: Shape, value: Any) -> bool:
    return next(shape(value, ()), None) is None


def _is_string(value: Any) -> bool:
    """A JSON escape can give Python half of a surrogate pair, which Rust and file names cannot hold."""
    return type(value) is str and (value.isascii() or not re.search("[\ud800-\udfff]", value))


ANYTHING = scalar("anything", lambda _: True)
BOOLEAN = scalar("`true` or `false`", lambda value: type(value) is bool)
NUMBER = scalar("a number", lambda value: type(value) in (int, float))
STRING = scalar("a string", _is_string)
STRINGS = list_of(STRING)
MAYBE_STRING = scalar("a string", lambda value: value is None or _is_string(value))


def _wrong(value: Any, keys: Keys, wanted: str) -> Misfit:
    return Misfit(keys, f"{_named(keys)} is {_shown(value)}", f"make it {wanted}")


def _named(keys: Keys) -> str:
    if not keys:
        return "this file"
    return quote(keys[-1]) if isinstance(keys[-1], str) else f"an entry of {_named(keys[:-1])}"


def _shown(value: Any) -> str:
    if isinstance(value, (list, dict)):
        return "a list" if isinstance(value, list) else "a table of keys"
    if isinstance(value, str):
        return quote(f'"{value.encode(errors="backslashreplace").decode()}"')
    return "`null`" if value is None else quote(str(value).lower())
