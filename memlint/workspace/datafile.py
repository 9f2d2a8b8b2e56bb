"""One of the engine's JSON or TOML files: its value, why the engine cannot read it, and findings that point into it."""

import codecs
import json
import os
import re
from collections import Counter
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from memlint.core import limits
from memlint.core.document import Document, undecodable_offset
from memlint.core.findings import Finding, Span
from memlint.sources.source import Source
from memlint.workspace.shapes import Keys, Repeating, Shape

_RESAVE = "save it as UTF-8 without a byte order mark"
# The engine's JSON reader stops at this depth.
_JSON_DEPTH = 128
# One slip in a generated file can repeat in every entry.
_MOST_FAULTS = 50


class Unreadable(NamedTuple):
    span: Span
    problem: str
    help: str


class DataFile:
    def __init__(self, location: str, content: bytes | OSError, limit: int, *, untyped: bool = False) -> None:
        """`untyped` is whether the engine reads the whole JSON value before it applies the format.

        Then a repeated key is harmless, and even an unknown key's value must be one that Rust can hold.
        """
        self.exists = not isinstance(content, (FileNotFoundError, NotADirectoryError))
        self.value: Any = None
        self.unreadable: Unreadable | None = None
        self._untyped = untyped
        self._toml = location.endswith(".toml")
        text = content.decode("utf-8-sig", "replace") if isinstance(content, bytes) and len(content) <= limit else ""
        self.document = Document(location, text)
        # Whether the engine gets as far as a text to parse.
        self.decoded = False
        if isinstance(content, OSError):
            problem = f"this file cannot be read ({(content.strerror or 'unknown error').lower()})"
            self.unreadable = Unreadable((0, 0), problem, "make it a regular file that memlint may read")
        elif len(content) > limit:
            problem = f"this file is larger than {limit // 2**20} MiB, the most that memlint reads"
            self.unreadable = Unreadable((0, 0), problem, "shorten it")
        else:
            self.unreadable = self._misencoded(content) or self._parse(text)

    @classmethod
    def read(
        cls, source: Source, path: str, limit: int = limits.WORKSPACE_FILE_BYTES, *, untyped: bool = False
    ) -> "DataFile":
        [content] = source.read_many([path], limit)
        return cls(source.location(path), content, limit, untyped=untyped)

    def finding(self, rule: str, keys: Keys, message: str, **rest: Any) -> Finding:
        """A finding at a value, or at the nearest enclosing one that the file holds."""
        return self.document.finding(rule, self.span(keys), message, **rest)

    def refusals(self, shape: Shape, rule: str, consequence: str, **rest: Any) -> list[Finding]:
        """One finding for each reason why the engine does not accept the file."""
        if self.unreadable:
            span, problem, help = self.unreadable
            finding = self.document.finding(rule, span, f"{consequence}: {problem}", help=help, **rest)
            # A link in a pull request can lead to any file of the machine, whose text must not reach the log.
            return [finding._replace(excerpt="") if os.path.islink(self.document.path) else finding]
        return [
            self.finding(rule, keys, f"{consequence}: {problem}", help=help, **rest)
            for keys, problem, help in islice(shape(self.value, ()), _MOST_FAULTS)
        ]

    def span(self, keys: Keys) -> Span:
        while keys and keys not in self._spans:
            keys = keys[:-1]
        return self._spans.get(keys) or self.document.line_span(0)

    @cached_property
    def _spans(self) -> dict[Keys, Span]:
        from memlint.workspace.spans import json_spans, toml_spans

        return {} if self.unreadable else (toml_spans if self._toml else json_spans)(self.document.text)

    def _misencoded(self, content: bytes) -> Unreadable | None:
        offset = first_undecodable(content)
        self.decoded = offset is None
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in content[:2]:
            self.document = Document(self.document.path, "")
            return Unreadable((0, 0), "this file is saved as UTF-16 or UTF-32", _RESAVE)
        if content.startswith(codecs.BOM_UTF8) and not self._toml:
            return Unreadable((0, 0), "this file starts with a byte order mark (BOM)", _RESAVE)
        return None if offset is None else Unreadable((offset, offset + 1), "this file is not UTF-8", _RESAVE)

    def _parse(self, text: str) -> Unreadable | None:
        try:
            if self._toml:
                import tomli

                self.value = tomli.loads(text)
            elif self._untyped:
                self.value = _within_rust(text, json.loads(text, parse_float=_finite, parse_constant=_finite))
            else:
                self.value = json.loads(text, object_pairs_hook=_object, parse_constant=_finite)
        except RecursionError:
            return Unreadable((0, 0), "this file is nested too deeply", "flatten it")
        except ValueError as error:
            return self._syntax_fault(error)
        return None

    def _syntax_fault(self, error: ValueError) -> Unreadable:
        text, language = self.document.text, "TOML" if self._toml else "JSON"
        offset = getattr(error, "pos", 0)
        if self._toml:
            # The TOML reader counts CRLF as one character.
            line, column = getattr(error, "lineno", 1), getattr(error, "colno", 1)
            offset = self.document.line_starts[line - 1] + column - 1
        span = offset, max(offset, min(offset + 1, self.document.line_span(offset)[1]))
        if marker := re.search(r"(?m)^(?:<{7}|>{7})(?: .*)?", text):
            return Unreadable(self.document.line_span(marker.start()), "this file holds a merge conflict", "resolve it")
        if not text.strip():
            return Unreadable((0, 0), "this file is empty", "restore it from version control")
        if text[offset : offset + 1] in ("]", "}") and (before := text[:offset].rstrip()).endswith(","):
            return Unreadable((len(before) - 1, len(before)), f"{language} allows no trailing comma", "remove it")
        if text.startswith(("//", "/*"), offset):
            return Unreadable(span, f"{language} has no such comments", "remove the comment")
        if text.startswith("```", offset):
            return Unreadable(span, "this file is wrapped in a markdown fence", "remove the fence")
        if re.match(r"[\xa0\u200b\u3000\ufeff‘’“”]", character := text[offset : offset + 1]):
            from unicodedata import name

            problem = f"{language} allows no {name(character).lower()} here"
            return Unreadable(span, problem, "type a plain space or quote in its place")
        if self._toml and character == "\r":
            return Unreadable(span, "this file's lines end in CR alone", "save it with LF or CRLF line ends")
        reason = str(getattr(error, "msg", error)).partition(";")[0].removesuffix(" at").removesuffix(" starting")
        return Unreadable(
            span, f"this file is not {language} ({reason[:1].lower()}{reason[1:80]})", "correct the syntax here"
        )


def first_undecodable(content: bytes) -> int | None:
    """The offset in the decoded text of the first bytes that are not UTF-8."""
    try:
        content.decode()
    except UnicodeDecodeError as error:
        return undecodable_offset(error)
    return None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) == len(pairs):
        return members
    repeating = Repeating(members)
    repeating.repeated = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
    return repeating


def _finite(literal: str) -> float:
    number = float(literal)
    if number - number != 0:
        raise ValueError(f"`{literal}` is not a finite number")
    return number


def _within_rust(text: str, value: Any) -> Any:
    if "\\ud" in text or "\\uD" in text:
        try:
            json.dumps(value, ensure_ascii=False).encode()
        except UnicodeEncodeError:
            raise ValueError("an escape is half of a surrogate pair") from None
    level = [value]
    for _ in range(_JSON_DEPTH):
        level = [item for item in level if isinstance(item, (dict, list))]
        if not level:
            return value
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    raise RecursionError
