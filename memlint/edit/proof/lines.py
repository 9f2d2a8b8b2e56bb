"""A version's lines, each with all that bears on its meaning: how it is set off, and the headings above it."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.edit.proof.tokens import tokens
from memlint.edit.proof.version import Version, split_lines
from memlint.entity.model import RELATIONSHIPS, make
from memlint.entity.recovery.frames import Frame, frames
from memlint.entity.recovery.front_matter import MadeAHeading, SecondBlock
from memlint.entity.recovery.hidden import OpenFence
from memlint.entity.tree import Tree
from memlint.entity.writing import NOTES_HEADING
from memlint.markdown import code
from memlint.schema.model import Schema

_HEADING = re.compile(r"(#{1,6}) ")
_ASIDE = r"~~[^\n]+?~~|<!--(?s:.*?)(?:-->|\Z)|(?m:^ *+>.*)"


class Under(NamedTuple):
    """The headings that a line stands under, and its frame. The section is empty above the first."""

    section: str = ""
    subheadings: tuple[tuple[int, str], ...] = ()
    frame: Frame = ()


class Line(NamedTuple):
    text: str
    # The same text, with spaces in place of what is code, struck out or in a comment, and dropped.
    without_code: str
    without_asides: str
    kept: str
    under: Under


def lines_of(version: Version, levels: Mapping[str, int]) -> list[Line]:
    """Those that are not empty. `levels` holds the lines that are meant as headings without being any, by name."""
    tree = version.tree
    text = tree.text
    uncoded = _without_code(tree)
    has_asides = "~" in uncoded or "<" in uncoded or ">" in uncoded
    asides = [match.span() for match in re.finditer(_ASIDE, uncoded)] if has_asides else []
    lines = version.lines
    without_code, without_asides, kept = (
        lines if copy == text else split_lines(copy)
        for copy in (uncoded, _blank(text, asides), _blank(text, version.dropped))
    )
    under = _headings_above(tree, lines, without_code, levels)
    for index, frame in enumerate(_frames(tree, lines, without_code, levels)):
        if frame:
            under[index] = under[index]._replace(frame=frame)
    columns = zip(lines, without_code, without_asides, kept, under, strict=True)
    return [make(Line, line) for line in columns if line[0]]


def _frames(tree: Tree, lines: list[str], uncoded: list[str], levels: Mapping[str, int]) -> list[Frame]:
    # Above the title, a line that ends in a colon is a field, however damaged its front matter is.
    head = min(tree.parsed.title[0], tree.preamble[1]) if tree.parsed.title else tree.preamble[1]
    first = tree.text.count("\n", 0, head)
    visible = [""] * first + uncoded[first:]
    if levels:
        visible = [f"{'#' * levels[line]} {name_of(line)}" if line in levels else line for line in visible]
    return frames(lines, visible, tree.schema)


def heading_level(line: str) -> int:
    heading = _HEADING.match(line)
    return len(heading[1]) if heading else 0


@lru_cache(maxsize=256)
def name_of(line: str) -> str:
    return " ".join(token.text for token in tokens(line))


def _blank(text: str, spans: Iterable[Span]) -> str:
    ordered: list[Span] = []
    for start, end in sorted(spans):
        ordered.append((max(start, ordered[-1][1]), max(end, ordered[-1][1])) if ordered else (start, end))
    return code.blank(text, ordered)


def _without_code(tree: Tree) -> str:
    """Each section is read by itself, as the engine reads it. Code that was never closed ends where it was meant to."""
    ends = {fence.fence.start: fence.closer for fence in tree.of(OpenFence)}
    cuts = [tree.parsed.body_start, *(closer[1] for closer in ends.values()), len(tree.text)]
    cuts += [offset for section in tree.parsed.sections for offset in (section.start, section.heading_end)]
    cuts.sort()
    pieces = [tree.text[: cuts[0]]]
    for start, end in pairwise(cuts):
        piece = tree.text[start:end]
        is_indented = "    " in piece or "\t" in piece
        if is_indented and (section := tree.section_at(start)) and section.key == RELATIONSHIPS:
            # An indent makes code of a row by accident.
            piece = re.sub(r"(?m)^[ \t]++(?=[-*+] .*\[\[)", lambda indent: "\xa0" * len(indent[0]), piece)
        pieces.append(code.without_code(piece))
    return "".join(pieces)


@lru_cache(maxsize=16)
def _declared_headings(schema: Schema) -> set[str]:
    sections = (section for entity_type in schema.types.values() for section in entity_type.sections)
    return {RELATIONSHIPS, *(name_of(section.heading) for section in sections)}


def _headings_above(tree: Tree, lines: list[str], uncoded: list[str], levels: Mapping[str, int]) -> list[Under]:
    declared = _declared_headings(tree.schema)
    # The undeclared headings and further titles so far, and how many there were at each section's first heading.
    asides: list[str] = []
    seen: dict[str, int] = {}
    fields = {tree.source(cause.heading) for cause in tree.of(MadeAHeading)}
    # One that is not written with three to six hashes heads the least text.
    fields_end = max((block.span[1] for block in tree.of(SecondBlock)), default=0)
    lesser = {
        tree.place(heading.span).line - 1: heading.level if heading.level > 2 else 7
        for heading in tree.subheadings
        if heading.span[1] > fields_end
    }
    title = tree.place(tree.parsed.title).line - 1 if tree.parsed.title else None
    found, under = [], Under()
    for index, (line, visible) in enumerate(zip(lines, uncoded, strict=True)):
        if not line.startswith("#") and line not in levels and index not in lesser:
            found.append(under)
            continue
        level = 0 if line in fields else levels.get(line) or heading_level(visible) or lesser.get(index, 0)
        name = name_of(line) if level else ""
        if level > 2:
            outer = tuple(one for one in under.subheadings if one[0] < level)
            under = Under(under.section, outer if name == NOTES_HEADING.lower() else (*outer, (level, name)))
        elif level == 2:
            # After `## Tuesday`, a second `## Decisions` is Tuesday's.
            is_another = name != RELATIONSHIPS and seen.get(name, len(asides)) < len(asides)
            under = Under(f"{asides[-1]} / {name}" if is_another else name)
            if name not in declared and name not in seen:
                asides.append(name)
            seen.setdefault(name, len(asides))
        elif index == title and declared.isdisjoint(seen):
            # What looks like a heading above the title is damaged front matter.
            under = Under()
        elif level == 1 and seen:
            asides.append(name)
        found.append(under)
    return found
