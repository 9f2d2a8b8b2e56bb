"""Turns declared options into click's, and holds those that several commands share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import click

from memlint.cli.streams import say
from memlint.core.findings import quote
from memlint.core.kinds import MemoryKind, csv_words
from memlint.errors import UsageError

Declared = TypeVar("Declared")

color_option = click.option(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    default="auto",
    help="When to use colour. auto follows the terminal and NO_COLOR.",
)


def click_options(declared: Any, *names: str) -> list[click.Parameter]:
    """An option for each field of a named tuple that is annotated with its `Help`, or for the fields named."""
    fields = [name for name in declared._fields if hasattr(declared.__annotations__[name], "__metadata__")]
    return [_option(declared, name) for name in names or fields]


def read_options(declared: Callable[..., Declared], values: Mapping[str, Any]) -> Declared:
    """The named tuple that holds what click has parsed."""
    fields: Sequence[str] = declared._fields  # type: ignore[attr-defined]
    return declared(**{name: values[name] for name in fields if name in values})


def _option(declared: Any, name: str) -> click.Option:
    [help] = declared.__annotations__[name].__metadata__
    flag = f"--{name.replace('_', '-')}"
    if help.choices:
        default = declared._field_defaults[name]
        return click.Option([flag], help=help.text, type=click.Choice(help.choices), default=default)
    if name in _LISTS:
        return click.Option([flag], help=help.text, metavar=help.metavar, multiple=True, callback=_read_list)
    if help.metavar:
        return click.Option([flag], help=help.text, metavar=help.metavar)
    return click.Option([flag], help=help.text, is_flag=True)


def _read_list(context: click.Context, option: click.Parameter, values: Sequence[str]) -> object:
    try:
        return _LISTS[str(option.name)](",".join(values))
    except UsageError as error:
        raise UsageError(f"--{option.name}: {error}") from None


def _selectors(text: str) -> frozenset[str]:
    if not text:
        return frozenset()
    from memlint.checks.hints import selector

    return frozenset(map(selector, csv_words(text)))


def _kinds(text: str) -> list[MemoryKind] | None:
    words = csv_words(text)
    kinds = None if "all" in words else MemoryKind.parse_csv(text)
    if unknown := [word for word in words if word != "all" and not MemoryKind.parse(word)]:
        message = f"no memory kind is named {', '.join(map(quote, unknown))}; use {', '.join(MemoryKind)} or all"
        if kinds == []:
            raise UsageError(message)
        say(f"--kind: {message}")
    return kinds


# The options that may be repeated, and take words with commas between them.
_LISTS: dict[str, Callable[[str], object]] = {"select": _selectors, "ignore": _selectors, "kind": _kinds}
