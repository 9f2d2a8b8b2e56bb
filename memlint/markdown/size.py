"""How much structure a file holds. Checking takes time and memory for each piece of it, and next to none for prose."""

import re
from itertools import islice

from memlint.core import limits
from memlint.markdown.model import TooDeepError

# A line that starts with a sign, a list number or a field's key; the start of a link, escaped or not; and a comment.
_MARKUP = r"(?m)^[ \t]*+(?:[^\w\s]|\d++[.)]|[\w-]++:)|\[\\?\[|<!--"
_SPLIT_IT = "split it into smaller files"


def refuse_if_too_long(text: str) -> None:
    """Raises `TooDeepError` for a file with too many lines, or too many accents on one letter."""
    if len(text) <= limits.ENTITY_MARKUP:
        return
    if max(text.count("\n"), text.count("\r")) > limits.ENTITY_LINES:
        raise TooDeepError(f"it has over {limits.ENTITY_LINES:,} lines", _SPLIT_IT)
    if text.isascii():
        return
    import regex

    # Python sorts the marks on a letter in quadratic time whenever it compares Unicode forms.
    if regex.search(rf"(?<!\p{{M}})\p{{M}}{{{limits.COMBINING_MARKS + 1}}}", text):
        raise TooDeepError(f"it has over {limits.COMBINING_MARKS} combining marks in a row", "remove them")


def refuse_if_too_much_markup(text: str) -> None:
    if len(text) > limits.ENTITY_MARKUP and any(islice(re.finditer(_MARKUP, text), limits.ENTITY_MARKUP, None)):
        raise TooDeepError(f"it has over {limits.ENTITY_MARKUP:,} links, fields and lines of markup", _SPLIT_IT)


def refuse_if_too_many_faults(count: int) -> None:
    if count > limits.FINDINGS_IN_A_FILE:
        raise TooDeepError(f"it has over {limits.FINDINGS_IN_A_FILE:,} faults", _SPLIT_IT)
