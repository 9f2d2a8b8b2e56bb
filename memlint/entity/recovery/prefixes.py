"""What a tool has put at the start of every line of a file or of its body: a number, an indent or a mark."""

import re
from itertools import pairwise
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.entity.reading import Reading

# A number, perhaps a hash of the line, and a separator: `12#QZ:`, `12:a3|`, `    12→`, `L12: `, `12 | ` or ` 12 `.
_NUMBERED = r"(?m)^( *+L?)(\d{1,7}+)((?:[#:][0-9A-Za-z]{1,8}[:|]|[\t→:|│]| [|│]| ) ?)"

_Line = tuple[int, str]


class Prefixes(NamedTuple):
    first: Span
    # Empty unless every line has one, and all are of one shape.
    spans: list[Span]


def line_numbers(reading: Reading) -> Prefixes | None:
    # Only before a fence or a heading is it sure where the prefix ends, so such a line gives the shape of all.
    if not reading.parsed.front_matter:
        model = re.match(rf"{_NUMBERED}---", reading.text)
    elif not reading.parsed.sections:
        model = re.compile(rf"{_NUMBERED}##? ").search(reading.text, reading.parsed.body_start)
    else:
        return None
    lines = _lines(reading) if model else []
    if not model or sum(bool(re.match(r" *+L?\d", line)) for _, line in lines) * 2 <= len(lines):
        return None
    separator = re.sub("[0-9A-Za-z]", "[0-9A-Za-z]", model[3].replace("|", r"\|"))
    # An editor may have trimmed the end of a line that holds nothing else.
    shape = re.compile(rf"( *+{model[1].strip()}(\d{{1,7}}+))(?:{separator}|{separator.rstrip()}$)")
    found = [(start, match) for start, line in lines if (match := shape.match(line))]
    matches = [match for _, match in found]
    is_sure = len(found) == len(lines) and _count_up(matches)
    spans = [(start, start + match.end()) for start, match in found]
    return Prefixes(spans[0], spans if is_sure else [])


def _count_up(matches: list[re.Match[str]]) -> bool:
    """Whether the numbers are consecutive, and padded alike."""
    width = len(matches[0][1])
    is_aligned = all(len(match[1]) == max(width, len(match[1].lstrip())) for match in matches)
    return is_aligned and all(int(first[2]) + 1 == int(second[2]) for first, second in pairwise(matches))


def indent(reading: Reading) -> Prefixes | None:
    parsed = reading.parsed
    heading = None if parsed.title else re.compile(r"(?m)^([ \t]++)##? \S").search(reading.text, *reading.preamble)
    if not heading:
        return None
    margin, lines = heading[1], _lines(reading)
    if not parsed.front_matter and lines[0][1] == "---":
        # Pasting often trims the first line.
        lines = lines[1:]
    is_entity = reading.names_its_type or any(line.startswith(f"{margin}type:") for _, line in lines)
    indented = [line for _, line in lines if line.startswith(margin)]
    if not is_entity or not lines[0][1].startswith(margin) or len(indented) < 2 or len(indented) * 2 <= len(lines):
        return None
    every_line = reading.lines_in((parsed.body_start, len(reading.text)))
    spans = [(start, start + len(margin)) for (start, _), line in every_line if line.startswith(margin)]
    return Prefixes((lines[0][0], lines[0][0] + len(margin)), spans if len(indented) == len(lines) else [])


def marks(reading: Reading) -> Prefixes | None:
    """A patch's plus sign, or a quote's `>`."""
    parsed = reading.parsed
    if not parsed.front_matter:
        first = re.match(r"(\+|> ?)---\r?\n", reading.text)
    elif not (parsed.title or parsed.sections):
        first = re.compile(r"(?m)^(\+|> ?)## ").search(reading.text, parsed.body_start)
    else:
        return None
    if not first:
        return None
    mark, lines = first[1], _lines(reading)
    marked = [(start, line) for start, line in lines if line.startswith(mark) or line == mark.strip()]
    if len(marked) * 2 <= len(lines):
        return None
    spans = [(start, start + min(len(mark), len(line))) for start, line in marked]
    return Prefixes(spans[0], spans if len(marked) == len(lines) else [])


def _lines(reading: Reading) -> list[_Line]:
    """Those of the body that are not blank, each with its start. With no front matter all is body."""
    body = reading.lines_in((reading.parsed.body_start, len(reading.text)))
    return [(start, line) for (start, _), line in body if line.strip()]
