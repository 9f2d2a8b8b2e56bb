"""Picking out, from the fixes for one file, those that the proof lets through together."""

from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from memlint.core import limits
from memlint.core.document import Document
from memlint.core.findings import Finding, Fix
from memlint.edit.edits import Applied, apply
from memlint.edit.proof.proof import Proof
from memlint.edit.proof.version import Objection
from memlint.entity.tree import BOM
from memlint.graph.fates import Edge
from memlint.project.project import Project

# The search for harmful fixes proves this much text of one file at most, and this many versions at least.
# It also ends once the parser has taken as many steps as one file may. A fix that it has no time for
# is neither offered nor made.
_MOST_CHARACTERS = 200_000
_LEAST_TRIALS = 4


class Accepted(NamedTuple):
    fixes: list[Fix]
    content: bytes
    new_edges: set[Edge]
    # Those that were not tried, since another fix changes the same text.
    waiting: list[Fix]


def sieve_for(project: Project, path: str) -> "Sieve | None":
    """None if the file has no text that may be changed."""
    with suppress(OSError):
        if project.writable(path) and not _is_too_large(path, content := project.content(path)):
            return Sieve(project, path, content)
    return None


def _is_too_large(path: str, content: bytes) -> bool:
    """Each trial of an entity's repair parses all of it again."""
    is_large = len(content) > limits.REPAIRED_BYTES or content.count(b"\n") > limits.REPAIRED_LINES
    return is_large and path.endswith(".md")


class Sieve:
    def __init__(self, project: Project, path: str, before: bytes) -> None:
        self.before = before
        # The proof refuses a result in which a replaced byte is left.
        text = self.before.decode(errors="replace")
        self.document = Document(path, text.removeprefix(BOM))
        self._bom = BOM if text.startswith(BOM) else ""
        self._proof = Proof(project, path, self.before)
        self._trials = max(_LEAST_TRIALS, _MOST_CHARACTERS // (len(self.before) + 1))

    def fixes_of(self, findings: list[Finding]) -> list[Fix]:
        """A file may have changed since it was checked."""
        if len(findings) > limits.FIXES_IN_A_FILE:
            return []
        return [finding.fix for finding in findings if finding.fix and self.document.shows(finding)]

    def grade(self, fixes: list[Fix], barred: Container[Edge]) -> tuple[dict[int, bool], set[Edge]]:
        """Whether each fix that holds is safe, by its id, and the edges that they bring to life."""
        grades: dict[int, bool] = {}
        edges: set[Edge] = set()
        for safe in (True, False):
            open_fixes = [fix for fix in fixes if id(fix) not in grades and (fix.safe or not safe)]
            for accepted in self._batches(open_fixes, barred, safe=safe):
                grades |= dict.fromkeys(map(id, accepted.fixes), safe)
                edges |= accepted.new_edges
        return grades, edges

    def next_step(self, fixes: list[Fix], barred: Container[Edge], *, unsafe: bool) -> Accepted | None:
        """The sure repairs come first, since they can make a guess needless."""
        sure = self._batches([fix for fix in fixes if fix.safe], barred, safe=True)
        others = self._batches(fixes if unsafe else [], barred, safe=False)
        return next((accepted for accepted in chain(sure, others) if accepted.fixes), None)

    def _batches(self, fixes: list[Fix], barred: Container[Edge], *, safe: bool) -> Iterator[Accepted]:
        """Fixes that change the same text are proved apart, each against the file as it is."""
        while fixes and self._trials:
            accepted = self._accept(fixes, safe=safe, barred=barred)
            yield accepted
            fixes = accepted.waiting

    def _accept(self, fixes: Sequence[Fix], *, safe: bool, barred: Container[Edge]) -> Accepted:
        """As many of the fixes as hold together, at the grade that is asked for."""
        first = apply(self.document, fixes).fixes
        # A merge has a proof of its own, under which no other fix may pass.
        first = [fix for fix in first if fix.versions == first[0].versions]
        chosen = set(map(id, first))
        # A fix whose own edits overlap can never be made.
        waiting = [fix for fix in fixes if id(fix) not in chosen] if first else []
        accepted = Accepted([], self.before, set(), waiting)
        groups = [first] if first else []
        while groups and self._trials:
            group = groups.pop()
            applied = apply(self.document, [*accepted.fixes, *group])
            content = (self._bom + applied.text).encode(errors="surrogatepass")
            verdict = self._proof.judge(content, applied.fixes, barred)
            self._trials = self._trials - 1 if self._proof.steps <= limits.MARKDOWN_STEPS else 0
            objections = [one for one in verdict.objections if safe or not one.is_about_grade]
            if not objections and content != accepted.content:
                accepted = Accepted(applied.fixes, content, verdict.new_edges, waiting)
            elif len(group) > 1:
                groups += _narrowed(group, applied, objections)
        return accepted


def _narrowed(group: list[Fix], applied: Applied, objections: list[Objection]) -> list[list[Fix]]:
    """What to try next: the group without the fixes on the lines objected to, or else its halves."""
    starts = Document("", applied.text).line_starts
    lines = {bisect_right(starts, one.offset) for one in objections if one.offset is not None}
    blamed = set()
    for fix, spans in zip(applied.fixes, applied.spans, strict=True):
        for start, end in spans:
            # Text that is added below a line starts with that line's end.
            first = bisect_right(starts, start) + applied.text.startswith(("\n", "\r\n"), start, end)
            if not lines.isdisjoint(range(first, bisect_right(starts, end) + 1)):
                blamed.add(id(fix))
    rest = [fix for fix in group if id(fix) not in blamed]
    if len(rest) < len(group):
        return [rest] if rest else []
    middle = len(group) // 2
    return [group[middle:], group[:middle]]
