"""Merging a section's text, block by block."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memlint.core.document import shared_start
from memlint.merge.alignment import Alignment, align, runs
from memlint.merge.blocks import Block, Kind, Prose, parts_of, with_merged_bullet
from memlint.merge.outcome import Clash, Piece
from memlint.merge.scopes import groups, heads_paragraph, is_lead_in
from memlint.merge.versions import Versions

_UNITS: dict[Kind, str] = {
    "paragraph": "a paragraph",
    "item": "a list item",
    "item text": "a list item",
    "table": "a table",
    "header": "a table's header",
    "row": "a table row",
    "heading": "a heading",
    "code": "a code block",
    "line": "a line of code",
}

# Among a side's additions: the index of the base's block that they stand above, and the position among them.
_Spot = tuple[int, int]


class _Result(NamedTuple):
    """What stands in one place of the merged text."""

    # The first and the last block there, of whichever version. They decide on the blank lines around it.
    first: Block
    last: Block
    pieces: list[Piece]


def merge_prose(prose: Versions[Prose], where: str) -> list[Piece]:
    """`where` ends the name of each clash, as in "a paragraph of `Claim`"."""
    texts = prose.map(lambda version: version.text)
    if not texts.differ:
        return [texts.pick()]
    pieces = _merge_blocks(prose.map(lambda version: version.blocks), where)
    leads = [version.lead for version in prose if version.blocks]
    lead = Versions(*leads).pick() if len(leads) == 3 else leads[-1]
    return [lead, *pieces] if pieces else []


def as_one_clash(prose: Versions[Prose], where: str) -> list[Piece]:
    """A clash from the first block that a side changed to the last."""
    keys = prose.map(lambda version: version.keys)
    above = min(shared_start(keys.base, side) for side in keys[1:])
    below = min(shared_start(keys.base[above:][::-1], side[above:][::-1]) for side in keys[1:])
    middle = prose.map(lambda version: version.blocks[above : len(version.blocks) - below])
    ours = prose.ours.blocks
    results = [_settled([block]) for block in ours]
    results[above : len(ours) - below] = [_clash(middle, f"related passages{where}")]
    return [(prose.ours if ours else prose.theirs).lead, *_joined(results)]


def _merge_blocks(blocks: Versions[list[Block]], where: str) -> list[Piece]:
    return _joined(_results(blocks, where))


def _joined(results: Iterable[_Result]) -> list[Piece]:
    pieces: list[Piece] = []
    previous = None
    for result in results:
        if previous:
            pieces.append(_gap_between(previous.last, result.first))
        pieces += result.pieces
        previous = result
    return pieces


def _results(blocks: Versions[list[Block]], where: str) -> Iterator[_Result]:
    base = blocks.base
    ours = align(base, blocks.ours, {block.key for block in blocks.theirs})
    theirs = align(base, blocks.theirs, {block.key for block in blocks.ours})
    _follow_moves(base, ours, theirs)

    # Additions on either side of a removed block are additions at one place.
    our_additions: list[Block] = []
    their_additions: list[Block] = []
    above = None
    for index, block in enumerate(base):
        our_additions += ours.added[index]
        their_additions += theirs.added[index]
        kept = Versions([block], ours.kept[index], theirs.kept[index])
        result = _merge_kept(kept, where)
        if not result and block.kind == "heading":
            result = _added_below_removed_heading(base, index, ours, theirs, where)
        if result:
            yield from _merge_additions(above, our_additions, their_additions, where)
            our_additions, their_additions = [], []
            yield result
            above = result.last
    yield from _merge_additions(above, our_additions + ours.added[-1], their_additions + theirs.added[-1], where)


def _follow_moves(base: list[Block], ours: Alignment, theirs: Alignment) -> None:
    """Where one side moved a block, put what the other made of it in the new place. If both did, the audit decides."""
    counts = Counter(block.key for block in base)
    our_moves, their_moves = _moves(base, ours, counts), _moves(base, theirs, counts)
    for side, moves, other, other_moves in (
        (ours, our_moves, theirs, their_moves),
        (theirs, their_moves, ours, our_moves),
    ):
        replacements: dict[_Spot, list[Block]] = {}
        for index, spot in moves.items():
            if index not in other_moves and _keys(other.kept[index]) != [base[index].key]:
                replacements[spot], other.kept[index] = other.kept[index], []
            elif index in other_moves and side is theirs:
                replacements[spot] = []
        # From the end, so that the positions above stay right.
        for place, position in sorted(replacements, reverse=True):
            side.added[place][position : position + 1] = replacements[place, position]


def _moves(base: list[Block], side: Alignment, counts: Counter[str]) -> dict[int, _Spot]:
    """By its index in the base, where each block that a side moved now stands."""
    gone = {block.key: index for index, block in enumerate(base) if not side.kept[index] and counts[block.key] == 1}
    return {
        gone[block.key]: (place, position)
        for place, blocks in enumerate(side.added)
        for position, block in enumerate(blocks)
        if block.key in gone
    }


def _added_below_removed_heading(
    base: list[Block], start: int, ours: Alignment, theirs: Alignment, where: str
) -> _Result | None:
    """A clash, if one side removed a heading with all its text and the other added to it. It takes those additions."""
    end = next((index for index in range(start + 1, len(base)) if base[index].kind == "heading"), len(base))
    for remover, adder in ((ours, theirs), (theirs, ours)):
        if any(remover.kept[start:end]) or not adder.kept[start]:
            continue
        kept = list(adder.kept[start])
        for index in range(start + 1, end + 1):
            kept += adder.added[index] + (adder.kept[index] if index < end else [])
        headings = [index for index, block in enumerate(kept) if block.kind == "heading"]
        own, later = (kept[: headings[1]], kept[headings[1] :]) if len(headings) > 1 else (kept, [])
        if _keys(own) == _keys(base[start:end]):
            return None
        adder.kept[start:end] = [[] for _ in range(start, end)]
        adder.added[start + 1 : end + 1] = [*([] for _ in range(start + 1, end)), later]
        sides = ([], own) if remover is ours else (own, [])
        return _clash(Versions(base[start:end], *sides), f"a subsection{where}")
    return None


def _merge_kept(kept: Versions[list[Block]], where: str) -> _Result | None:
    """What becomes of one block of the base. None if it is removed."""
    keys = kept.map(_keys)
    if not keys.differ:
        chosen = kept.pick_by(keys)
        if keys.ours == keys.theirs == keys.base:
            # One side may have rewrapped the block, and the other spaced it out.
            text = kept.map(lambda blocks: blocks[0].text).pick()
            chosen = [chosen[0]._replace(text=text)]
        elif all(len(blocks) == 1 for blocks in kept):
            chosen = [with_merged_bullet(chosen[0], kept.map(lambda blocks: blocks[0]))]
        return _settled(_with_merged_gap(chosen, kept)) if chosen else None
    if len(kept.ours) == len(kept.theirs) == 1:
        block = kept.map(lambda blocks: blocks[0])
        if pieces := _merge_within(block, where):
            return _Result(_with_merged_gap(kept.ours, kept)[0], block.ours, pieces)
    return _clash(kept, _UNITS[kept.base[0].kind] + where)


def _with_merged_gap(chosen: list[Block], kept: Versions[list[Block]]) -> list[Block]:
    gaps = kept.map(lambda blocks: (blocks or kept.base)[0].gap)
    gap = next((gap for gap in (gaps.pick(), gaps.ours, gaps.theirs) if gap is not None), None)
    return [chosen[0]._replace(gap=gap), *chosen[1:]]


def _merge_within(block: Versions[Block], where: str) -> list[Piece] | None:
    """Merge a block that both sides changed, by its parts. None if it clashes whole."""
    kind = block.base.kind
    if not block.ours.kind == block.theirs.kind == kind:
        return None
    parts = block.map(parts_of)
    if not parts.base:
        return None
    # A column with a new name, such as seconds for minutes, gives the other side's rows another sense.
    if kind == "table" and parts.ours[0].key != parts.theirs[0].key:
        return None
    if kind == "code" and _adds_beside_a_removal(parts):
        return None
    pieces = _merge_blocks(parts, where)
    # Neither the engine nor a check sees markers inside a code block.
    if kind == "code" and any(isinstance(piece, Clash) for piece in pieces):
        return None
    return pieces


def _adds_beside_a_removal(lines: Versions[list[Block]]) -> bool:
    """A new line of code belongs with its neighbours."""
    ours, theirs = align(lines.base, lines.ours), align(lines.base, lines.theirs)
    return any(
        not remover.kept[index] and adder.kept[index] and (adder.added[index] or adder.added[index + 1])
        for remover, adder in ((ours, theirs), (theirs, ours))
        for index in range(len(lines.base))
    )


def _merge_additions(above: Block | None, ours: list[Block], theirs: list[Block], where: str) -> Iterator[_Result]:
    if ours and theirs and ours[0].kind == "line" and _keys(ours) != _keys(theirs):
        # Lines of code are no set.
        yield _clash(Versions([], ours, theirs), _UNITS["line"] + where)
        return
    for our_part, their_part in zip(_by_attachment(above, ours), _by_attachment(above, theirs), strict=True):
        our_groups, their_groups = list(groups(our_part)), list(groups(their_part))
        our_keys, their_keys = ([group[0].key for group in side] for side in (our_groups, their_groups))
        for is_equal, our_run, their_run in runs(our_keys, their_keys):
            our_own = our_groups[our_run.start : our_run.stop]
            their_own = their_groups[their_run.start : their_run.stop]
            if not is_equal:
                yield from (_settled([block]) for group in our_own + their_own for block in group)
                continue
            for (opener, *our_rest), (_, *their_rest) in zip(our_own, their_own, strict=True):
                yield _settled([opener])
                yield from _merge_additions(opener, our_rest, their_rest, where)


def _by_attachment(above: Block | None, blocks: list[Block]) -> list[list[Block]]:
    """The blocks that go on with the list above, those under the label above, under the heading above, and the rest.

    Merging these apart keeps one side's text from landing under the other side's new label or heading.
    """
    list_end = 0
    is_in_list = above is not None and (above.kind == "item" or is_lead_in(above))
    while is_in_list and list_end < len(blocks) and blocks[list_end].kind == "item":
        list_end += 1
    heading = next((index for index, block in enumerate(blocks) if block.kind == "heading"), len(blocks))
    labels = (index for index in range(list_end, heading - 1) if heads_paragraph(blocks[index], blocks[index + 1]))
    label = next(labels, heading)
    return [blocks[:list_end], blocks[list_end:label], blocks[label:heading], blocks[heading:]]


def _gap_between(above: Block, block: Block) -> str:
    """The block's own blank lines, and one if it would otherwise run into a new neighbour."""
    if block.gap is None:
        return "" if above.kind == block.kind == "item" else "\n"
    runs_on = block.kind == "paragraph" and above.kind not in ("heading", "code")
    joins_table = block.kind == above.kind == "table"
    return block.gap or ("\n" if runs_on or joins_table else "")


def _settled(blocks: list[Block]) -> _Result:
    return _Result(blocks[0], blocks[-1], [_text(blocks)])


def _clash(blocks: Versions[list[Block]], unit: str) -> _Result:
    present = blocks.ours or blocks.theirs or blocks.base
    return _Result(present[0], present[-1], [Clash(unit, *blocks.map(_text))])


def _text(blocks: list[Block]) -> str:
    if not blocks:
        return ""
    return blocks[0].text + "".join((block.gap or "") + block.text for block in blocks[1:])


def _keys(blocks: list[Block]) -> list[str]:
    return [block.key for block in blocks]
