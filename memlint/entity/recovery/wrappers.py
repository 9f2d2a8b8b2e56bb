"""What a tool has put around a whole file, or on each of its lines, and that is no part of the text."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

from memlint.core.findings import Span
from memlint.entity.reading import Reading
from memlint.entity.recovery.recovery import Recovery
from memlint.markdown.code import blank

Wrapper = Literal["code fence", "line numbers", "carriage returns", "UTF-16"]

# Markdown parsers disagree on whether a CR beside a fence ends its line.
_BESIDE_STRUCTURE = r"\r(?=##| {0,3}(?:```|~~~))|(?m:^ {0,3}(?:```|~~~)[^\r\n]*+)\r(?!\r*+\n)"
# A number, perhaps a hash of the line, and a separator: `12#QZ:`, `12:a3|`, `    12→`, `L12: ` or `12 | `.
_LINE_NUMBER = r" *+L?(\d{1,7})(?:[#:][0-9A-Za-z]{1,8}[:|]|[\t→:|│]| [|│]|(?=\s*$))"
_OPENER = r"\s*+(`{3,}+|~{3,}+)(?:ya?ml|md|markdown|text|plaintext)? *+\r?\n"


class Wrapped(NamedTuple):
    wrapper: Wrapper
    # Where it shows first.
    span: Span
    # The edits that take it off, and the text that they leave. There are none unless there is one reading.
    edits: list[tuple[Span, str]]
    text: str | None


def wrapped_text(recovery: Recovery) -> bool:
    reading = recovery.reading
    wrapped = _utf16(reading) or _carriage_returns(reading)
    if not reading.parsed.front_matter:
        wrapped = wrapped or _line_numbers(reading) or _code_fence(reading)
    if wrapped:
        # Whether each link has its row cannot be told yet.
        rows = [("", link.target) for link in reading.parsed.links]
        recovery.add(wrapped, "misread", (0, len(reading.text)), rows=rows, state="untyped")
    return wrapped is not None


def _wrapped(reading: Reading, wrapper: Wrapper, span: Span, edits: list[tuple[Span, str]]) -> Wrapped:
    pieces, position = [], 0
    for (start, end), text in edits:
        pieces += [reading.text[position:start], text]
        position = end
    return Wrapped(wrapper, span, edits, "".join([*pieces, reading.text[position:]]) if edits else None)


def _utf16(reading: Reading) -> Wrapped | None:
    """`>>` in Windows PowerShell appends UTF-16, in which each ASCII character is followed by a NUL."""
    text = reading.text
    if (first := text.find("\0")) < 0:
        return None
    start = max(first - 1, 0)
    is_sure = re.fullmatch(r"(?:[\t\r\n -~]\0)+", text[start:]) and text[:start][-1:] in ("", "\n")
    tail = text[start::2] if "\r\n" in text[:start] else text[start::2].replace("\r\n", "\n")
    return _wrapped(reading, "UTF-16", (first, first + 1), [((start, len(text)), tail)] if is_sure else [])


def _carriage_returns(reading: Reading) -> Wrapped | None:
    text = reading.text
    if "\r" not in text or not (runs := list(re.finditer(r"(?<!\r)\r++(?=[^\n])", text))):
        return None
    # Within a section's prose the engine keeps a CR, and nothing is lost.
    outside_prose = blank(text, [section.content_span for section in reading.stored_sections()])
    harmful = re.search(r"(?<=\S)\r++(?=[^\n])", outside_prose) or re.search(_BESIDE_STRUCTURE, text)
    line_feeds = [(run.span(), "\n" * len(run[0])) for run in runs]
    return _wrapped(reading, "carriage returns", harmful.span(), line_feeds) if harmful else None


def _line_numbers(reading: Reading) -> Wrapped | None:
    if not re.match(rf"{_LINE_NUMBER} ?---", reading.text):
        return None
    lines = [(span[0], line) for span, line in reading.lines_in((0, len(reading.text))) if line.strip()]
    numbered = [(start, match) for start, line in lines if (match := re.match(_LINE_NUMBER, line))]
    if len(numbered) * 2 <= len(lines):
        return None
    # The first line shows whether a space belongs to the prefix.
    gap = " " if reading.text.startswith(" ", numbered[0][1].end()) else ""
    prefixes = [
        (start, start + match.end() + len(gap) * match.string.startswith(gap, match.end())) for start, match in numbered
    ]
    is_rising = all(int(first[1]) < int(second[1]) for (_, first), (_, second) in pairwise(numbered))
    is_sure = is_rising and len(numbered) == len(lines)
    return _wrapped(reading, "line numbers", prefixes[0], [(prefix, "") for prefix in prefixes] if is_sure else [])


def _code_fence(reading: Reading) -> Wrapped | None:
    """A chat's answer has the file, or only its front matter, in a fence."""
    text = reading.text
    opener = re.match(rf"{_OPENER}(?=---|\w+:)", text)
    if not opener:
        return None
    closers = list(re.compile(rf"(?m)^{opener[1]}{opener[1][0]}*+ *+(?:\r?\n|\Z)").finditer(text, opener.end()))
    head = text[opener.end() : closers[0].start() if closers else None]
    if not re.search(r"(?m)^type:", head):
        return None
    span = reading.line_span(opener.start(1))
    edits = [(opener.span(), "")]
    if not head.startswith("---"):
        edits = [(opener.span(), "---\n"), (closers[0].span(), "---\n")] if closers and "\n#" not in head else []
    elif closers and re.fullmatch(r"(?s)---(?:(?!\n---).)*\n---\s*+", head):
        edits.append((closers[0].span(), ""))
    elif closers:
        # Words after the last fence may be the chat's own.
        is_last = not text[closers[-1].end() :].strip()
        edits = [*edits, ((closers[-1].start(), len(text)), "")] if is_last else []
    return _wrapped(reading, "code fence", span, edits)
