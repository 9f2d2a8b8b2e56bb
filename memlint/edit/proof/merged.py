"""The proof for a repair that finishes a merge: all that either side wrote is still there."""

from collections import Counter
from collections.abc import Iterator

from memlint.edit.proof.tokens import tokens
from memlint.edit.proof.version import Objection
from memlint.entity.conflicts import conflicts_in, find_markers, later_modification, sign_of, whole_text


def objections(before: str, after: str, versions: tuple[str, str, str] | None) -> Iterator[Objection]:
    """`versions` are the base, ours and theirs, if git knows them. Otherwise the markers must tell."""
    conflicts = conflicts_in(before)
    if versions:
        base, ours, theirs = map(_words, versions)
    else:
        ours, theirs = (_words(whole_text(before, conflicts, side)) for side in ("ours", "theirs"))
        has_base = all(conflict.base_text is not None for conflict in conflicts)
        base = _words(whole_text(before, conflicts, "base")) if has_base else ours & theirs
    removed = (base - ours) + (base - theirs)
    result = _words(after)
    if lost := (ours | theirs) - removed - result:
        yield Objection(f"`{min(lost)}` would be lost")


def _words(text: str) -> Counter[str]:
    markers = {marker[0] for marker in find_markers(text) if sign_of(marker)}
    lines = (line for line in text.split("\n") if line not in markers and not later_modification(line.rstrip("\r")))
    return Counter(token.text for line in lines for token in tokens(line))
