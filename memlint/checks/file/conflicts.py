"""Merge conflict markers, whole or left over."""

import os
import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.core.document import Document
from memlint.core.findings import Fault, Fix, Span
from memlint.entity.conflicts import Conflict, later_modification
from memlint.entity.recovery.markers import LeftoverMarkers
from memlint.entity.tree import Tree

_ROW = r"- \*\*\w+\*\*: \[\[.+"


def merge_conflict(tree: Tree) -> Iterator[Fault]:
    for conflict in tree.of(Conflict):
        fix = _resolve(tree, conflict)
        yield tree.fault(
            conflict.span,
            "the engine leaves this entity out, as it holds a merge conflict",
            help=f"{fix.title if fix else 'keep what is right of each side'}, and delete the markers",
            code="LOAD_ERROR",
            details={"file": os.path.basename(tree.path)},
            fix=fix,
            stake=tree.text,
        )
    for markers in tree.of(LeftoverMarkers):
        yield _leftover(tree, markers.lines)


def _leftover(tree: Tree, lines: list[Span]) -> Fault:
    # Past a separator two versions may still stand, and only the author can choose.
    one_sided = all(tree.text[start] not in "=|" for start, _ in lines)
    first_line = ((0, tree.text.find("\n") + 1 or len(tree.text)), "")
    removals = [repairs.cut(tree, line) if line[0] else first_line for line in lines]
    return tree.fault(
        lines[0],
        "this marker is left over from a merge conflict, and the engine reads it as part of the entity",
        help="finish the merge: keep what is right of each side, and delete the markers",
        related=[tree.related(line, "another marker") for line in lines[1:10]],
        fix=tree.fix("delete the markers", *removals) if one_sided else None,
        stake=tree.source((lines[0][0], lines[-1][1])),
    )


def resolution(document: Document, conflict: Conflict, title: str, lines: list[str], *, safe: bool, spare: str) -> Fix:
    """Replace a conflict with `lines`."""
    start, end = conflict.span
    if not lines:
        end = document.text.find("\n", end) + 1 or end
    return document.fix(title, ((start, end), "\n".join(lines)), safe=safe, spare=f"{conflict.scaffolding}\n{spare}")


def _resolve(tree: Tree, conflict: Conflict) -> Fix | None:
    ours, theirs = conflict.ours, conflict.theirs
    if ours == theirs:
        return resolution(tree, conflict, "keep either side, as they are equal", ours, safe=True, spare="")
    differences = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) == len(theirs) and len(differences) == 1 and (later := later_modification(*differences[0])):
        side = ours if later in ours else theirs
        title = "keep the later `last_modified`"
        return resolution(tree, conflict, title, side, safe=True, spare="\n".join(differences[0]))
    if all(re.match(_ROW, line) or line in ("", "## Relationships") for line in ours + theirs):
        return resolution(tree, conflict, "keep the rows of both sides", conflict.union(), safe=False, spare="")
    return None
