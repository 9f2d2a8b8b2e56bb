"""Links in a body that a formatter has escaped, so that the engine no longer sees them."""

import re

from memlint.checks.subject import Subject
from memlint.core.findings import Span
from memlint.markdown import code

FORMATTER_ADVICE = (
    "stop the formatter from escaping links: install mdformat-wikilink for mdformat, or remark-wiki-link for remark"
)
# One backslash between a pair of brackets is enough to hide a link.
_ESCAPED = r"\\?\[(?:\\\[([^\[\]]++)\]\\?\]|\[([^\[\]]++)\]\\\])"


def escaped_links(subject: Subject) -> list[tuple[Span, str]]:
    """Each one's span, and its text as it was before."""
    if "\\" not in subject.text:
        return []
    found = []
    for section in subject.stored_sections():
        start, content = section.content_start, subject.source((section.content_start, section.content_end))
        if "[\\[" in content or "]\\]" in content:
            for match in re.finditer(_ESCAPED, code.without_code(content)):
                link = content[slice(*match.span(match.lastindex or 0))]
                found.append(((start + match.start(), start + match.end()), unescaped(link)))
    return found


def unescaped(link: str) -> str:
    """A link's text less a formatter's backslashes, the one before its closing bracket too."""
    return re.sub(r"\\([!-/:-@\[-`{-~]|$)", r"\1", link)
