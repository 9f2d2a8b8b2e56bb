"""What a line stands within, other than headings: an element, or the reach of a lead-in such as `No longer true:`.

A frame can turn what a line says into its opposite, and only a person can tell whether it does.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from memlint.core.names import canonical
from memlint.entity.loose_rows import BULLET, indent_of, read_row, relation_names
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.tree import Tree
from memlint.schema.model import Schema

# The name of the element and the words of each lead-in, from the outside in.
Frame = tuple[str, ...]

_ITEM = re.compile(rf"\s*+(?![-\d]\S*[-\d]){BULLET}")
_HEADING = re.compile(r"#{1,6} ")
_WORD_FIRST = re.compile(r"\s*+[*_(]*+[^\W\d_]")
# It starts at the margin, holds a word, and is no section's heading and no conflict marker.
_REMARK = re.compile(r"(?!\s|## |[<>|]{3})\W*+\w")
_ROW_WITH_NO_TAIL = re.compile(r"\]\s*+$")
_SUBHEADING = r"#{3,6} .*|(\*\*|__)[^*]+\1\s*"
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*+)(?:\s[^<>]*+)?(?<!/)>|%%|<!--|-->|^:::|^~~(?!~)|(?<!~)~~\s*+$")
# These only save time: most sections have no colon at a line's end, no text above an item, and nothing but rows.
_COLON_AT_AN_END = re.compile(r":[*_ \t\r]*+(?:\n|\Z)")
_TEXT_ABOVE_AN_ITEM = re.compile(rf"\n[^\S\n]*+[*_(]*+[^\W\d_].*+\n[^\S\n]*+{BULLET}")
_MAY_HAVE_A_REMARK = re.compile(r"\n(?![-*+] [^\[\n]*+\[)[^\S\n]*+\S")
# A browser lets these run on to the end. Any other tag that is never closed is more likely a placeholder.
_NEEDS_NO_END = ("details", "del", "strike")
_LINK = r"\\?\[\\?\[[^\[\]]*+\]\\?\]"

_LONGEST_CAPTION = 60


class _Element(NamedTuple):
    # The indexes of the lines on which it opens and closes.
    first: int
    last: int
    name: str


class _LeadIn(NamedTuple):
    words: str
    # The least indent of an item that it leads into.
    indent: int
    # The index of its line.
    line: int
    has_colon: bool


def is_set_apart(tree: Tree, offset: int) -> bool:
    """Whether the line has a frame, or stands under a sub-heading of its section, such as `### Rejected`."""
    section = tree.section_at(offset)
    above = bisect_left(tree.subheadings, offset, key=lambda heading: heading.span[0])
    has_subheading = section is not None and above > 0 and tree.subheadings[above - 1].span[0] > section.start
    return has_subheading or bool(frame_at(tree, offset))


def parent_item(tree: Tree, offset: int) -> str | None:
    """The first line of the list item in which a line is nested."""
    return _parents_of(tree).get(bisect_right(tree.line_starts, offset) - 1)


@lru_cache(maxsize=1)
def _parents_of(tree: Tree) -> dict[int, str]:
    parents = {}
    items: list[str] = []
    for index, line in enumerate(tree.lines):
        if not line.strip():
            continue
        # One space is a slip, and nests nothing.
        while items and indent_of(line.expandtabs(4)) < indent_of(items[-1]) + 2:
            items.pop()
        if items:
            parents[index] = items[-1]
        if _ITEM.match(line):
            items.append(line.expandtabs(4))
    return parents


def frame_at(tree: Tree, offset: int) -> Frame:
    return _frames_of(tree)[bisect_right(tree.line_starts, offset) - 1]


@lru_cache(maxsize=1)
def _frames_of(tree: Tree) -> list[Frame]:
    start = tree.parsed.body_start
    body = re.sub(r"`[^`\n]*+`", "code", tree.parsed.unfenced[start:])
    visible = "\n" * tree.text.count("\n", 0, start) + body
    return frames(tree.lines, visible.split("\n"), tree.schema)


def frames(lines: Sequence[str], visible: Sequence[str], schema: Schema) -> list[Frame]:
    """One for each line. `visible` are the same lines, with code and front matter blanked."""
    found = _by_section(lines, visible, schema)
    if has_elements("\n".join(visible)) and (elements := sorted(_elements(visible))):
        for index, names in enumerate(_within(elements, visible)):
            found[index] = names + found[index]
    return found


def has_elements(text: str) -> bool:
    """A quick test, which may say so of a text that has none."""
    has_tags = "<" in text and re.search(rf"(?i)<(?:/|!--|{'|'.join(_NEEDS_NO_END)})", text) is not None
    return has_tags or "%%" in text or ":::" in text or "~~" in text


def ends_in_a_colon(line: str) -> bool:
    return line.rstrip("*_ \t\r").endswith((":", "："))


def _within(elements: list[_Element], lines: Sequence[str]) -> Iterator[Frame]:
    """For each line, the innermost element that was opened above it and is not yet closed."""
    sections_above = list(accumulate(line.startswith("## ") for line in lines))
    waiting = elements[::-1]
    opened: list[_Element] = []
    for index in range(len(lines)):
        while waiting and waiting[-1].first < index:
            opened.append(waiting.pop())
        while opened and opened[-1].last < index:
            opened.pop()
        if not opened:
            yield ()
            continue
        first, last, name = opened[-1]
        # An element whose end is moved into another section is not the same one.
        yield (name if sections_above[first] == sections_above[last] else f"{name} around sections",)


def _elements(lines: Sequence[str]) -> Iterator[_Element]:
    opened: dict[str, list[int]] = {}
    for index, line in enumerate(lines):
        for tag in _TAG.finditer(line):
            name = (tag[2] or tag[0]).strip().lower().replace("-->", "<!--")
            if name == "~~" and line.count("~~") > 1:
                continue
            starts = opened.setdefault(name, [])
            closes = bool(tag[1]) or tag[0] == "-->" or (name in ("%%", ":::", "~~") and bool(starts))
            if not closes:
                starts.append(index)
            elif starts and (first := starts.pop()) < index:
                yield _Element(first, index, name)
    for name, starts in opened.items():
        if starts and name in _NEEDS_NO_END:
            yield _Element(starts[0], len(lines) - 1, name)


def _by_section(lines: Sequence[str], visible: Sequence[str], schema: Schema) -> list[Frame]:
    """Each line's lead-ins."""
    starts = [index for index, line in enumerate(visible) if line.startswith("## ")]
    found: list[Frame] = []
    seen: set[str] = set()
    for start, end in pairwise([0, *starts, len(lines)]):
        shown = visible[start:end]
        section = canonical(shown[0][3:]) if shown and shown[0].startswith("## ") else ""
        among_rows = section == RELATIONSHIPS
        text = "\n".join(shown)
        own: list[Frame] = [()] * len(shown)
        if _may_have_a_lead_in(text) or (among_rows and _MAY_HAVE_A_REMARK.search(text)):
            own = list(_lead_ins(lines[start:end], shown, schema, among_rows=among_rows))
        if section and section in seen:
            # A section that comes again right below `### Superseded` or `It used to say:` is what that line heads.
            above = next(index for index in reversed(range(start)) if lines[index].strip())
            if heads_what_follows(visible[above]) or _is_a_caption(lines, above):
                own = [(_words(visible[above]), *frame) for frame in own]
        seen.add(section)
        found += own
    return found


