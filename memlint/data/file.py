"""A JSON or TOML file: its value, where each part of that is written, and why it cannot be used if it cannot."""

import codecs
import json
from collections import Counter
from functools import cached_property
from itertools import islice
from math import inf
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from memlint.core import limits
from memlint.core.document import Document, undecodable_offset
from memlint.core.findings import Span
from memlint.data.shapes import Keys, Repeating, Shape
from memlint.sources.source import Source

if TYPE_CHECKING:
    from memlint.data.spans import JsonSpans, TomlSpans

Language = Literal["JSON", "TOML"]

_RESAVE = "save it as UTF-8 without a byte order mark"
# The depth at which serde_json, the engine's JSON reader, stops.
_JSON_DEPTH = 128
# One slip in a generated file can repeat in every entry.
_MOST_ERRORS = 50


class DataError(NamedTuple):
    """One reason why a file cannot be used."""

    span: Span
    problem: str
    help: str


class DataFile:
    def __init__(
        self,
        location: str,
        content: bytes | OSError,
        limit: int,
        *,
        language: Language | None = None,
        untyped: bool = False,
        allow_bom: bool = False,
    ) -> None:
        """Parse a file that may hold `limit` bytes. Its name gives the language, unless that is stated.

        `untyped` is whether the engine reads the whole JSON value before it applies the format. Then a repeated key
        is harmless, and even an unknown key's value must be one that Rust can hold.
        The engine refuses a byte order mark in JSON, so `allow_bom` is for memlint's own files.
        """
        self.language = language or ("TOML" if location.endswith(".toml") else "JSON")
        self.exists = not isinstance(content, (FileNotFoundError, NotADirectoryError))
        self.content = content if isinstance(content, bytes) else b""
        self.document = Document(location, "")
        # Whether the engine gets as far as a text to parse.
        self.is_utf8 = False
        # Whether it is memlint, and perhaps not the engine, that will not read it.
        self.is_over_limit = len(self.content) > limit
        self.value: Any = None
        # Why there is no value.
        self.unreadable: DataError | None
        if isinstance(content, OSError):
            problem = f"this file cannot be read ({(content.strerror or 'unknown error').lower()})"
            self.unreadable = DataError((0, 0), problem, "make it a regular file that memlint may read")
        elif self.is_over_limit:
            problem = f"this file is larger than {limit // 2**20} MiB, the most that memlint reads"
            self.unreadable = DataError((0, 0), problem, "shorten it")
        else:
            self.unreadable = self._decode(allow_bom)
        if not self.unreadable:
            excess = self._excess()
            self.is_over_limit = excess is not None
            self.unreadable = excess or self._parse(untyped)

    @classmethod
    def read(
        cls, source: Source, path: str, limit: int = limits.WORKSPACE_FILE_BYTES, *, untyped: bool = False
    ) -> "DataFile":
        [content] = source.read_many([path], limit)
        return cls(source.location(path), content, limit, untyped=untyped)

    def errors(self, shape: Shape, keys: Keys = ()) -> list[DataError]:
        """Why the file, or the value that `keys` lead to, lacks a shape. With no error the value is safe to use."""
        if self.unreadable:
            return [self.unreadable]
        value = self.value
        for key in keys:
            value = value[key]
        misfits = islice(shape(value, keys), _MOST_ERRORS)
        return [DataError(self.span(misfit.keys), misfit.problem, misfit.help) for misfit in misfits]

    def span(self, keys: Keys) -> Span:
        """Where a value is written, or else the nearest one around it, or else the first line."""
        found = None if self.unreadable else self._spans.nearest(keys)
        return found or self.document.line_span(0)

    @cached_property
    def _spans(self) -> "JsonSpans | TomlSpans":
        from memlint.data.spans import JsonSpans, TomlSpans

        text = self.document.text
        return TomlSpans(text) if self.language == "TOML" else JsonSpans(text)

    def _decode(self, allow_bom: bool) -> DataError | None:
        content = self.content
        offset = first_undecodable(content)
        self.is_utf8 = offset is None
        if has_utf16_bom(content) or b"\0" in content[:2]:
            return DataError((0, 0), "this file is saved as UTF-16 or UTF-32", _RESAVE)
        self.document = Document(self.document.path, to_text(content))
        if content.startswith(codecs.BOM_UTF8) and self.language == "JSON" and not allow_bom:
            return DataError((0, 0), "this file starts with a byte order mark (BOM)", _RESAVE)
        if offset is not None:
            return DataError((offset, offset + 1), "this file is not UTF-8", _RESAVE)
        return None

    def _excess(self) -> DataError | None:
        """What would cost the parser too much, although the file is small enough."""
        text = self.document.text
        if self.language == "JSON":
            if len(text) > limits.JSON_VALUES and _json_size(text) > limits.JSON_VALUES:
                # Even finding its lines would cost too much.
                self.document = Document(self.document.path, "")
                problem = f"this file has over {limits.JSON_VALUES:,} keys, values and lines, too many to read"
                return DataError((0, 0), problem, "shorten it")
        elif any(line.count(".") >= limits.TOML_KEY_PARTS for line in self.document.lines):
            from memlint.data.spans import long_toml_key

            if span := long_toml_key(text):
                problem = f"this key is nested too deeply: memlint reads up to {limits.TOML_KEY_PARTS} parts"
                return DataError(span, problem, "write it with fewer dots")
        return None

    def _parse(self, untyped: bool) -> DataError | None:
        text = self.document.text
        try:
            if self.language == "TOML":
                # Unlike tomllib, it reads TOML 1.1, as the engine does.
                import tomli

                self.value = tomli.loads(text)
            elif untyped:
                self.value = _load_untyped(text)
            else:
                self.value = json.loads(text, object_pairs_hook=_object, parse_constant=_finite)
        except RecursionError:
            return DataError((0, 0), "this file is nested too deeply", "flatten it")
        except ValueError as error:
            from memlint.data.syntax import explain

            return DataError(*explain(error, self.document, self.language))
        return None


def to_text(content: bytes) -> str:
    """The text that positions count in, whatever the bytes are."""
    return content.decode("utf-8-sig", "replace")


def first_undecodable(content: bytes) -> int | None:
    """The offset in that text of the first bytes that are not UTF-8."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        return undecodable_offset(error)
    return None


def has_utf16_bom(content: bytes) -> bool:
    return content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def _json_size(text: str) -> int:
    """About how many keys, values and lines there are. Each costs memory."""
    return sum(map(text.count, ",:[{\n"))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    repeating = Repeating(members)
    repeating.repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
    return repeating


def _finite(literal: str) -> float:
    number = float(literal)
    if not -inf < number < inf:
        raise ValueError(f"`{literal}` is not a finite number")
    return number


def _load_untyped(text: str) -> Any:
    """The value, if a `serde_json::Value` can hold all of it."""
    value = json.loads(text, parse_float=_finite, parse_constant=_finite)
    if "\\ud" in text or "\\uD" in text:
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise ValueError("an escape is half of a surrogate pair") from None
    level = [value]
    for _ in range(_JSON_DEPTH):
        tables = [item.values() for item in level if isinstance(item, dict)]
        lists = [item for item in level if isinstance(item, list)]
        if not tables and not lists:
            return value
        level = [member for members in (*tables, *lists) for member in members]
    raise RecursionError
