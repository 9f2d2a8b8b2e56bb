"""Prose cut into the units that merge one by one: paragraphs, list items, tables, headings and code blocks.

The cut is by lines and keeps every byte. Where it differs from CommonMark, a unit is only larger or smaller.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from memlint.merge.versions import Versions
from memlint.merge.work import spend

# The last four are parts of other blocks: an item's own text, a table's header and rows, and a line of code.
Kind = Literal["paragraph", "item", "table", "heading", "code", "item text", "header", "row", "line"]

_FENCE = re.compile(r"\s*(`{3,}+(?!.*`)|~{3,})")
_HEADING = re.compile(r"\s*#{1,6}(?:\s|$)")
_BULLET = re.compile(r"([ \t]*)(?:[-*+]|\d{1,9}[.)])(?=\s)")
_DELIMITER_ROW = re.compile(r"(?=.*\|)[|: \t]*+-[-|: \t]*+\r?$")

_STEPS_PER_LINE = 10
_CHARACTERS_PER_STEP = 32


class Block(NamedTuple):
    kind: Kind
    # Whole lines.
    text: str
    # The blank lines above it. None if it is the first, as those then belong to what holds it.
    gap: str | None
    # Equal for two blocks that differ only in wrapping, padding, bullets and numbering.
    key: str


class Prose(NamedTuple):
    # The blank lines above the first block.
    lead: str
    blocks: list[Block]

    @property
    def keys(self) -> list[str]:
        return [block.key for block in self.blocks]

    @property
    def text(self) -> str:
        return self.lead + "".join((block.gap or "") + block.text for block in self.blocks)


def lines_of(text: str) -> list[str]:
    """With their line ends. Only a line feed ends a line, as for the engine."""
    return re.findall(r".*\n|.+", text)


# Most sections are the same in all three versions.
@lru_cache(maxsize=64)
def split(text: str) -> Prose:
    """Blank lines at the end are left out."""
    blocks = list(_blocks(lines_of(text), nested=False))
    if not blocks:
        return Prose("", [])
    return Prose(blocks[0].gap or "", [blocks[0]._replace(gap=None), *blocks[1:]])


def parts_of(block: Block) -> list[Block]:
    """What an item, a table or a code block is made of. Any other block has no parts."""
    lines = lines_of(block.text)
    # What is nested is cut again at each level.
    spend(_STEPS_PER_LINE * len(lines) + len(block.text) // _CHARACTERS_PER_STEP)
    if block.kind == "code":
        return [_block("line", [line], "") for line in lines]
    if block.kind == "table":
        return [_block("header", lines[:2], ""), *(_block("row", [line], "") for line in lines[2:])]
    if block.kind == "item":
        end = _paragraph_end(lines, 0, in_list=True)
        return [_block("item text", lines[:end], ""), *_blocks(lines[end:], nested=True)]
    return []


def passages(blocks: list[Block]) -> Iterator[Block]:
    """The smallest blocks that say something by themselves, in order."""
    waiting = blocks[::-1]
    while waiting:
        block = waiting.pop()
        if block.kind in ("item", "table"):
            waiting += parts_of(block)[::-1]
        else:
            yield block


def with_merged_bullet(block: Block, versions: Versions[Block]) -> Block:
    """One side may have renumbered an item that the other reworded."""
    bullets = versions.map(lambda one: match[0] if (match := _BULLET.match(one.text)) else "")
    # A bullet of another width would shift the lines below it.
    if block.kind != "item" or len(set(map(len, bullets))) > 1:
        return block
    return block._replace(text=bullets.pick() + block.text[len(bullets.base) :])


def _blocks(lines: list[str], nested: bool) -> Iterator[Block]:
    start, gap = 0, ""
    while start < len(lines):
        if not lines[start].strip():
            start, gap = start + 1, gap + lines[start]
            continue
        kind, end = _block_at(lines, start, nested)
        yield _block(kind, lines[start:end], gap)
        start, gap = end, ""


def _block_at(lines: list[str], start: int, nested: bool) -> tuple[Kind, int]:
    """The kind of the block that starts at a line, and the line after its last."""
    line = lines[start]
    if not nested and _indent(line) >= 4:
        return "code", _indented_end(lines, start, 3, is_item=False)
    if fence := _FENCE.match(line):
        return "code", _fence_end(lines, start, fence[1])
    if line.lstrip().startswith("<!--"):
        return "paragraph", _paragraph_end(lines, _comment_end(lines, start), in_list=nested)
    if _HEADING.match(line):
        return "heading", start + 1
    if _BULLET.match(line):
        return "item", _indented_end(lines, start, _indent(line) + 1, is_item=True)
    if _starts_table(lines, start):
        return "table", _paragraph_end(lines, start + 1, in_list=nested)
    return "paragraph", _paragraph_end(lines, start, in_list=nested)


def _fence_end(lines: list[str], start: int, fence: str) -> int:
    for index in range(start + 1, len(lines)):
        line = lines[index].strip()
        if line.startswith(fence) and not line.strip(fence[0]):
            return index + 1
    return len(lines)


def _comment_end(lines: list[str], start: int) -> int:
    """The line that closes a comment, or the last. What is commented out is one unit, so none of it comes to life."""
    return next((index for index in range(start, len(lines)) if "-->" in lines[index]), len(lines) - 1)


def _indented_end(lines: list[str], start: int, margin: int, is_item: bool) -> int:
    """Past the lines that are indented beyond `margin`. An item's text may also run on without an indent."""
    end = start + 1
    for index in range(start + 1, len(lines)):
        if not lines[index].strip():
            continue
        runs_on = is_item and index == end and not _interrupts(lines, index, in_list=True)
        if _indent(lines[index]) <= margin and not runs_on:
            break
        end = index + 1
    return end


def _paragraph_end(lines: list[str], start: int, in_list: bool) -> int:
    end = start + 1
    while end < len(lines) and lines[end].strip() and not _interrupts(lines, end, in_list):
        end += 1
    return end


def _interrupts(lines: list[str], index: int, in_list: bool) -> bool:
    line = lines[index]
    if bullet := _BULLET.match(line):
        # A wrapped sentence may well have a line that starts with `1984.`.
        return in_list or bullet[0].strip() in ("-", "*", "+", "1.", "1)")
    return bool(_FENCE.match(line) or _HEADING.match(line)) or _starts_table(lines, index)


def _starts_table(lines: list[str], index: int) -> bool:
    return "|" in lines[index] and index + 1 < len(lines) and _DELIMITER_ROW.match(lines[index + 1]) is not None


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))


def _block(kind: Kind, lines: list[str], gap: str) -> Block:
    return Block(kind, "".join(lines), gap, _key(kind, lines))


def _key(kind: Kind, lines: list[str]) -> str:
    if kind in ("code", "line") or any(map(_FENCE.match, lines)):
        return "\n".join(line.rstrip() for line in lines)
    if kind in ("table", "header", "row"):
        rows = [line.strip().strip("|").split("|") for line in lines if not _DELIMITER_ROW.match(line)]
        return "\n".join("|".join(" ".join(cell.split()) for cell in row) for row in rows)
    if kind in ("item", "item text"):
        indents = sorted({_indent(line) for line in lines if _BULLET.match(line)})
        lines = [_with_depth_for_bullet(line, indents) for line in lines]
    return " ".join(" ".join(lines).split())


def _with_depth_for_bullet(line: str, indents: list[int]) -> str:
    bullet = _BULLET.match(line)
    return "-" * (indents.index(_indent(line)) + 1) + line[bullet.end() :] if bullet else line
