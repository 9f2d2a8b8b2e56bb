"""The three versions of a thing, and the steps that every merge shares."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
U = TypeVar("U")
K = TypeVar("K", bound=Hashable)


class Versions(NamedTuple, Generic[T]):
    # As the common ancestor has it.
    base: T
    ours: T
    theirs: T

    def map(self, function: Callable[[T], U]) -> "Versions[U]":
        return Versions(function(self.base), function(self.ours), function(self.theirs))

    @property
    def differ(self) -> bool:
        """Whether both sides changed it, and not alike."""
        return self.base != self.ours != self.theirs != self.base

    def pick(self) -> T:
        """The version of the side that changed it, and ours if both did."""
        return self.theirs if self.ours == self.base else self.ours

    def pick_by(self, meanings: "Versions[U]") -> T:
        """The same, where a change of meaning outweighs a change of form."""
        if meanings.ours == meanings.theirs:
            return self.pick()
        return self.theirs if meanings.ours == meanings.base else self.ours


def merged_order(keys: Versions[Sequence[K]], rank: Callable[[K], int] = lambda key: 0) -> list[K]:
    """Each key that either side has. Keys that both add at one place go by `rank`, and then ours first."""
    base, ours, theirs = keys.map(set)
    common = base & ours & theirs
    orders = keys.map(lambda version: [key for key in version if key in common])
    if orders.ours == orders.base != orders.theirs:
        return _interleaved(keys.theirs, keys.ours, base, rank)
    return _interleaved(keys.ours, keys.theirs, base, rank)


def merged_set(members: Versions[Sequence[K]]) -> list[K]:
    """What either side added, and what neither removed."""
    base, ours, theirs = members.map(set)
    removed = base - (ours & theirs)
    return [member for member in merged_order(members) if member not in removed]


def numbered(keys: Iterable[K]) -> list[tuple[K, int]]:
    """Each key with the number of times that it came before, so that repeats are told apart."""
    seen: Counter[K] = Counter()
    pairs = []
    for key in keys:
        pairs.append((key, seen[key]))
        seen[key] += 1
    return pairs


def _interleaved(leading: Sequence[K], other: Sequence[K], base: set[K], rank: Callable[[K], int]) -> list[K]:
    """The keys of `leading` in their order, with each further key of `other` after the key that it follows there."""
    known, shared = set(leading), set(leading) & set(other)
    further: dict[K | None, list[K]] = {}
    previous = None
    for key in other:
        if key in known:
            previous = key
        else:
            further.setdefault(previous, []).append(key)

    order: list[K] = []
    waiting = further.get(None, [])
    for key in leading:
        if key in shared:
            order += waiting
            waiting = further.get(key, [])
        while waiting and key not in shared and (waiting[0] in base or rank(waiting[0]) < rank(key)):
            order.append(waiting.pop(0))
        order.append(key)
    return list(dict.fromkeys(order + waiting))
