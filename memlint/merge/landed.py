"""A later common version of an entity than git's merge base, where a squash or a cherry-pick has copied a change.

Against git's base, a copied passage and the one that has since replaced it are two additions, and both would stay.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from memlint.merge.knowledge import Context, Fact, facts, read
from memlint.merge.outcome import Merged
from memlint.merge.versions import Versions
from memlint.merge.work import bounded

Facts = dict[tuple[str, ...], Fact]


def later_base(
    base: str, ours: Sequence[str], theirs: Sequence[str], merge: Callable[[Versions[str]], Merged], context: Context
) -> str | None:
    """Each side is its versions since the base, the oldest first. None unless a copied passage was replaced."""

    @cache
    def facts_of(text: str) -> Facts:
        with bounded([text]):
            return {fact.key: fact for fact in facts(read(text, context), context)}

    for side, other in ((theirs, ours), (ours, theirs)):
        for candidate in _earlier_states(base, side, merge):
            old, state = facts_of(base), facts_of(candidate)
            if _is_superseded(old, state, facts_of(side[-1])) and any(_has(old, state, facts_of(one)) for one in other):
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


def _is_superseded(base: Facts, state: Facts, last: Facts) -> bool:
    """Whether a passage that the state added has given way to another in its section."""
    withdrawn = {state[key].name for key in state.keys() - base.keys() - last.keys() if state[key].kind == "passage"}
    return any(last[key].kind == "passage" and last[key].name in withdrawn for key in last.keys() - state.keys())


def _has(base: Facts, state: Facts, version: Facts) -> bool:
    """Whether a version has made all the changes that the state has."""
    return state.keys() - base.keys() <= version.keys() and version.keys().isdisjoint(base.keys() - state.keys())
