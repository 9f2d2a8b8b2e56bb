"""Keeps a user's text from acting on whatever shows it: a terminal, or a CI runner that reads the log."""

import os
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


def without_commands(text: str) -> str:
    """Lines that GitHub's runner will not obey. It looks for `::` at the start of a line and for `##[` anywhere."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1\\:", text).replace("##[", "##\\[")


def for_log(text: str) -> str:
    """Lines for people to read, which stay exact unless GitHub's runner reads them too."""
    return without_commands(text) if os.environ.get("GITHUB_ACTIONS") else text
