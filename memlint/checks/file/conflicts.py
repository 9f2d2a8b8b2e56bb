"""Merge conflict markers, whole or left over."""

import os
import re
from collections.abc import Iterator

from memlint.checks.repairs import cut
from memlint.checks.subject import Subject
from memlint.core.document import Document
from memlint.core.findings import Finding, Fix
from memlint.entity.conflicts import Conflict, find_conflicts, later_modification

_ROW = r"- \*\*\w+\*\*: \[\[.+"


def resolution(document: Document, conflict: Conflict, title: str, lines: list[str], *, safe: bool, spare: str) -> Fix:
    """Replace a conflict with `lines`."""
    start, end = conflict.span
    if not lines:
        end = document.text.find("\n", end) + 1 or end
    return document.fix(title, ((start, end), "\n".join(lines)), safe=safe, spare=f"{conflict.scaffolding}\n{spare}")


def whole_conflicts(subject: Subject, found: list[re.Match[str]]) -> Iterator[Finding]:
    for conflict in find_conflicts(subject.text, found):
        fix = _resolve(subject, conflict)
        yield subject.finding(
            "merge-conflict",
            conflict.span,
            "the engine leaves this entity out, as it holds a merge conflict",
            help=f"{fix.title if fix else 'keep what is right of each side'}, and delete the markers",
            code="LOAD_ERROR",
            details={"file": os.path.basename(subject.path)},
            fix=fix,
        )


def leftover_markers(subject: Subject, found: list[re.Match[str]]) -> Iterator[Finding]:
    # Seven equals signs right below text underline a heading, unless other markers say otherwise.
    if all(marker[0][0] == "=" and _underlines(subject, marker.start()) for marker in found):
        return
    spans = [subject.line_span(marker.start()) for marker in found]
    for span in spans:
        subject.claim(span)
    # Past a separator two versions may still stand, and only the author can choose.
    one_sided = all(marker[0][0] not in "=|" for marker in found)
    removal = subject.fix(
        "delete the markers",
        *(cut(subject, span) if span[0] else ((0, subject.text.find("\n") + 1 or span[1]), "") for span in spans),
        spare="\n".join(marker[0] for marker in found),
    )
    yield subject.finding(
        "merge-conflict",
        spans[0],
        "this marker is left over from a merge conflict, and the engine reads it as part of the entity",
        help="finish the merge: keep what is right of each side, and delete the markers",
        related=[subject.related(span, "another marker") for span in spans[1:10]],
        fix=removal if one_sided else None,
    )


def _underlines(subject: Subject, offset: int) -> bool:
    above = subject.source(subject.line_span(offset - 1)) if offset else ""
    in_body = subject.is_prose(offset) or subject.preamble[0] < offset < subject.preamble[1]
    return in_body and bool(above.strip()) and not above.startswith("## ")


def _resolve(subject: Subject, conflict: Conflict) -> Fix | None:
    ours, theirs = conflict.ours, conflict.theirs
    if ours == theirs:
        return resolution(subject, conflict, "keep either side, as they are equal", ours, safe=True, spare="")
    differences = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) == len(theirs) and len(differences) == 1 and (later := later_modification(*differences[0])):
        side = ours if later in ours else theirs
        title = "keep the later `last_modified`"
        return resolution(subject, conflict, title, side, safe=True, spare="\n".join(differences[0]))
    if all(re.match(_ROW, line) or line in ("", "## Relationships") for line in ours + theirs):
        return resolution(subject, conflict, "keep the rows of both sides", conflict.union(), safe=False, spare="")
    return None
