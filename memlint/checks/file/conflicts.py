"""Merge conflict markers, whole or left over, as far as the file itself tells. See also `history/conflicts.py`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from memlint.checks import repairs
from memlint.core.findings import Fault, Fix, Span
from memlint.entity.conflicts import Conflict, later_modification
from memlint.entity.recovery.markers import LeftoverMarkers
from memlint.entity.tree import Tree

_ROW = r"- \*\*\w+\*\*: \[\[.+"
# An outer marker with nothing but one of git's labels. A formatter may have joined a side's text to any other.
_BARE_MARKER = r"(?:<{7,}|>{7,}|(?:> ){6}>) (?:\S*|\w+ \(.*\)|Updated upstream|Stashed changes)\s*"


def merge_conflict(tree: Tree) -> Iterator[Fault]:
    if conflicts := list(tree.of(Conflict)):
        yield from _whole(tree, conflicts)
    for markers in tree.of(LeftoverMarkers):
        yield _doubtful(tree, markers.lines) if markers.may_be_meant else _leftover(tree, markers.lines)


def _whole(tree: Tree, conflicts: Sequence[Conflict]) -> Iterator[Fault]:
    from memlint.checks.conflicts import BY_HAND, MISREAD, REFUSED, as_clash, conflict_fault, resolved_faults
    from memlint.merge.files import merge_entity_file
    from memlint.merge.outcome import UnmergeableError
    from memlint.merge.resolution import from_markers

    effect = REFUSED if tree.state == "refused" else MISREAD
    resolution = None
    with suppress(UnmergeableError):
        resolution = from_markers(tree.text, conflicts, lambda texts: merge_entity_file(texts, tree.mem, tree.schema))
    if resolution:
        yield from resolved_faults(tree, conflicts, resolution, effect)
        return
    for conflict in conflicts:
        fix = _without_base(tree, conflict)
        help = f"{fix.title}, and delete the markers" if fix else BY_HAND
        if conflict.base_text is None and not (fix and fix.safe):
            help += "; the markers show no common ancestor, which `git config merge.conflictStyle diff3` would add"
        yield conflict_fault(tree, conflict.span, effect, as_clash(conflict).account(), help, fix)


def _without_base(tree: Tree, conflict: Conflict) -> Fix | None:
    """What can be settled although an addition cannot be told from a removal."""
    ours, theirs = conflict.ours, conflict.theirs
    if ours == theirs:
        return _replace(tree, conflict, "keep either side, as they are equal", ours, safe=True)
    differences = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) == len(theirs) and len(differences) == 1 and (later := later_modification(*differences[0])):
        return _replace(tree, conflict, "keep the later `last_modified`", ours if later in ours else theirs, safe=True)
    are_rows = all(re.match(_ROW, line) or line in ("", "## Relationships") for line in ours + theirs)
    if are_rows and conflict.base_text is None:
        rows = ours + [line for line in theirs if line not in ours]
        return _replace(tree, conflict, "keep the rows of both sides", rows, safe=False)
    return None


def _replace(tree: Tree, conflict: Conflict, title: str, lines: list[str], *, safe: bool) -> Fix:
    start, end = conflict.span
    if not lines:
        end = tree.text.find("\n", end) + 1 or end
    return tree.fix(title, ((start, end), "\n".join(lines)), safe=safe)


def _doubtful(tree: Tree, lines: list[Span]) -> Fault:
    return tree.fault(
        lines[0],
        "this line looks like a marker of a merge conflict, and the engine reads it as part of the entity",
        help="if a merge left it, finish the merge and delete the markers; otherwise put it in a code block",
        severity="warning",
        related=[tree.related(line, "another marker") for line in lines[1:10]],
        stake=tree.source((lines[0][0], lines[-1][1])),
    )


def _leftover(tree: Tree, lines: list[Span]) -> Fault:
    # Past a separator two versions may still stand, and only the author can choose.
    are_bare = all(re.fullmatch(_BARE_MARKER, tree.source(line)) for line in lines)
    first_line = ((0, tree.text.find("\n") + 1 or len(tree.text)), "")
    removals = [repairs.cut(tree, line) if line[0] else first_line for line in lines]
    return tree.fault(
        lines[0],
        "this marker is left over from a merge conflict, and the engine reads it as part of the entity",
        help="finish the merge: keep the correct text from each side, and delete the markers",
        related=[tree.related(line, "another marker") for line in lines[1:10]],
        fix=tree.fix("delete the markers", *removals) if are_bare else None,
        stake=tree.source((lines[0][0], lines[-1][1])),
    )
