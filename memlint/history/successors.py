"""Which of the files that came is each of the files that went, for a comparison of two versions of a mem."""

from collections.abc import Mapping

from memlint.history.identity import Traits, sameness, traits_of


def successors(gone: Mapping[str, str], fresh: Mapping[str, str]) -> dict[str, str]:
    """Given texts by name: the fresh name of each entity that is gone, where its text shows that it was renamed."""
    old, new = ({name: traits_of(text.encode()) for name, text in texts.items()} for texts in (gone, fresh))
    # A rename keeps the time at which the entity was made.
    by_creation: dict[str, list[str]] = {}
    for name, traits in new.items():
        by_creation.setdefault(traits.created, []).append(name)
    candidates = [
        (_closeness(old[one], new[other]), one, other)
        for one in old
        for other in by_creation.get(old[one].created, ())
        if sameness(old[one], new[other], set(), is_recorded=False) != "no"
    ]
    found: dict[str, str] = {}
    taken = set()
    for _, one, other in sorted(candidates, reverse=True):
        if one not in found and other not in taken:
            found[one] = other
            taken.add(other)
    return found


def _closeness(old: Traits, new: Traits) -> tuple[int, bool]:
    return -len(old.sentences ^ new.sentences), old.title == new.title
