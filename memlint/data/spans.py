"""Where each value stands in a JSON or TOML text that is known to parse. Only an error needs this."""

import json
import re
from collections import deque
from collections.abc import Iterator

from memlint.core import limits
from memlint.core.findings import Span
from memlint.data.shapes import Keys

_JSON_PUNCTUATION = re.compile(r"[\s,:]*+")
_TOML_TOKEN = re.compile(
    r'"""(?>(?:[^"\\]++|\\[\s\S]|"(?!""))*)"{0,5}'
    r"|'''(?>(?:[^']++|'(?!''))*)'{0,5}"
    r'|"(?>(?:[^"\\\n]++|\\.)*)"?'
    r"|'[^'\n]*+'?"
    r"|#.*"
    r"|[][{},=.\n]"
    r"""|[^][{},=."'#\s]++"""
)


class JsonSpans:
    """A member spans its key and the first token of its value, and a list entry its first token."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._decoder = json.JSONDecoder()
        # For the offset of each object or list that has been entered: its members so far, and those still to come.
        self._entered: dict[int, tuple[dict[str | int, Span], Iterator[tuple[str | int, Span]]]] = {}

    def nearest(self, keys: Keys) -> Span:
        start = value_start = self._skip(0)
        for key in keys:
            if not (member := self._member(value_start, key)):
                break
            start, value_start = member
        return start, value_start + 1 if self._text[value_start] in "[{" else self._read(value_start)[1]

    def _member(self, container: int, key: str | int) -> Span | None:
        """Where a member starts, and where its value does."""
        if self._text[container] not in "[{":
            return None
        found, rest = self._entered.setdefault(container, ({}, self._members(container)))
        # Of a repeated key the last counts, so only a list can be left early.
        while not (isinstance(key, int) and key in found) and (member := next(rest, None)):
            found[member[0]] = member[1]
        return found.get(key)

    def _members(self, container: int) -> Iterator[tuple[str | int, Span]]:
        start, index = self._skip(container + 1), 0
        while self._text[start] not in "]}":
            key, value_start = self._read(start) if self._text[container] == "{" else (index, start)
            value_start = self._skip(value_start)
            yield key, (start, value_start)
            start, index = self._skip(self._read(value_start)[1]), index + 1

    def _read(self, offset: int) -> tuple[str | int, int]:
        return self._decoder.raw_decode(self._text, offset)

    def _skip(self, offset: int) -> int:
        match = _JSON_PUNCTUATION.match(self._text, offset)
        assert match
        return match.end()


class _Node:
    __slots__ = ("members", "span")

    def __init__(self, span: Span) -> None:
        self.span = span
        self.members: dict[str | int, _Node] = {}


class TomlSpans:
    """A table spans its header, a key all of its assignment, and a list entry its value."""

    def __init__(self, text: str) -> None:
        self._tokens = deque(token for token in _TOML_TOKEN.finditer(f"{text}\n") if token[0][0] != "#")
        self._root = table = _Node((0, 0))
        while self._tokens:
            if self._next == "\n":
                self._tokens.popleft()
            elif self._next == "[":
                table = self._header()
            else:
                self._assignment(table)

    def nearest(self, keys: Keys) -> Span | None:
        node = self._root
        for key in keys:
            if key not in node.members:
                break
            node = node.members[key]
        return None if node is self._root else node.span

    @property
    def _next(self) -> str:
        return self._tokens[0][0]

    def _until(self, *endings: str) -> list[re.Match[str]]:
        tokens = []
        while self._next not in endings:
            tokens.append(self._tokens.popleft())
        return tokens

    def _header(self) -> _Node:
        tokens = self._until("\n")
        span = tokens[0].start(), tokens[-1].end()
        node = self._root
        for name in _names(tokens):
            # The name of a list of tables stands for its last entry.
            node = node.members.get(len(node.members) - 1, node)
            node = node.members.setdefault(name, _Node(span))
        if tokens[1][0] == "[":
            return node.members.setdefault(len(node.members), _Node(span))
        return node

    def _assignment(self, table: _Node) -> None:
        key = self._until("=")
        self._tokens.popleft()
        value = self._value()
        value.span = key[0].start(), value.span[1]
        *outer, last = _names(key)
        for name in outer:
            table = table.members.setdefault(name, _Node(value.span))
        table.members[last] = value

    def _value(self) -> _Node:
        if self._next not in ("[", "{"):
            tokens = self._until(",", "]", "}", "\n")
            return _Node((tokens[0].start(), tokens[-1].end()))
        opening, node = self._tokens.popleft(), _Node((0, 0))
        while self._next not in ("]", "}"):
            if self._next in (",", "\n"):
                self._tokens.popleft()
            elif opening[0] == "{":
                self._assignment(node)
            else:
                node.members[len(node.members)] = self._value()
        node.span = opening.start(), self._tokens.popleft().end()
        return node


def long_toml_key(text: str) -> Span | None:
    """The first key of too many parts. The text need not parse."""
    start = dots = 0
    for token in _TOML_TOKEN.finditer(text):
        if token[0] in ("[", "]", "{", "}", ",", "=", "\n"):
            start, dots = token.end(), 0
        elif token[0] == ".":
            dots += 1
            if dots == limits.TOML_KEY_PARTS:
                return start, token.end()
    return None


def _names(tokens: list[re.Match[str]]) -> list[str]:
    """The parts of a key, without their quotes and escapes."""
    import tomli

    parts = [token[0] for token in tokens if token[0] not in ("[", "]", ".")]
    return [tomli.loads(f"key = {part}")["key"] if part[0] in "\"'" else part for part in parts]
