"""Names the cause of a JSON or TOML syntax error, which the parsers know only as an unexpected character."""

import re
import unicodedata

from memlint.core.document import Document
from memlint.core.findings import Span


def explain(error: ValueError, document: Document, language: str) -> tuple[Span, str, str]:
    """The place of the error, the problem and the help."""
    text = document.text
    offset = getattr(error, "pos", 0)
    if language == "TOML":
        # The TOML parser counts CRLF as one character.
        line, column = getattr(error, "lineno", 1), getattr(error, "colno", 1)
        offset = document.line_starts[line - 1] + column - 1
    character = text[offset : offset + 1]
    at_line_end = offset >= document.line_span(offset)[1]
    span = (offset, offset) if at_line_end else (offset, offset + 1)

    if marker := re.search(r"(?m)^(?:<{7}|>{7})(?: .*)?", text):
        help = "keep the lines that are right, and delete the conflict markers"
        return document.line_span(marker.start()), "this file has a merge conflict", help
    if not text.strip():
        return (0, 0), "this file is empty", "restore it from version control"
    before = text[:offset].rstrip()
    if character in ("]", "}") and before.endswith(","):
        return (len(before) - 1, len(before)), f"{language} does not allow a trailing comma", "remove the comma"
    if text.startswith(("//", "/*"), offset):
        return span, f"{language} does not allow this kind of comment", "remove the comment"
    if text.startswith("```", offset):
        return span, "this file is wrapped in a markdown fence", "remove the fence"
    if re.match(r"[\xa0\u200b\u3000\ufeff‘’“”]", character):
        problem = f"{language} does not allow this character ({unicodedata.name(character).lower()})"
        return span, problem, "type a plain space or quote in its place"
    if language == "TOML" and character == "\r":
        return span, "this file's lines end in CR alone", "save it with LF or CRLF line ends"
    reason = str(getattr(error, "msg", error)).partition(";")[0].removesuffix(" at").removesuffix(" starting")
    problem = f"this file is not valid {language} ({reason[:1].lower()}{reason[1:80]})"
    return span, problem, "check the quotes, commas and brackets here"
