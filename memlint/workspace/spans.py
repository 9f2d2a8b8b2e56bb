"""Where each value stands in a JSON or TOML text that is known to parse. Only a finding needs this."""

import json
import re
from contextlib import suppress

from memlint.core.findings import Span
from memlint.workspace.shapes import Keys

_JSON_TOKEN = r'"(?:[^"\\]++|\\.)*"|[][{},:]|[^][{},:"\s]++'
_TOML_TOKEN = (
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*"{3,5}|\'\'\'[\s\S]*?\'{3,5}|"(?:[^"\\]++|\\.)*"|\'[^\']*+\''
    r"""|#.*|[][{},=\n]|[^][{},="'#\s]++"""
)


def json_spans(text: str) -> dict[Keys, Span]:
    """A member spans its key and the first token of its value, and a list entry its first token."""
    spans: dict[Keys, Span] = {}
    # Each open container's current key or index. None is an object that awaits a key.
    trail: list[str | int | None] = []
    key_start = 0
    for match in re.finditer(_JSON_TOKEN, text):
        token = match[0]
        if token in "]}":
            trail.pop()
        elif token == ",":
            trail[-1] = trail[-1] + 1 if isinstance(trail[-1], int) else None
        elif trail and trail[-1] is None:
            trail[-1], key_start = json.loads(token), match.start()
        elif token != ":":
            start = key_start if trail and isinstance(trail[-1], str) else match.start()
            spans[tuple(key for key in trail if key is not None)] = start, match.end()
            if token in "[{":
                trail.append(0 if token == "[" else None)
    return spans


def toml_spans(text: str) -> dict[Keys, Span]:
    """A table spans its header, and any other key its line. Values inside a line's value are not told apart."""
    spans: dict[Keys, Span] = {}
    table: Keys = ()
    lengths: dict[Keys, int] = {}
    for start, end, name_end in _toml_statements(text):
        is_header = text[start] == "["
        names = _toml_names(text[start:end] if is_header else f"{text[start:name_end]}=0")
        keys = () if is_header else table
        for position, name in enumerate(names, 1):
            keys = (*keys, name)
            spans.setdefault(keys, (start, end))
            if position == len(names) and text.startswith("[[", start):
                lengths[keys] = lengths.get(keys, 0) + 1
            if keys in lengths:
                keys = (*keys, lengths[keys] - 1)
                spans.setdefault(keys, (start, end))
        if is_header:
            table = keys
    return spans


def _toml_statements(text: str) -> list[tuple[int, int, int]]:
    """The start, the end and the first `=` of each header and each assignment."""
    statements = []
    start = equals = -1
    end = depth = 0
    for match in re.finditer(_TOML_TOKEN, f"{text}\n"):
        token = match[0]
        if token == "\n":
            if start >= 0 and not depth:
                statements.append((start, end, equals))
                start = equals = -1
        elif token[0] != "#":
            start, end = match.start() if start < 0 else start, match.end()
            equals = match.start() if token == "=" and equals < 0 else equals
            depth += (token in "[{") - (token in "]}")
    return statements


def _toml_names(statement: str) -> list[str]:
    import tomli

    names = []
    with suppress(tomli.TOMLDecodeError):
        value = tomli.loads(statement)
        while isinstance(value, dict) and value:
            [(name, value)] = value.items()
            names.append(name)
    return names
