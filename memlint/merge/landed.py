"""A later common version of an entity than git's merge base, where a squash or a cherry-pick has copied a change.

Against git's base, a copied passage and the one that has since replaced it are two additions, and both would stay.
"""

from collections.abc import Callable, Iterator, Sequence, Set
from functools import cache
from itertools import pairwise

from memlint.merge.knowledge import Context, Fact, facts, read
from memlint.merge.outcome import Merged
from memlint.merge.versions import Versions
from memlint.merge.work import bounded

Key = tuple[str, ...]
Facts = dict[Key, Fact]


def later_base(
    base: str, ours: Sequence[str], theirs: Sequence[str], merge: Callable[[Versions[str]], Merged], context: Context
) -> str | None:
    """Each side is its versions since the base, the oldest first. None unless something copied was replaced."""

    @cache
    def facts_of(text: str) -> Facts:
        with bounded([text]):
            return {fact.key: fact for fact in facts(read(text, context), context)}

    for side, other in ((theirs, ours), (ours, theirs)):
        for candidate in _earlier_states(base, side, merge):
            old, state = facts_of(base), facts_of(candidate)
            is_superseded = _is_superseded(state.keys() - old.keys(), list(map(facts_of, side)))
            if is_superseded and any(_has(old, state, facts_of(version)) for version in other):
                return candidate
    return None


def _earlier_states(base: str, side: Sequence[str], merge: Callable[[Versions[str]], Merged]) -> Iterator[str]:
    """What a squash of the side would have given at each commit, and then what a pick of each commit would."""
    earlier = side[:-1]
    yield from reversed(earlier)
    for parent, version in pairwise(earlier):
        picked = merge(Versions(parent, base, version))
        if not picked.clashes:
            yield picked.taking("ours")


def _is_superseded(added: Set[Key], versions: list[Facts]) -> bool:
    """Whether one commit put another passage or row in the place of an added one. A mere removal may be a revert."""
    withdrawn = added - versions[-1].keys()
    for before, after in pairwise(versions) if withdrawn else ():
        gone = {_place_of(before[key]) for key in (withdrawn & before.keys()) - after.keys()} - {None}
        if any(_place_of(after[key]) in gone for key in after.keys() - before.keys()):
            return True
    return False


def _place_of(fact: Fact) -> tuple[str, str] | None:
    """A passage's section, or a row's target."""
    if fact.kind == "relation":
        return fact.kind, fact.key[2]
    return (fact.kind, fact.name) if fact.kind == "passage" else None


def _has(base: Facts, state: Facts, version: Facts) -> bool:
    """Whether a version has made all the changes that the state has."""
    return state.keys() - base.keys() <= version.keys() and version.keys().isdisjoint(base.keys() - state.keys())
