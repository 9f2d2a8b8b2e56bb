"""How much structure a file holds. Checking takes time and memory for each piece of it, and next to none for prose."""

import re
from itertools import islice

from memlint.core import limits
from memlint.markdown.model import TooDeepError

# A line that starts with a sign, a list number or a field's key; the start of a link, escaped or not; and a comment.
_MARKUP = r"(?m)^[ \t]*+(?:[^\w\s]|\d++[.)]|[\w-]++:)|\[\\?\[|<!--"


def refuse_if_too_large(text: str) -> None:
    """Raises `TooDeepError` for a file with too many lines, or too much markup."""
    if len(text) <= limits.ENTITY_MARKUP:
        return
    help = "split it into smaller files"
    if max(text.count("\n"), text.count("\r")) > limits.ENTITY_LINES:
        raise TooDeepError(f"it has over {limits.ENTITY_LINES:,} lines", help)
    past_the_limit = islice(re.finditer(_MARKUP, text), limits.ENTITY_MARKUP, None)
    if any(past_the_limit):
        raise TooDeepError(f"it has over {limits.ENTITY_MARKUP:,} links, fields and lines of markup", help)
