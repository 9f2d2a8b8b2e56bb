"""Reads `memlint.toml`, or the `[tool.memlint]` table of a `pyproject.toml`."""

import os
import re
import tomllib
from collections.abc import Callable, Sequence
from typing import Any, get_args

from memlint.config import globs
from memlint.config.settings import FailOn, Settings
from memlint.core import limits
from memlint.core.findings import Severity, quote
from memlint.core.paths import relative
from memlint.core.suggest import nearest
from memlint.errors import UsageError
from memlint.sources.disk import Disk, resolve


class _Fault(Exception):
    """A bad setting. `trail` holds the words below its key that lead to it in the text."""

    def __init__(self, message: str, *trail: str) -> None:
        super().__init__(message)
        self.trail = trail


def read(path: str, disk: Disk) -> Settings | None:
    """The file's settings; None for a `pyproject.toml` that has none. Raises UsageError at the first fault."""
    name = relative(path, resolve(os.curdir))
    shared = os.path.basename(path) == "pyproject.toml"
    try:
        content = disk.read(path, limits.SETTINGS_BYTES)
        # Another tool's file is none of our business, however broken, unless it speaks of us.
        if shared and b"memlint" not in content:
            return None
        if len(content) > limits.SETTINGS_BYTES:
            raise UsageError(f"{name}: larger than the limit of {limits.SETTINGS_BYTES:,} bytes")
        text = content.decode("utf-8-sig")
        table = tomllib.loads(text)
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"{name}: not UTF-8; save it in that encoding") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{name}: not valid TOML: {error}") from None

    top = ("tool", "memlint") if shared else ()
    for key in top:
        if not isinstance(inner := table.get(key), dict):
            return None
        table = inner
    fields = {}
    for key, value in table.items():
        try:
            fields[key.replace("-", "_")] = _field(key, value, os.path.dirname(path))
        except _Fault as fault:
            raise UsageError(f"{name}:{_line(text, (*top, key, *fault.trail))}: {fault}") from None
    return Settings(path, **fields)


def _field(key: str, value: object, folder: str) -> Any:
    readers: dict[str, Callable[[], object]] = {
        "select": lambda: _selectors(key, value),
        "ignore": lambda: _selectors(key, value),
        "severity": lambda: {
            _selector(name): _choice(name, grade, get_args(Severity), name) for name, grade in _table(key, value)
        },
        "per-file-ignores": lambda: tuple(
            (globs.parse(pattern), _selectors(pattern, names, pattern)) for pattern, names in _table(key, value)
        ),
        "exclude": lambda: tuple(map(globs.parse, _strings(key, value))),
        "fail-on": lambda: _choice(key, value, get_args(FailOn)),
        "baseline": lambda: os.path.join(folder, _string(key, value)),
        "mem-name": lambda: _string(key, value),
        "skip-mems": lambda: _strings(key, value),
        "schema-paths": lambda: tuple(resolve(os.path.join(folder, path)) for path in _strings(key, value)),
    }
    if key in readers:
        return readers[key]()
    if key in ("tool", "memlint"):
        raise _Fault("the settings go at the top of this file: only `pyproject.toml` has a `[tool.memlint]` table")
    raise _Fault(f"no setting is named {quote(key)}; {_advice(key, list(readers))}")


def _string(key: str, value: object) -> str:
    if not _is_text(value):
        raise _Fault(f"{quote(key)} takes text in quotes")
    return str(value)


def _strings(key: str, value: object, *trail: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(map(_is_text, value)):
        raise _Fault(f'{quote(key)} takes a list of text, such as ["one", "two"]', *trail)
    return tuple(value)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and value != "" and "\0" not in value


def _table(key: str, value: object) -> list[tuple[str, object]]:
    if not isinstance(value, dict):
        raise _Fault(f"{quote(key)} takes a table of `name = value` lines")
    return list(value.items())


def _choice(key: str, value: object, choices: Sequence[str], *trail: str) -> object:
    if value not in choices:
        raise _Fault(f"{quote(key)} cannot be {quote(str(value))}; {_advice(str(value), choices)}", *trail)
    return value


def _selectors(key: str, value: object, *trail: str) -> frozenset[str]:
    return frozenset(_selector(name, *trail) for name in _strings(key, value, *trail))


def _selector(name: str, *trail: str) -> str:
    from memlint.checks.hints import selector

    try:
        return selector(name)
    except UsageError as error:
        raise _Fault(str(error), *trail, name) from None


def _advice(word: str, choices: Sequence[str]) -> str:
    near = word.lower() if word.lower() in choices else nearest(word.lower()[:100], choices)
    return f"did you mean `{near}`?" if near else f"use one of {', '.join(choices)}"


def _line(text: str, trail: Sequence[str]) -> int:
    """The line that the words lead to, each after the one before and outside comments. tomllib keeps no positions."""
    code = re.sub(r"""("[^"\n]*"|'[^'\n]*')|#.*""", lambda match: match[1] or "", text)
    offset = 0
    for word in trail:
        if match := re.compile(rf"(?<![\w-]){re.escape(word[:200])}(?![\w-])").search(code, offset):
            offset = match.end()
    return code.count("\n", 0, offset) + 1
