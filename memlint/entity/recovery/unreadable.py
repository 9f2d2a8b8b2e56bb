"""Files that are not the plain UTF-8 text that the engine needs."""

from typing import NamedTuple

from memlint.core.document import undecodable_offset
from memlint.entity.model import Damage
from memlint.entity.recovery.recovery import Recovery
from memlint.entity.recovery.wrappers import Wrapped, utf16_tail
from memlint.markdown.model import TooDeepError


class CannotRead(NamedTuple):
    reason: str


class Utf16(NamedTuple):
    content: bytes


class NotUtf8(NamedTuple):
    content: bytes
    offset: int
    byte: int
    # The part that is UTF-16, if one is.
    tail: Wrapped | None


class TooLarge(NamedTuple):
    content: bytes


class TooComplex(NamedTuple):
    content: bytes
    error: TooDeepError


class LfsPointer(NamedTuple):
    pass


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
    tail = utf16_tail(content) if b"\0" in content else None
    cause = NotUtf8(content, undecodable_offset(failure), content[failure.start], tail)
    return content.decode("utf-8-sig", "replace"), Damage(cause, "kept", state="refused")


def lfs_pointer(recovery: Recovery) -> bool:
    text = recovery.reading.text
    if is_pointer := text.startswith("version https://git-lfs."):
        recovery.add(LfsPointer(), "dropped", (0, len(text)), state="untyped")
    return is_pointer
