"""Reads `memlint.toml`, or the `[tool.memlint]` table of a `pyproject.toml`."""

import os
from collections.abc import Collection, Iterator
from typing import Any, get_args

from memlint.config.errors import SettingsError, error_in, first_line
from memlint.config.globs import Globs
from memlint.config.settings import FailOn, Settings
from memlint.core import limits
from memlint.core.findings import Severity, quote
from memlint.data.file import DataError, DataFile
from memlint.data.shapes import Keys, Misfit, list_of, map_of, one_of, record, refined, text
from memlint.errors import UsageError
from memlint.sources.boundary import around
from memlint.sources.disk import Disk, resolve


def read(path: str, disk: Disk) -> Settings | None:
    """The file's settings; None for a `pyproject.toml` that has none. Raises SettingsError at the first fault."""
    is_shared = os.path.basename(path) == "pyproject.toml"
    content = disk.read_or_error(path, limits.SETTINGS_BYTES)
    # Another tool's file is none of our business, however broken, unless it speaks of us.
    if is_shared and isinstance(content, bytes) and b"memlint" not in content:
        return None
    file = DataFile(path, content, limits.SETTINGS_BYTES, language="TOML")
    top = ("tool", "memlint") if is_shared else ()
    table = file.value
    for key in top:
        table = table.get(key) if isinstance(table, dict) else None
    if table is None and not file.unreadable:
        return None
    if errors := file.errors(_SETTINGS, top):
        if around(os.path.dirname(path)).holds(path):
            raise error_in(file, errors[0])
        reason = "this symlink leads to faulty settings outside the repository; to see more, give --config its target"
        raise SettingsError(reason, first_line(path))
    return _settings(table, file, top)


def _settings(table: dict[str, Any], file: DataFile, top: Keys) -> Settings:
    path = file.document.path
    folder = os.path.dirname(path)
    settings = Settings(
        path,
        select=_selectors(table["select"]) if "select" in table else None,
        ignore=_selectors(table.get("ignore", ())),
        severity={_selector(name): severity for name, severity in table.get("severity", {}).items()},
        per_file_ignores={pattern: _selectors(names) for pattern, names in table.get("per-file-ignores", {}).items()},
        per_file_patterns=_globs(table.get("per-file-ignores"), file, (*top, "per-file-ignores")),
        exclude=_globs(table.get("exclude"), file, (*top, "exclude")),
        fail_on=table.get("fail-on", "error"),
        mem_name=table.get("mem-name"),
        skip_mems=tuple(table.get("skip-mems", ())),
        schema_paths=tuple(resolve(os.path.join(folder, name)) for name in table.get("schema-paths", ())),
    )
    if "baseline" not in table:
        return settings
    place = file.document.place(file.span((*top, "baseline")))
    return settings._replace(baseline=os.path.join(folder, table["baseline"]), baseline_place=place)


def _globs(patterns: Collection[str] | None, file: DataFile, keys: Keys) -> Globs | None:
    if not patterns:
        return None
    globs = Globs(patterns)
    if globs.most_alike > limits.ALIKE_PATTERNS:
        problem = f"over {limits.ALIKE_PATTERNS:,} of these patterns have no plain text that sets them apart"
        raise error_in(file, DataError(file.span(keys), problem, "join them into fewer patterns"))
    return globs


def _selectors(names: list[str]) -> frozenset[str]:
    return frozenset(map(_selector, names))


def _selector(name: str) -> str:
    from memlint.checks.hints import selector

    return selector(name)


def _names_a_rule(name: str, keys: Keys) -> Iterator[Misfit]:
    try:
        _selector(name)
    except UsageError as error:
        problem, _, help = str(error).partition("; ")
        yield Misfit(keys, problem, help or "remove it")


def _is_a_pattern(pattern: str, keys: Keys) -> Iterator[Misfit]:
    if pattern.startswith("!"):
        problem = f"the pattern {quote(pattern)} starts with `!`, and memlint cannot take files back in"
        yield Misfit(keys, problem, "list only the files that are to be left out")


def _keys_name_rules(table: dict[str, Any], keys: Keys) -> Iterator[Misfit]:
    for name in table:
        yield from _names_a_rule(name, (*keys, name))


def _keys_are_patterns(table: dict[str, Any], keys: Keys) -> Iterator[Misfit]:
    for pattern in table:
        yield from _is_a_pattern(pattern, (*keys, pattern))


def _is_at_the_top(value: Any, keys: Keys) -> Iterator[Misfit]:
    problem = "the settings go at the top of this file, and only `pyproject.toml` has a `[tool.memlint]` table"
    yield Misfit(keys, problem, "remove this line")


_TEXT = text("some text in quotes", lambda value: value != "" and "\0" not in value)
_RULES = list_of(refined(_TEXT, _names_a_rule))
_KEYS = record(
    optional={
        "select": _RULES,
        "ignore": _RULES,
        "severity": refined(map_of(one_of(*get_args(Severity))), _keys_name_rules),
        "per-file-ignores": refined(map_of(_RULES), _keys_are_patterns),
        "exclude": list_of(refined(_TEXT, _is_a_pattern)),
        "fail-on": one_of(*get_args(FailOn)),
        "baseline": _TEXT,
        "mem-name": _TEXT,
        "skip-mems": list_of(_TEXT),
        "schema-paths": list_of(_TEXT),
    },
    closed=True,
)
_SETTINGS = refined(record(optional={"tool": _is_at_the_top, "memlint": _is_at_the_top}), _KEYS)
