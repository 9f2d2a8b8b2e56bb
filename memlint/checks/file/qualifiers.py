"""Whether the text around a would-be row says more of it than the engine would read, so that it may not hold."""

import re
from functools import lru_cache
from itertools import pairwise

from memlint.core.findings import Span
from memlint.core.words import keeps_words
from memlint.entity import ids
from memlint.entity.loose_rows import LooseRow
from memlint.entity.recovery.frames import is_set_apart, parent_item
from memlint.entity.tree import Tree

# Words by which an author may take back what a row says. They only ever keep a repair from being made.
_DENIAL = (
    r"(?i)\b(?:not?|none|neither|never|\w+n['’]t|without|until|former(?:ly)?|previous(?:ly)?|used to|"
    r"(?:reject|remov|dropp|abandon|retract|replac|revert|deprecat|outdat)ed|withdrawn|obsolete|wrong)\b"
)
_EXACT_ROW = r"\s*+- \*\*\w+\*\*: \[\["
_POINTS_BACK = r"(?i)\b(?:these|those|them|above|none|neither)\b"
# The sections of the built-in types that tell of what is not so.
_ABOUT_OTHER_OPTIONS = ("alternatives", "options", "exceptions", "counterevidence")


def has_its_own_heading(tree: Tree, offset: int) -> bool:
    """Under a heading such as `Rejected`, a row may say the opposite of what it would say in Relationships."""
    section = tree.section_at(offset)
    return section is not None and (section.key not in tree.layout.sections or section.key in _ABOUT_OTHER_OPTIONS)


def is_qualified(tree: Tree, span: Span, row: LooseRow) -> bool:
    """Whether more is said of the row than the engine would read: above it, in a label, or by `?` or a year."""
    has_label = any(not keeps_words(link.partition("|")[2], ids.unlabelled(link)) for link in row.links)
    is_question = row.tail.lstrip().startswith(("?", "？"))
    has_number = re.match(r"\W*+\d{3}", tree.source(span)) is not None
    if has_label or is_question or has_number or is_set_apart(tree, span[0]):
        return True
    return _is_about_its_parent(tree, span) or _is_in_a_patch(tree, span) or _may_be_denied(tree, span, row)


def may_deny_rows_above(line: str) -> bool:
    return "[[" not in line and bool(re.search(_POINTS_BACK, line) and re.search(_DENIAL, line))


def _is_about_its_parent(tree: Tree, span: Span) -> bool:
    """A row that is nested in another item may be about that item. The engine reads a row below a row as its own."""
    parent = parent_item(tree, span[0])
    if parent is None:
        return False
    is_only_indented = re.match(_EXACT_ROW, tree.source(span)) is not None
    return not (is_only_indented and re.match(_EXACT_ROW, parent))


def _is_in_a_patch(tree: Tree, span: Span) -> bool:
    return re.match(r"[-+] ?- ", tree.source(span)) is not None and _has_a_patch(tree)


@lru_cache(maxsize=1)
def _has_a_patch(tree: Tree) -> bool:
    """A doubled bullet alone is a slip."""
    text = tree.parsed.unfenced
    return bool(re.search(r"(?m)^- ?- ", text) and re.search(r"(?m)^(?:\+ ?- |@@ )", text))


def _may_be_denied(tree: Tree, span: Span, row: LooseRow) -> bool:
    """By a remark in brackets after it, or by the text around its list."""
    if row.tail.lstrip().startswith("(") and re.search(_DENIAL, row.tail):
        return True
    section = tree.section_at(span[0])
    return section is not None and section.start in _sections_with_denials(tree)


@lru_cache(maxsize=1)
def _sections_with_denials(tree: Tree) -> set[int]:
    """The start of each section in which a line below the rows speaks of them, and may take them back."""
    found = set()
    for section in tree.parsed.sections:
        lines = [line for _, line in tree.lines_in(section.content_span) if line.strip()]
        for above, line in pairwise(lines):
            if "[[" in above and may_deny_rows_above(line):
                found.add(section.start)
    return found
