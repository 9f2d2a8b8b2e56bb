"""What counts as a word wherever memlint asks whether text was lost."""

import re
from unicodedata import normalize


def words(text: str) -> set[str]:
    """The runs of letters and digits, whatever their case."""
    return set(re.findall(r"[^\W_]+", normalize("NFC", text).casefold()))


def keeps_words(old: str, new: str) -> bool:
    return words(old) <= words(new)
