"""The edits that several rules' fixes are made of. Each is a span and its new text."""

import re

from memlint.core.findings import Fix, Span
from memlint.core.suggest import Match
from memlint.entity.front_matter import written
from memlint.entity.model import RELATIONSHIPS, Field
from memlint.entity.tree import Tree

FORMATTER_ADVICE = (
    "stop the formatter from escaping links: install mdformat-wikilink for mdformat, or remark-wiki-link for remark"
)

Replacement = tuple[Span, str]


def is_punctuation(text: str) -> bool:
    """Whether text is only stray marks, such as a rule or a full stop, which say nothing once they are gone."""
    return re.fullmatch(r"[\s*_=+#.,;:\]\\–—−-]*", text) is not None


def cut(tree: Tree, span: Span) -> Replacement:
    """Remove the span with the white space before it, so that no gap is left."""
    start, end = span
    while start and tree.text[start - 1].isspace():
        start -= 1
    return (start, end), ""


def add_rows(tree: Tree, rows: str) -> list[Replacement]:
    """Add lines to Relationships, which is created where the engine would put it. Nothing if no place is sound."""
    sections = tree.parsed.sections
    if section := tree.first_sections.get(RELATIONSHIPS):
        # Below other text a row could become part of that text, such as of a fence.
        is_tidy = tree.parsed.rows and tree.parsed.rows[-1].end == section.content_end
        return _insert(tree, section.content_end if is_tidy else section.heading_end, f"\n{rows}")
    if not sections or RELATIONSHIPS in tree.meant_sections:
        return []
    last = tree.last_required_section or sections[-1]
    return _insert(tree, last.content_end, "\n\n## Relationships", f"\n{rows}")


def add_to_catch_all(tree: Tree, text: str) -> list[Replacement]:
    """Add a paragraph to the type's catch-all section, which is created at the end. Nothing if no place is sound."""
    catch_all, sections = tree.layout.catch_all, tree.parsed.sections
    if not tree.typed or not sections or catch_all.key in tree.meant_sections:
        return []
    if section := tree.first_sections.get(catch_all.key):
        return _insert(tree, section.content_end, f"\n\n{text}")
    return _insert(tree, sections[-1].content_end, f"\n\n## {catch_all.heading}", f"\n\n{text}")


def move_to_catch_all(tree: Tree, removal: Replacement, text: str) -> Fix | None:
    additions = add_to_catch_all(tree, text)
    title = f"move the text into `## {tree.layout.catch_all.heading}`"
    return tree.fix(title, removal, *additions) if additions else None


def respell(tree: Tree, span: Span, meant: Match | None) -> Fix | None:
    return meant and tree.fix(f"change it to `{meant.name}`", (span, written(meant.name)), safe=meant.is_same)


def value_span(field: Field) -> Span:
    """Where to point at a value. An empty one has only its line."""
    return field.value_span if field.value_end > field.value_start else field.span


def catch_all_advice(tree: Tree) -> str:
    return f"move it into `## {tree.layout.catch_all.heading}`" if tree.typed else "move it into a section"


def _insert(tree: Tree, offset: int, *pieces: str) -> list[Replacement]:
    """A new heading is a piece of its own, so that the fixer adds it once for all the fixes that need it."""
    fences = tree.parsed.fences
    if fences and not fences[-1].closed and offset > fences[-1].start:
        return []
    return [((offset, offset), piece) for piece in pieces]
