"""Links in a body that a formatter has escaped, so that the engine no longer sees them."""

import re
from operator import itemgetter

from memlint.core.findings import Span
from memlint.entity.reading import Reading
from memlint.markdown import code

# One backslash between a pair of brackets is enough to hide a link.
_ESCAPED = r"\\?\[(?:\\\[([^\[\]]++)\]\\?\]|\[([^\[\]]++)\]\\\])"


def escaped_links(reading: Reading) -> list[tuple[Span, str]]:
    """Each one's span, and its text as it was before."""
    if "\\" not in reading.text:
        return []
    found = []
    for section in reading.stored_sections():
        start, content = section.content_start, reading.source((section.content_start, section.content_end))
        if "[\\[" in content or "]\\]" in content:
            for match in re.finditer(_ESCAPED, code.without_code(content)):
                link = content[slice(*match.span(match.lastindex or 0))]
                found.append(((start + match.start(), start + match.end()), unescaped(link)))
    return found


def unescaped(link: str) -> str:
    """A link's text less a formatter's backslashes, the one before its closing bracket too."""
    return re.sub(r"\\([!-/:-@\[-`{-~]|$)", itemgetter(1), link)