def _may_have_a_lead_in(text: str) -> bool:
    return bool("：" in text or _COLON_AT_AN_END.search(text) or _TEXT_ABOVE_AN_ITEM.search(text))


def _lead_ins(lines: Sequence[str], visible: Sequence[str], schema: Schema, *, among_rows: bool) -> Iterator[Frame]:
    """Those of each line of one section."""
    # What leads into the present line, and what speaks of the rows from here on.
    lead_ins: list[_LeadIn] = []
    remark: _LeadIn | None = None
    # The last line that is not blank.
    above = -1
    for index, (line, shown) in enumerate(zip(lines, visible, strict=True)):
        if not line.strip():
            yield ()
            continue
        is_heading = _HEADING.match(shown) is not None
        lead_ins = [] if is_heading else [one for one in lead_ins if _reaches(one, line, index, above)]
        if remark and indent_of(line) < remark.indent:
            remark = None
        yield (remark.words,) if remark and _is_a_row(shown, schema) else tuple(one.words for one in lead_ins)

        is_below_text = above == index - 1 and not visible[above].startswith("#")
        if not is_heading and _may_lead(visible, index, is_below_text) and not _is_a_rows_own(shown, schema):
            lead_in = _lead_in(shown, index)
            # A second line of a lead-in adds nothing to its reach.
            if not lead_ins or lead_ins[-1].indent != lead_in.indent:
                lead_ins.append(lead_in)
        if among_rows and not remark:
            is_remark = _is_a_remark(shown, visible[above] if is_below_text else "")
            remark = _lead_in(shown, index) if is_remark and not _is_a_rows_own(shown, schema) else None
        above = index


