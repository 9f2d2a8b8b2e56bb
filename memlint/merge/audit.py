"""Whether sections that merged block by block still say what the sides said.

Two changes in different places can still clash: one side moves a passage that the other removes, or adds a bullet to a
list whose heading the other takes away. Each shows in the result, however it came about.
"""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import Generic, TypeVar

from memlint.core.words import words
from memlint.merge.alignment import ALIKE, align, likeness
from memlint.merge.blocks import Block, passages, split
from memlint.merge.labels import Labels
from memlint.merge.outcome import Merged, Piece
from memlint.merge.scopes import Placed, placed
from memlint.merge.versions import Versions

Section = TypeVar("Section", bound=Hashable)


class Audit(Generic[Section]):
    def __init__(
        self, sections: Mapping[Section, Versions[list[Block]]], merged: Mapping[Section, Sequence[Piece]]
    ) -> None:
        """Both hold only the sections that a side changed."""
        self._sections = sections
        self._merged = {section: Merged(pieces) for section, pieces in merged.items()}
        self._labels = Labels(sections.values())
        # For each key, the section of each passage that has it.
        self._homes: Versions[dict[str, list[Section]]] = Versions({}, {}, {})
        for section, versions in sections.items():
            for homes, blocks in zip(self._homes, versions, strict=True):
                for passage in passages(blocks):
                    homes.setdefault(passage.key, []).append(section)

    def is_sound(self, section: Section) -> bool:
        if any(self._is_astray(key, section) or self._is_one_sided_rewrite(key) for key in self._settled(section)):
            return False
        base, ours, theirs = blocks = self._sections[section]
        if self._labels.clash_in(blocks):
            return False
        if not blocks.differ:
            return True
        if _orders_clash(blocks):
            return False
        merged = self._merged[section]
        return _keeps_scopes(base, ours, merged.taking("ours")) and _keeps_scopes(base, theirs, merged.taking("theirs"))

    def _settled(self, section: Section) -> list[str]:
        """The keys of the merged passages outside any clash."""
        texts = (piece if isinstance(piece, str) else "\n" for piece in self._merged[section].pieces)
        return _keys_in("".join(texts))

    def _is_astray(self, key: str, section: Section) -> bool:
        """Whether a passage of the base is here although a side removed it, or moved it elsewhere."""
        homes = self._homes.map(lambda version: version.get(key, []))
        if not homes.base or any(len(sections) > 1 for sections in homes):
            return False
        return homes.differ or homes.pick() != [section]

    def _is_one_sided_rewrite(self, key: str) -> bool:
        """Whether a side's new passage is its version of one that the other side removed or rewrote."""
        base, ours, theirs = self._homes
        if key in base or (key in ours) == (key in theirs):
            return False
        if not self._unaccounted:
            return False
        new = words(key)
        return any(likeness(new, old) >= ALIKE for old in self._unaccounted)

    @cached_property
    def _unaccounted(self) -> list[set[str]]:
        """The words of each passage that neither side kept, and for which no clash or joint rewrite stands."""
        base, ours, theirs = self._homes
        gone = base.keys() - ours.keys() - theirs.keys()
        if not gone:
            return []
        for merged in self._merged.values():
            gone -= {key for clash in merged.clashes for key in _keys_in(clash.base or "")}
        settled = {key for section in self._merged for key in self._settled(section)}
        joint = [words(key) for key in settled - base.keys() if (key in ours) == (key in theirs)]
        return [old for old in map(words, gone) if all(likeness(old, new) < ALIKE for new in joint)]


def _orders_clash(blocks: Versions[list[Block]]) -> bool:
    """Whether both sides reordered one stretch of passages, and not alike."""
    counts = blocks.map(lambda version: Counter(passage.key for passage in passages(version)))
    common = {key for key in counts.base if all(count[key] == 1 for count in counts)}
    orders = counts.map(lambda count: [key for key in count if key in common])
    if not orders.differ:
        return False
    # Each stretch ends where all versions have had the same passages.
    places = {key: place for place, key in enumerate(orders.base, 1)}
    start = furthest = 0
    for end, (our, their) in enumerate(zip(orders.ours, orders.theirs, strict=True), 1):
        furthest = max(furthest, places[our], places[their])
        if furthest == end:
            if Versions(*(order[start:end] for order in orders)).differ:
                return True
            start = end
    return False


def _keys_in(text: str) -> list[str]:
    return [passage.key for passage in passages(split(text).blocks)]


def _keeps_scopes(base: list[Block], side: list[Block], merged: str) -> bool:
    """Whether all that a side added, changed or moved stands under the very words that it stood under there.

    One word can reverse a heading, so a heading that is much like another is no evidence.
    """
    own, result = list(placed(side)), list(placed(split(merged).blocks))
    if not any(scope for scope, _ in own + result):
        return True
    scopes: dict[str, set[tuple[str, ...]]] = {}
    for scope, passage in result:
        scopes.setdefault(passage.key, set()).add(scope)

    old = list(placed(base))
    known = Counter((scope, passage.key) for scope, passage in old)
    changed = _changed_in_place(old, own)
    for scope, passage in own:
        if known[scope, passage.key]:
            known[scope, passage.key] -= 1
        elif passage.key in scopes and scope not in scopes[passage.key]:
            # A change may follow the other side's move of the passage, away from headings that are still there.
            follows_move = passage.key in changed and all(opener in scopes for opener in scope)
            if not follows_move:
                return False
    return True


def _changed_in_place(base: list[Placed], side: list[Placed]) -> set[str]:
    """The keys of a side's new versions of passages."""
    alignment = align([passage for _, passage in base], [passage for _, passage in side])
    return {kept[0].key for kept in alignment.kept if kept} - {passage.key for _, passage in base}
