"""Merge conflict markers, whole or left over."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from memlint.checks.repairs import cut
from memlint.checks.subject import Subject
from memlint.document import Document
from memlint.findings import Finding, Fix, Span

# The last two are what a formatter makes of the first and the fourth.
_MARKER = r"(?m)^(?:<{7} .*|\|{7}(?: .*)?|={7}[^\S\n]*|>{7} .*|(?:#+ )?(?:\\?<){7} .*|(?:> ){7}[^\s>].*)$"
_ROW = r"- \*\*\w+\*\*: \[\[.+"


class Conflict(NamedTuple):
    # From the first marker to the end of the last.
    span: Span
    ours: list[str]
    theirs: list[str]
    # The markers, and the common ancestor's lines if git wrote them.
    scaffolding: str

    def union(self) -> list[str]:
        ours = set(self.ours)
        return self.ours + [line for line in self.theirs if line not in ours]


def markers(text: str) -> list[re.Match[str]]:
    if ("<" in text or ">" in text or "|" in text or "=" in text) and re.search(r"[<>|=](?:[<>|=]{6}|[ \\][<>])", text):
        return list(re.finditer(_MARKER, text))
    return []


def find_conflicts(text: str, found: list[re.Match[str]]) -> Iterator[Conflict]:
    """The whole conflicts among the markers found: an opening, a separator and an end, in that order."""
    opening = base = separator = None
    for marker in found:
        line = marker[0]
        if line.startswith("<<<<<<< "):
            opening, base, separator = marker, None, None
        elif opening and not separator and line.startswith("|"):
            base = base or marker
        elif opening and line.startswith("="):
            separator = separator or marker
        elif opening and separator and line.startswith(">>>>>>> "):
            ours_end = (base or separator).start()
            yield Conflict(
                (opening.start(), marker.end() - line.endswith("\r")),
                _lines(text[opening.end() + 1 : ours_end]),
                _lines(text[separator.end() + 1 : marker.start()]),
                f"{opening[0]}\n{text[ours_end : separator.end()]}\n{line}",
            )
            opening = base = separator = None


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


def later_modification(*lines: str) -> str | None:
    """Of `last_modified` lines, the latest. None if one is anything else."""
    pattern = r"last_modified: \d{4}-\d\d-\d\d(T\d\d:\d\d:\d\dZ)?"
    return max(lines) if all(re.fullmatch(pattern, line) for line in lines) else None


def _lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.split("\n")[:-1]]
