"""Front matter as the engine reads it, which is line by line and not as YAML."""

import re
from typing import Literal

from memlint.core.findings import Span
from memlint.core.whitespace import SPACE
from memlint.entity.model import Field, FrontMatter, make

# A line that means the same to the engine and to YAML. Nearly all lines are such.
_PLAIN_LINE = re.compile(r"([a-z_]+): ((?:[A-Za-z]|\d+-)[^\n#]*(?<!\s))\r?(?:\n|\Z)")
_NUMBER = r"-?[0-9]+(\.[0-9]+)?"
_CHARACTER_ESCAPE = (
    r"\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|\\u(?i:(?!d[89a-f])[0-9a-f]{4})"
    r"|\\U000(?i:[0-9a-f]{5})|\\x(?i:[0-9a-f]{2})"
)
_QUOTED = r'"[^"\\]*+(?:\\.[^"\\]*+)*"|\'[^\']*\''


def parse_front_matter(text: str, dropped: list[Span]) -> tuple[FrontMatter | None, int]:
    """The front matter, and where the body starts. Adds to `dropped` what the engine passes over."""
    start = 4 if text.startswith("---\n") else 5 if text.startswith("---\r\n") else 0
    end = text.find("\n---", start) if start else -1
    if end < 0:
        return None, 0
    fields, plain, position = [], True, start
    while position < end:
        if match := _PLAIN_LINE.match(text, position, end):
            value_start, value_end = match.span(2)
            fields.append(make(Field, (match[1], match[2], position, value_start, value_end, value_end)))
            position = match.end()
            continue
        plain = False
        line_end = text.find("\n", position)
        if field := _field(text, position, line_end, dropped):
            fields.append(field)
        position = line_end + 1
    return FrontMatter(start, end, fields, plain), end + 4


def layout_type(text: str, front_matter: FrontMatter | None) -> str:
    """The type that picks the sections. The engine takes it from the first `type` line, and by rougher rules."""
    for field in front_matter.fields if front_matter else ():
        if field.key == "type":
            return text[field.value_start : field.end].partition("#")[0].strip(SPACE).strip("\"'")
    return ""


def written(value: str) -> str:
    """How to write a text value so that both the engine and YAML read it unchanged."""
    if value == value.strip() and not re.search(
        rf"""^(?:{_NUMBER}|true|false)$|^[-?]? |^[^\w(./-]| #|:(?: |$)""", value
    ):
        return value
    return '"{}"'.format(value.replace("\\", "\\\\").replace('"', '\\"'))


def value_kind(written: str) -> Literal["number", "boolean", "string"]:
    """What the engine takes a value for. A whole number past 64 bits stays a string."""
    number = re.fullmatch(_NUMBER, written)
    if number and (number[1] or _integer(written) is not None):
        return "number"
    return "boolean" if written in ("true", "false") else "string"


def unescaped_characters(text: str) -> str:
    """The text with each `\\u00e9` as its character, as JSON and YAML read it. Half of a pair stays as it is."""
    if "\\" not in text:
        return text
    return re.sub(rf"\\\\|({_CHARACTER_ESCAPE})", _character, text)


def _character(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[0]
    return escape[1].encode().decode("unicode_escape").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _field(text: str, line_start: int, line_end: int, dropped: list[Span]) -> Field | None:
    line = text[line_start:line_end].rstrip(SPACE)
    end = line_start + len(line)
    line = line.lstrip(SPACE)
    start = end - len(line)
    key, colon, rest = line.partition(":")
    if not colon or line.startswith(("#", "---")):
        if line:
            dropped.append((start, end))
        return None
    rest = rest.lstrip(SPACE)
    value_start = end - len(rest)
    quoted = re.match(_QUOTED, rest)
    comment = rest.find(" #", quoted.end() if quoted else 0)
    if comment >= 0:
        dropped.append((value_start + comment + 1, end))
        rest = rest[:comment].rstrip(SPACE)
    return Field(key.rstrip(SPACE), _printed(rest), start, value_start, value_start + len(rest), end)


def _printed(value: str) -> str:
    if number := re.fullmatch(_NUMBER, value):
        return _printed_float(value) if number[1] else _printed_integer(value)
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "\"'":
        return value
    return re.sub(r'\\(["\\])', r"\1", value[1:-1]) if value[0] == '"' else value[1:-1]


def _printed_integer(value: str) -> str:
    number = _integer(value)
    return value if number is None else str(number)


def _integer(value: str) -> int | None:
    # Twenty digits are past 64 bits already, and `int` refuses a very long text.
    number = int(value.lstrip("-0")[:20] or "0") * (-1 if value[0] == "-" else 1)
    return number if -(2**63) <= number < 2**63 else None


def _printed_float(value: str) -> str:
    from decimal import Decimal

    shortest = repr(float(value))
    return shortest if shortest.endswith("inf") else f"{Decimal(shortest):f}".removesuffix(".0")