def _lead_in(line: str, index: int) -> _LeadIn:
    """An item leads only into what is nested in it."""
    return _LeadIn(_words(line), indent_of(line) + bool(_ITEM.match(line)), index, ends_in_a_colon(line))


def heads_what_follows(line: str) -> bool:
    return bool(re.fullmatch(_SUBHEADING, line)) or ends_in_a_colon(line)


def _is_a_caption(lines: Sequence[str], index: int) -> bool:
    """Whether a line by itself may be a title for what follows, as `<!-- old -->` and `First draft` do."""
    line = lines[index].lstrip("> ").strip()
    if "://" in line:
        return False
    if line.startswith("<!--") and line.endswith("-->"):
        return True
    is_alone = index > 0 and not lines[index - 1].strip()
    return is_alone and len(line) <= _LONGEST_CAPTION and bool(_WORD_FIRST.match(line)) and line[-1].isalnum()


def _may_lead(lines: Sequence[str], index: int, is_below_text: bool) -> bool:
    """Whether the line ends in a colon, or is a phrase by itself right above a list."""
    line = lines[index]
    if ends_in_a_colon(line):
        return True
    if is_below_text or index + 1 == len(lines) or line.rstrip().endswith((".", "!", "。")):
        return False
    return bool(_ITEM.match(lines[index + 1]) and _WORD_FIRST.match(line))


def _is_a_remark(line: str, above: str) -> bool:
    """Whether a line in Relationships may speak of the rows below it. `above` is the line that it could carry on."""
    if _ITEM.match(line):
        return "[" not in line
    carries_on = above and not _ROW_WITH_NO_TAIL.search(above)
    return not carries_on and _REMARK.match(line) is not None


def _is_a_row(line: str, schema: Schema) -> bool:
    row = read_row(line)
    return row is not None and (row.type in relation_names(schema) or (row.marked and row.has_links))


def _is_a_rows_own(line: str, schema: Schema) -> bool:
    """Whether the line is a row, or says no more than a row or its heading does: `Depends on:`, `USES kettle:`."""
    names = relation_names(schema)
    row = read_row(line)
    if row and (row.type in names or row.has_links):
        return not ends_in_a_colon(row.tail)
    label = _words(line).replace(" ", "_")
    if label.upper() in names or label == RELATIONSHIPS:
        return True
    named = re.fullmatch(r"(\w+) \S+:", line)
    return named is not None and named[1] in names


def _reaches(lead_in: _LeadIn, line: str, index: int, above: int) -> bool:
    """Whether a lead-in that reaches the line `above` reaches the next one too."""
    is_adjacent = above == index - 1
    is_item = _ITEM.match(line) is not None
    if indent_of(line) < lead_in.indent:
        return False
    if above == lead_in.line:
        return lead_in.has_colon or (is_adjacent and is_item)
    return is_item or is_adjacent or indent_of(line) > lead_in.indent


def _words(line: str) -> str:
    """The first of them. Links are left out, as a repair may respell them."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(_LINK, "", line)[:200].lower()))
