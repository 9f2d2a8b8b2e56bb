"""What a passage stands under: headings, a lead-in such as `Never:`, and the items that it is nested in.

`- Boil it.` says one thing under `Do:` and another under `Never:`, so a merge must keep it in its scope.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memlint.merge.blocks import Block, parts_of, passages

# It ends with a colon, or is all bold. Such a lead-in heads paragraphs too, and the next only a list, table or code.
_LABEL = re.compile(r".*[:\uff1a][*_]*|\*\*[^*]+\*\*")
_POINTER = re.compile(r"(?i)(?=.*\b(?:these|following|follows|below)\b)(?!.*[.!?] ).*")


class Placed(NamedTuple):
    # The keys of what it stands under, from the outside in.
    scope: tuple[str, ...]
    passage: Block


def is_lead_in(block: Block) -> bool:
    return _is_label(block) or (block.kind == "paragraph" and _POINTER.fullmatch(block.key) is not None)


def heads_paragraph(block: Block, following: Block) -> bool:
    return _is_label(block) and following.kind == "paragraph" and not _is_label(following)


def _is_label(block: Block) -> bool:
    return block.kind == "paragraph" and _is_worded_as_a_label(block.key)


# One label is asked about for each paragraph below it.
@lru_cache(maxsize=16)
def _is_worded_as_a_label(key: str) -> bool:
    return _LABEL.fullmatch(key) is not None


def groups(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Each outermost block, followed by those in its scope."""
    start = 0
    while start < len(blocks):
        end = start + 1
        while end < len(blocks) and _reaches(blocks[start], blocks[end - 1], blocks[end]):
            end += 1
        yield list(blocks[start:end])
        start = end


def placed(blocks: Sequence[Block], scope: tuple[str, ...] = ()) -> Iterator[Placed]:
    """Each passage with its scope, in order."""
    for first, *rest in groups(blocks):
        if first.kind == "item":
            first, *rest = parts_of(first)
        yield from (Placed(scope, passage) for passage in passages([first]))
        yield from placed(rest, (*scope, first.key))


def _reaches(opener: Block, previous: Block, block: Block) -> bool:
    """Whether a scope that holds the previous block holds this one too."""
    if opener.kind == "heading":
        return block.kind != "heading" or _level(block) > _level(opener)
    if previous.kind == "paragraph" and heads_paragraph(opener, block):
        return True
    if previous is opener:
        return block.kind in ("item", "table", "code") and is_lead_in(opener)
    return previous.kind == block.kind == "item"


def _level(heading: Block) -> int:
    return len(heading.key) - len(heading.key.lstrip("#"))
