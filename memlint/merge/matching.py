"""What two lists have in common, in time that grows in step with their length."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

# Members are matched this many at a time.
_WINDOW = 2000


class Match(NamedTuple):
    """A run of equal members, and where it starts in each list."""

    old: int
    new: int
    size: int


def matches(old: Sequence[str], new: Sequence[str]) -> list[Match]:
    """In order. The last is empty, and marks the end of both lists."""
    # What only one list has can match nothing. Without it, a long insertion cannot put the windows out of step.
    numbers = {member: number for number, member in enumerate(set(old) & set(new))}
    old_places = [place for place, member in enumerate(old) if member in numbers]
    new_places = [place for place, member in enumerate(new) if member in numbers]
    pairs = _equal_pairs([numbers[old[place]] for place in old_places], [numbers[new[place]] for place in new_places])

    found = []
    old_start = new_start = size = 0
    for one, other in pairs:
        if (old_places[one], new_places[other]) != (old_start + size, new_start + size):
            found.append(Match(old_start, new_start, size))
            old_start, new_start, size = old_places[one], new_places[other], 0
        size += 1
    found.append(Match(old_start, new_start, size))
    return [*(match for match in found if match.size), Match(len(old), len(new), 0)]


def _equal_pairs(old: list[int], new: list[int]) -> Iterator[tuple[int, int]]:
    """The positions of a long common subsequence."""
    # Mostly nothing has moved, and rapidfuzz is slow to import.
    if old == new:
        yield from ((index, index) for index in range(len(old)))
        return
    from rapidfuzz.distance import LCSseq

    old_start = new_start = 0
    while old_start < len(old) and new_start < len(new):
        windows = old[old_start : old_start + _WINDOW], new[new_start : new_start + _WINDOW]
        # The last block is empty, and marks the end of both windows.
        *blocks, end = LCSseq.editops(*windows).as_matching_blocks()
        for block in blocks:
            yield from ((old_start + block.a + step, new_start + block.b + step) for step in range(block.size))
        # Going on from the last equal member keeps the two sides in step, as long as that gains enough ground.
        if blocks and blocks[-1].a + blocks[-1].b + 2 * blocks[-1].size > _WINDOW // 2:
            end = blocks[-1]
        old_start += end.a + end.size
        new_start += end.b + end.size
