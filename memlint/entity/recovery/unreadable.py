"""Files that are not the plain UTF-8 text that the engine needs."""

import re
from typing import NamedTuple

from memlint.core.document import undecodable_offset
from memlint.core.findings import Span
from memlint.entity.model import Damage
from memlint.entity.recovery.recovery import Recovery
from memlint.markdown.code import blank
from memlint.markdown.model import TooDeepError

# Markdown parsers disagree on whether a CR beside a fence ends its line.
_BESIDE_STRUCTURE = r"\r(?=##| {0,3}(?:```|~~~))|(?m:^ {0,3}(?:```|~~~)[^\r\n]*+)\r(?!\r*+\n)"


class CannotRead(NamedTuple):
    reason: str


class Utf16(NamedTuple):
    content: bytes


class NotUtf8(NamedTuple):
    content: bytes
    offset: int
    byte: int


class TooLarge(NamedTuple):
    content: bytes


class TooComplex(NamedTuple):
    content: bytes
    error: TooDeepError


class NulBytes(NamedTuple):
    offset: int


class LoneReturns(NamedTuple):
    """Carriage returns that end a line by themselves."""

    first_harmful: Span
    runs: list[Span]


def unread(content: bytes | OSError, failure: Exception | None) -> tuple[str, Damage]:
    """The text to show of a file that could not be parsed, and the cause."""
    if isinstance(content, OSError):
        return "", Damage(CannotRead(str(content.strerror or content)), "kept", state="refused")
    if isinstance(failure, TooDeepError):
        return "", Damage(TooComplex(content, failure), "kept", state="unread")
    if not isinstance(failure, UnicodeDecodeError):
        return "", Damage(TooLarge(content), "kept", state="unread")
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "", Damage(Utf16(content), "kept", state="refused")
    cause = NotUtf8(content, undecodable_offset(failure), content[failure.start])
    return content.decode("utf-8-sig", "replace"), Damage(cause, "kept", state="refused")


def garbled_text(recovery: Recovery) -> bool:
    reading = recovery.reading
    text = reading.text
    if (offset := text.find("\0")) >= 0:
        recovery.add(NulBytes(offset), "misread", (0, len(text)), state="untyped")
    if runs := [match.span() for match in re.finditer(r"(?<!\r)\r++(?=[^\n])", text)]:
        # Within a section's prose the engine keeps a CR, and nothing is lost.
        outside_prose = blank(text, [section.content_span for section in reading.stored_sections()])
        if harmful := re.search(r"(?<=\S)\r++(?=[^\n])", outside_prose) or re.search(_BESIDE_STRUCTURE, text):
            recovery.add(LoneReturns(harmful.span(), runs), "misread", (0, len(text)), state="untyped")
    return bool(recovery.damage)
