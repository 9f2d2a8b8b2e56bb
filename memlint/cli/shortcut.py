"""Reading an everyday `memlint check` command without click, whose import is a third of a run on a small mem."""

from collections.abc import Sequence
from typing import Any

from memlint.cli.checking import Output
from memlint.session.options import Options


def read(arguments: Sequence[str]) -> tuple[list[str], Options, Output] | None:
    """None unless they are all paths, flags and valid choices. Everything else, and every error, is left to click."""
    paths: list[str] = []
    values: dict[type, dict[str, Any]] = {Options: {}, Output: {}}
    remaining = iter(arguments)
    for argument in remaining:
        if not argument.startswith("-"):
            paths.append(argument)
            continue
        name = argument.removeprefix("--").replace("-", "_")
        declared = Options if name in Options._fields else Output
        help = getattr(declared.__annotations__.get(name), "__metadata__", [None])[0]
        if help is None or help.metavar or "_" in argument:
            return None
        value = next(remaining, None) if help.choices else True
        if help.choices and value not in help.choices:
            return None
        values[declared][name] = value
    return paths, Options(**values[Options]), Output(**values[Output])
