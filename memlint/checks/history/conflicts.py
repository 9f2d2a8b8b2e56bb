"""A file on which a merge has stopped, judged with the three versions that the index holds."""

from collections.abc import Iterator
from typing import NamedTuple

from memlint.checks.conflicts import BY_HAND, as_clash, conflict_fault, resolved_faults
from memlint.core.document import Document
from memlint.core.findings import Fault, quote
from memlint.entity.conflicts import Conflict, conflicts_in
from memlint.merge.outcome import Clash, UnmergeableError
from memlint.merge.resolution import Merge, Resolution, from_markers, from_stages
from memlint.merge.versions import Versions


class Stopped(NamedTuple):
    document: Document
    # What the engine makes of markers in this file.
    effect: str
    merge: Merge
    # None for a version that lacks the file, and for all three if the index does not hold them.
    stages: Versions[str | None]
    # Whether the file is still as git wrote it.
    is_untouched: bool
    # The entity's id on the side that renamed it, if one did.
    new_id: str | None


def merge_conflict(file: Stopped) -> Iterator[Fault]:
    document, (base, ours, theirs) = file.document, file.stages
    if base is not None and (ours is None) != (theirs is None):
        account = Clash("it", base, ours or "", theirs or "").account()
        help = "keep the file with `git add`, or remove it with `git rm`"
        if file.new_id:
            account = f"one side changed it, and the other renamed it to {quote(file.new_id, 200)}"
            help = "carry the change over with `memlint check --fix --unsafe-fixes`, and remove this file with `git rm`"
        message = f"the merge has stopped on this file: {account}"
        yield document.fault(document.line_span(0), message, help=help, stake=document.text)
    elif conflicts := _conflicts(file):
        if resolution := _resolution(file, conflicts):
            yield from resolved_faults(document, conflicts, resolution, file.effect)
            return
        for conflict in conflicts:
            yield conflict_fault(document, conflict.span, file.effect, as_clash(conflict).account(), BY_HAND, None)


def _conflicts(file: Stopped) -> list[Conflict]:
    """git writes markers inside code blocks too. Those that a side already had there are that side's text."""
    text = file.document.text
    sides = [side.replace("\r", "") for side in (file.stages.ours, file.stages.theirs) if side and "<<<" in side]
    return [
        conflict
        for conflict in conflicts_in(text)
        if not any(text[conflict.span[0] : conflict.span[1]].replace("\r", "") in side for side in sides)
    ]


def _resolution(file: Stopped, conflicts: list[Conflict]) -> Resolution | None:
    text, (base, ours, theirs) = file.document.text, file.stages
    try:
        if ours is None or theirs is None:
            return from_markers(text, conflicts, file.merge)
        return from_stages(text, conflicts, Versions(base or "", ours, theirs), file.is_untouched, file.merge)
    except UnmergeableError:
        return None
