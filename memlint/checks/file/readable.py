"""Files that are not the plain UTF-8 text that the engine needs."""

import os
import re
from collections.abc import Iterator

from memlint.checks.subject import Subject
from memlint.core import limits
from memlint.core.document import Document, undecodable_offset
from memlint.core.findings import Finding
from memlint.markdown.code import blank

# Markdown parsers disagree on whether a CR beside a fence ends its line.
_BESIDE_STRUCTURE = r"\r(?=##| {0,3}(?:```|~~~))|(?m:^ {0,3}(?:```|~~~)[^\r\n]*+)\r(?!\r*+\n)"


def cannot_read(location: str, id: str, error: OSError) -> Finding:
    return Document(location, "", id).finding(
        "unreadable-file",
        (0, 0),
        f"the engine leaves this entity out, as the file cannot be read: {error.strerror or error}",
        help="make the file readable, or remove it",
        code="LOAD_ERROR",
        details={"file": os.path.basename(location)},
    )


def not_utf8(location: str, id: str, error: UnicodeDecodeError) -> Finding:
    content = error.object
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):
        document, offset, cause = Document(location, "", id), 0, "it is saved as UTF-16"
    else:
        document = Document(location, content.decode("utf-8-sig", "replace"), id)
        offset = undecodable_offset(error)
        cause = f"byte 0x{content[error.start]:02X} is not UTF-8"
    return document.finding(
        "unreadable-file",
        (offset, min(offset + 1, len(document.text))),
        f"the engine leaves this entity out, as {cause}",
        help="save the file as UTF-8",
        code="LOAD_ERROR",
        details={"file": os.path.basename(location)},
    )


def too_large(location: str, id: str) -> Finding:
    message = f"this file is not checked, as it is over {limits.ENTITY_BYTES // 2**20} MiB"
    help = "split the entity, or name the file in the `exclude` setting"
    return Document(location, "", id).finding("over-limit", (0, 0), message, help=help)


def too_deep(location: str, id: str) -> Finding:
    message = f"this file is not checked, as it nests lists or quotes {limits.MARKDOWN_NESTING} levels deep"
    help = "flatten it: a quote counts as one level, and a list as two"
    return Document(location, "", id).finding("over-limit", (0, 0), message, help=help)


def nul_bytes(subject: Subject) -> Iterator[Finding]:
    if (offset := subject.text.find("\0")) >= 0:
        yield subject.finding(
            "unreadable-file",
            (offset, offset + 1),
            "the engine stores the NUL bytes here as text, and sees no heading, row or link among them",
            help="save all of the file as UTF-8: `>>` in Windows PowerShell appends UTF-16",
        )


def carriage_returns(subject: Subject) -> Iterator[Finding]:
    """A CR that ends a line by itself. Within a section's prose the engine keeps it, and nothing is lost."""
    text = subject.text
    if "\r" not in text or not (lone := [match.span() for match in re.finditer(r"(?<!\r)\r++(?=[^\n])", text)]):
        return
    outside_prose = blank(text, [(section.content_start, section.content_end) for section in subject.stored_sections()])
    harmful = re.search(r"(?<=\S)\r++(?=[^\n])", outside_prose) or re.search(_BESIDE_STRUCTURE, text)
    if harmful:
        yield subject.finding(
            "unreadable-file",
            harmful.span(),
            "the engine ends no line at a carriage return (CR) alone, so it runs these lines together",
            help="save the file with LF or CRLF line ends",
            fix=subject.fix("end the lines with LF", *((span, "\n" * (span[1] - span[0])) for span in lone), safe=True),
        )
