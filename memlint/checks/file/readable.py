"""Files that are not the plain UTF-8 text that the engine needs, or are too much for memlint."""

import os
from collections.abc import Iterator

from memlint.core import limits
from memlint.core.findings import Fault, Span
from memlint.entity.recovery.unreadable import CannotRead, LfsPointer, NotUtf8, TooComplex, TooLarge, Utf16
from memlint.entity.recovery.wrappers import Wrapped
from memlint.entity.tree import Tree

_GARBLED = {
    "UTF-16": (
        "the file turns into UTF-16 here, and the engine sees no heading, row or link among its NUL bytes",
        "save that part as UTF-8; in Windows PowerShell use `Add-Content -Encoding utf8`, as `>>` appends UTF-16",
    ),
    "NUL bytes": (
        "the file holds NUL bytes in place of text from here, as a crash or a broken sync leaves them",
        "restore the file from git or from a backup",
    ),
    "carriage returns": (
        "the engine ends no line at a carriage return (CR) alone, so it runs these lines together",
        "save the file with LF or CRLF line ends",
    ),
}
_REOPEN = (
    "first reopen the file in its own encoding, such as Latin-1 or Windows-1252, and then save it as UTF-8; "
    "saving it as it shows now destroys its accents"
)


def unreadable_file(tree: Tree) -> Iterator[Fault]:
    for failure in tree.of(CannotRead):
        why = f"the file cannot be read: {failure.reason}"
        yield _left_out(tree, (0, 0), why, "make the file readable, or remove it", b"")
    for wide in tree.of(Utf16):
        yield _left_out(tree, (0, 0), "it is saved as UTF-16", "save the file as UTF-8", wide.content)
    for content, offset, byte, tail in tree.of(NotUtf8):
        why, help = f"byte 0x{byte:02X} is not UTF-8", _REOPEN
        if tail:
            why, help = "a part of it is UTF-16", _GARBLED["UTF-16"][1]
        fix = tree.fix("write it as plain text", *tail.edits) if tail and tail.edits else None
        yield _left_out(tree, (offset, offset + 1), why, help, content)._replace(fix=fix)
    for _ in tree.of(LfsPointer):
        message = "this is a Git LFS pointer and not the entity's text, and the engine's next write would replace it"
        help = "run `git lfs pull`, or give actions/checkout `lfs: true`"
        yield tree.fault(tree.line_span(0), message, help=help, stake=tree.text)
    for wrapped in tree.of(Wrapped):
        if wrapped.wrapper in _GARBLED:
            message, help = _GARBLED[wrapped.wrapper]
            is_sure = wrapped.wrapper == "carriage returns"
            fix = tree.fix("write it as plain text", *wrapped.edits, safe=is_sure) if wrapped.edits else None
            yield tree.fault(wrapped.span, message, help=help, fix=fix, stake=tree.text)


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
