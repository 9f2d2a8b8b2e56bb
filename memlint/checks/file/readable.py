"""Files that are not the plain UTF-8 text that the engine needs, or are too much for memlint."""

import os
from collections.abc import Iterator

from memlint.core import limits
from memlint.core.findings import Fault, Span
from memlint.entity.recovery.unreadable import CannotRead, LoneReturns, NotUtf8, NulBytes, TooComplex, TooLarge, Utf16
from memlint.entity.tree import Tree


def unreadable_file(tree: Tree) -> Iterator[Fault]:
    for failure in tree.of(CannotRead):
        why = f"the file cannot be read: {failure.reason}"
        yield _left_out(tree, (0, 0), why, "make the file readable, or remove it", b"")
    for wide in tree.of(Utf16):
        yield _left_out(tree, (0, 0), "it is saved as UTF-16", "save the file as UTF-8", wide.content)
    for content, offset, byte in tree.of(NotUtf8):
        yield _left_out(
            tree, (offset, offset + 1), f"byte 0x{byte:02X} is not UTF-8", "save the file as UTF-8", content
        )
    for nul in tree.of(NulBytes):
        yield tree.fault(
            (nul.offset, nul.offset + 1),
            "the engine stores the NUL bytes here as text, and sees no heading, row or link among them",
            help="save all of the file as UTF-8: `>>` in Windows PowerShell appends UTF-16",
            stake=tree.text,
        )
    for returns in tree.of(LoneReturns):
        line_feeds = [((start, end), "\n" * (end - start)) for start, end in returns.runs]
        yield tree.fault(
            returns.first_harmful,
            "the engine ends no line at a carriage return (CR) alone, so it runs these lines together",
            help="save the file with LF or CRLF line ends",
            fix=tree.fix("end the lines with LF", *line_feeds, safe=True),
            stake=tree.text,
        )


def over_limit(tree: Tree) -> Iterator[Fault]:
    for large in tree.of(TooLarge):
        message = f"this file is not checked, as it is over {limits.ENTITY_BYTES // 2**20} MiB"
        help = "split the entity, or name the file in the `exclude` setting"
        yield tree.fault((0, 0), message, help=help, stake=_digest(large.content))
    for deep in tree.of(TooComplex):
        message = f"this file is not checked, as {deep.error.reason}"
        yield tree.fault((0, 0), message, help=deep.error.help, stake=_digest(deep.content))


def _left_out(tree: Tree, span: Span, why: str, help: str, content: bytes) -> Fault:
    message, details = f"the engine leaves this entity out, as {why}", {"file": os.path.basename(tree.path)}
    return tree.fault(span, message, help=help, code="LOAD_ERROR", details=details, stake=_digest(content))


def _digest(content: bytes) -> str:
    from hashlib import sha256

    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()
