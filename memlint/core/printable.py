"""Spells the characters of a user's text that could act on a terminal, in plain text and in JSON."""

import json
import re

# Controls; bidi marks, embeddings and isolates; line and paragraph separators; what XML forbids; and surrogates,
# which stand for the bytes of a file name that is not UTF-8. `re` compiles this on first use.
UNSAFE = "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"


def printable(text: str) -> str:
    """The text on one line, with each unsafe character spelt as an escape."""
    return text if text.isprintable() else re.sub(UNSAFE, lambda match: spelt(match[0]), text)


def spelt(character: str) -> str:
    code = ord(character)
    if 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code - 0xDC00:02x}"
    return character.encode("unicode_escape").decode()


def dump(value: object) -> str:
    """JSON on one line, which is valid UTF-8 and harmless in a terminal or a CI log."""
    text = json.dumps(value, ensure_ascii=False).replace("##[", "##\\u005b")
    return text if text.isprintable() else re.sub(UNSAFE, _escape, text)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    # Strict readers refuse a lone surrogate even when it is escaped, so it becomes ordinary text.
    return "\\" + spelt(match[0]) if 0xD800 <= code <= 0xDFFF else f"\\u{code:04x}"
