"""Whether the text around a would-be row says more of it than the engine would read, so that it may not hold."""

import re
from functools import lru_cache

from memlint.core.findings import Span
from memlint.core.words import keeps_words, words
from memlint.entity import ids
from memlint.entity.loose_rows import LooseRow, read_listed_row
from memlint.entity.model import RELATIONSHIPS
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
    # It may describe each of the targets, or only the last.
    has_shared_tail = len(row.links) > 1 and bool(words(row.tail))
    if has_label or is_question or has_number or has_shared_tail or is_set_apart(tree, span[0]):
        return True
    return _is_about_its_parent(tree, span) or _is_in_a_patch(tree, span) or _may_be_denied(tree, span, row)


def may_deny_rows_above(tree: Tree, offset: int) -> bool:
    """Whether the line at an offset may take back rows above it."""
    return tree.line_span(offset)[0] in _denials(tree)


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
    return section is not None and span[0] < _last_denials(tree).get(section.start, 0)


@lru_cache(maxsize=1)
def _last_denials(tree: Tree) -> dict[int, int]:
    """By the start of each section that has one."""
    return {section: line for line, section in _denials(tree).items()}


@lru_cache(maxsize=1)
def _denials(tree: Tree) -> dict[int, int]:
    """The start of each line that may take back rows above it, with that of its section."""
    found = {}
    rows_that_are_read = {tree.line_span(row.start)[0] for row in tree.parsed.rows}
    for section in tree.parsed.sections:
        is_below_a_row = is_below_an_unread_row = False
        for (start, _), line in tree.lines_in(section.content_span):
            if "[[" in line or read_listed_row(line, tree.schema):
                is_below_a_row = True
                is_below_an_unread_row |= section.key == RELATIONSHIPS and start not in rows_that_are_read
            elif line.strip() and not _carries_on(tree, start, line):
                # In Relationships a remark has nothing but rows to be about.
                is_about_rows = is_below_an_unread_row or (is_below_a_row and re.search(_POINTS_BACK, line))
                if is_about_rows and re.search(_DENIAL, line):
                    found[start] = section.start
                is_below_a_row = is_below_a_row and section.key == RELATIONSHIPS
    return found


def _carries_on(tree: Tree, start: int, line: str) -> bool:
    """Whether the line is the rest of a sentence that a formatter has wrapped."""
    above = tree.source(tree.line_span(start - 1)).rstrip()
    return line.lstrip()[0].islower() and bool(above) and not above.endswith("]")
