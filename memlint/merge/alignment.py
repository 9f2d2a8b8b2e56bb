"""What one side did to a run of blocks. Those that stayed are matched, and the rest pair up by their words."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from memlint.core.words import words
from memlint.merge.blocks import Block
from memlint.merge.matching import matches
from memlint.merge.work import spend

# The share of their words that two texts need in common, to count as versions of one text.
ALIKE = 0.5
# Past this many pairs, a rewritten run is paired in order.
_MOST_COMPARISONS = 250_000
# The most pairs of equal keys that difflib may have to look at.
_MOST_LOOKS = 5_000_000


class Alignment(NamedTuple):
    # What stands in place of each block of the base: itself, other blocks, or none.
    kept: list[list[Block]]
    # The new blocks above each block of the base, and then those at the end.
    added: list[list[Block]]


def likeness(one: set[str], other: set[str]) -> float:
    """From 0 to 1, for two sets of words."""
    # Each of many texts may be compared with each of many others.
    spend(2 + min(len(one), len(other)) // 16)
    return 2 * len(one & other) / (len(one) + len(other)) if one or other else 0


def runs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[bool, range, range]]:
    """Two lists of keys cut into runs: whether a run is equal in both, and where it lies in each."""
    old_end = new_end = 0
    for old_start, new_start, size in _equal_runs(old, new):
        if (old_end, new_end) != (old_start, new_start):
            yield False, range(old_end, old_start), range(new_end, new_start)
        old_end, new_end = old_start + size, new_start + size
        if size:
            yield True, range(old_start, old_end), range(new_start, new_end)


def _equal_runs(old: Sequence[str], new: Sequence[str]) -> Sequence[tuple[int, int, int]]:
    """difflib tells repeats of a key apart by their neighbours, but looks at all equal pairs again for each run."""
    counts = Counter(new)
    equal_pairs = sum(counts[key] for key in old)
    if equal_pairs * len(old) > _MOST_LOOKS:
        return matches(old, new)
    found = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    spend((equal_pairs + len(old)) * len(found) // 10)
    return found


def align(base: Sequence[Block], side: Sequence[Block], other_side: Container[str] = ()) -> Alignment:
    """A block that the other side's keys hold too is aligned as an addition, so that it is kept only once."""
    alignment = Alignment([[] for _ in base], [[] for _ in range(len(base) + 1)])
    base_keys, side_keys = [block.key for block in base], [block.key for block in side]
    in_both = set(base_keys) & set(side_keys)
    for is_equal, old, new in runs(base_keys, side_keys):
        if is_equal:
            alignment.kept[old.start : old.stop] = [[side[index]] for index in new]
            continue
        # What has only moved is no version of anything else.
        gone = {index: base[index] for index in old if base_keys[index] not in in_both}
        fresh = {index: side[index] for index in new if side_keys[index] not in in_both}
        origins = _origins(gone, fresh, other_side)
        place = old.start
        for index in new:
            if index in origins:
                alignment.kept[origins[index]].append(side[index])
                place = origins[index] + 1
            else:
                alignment.added[place].append(side[index])
    return alignment


def _origins(gone: dict[int, Block], fresh: dict[int, Block], other_side: Container[str]) -> dict[int, int]:
    """For each fresh block that takes the place of one that is gone, the index of that one."""
    origins: dict[int, int] = {}
    old, new = list(gone), list(fresh)
    old_start = new_start = 0
    for old_end, new_end in [*_alike_pairs(list(gone.values()), list(fresh.values())), (len(old), len(new))]:
        # Between two pairs, what is left was rewritten beyond recognition. The last block takes the surplus.
        rewritten = old[old_start:old_end]
        rewrites = [index for index in new[new_start:new_end] if fresh[index].key not in other_side]
        if rewritten:
            origins |= {index: rewritten[min(count, len(rewritten) - 1)] for count, index in enumerate(rewrites)}
        if new_end < len(new) and fresh[new[new_end]].key not in other_side:
            origins[new[new_end]] = old[old_end]
        old_start, new_start = old_end + 1, new_end + 1
    return origins


def _alike_pairs(old: list[Block], new: list[Block]) -> list[tuple[int, int]]:
    """The positions of blocks that are versions of each other. The best pairs come first served, and none cross."""
    if not 0 < len(old) * len(new) <= _MOST_COMPARISONS:
        return []
    old_words, new_words = [words(block.key) for block in old], [words(block.key) for block in new]
    candidates = [
        (-score, one, other)
        for one in range(len(old))
        for other in range(len(new))
        if (score := likeness(old_words[one], new_words[other])) >= ALIKE
    ]
    # Between two pairs that lie outside both lists.
    pairs = [(-1, -1), (len(old), len(new))]
    for _, one, other in sorted(candidates):
        place = bisect_left(pairs, (one, other))
        above, below = pairs[place - 1], pairs[place]
        if above[0] < one < below[0] and above[1] < other < below[1]:
            pairs.insert(place, (one, other))
    return pairs[1:-1]
