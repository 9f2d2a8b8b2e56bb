"""The edits that several rules' fixes are made of. Each is a span and its new text."""

import re
from bisect import bisect_left

from memlint.core.findings import Fix, Span
from memlint.core.names import Match
from memlint.entity.front_matter import written
from memlint.entity.loose_rows import BULLET
from memlint.entity.model import RELATIONSHIPS, Field, Section
from memlint.entity.recovery.frames import ends_in_a_colon, frame_at, is_set_apart
from memlint.entity.tree import Tree
from memlint.entity.writing import NOTES_HEADING

Replacement = tuple[Span, str]

# Text may stand right under these. Under a catch-all such as `## Exceptions` it would say something new.
_NEUTRAL_SECTIONS = frozenset({"body", "context", "details", "notes", "specifies", "substance", "text"})


def cut(tree: Tree, span: Span) -> Replacement:
    """Remove the span with the white space before it, so that no gap is left. The line above keeps its own end."""
    start, end = span
    while start and tree.text[start - 1].isspace():
        start -= 1
    line_end = re.compile(r"\r?\n").search(tree.text, start, span[0])
    return (line_end.start() if line_end else start, end), ""


def line_above(tree: Tree, span: Span) -> str:
    """The nearest that is not blank."""
    return tree.source(tree.line_span(cut(tree, span)[0][0]))


def respell(tree: Tree, span: Span, meant: Match | None) -> tuple[Fix | None, list[Fix]]:
    """The fix for another spelling of a name, or else the suggestion of a similar one."""
    if not meant:
        return None, []
    edit = tree.fix(f"change it to `{meant.name}`", (span, written(meant.name)), safe=meant.is_same)
    return (edit, []) if meant.is_same else (None, [edit])


def value_span(field: Field) -> Span:
    """Where to point at a value. An empty one has only its line."""
    return field.value_span if field.value_end > field.value_start else field.span


def add_rows(tree: Tree, rows: str) -> list[Replacement]:
    """Add lines to Relationships, which is created where the engine would put it. Nothing if no place is sound."""
    sections = tree.parsed.sections
    if section := tree.first_sections.get(RELATIONSHIPS):
        # Below other text a row could become part of that text, such as of a fence.
        is_tidy = tree.parsed.rows and tree.parsed.rows[-1].end == section.content_end
        is_tidy = is_tidy and not is_set_apart(tree, section.content_end)
        return _insert(section.content_end if is_tidy else section.heading_end, f"\n{rows}")
    if not sections or RELATIONSHIPS in tree.meant_sections:
        return []
    last = tree.last_required_section or sections[-1]
    return _insert(last.content_end, "\n\n## Relationships", f"\n{rows}")


def move_to_catch_all(tree: Tree, removal: Replacement, text: str) -> Fix | None:
    """Make a paragraph of the text in the type's catch-all section, which is created at the end if need be."""
    catch_all, sections = tree.layout.catch_all, tree.parsed.sections
    if not tree.typed or not sections or catch_all.key in tree.meant_sections:
        return None
    section = tree.first_sections.get(catch_all.key)
    headings = [] if section else [f"\n\n## {catch_all.heading}"]
    offset = (section or sections[-1]).content_end
    if catch_all.key in _NEUTRAL_SECTIONS:
        offset = above_subheadings(tree, section) if section else offset
        if section and _would_be_led_into(tree, offset, text):
            headings.append(f"\n\n### {NOTES_HEADING}")
    elif not (section and _ends_in_notes(tree, section)) or _would_be_led_into(tree, offset, text):
        headings.append(f"\n\n### {NOTES_HEADING}")
    return tree.fix(f"move the text into `## {catch_all.heading}`", removal, *_insert(offset, *headings, f"\n\n{text}"))


def catch_all_advice(tree: Tree) -> str:
    return f"move it into `## {tree.layout.catch_all.heading}`" if tree.typed else "move it into a section"


def above_subheadings(tree: Tree, section: Section) -> int:
    """Where the text ends that stands right under the section's heading."""
    below = _subheadings(tree, section)
    if not below:
        return section.content_end
    return section.heading_end + len(tree.source((section.heading_end, below[0][0])).rstrip())


def _would_be_led_into(tree: Tree, offset: int, text: str) -> bool:
    """Whether text that is added at the offset would stand under a lead-in, as an item does that joins a list."""
    if ends_in_a_colon(tree.source(tree.line_span(offset))):
        return True
    return re.match(rf"\s|{BULLET}", text) is not None and bool(frame_at(tree, offset))


def _ends_in_notes(tree: Tree, section: Section) -> bool:
    below = _subheadings(tree, section)
    return bool(below) and tree.source(below[-1]) == f"### {NOTES_HEADING}"


def _subheadings(tree: Tree, section: Section) -> list[Span]:
    """The first and the last, if the section has any."""
    first, end = (bisect_left(tree.subheadings, offset, key=lambda one: one.span[0]) for offset in section.span)
    return [tree.subheadings[first].span, tree.subheadings[end - 1].span] if first < end else []


def _insert(offset: int, *pieces: str) -> list[Replacement]:
    """A new heading is a piece of its own, so that the fixer adds it once for all the fixes that need it."""
    return [((offset, offset), piece) for piece in pieces]
