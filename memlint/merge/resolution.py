"""Finishing a merge that stopped: from the markers in a file, and from git's three versions where they are known."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memlint.entity.conflicts import Conflict, Side, label_of, sign_of, size_of, whole_text
from memlint.merge.outcome import Clash, Merged, Style
from memlint.merge.versions import Versions
from memlint.merge.work import bounded, spend

Merge = Callable[[Versions[str]], Merged]

_CHARACTERS_SEARCHED_PER_STEP = 500


class Resolution(NamedTuple):
    # What was merged.
    versions: Versions[str]
    clashes: list[Clash]
    # The whole file, with markers around the clashes alone. None if that would settle nothing.
    text: str | None


def from_markers(text: str, conflicts: Sequence[Conflict], merge: Merge) -> Resolution | None:
    """None unless the markers show the base."""
    if any(conflict.base_text is None for conflict in conflicts):
        return None
    versions = marked_versions(text, conflicts)
    # Under zdiff3, what two new files share stands outside the markers, and so looks like a base.
    if "\ncreated_date:" not in versions.base and "\ncreated_date:" in versions.ours and len(conflicts) == 1:
        versions = versions._replace(base="")
    return _resolution(text, conflicts, versions, merge(versions))


def from_stages(
    text: str, conflicts: Sequence[Conflict], stages: Versions[str], is_untouched: bool, merge: Merge
) -> Resolution:
    """`is_untouched` says that the file is still as git wrote it."""
    merged = merge(stages)
    if is_untouched:
        return _resolution(text, conflicts, stages, merged)
    # What a person has edited stands in both sides, or in the one that they edited, and so it stays.
    versions = marked_versions(text, conflicts)._replace(base=stages.base)
    with_edits = merge(versions)
    standing = _standing(merged.clashes, versions)
    if len(standing) > len(with_edits.clashes):
        return Resolution(versions, standing, None)
    return _resolution(text, conflicts, versions, with_edits)


def marked_versions(text: str, conflicts: Sequence[Conflict]) -> Versions[str]:
    return Versions(
        whole_text(text, conflicts, "base"), whole_text(text, conflicts, "ours"), whole_text(text, conflicts, "theirs")
    )


def _standing(clashes: list[Clash], versions: Versions[str]) -> list[Clash]:
    """The clashes of which each side still has its own text, and which nobody has settled."""
    ours, theirs = (text.replace("\r", "") for text in versions[1:])
    standing = []
    with bounded():
        spend(len(clashes) * (len(ours) + len(theirs)) // _CHARACTERS_SEARCHED_PER_STEP)
    for clash in clashes:
        our_text, their_text = clash.ours.replace("\r", ""), clash.theirs.replace("\r", "")
        if our_text in ours and their_text in theirs and (our_text not in theirs or their_text not in ours):
            standing.append(clash)
    return standing


def _resolution(text: str, conflicts: Sequence[Conflict], versions: Versions[str], merged: Merged) -> Resolution:
    def keeps(side: Side) -> bool:
        return merged.taking(side).split() == whole_text(text, conflicts, side).split()

    if merged.clashes and keeps("ours") and keeps("theirs"):
        return Resolution(versions, merged.clashes, None)
    result = merged.marked(_style(conflicts[0]))
    # git may store LF and check out CRLF.
    if text.count("\r\n") == text.count("\n"):
        result = result.replace("\r\n", "\n").replace("\n", "\r\n")
    return Resolution(versions, merged.clashes, result)


def _style(conflict: Conflict) -> Style:
    """The size and the labels of the markers that are there."""
    labels = {sign_of(marker): label_of(marker) for marker in conflict.markers}
    usual = Style()
    return Style(
        size=size_of(conflict.markers[0]),
        shows_base=conflict.base_text is not None,
        our_label=labels["<"] or usual.our_label,
        base_label=labels.get("|") or usual.base_label,
        their_label=labels[">"] or usual.their_label,
    )
