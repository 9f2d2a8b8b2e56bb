"""The one fixer. A rule proposes edits; this makes those that the proof lets through, and knows no rule."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import groupby

from memlint.core.document import Document
from memlint.core.findings import Edit, Finding, Fix
from memlint.edit.changes import Change, ChangeSet
from memlint.edit.edits import apply
from memlint.edit.proof.proof import Proof
from memlint.edit.proof.version import Objection
from memlint.edit.sieve import Accepted, Sieve
from memlint.entity.tree import BOM
from memlint.graph.fates import Edge, closing_cycles
from memlint.project.project import PathFilter, Project

# One repair can uncover the next, but not without end.
_MOST_ROUNDS = 50


def proved(project: Project, findings: list[Finding]) -> list[Finding]:
    """The findings, with only the fixes that would be made, each at the grade at which it would be."""
    grades: dict[int, bool] = {}
    files = _by_file(project, findings)
    results = {sieve: _graded(sieve, fixes, set()) for sieve, fixes in files.items()}
    barred = closing_cycles(project.graph, [edge for _, edges in results.values() for edge in edges])
    for sieve, (graded, edges) in results.items():
        grades |= graded if barred.isdisjoint(edges) else _graded(sieve, files[sieve], barred)[0]
    for fix in _wide_fixes(project, findings):
        found = objections_to(project, changes_of(project, fix), fix)
        if all(one.is_about_grade for one in found):
            grades[id(fix)] = fix.safe and not found
    return [_regraded(finding, grades) if finding.fix else finding for finding in findings]


def plan(
    project: Project, shown: Callable[[list[Finding]], list[Finding]], may_fix: PathFilter, *, unsafe: bool
) -> list[Change]:
    """Fix the findings that `shown` lets through. The project is left holding the result, and nothing is written."""
    changes = ChangeSet()

    def includes(path: str) -> bool:
        return may_fix(changes.origin(path))

    for _ in range(_MOST_ROUNDS):
        findings = [one for one in shown(project.findings(includes)) if one.fix and includes(one.place.path)]
        findings = [one for one in findings if one.fix and (one.fix.safe or unsafe)]
        step = _within_files(project, findings, unsafe=unsafe)
        hold(project, step)
        step = step or _across_files(project, findings, unsafe=unsafe)
        if not step:
            break
        changes.extend(step)
    return changes.sorted()


def changes_of(project: Project, fix: Fix) -> list[Change]:
    """One fix as a change set. The project is left as it is."""
    moves = dict(fix.moves)
    by_path: dict[str, Fix] = dict.fromkeys(moves, fix._replace(edits=()))
    for path, edits in groupby(sorted(fix.edits, key=_path_of), _path_of):
        by_path[path] = fix._replace(edits=tuple(edits))
    changes: list[Change] = []
    for path, own in sorted(by_path.items()):
        before = None
        with suppress(FileNotFoundError):
            before = project.content(path)
        text = (before or b"").decode(errors="surrogateescape")
        edited = apply(Document(path, text.removeprefix(BOM)), [own]).text
        after = (BOM * text.startswith(BOM) + edited).encode(errors="surrogateescape")
        changes.append(Change(path, before, after, 0 if changes else 1, moves.get(path)))
    return changes


def objections_to(project: Project, changes: list[Change], fix: Fix) -> list[Objection]:
    """Prove a change set whole. `fix` gives the evidence for it."""
    found = []
    new_edges: set[Edge] = set()
    for change in changes:
        paths = [change.path, *([change.moved_to] if change.moved_to else [])]
        if not all(map(project.writable, paths)):
            found.append(Objection(f"{change.path} may not be changed"))
        if change.moved_to and project.exists(change.moved_to):
            found.append(Objection(f"{change.moved_to} would be overwritten"))
        if change.before != change.after:
            verdict = Proof(project, change.path, change.before or b"").judge(change.after or b"", [fix])
            found += verdict.objections
            new_edges |= verdict.new_edges
    if closing_cycles(project.graph, new_edges):
        found.append(Objection("a row would close a cycle"))
    return found


def hold(project: Project, changes: list[Change]) -> None:
    """Have the project take its files to be as the changes leave them."""
    for change in changes:
        if change.moved_to:
            project.update(change.path, None)
        project.update(change.moved_to or change.path, change.after)


def _within_files(project: Project, findings: list[Finding], *, unsafe: bool) -> list[Change]:
    files = _by_file(project, findings)
    results = {sieve: _next_step(sieve, fixes, set(), unsafe=unsafe) for sieve, fixes in files.items()}
    barred = closing_cycles(project.graph, [edge for accepted in results.values() for edge in accepted.new_edges])
    changes = []
    for sieve, accepted in results.items():
        if not barred.isdisjoint(accepted.new_edges):
            accepted = _next_step(sieve, files[sieve], barred, unsafe=unsafe)
        if accepted.fixes:
            changes.append(Change(sieve.document.path, sieve.before, accepted.content, len(accepted.fixes)))
    return changes


def _next_step(sieve: Sieve, fixes: list[Fix], barred: set[Edge], *, unsafe: bool) -> Accepted:
    """The sure repairs come first, since they can make a guess needless."""
    sieve.allow_search()
    sure = [fix for fix in fixes if fix.safe]
    for accepted in _batches(sieve, sure, barred, safe=True):
        if accepted.fixes:
            return accepted
    for accepted in _batches(sieve, fixes if unsafe else [], barred, safe=False):
        if accepted.fixes:
            return accepted
    return Accepted([], sieve.before, set(), [])


def _across_files(project: Project, findings: list[Finding], *, unsafe: bool) -> list[Change]:
    """The fixes that reach beyond their own file, one after the other. The project is left holding the result."""
    made: list[Change] = []
    touched: set[str] = set()
    for fix in _wide_fixes(project, findings):
        if not touched.isdisjoint(_paths(fix)):
            continue
        changes = changes_of(project, fix)
        if all(unsafe and one.is_about_grade for one in objections_to(project, changes, fix)):
            hold(project, changes)
            made += changes
            touched |= _paths(fix)
    return made


def _graded(sieve: Sieve, fixes: list[Fix], barred: set[Edge]) -> tuple[dict[int, bool], set[Edge]]:
    """Whether each fix that holds is safe, by its id, and the edges that they bring to life."""
    sieve.allow_search()
    grades: dict[int, bool] = {}
    edges: set[Edge] = set()
    for safe in (True, False):
        open_fixes = [fix for fix in fixes if id(fix) not in grades and (fix.safe or not safe)]
        for accepted in _batches(sieve, open_fixes, barred, safe=safe):
            grades |= dict.fromkeys(map(id, accepted.fixes), safe)
            edges |= accepted.new_edges
    return grades, edges


def _batches(sieve: Sieve, fixes: list[Fix], barred: set[Edge], *, safe: bool) -> Iterator[Accepted]:
    """Fixes that change the same text are proved apart, each against the file as it is."""
    while fixes and sieve.may_search:
        accepted = sieve.accept(fixes, safe=safe, barred=barred)
        yield accepted
        fixes = accepted.waiting


def _by_file(project: Project, findings: list[Finding]) -> dict[Sieve, list[Fix]]:
    """The fixes that stay within their finding's file, if that file may be changed."""
    grouped: dict[str, list[Finding]] = {}
    for finding in sorted(findings, key=lambda finding: finding.place):
        if finding.fix and not _is_wide(project, finding):
            grouped.setdefault(finding.place.path, []).append(finding)
    files = {}
    for path, own in grouped.items():
        with suppress(OSError, UnicodeDecodeError):
            sieve = Sieve(project, path)
            # A file may have changed since it was checked.
            files[sieve] = [finding.fix for finding in own if finding.fix and sieve.document.shows(finding)]
    return files


def _wide_fixes(project: Project, findings: list[Finding]) -> list[Fix]:
    return [finding.fix for finding in findings if finding.fix and _is_wide(project, finding)]


def _is_wide(project: Project, finding: Finding) -> bool:
    """Whether a fix does more than edit its finding's own file: it edits another, moves one, or makes one."""
    fix, path = finding.fix, finding.place.path
    if fix is None:
        return False
    return bool(fix.moves) or _paths(fix) != {path} or (fix.versions is not None and _is_missing(project, path))


def _is_missing(project: Project, path: str) -> bool:
    try:
        project.content(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def _paths(fix: Fix) -> set[str]:
    return {*map(_path_of, fix.edits), *(path for move in fix.moves for path in move)}


def _path_of(edit: Edit) -> str:
    return edit.place.path


def _regraded(finding: Finding, grades: dict[int, bool]) -> Finding:
    assert finding.fix
    safe = grades.get(id(finding.fix))
    return finding._replace(fix=None if safe is None else finding.fix._replace(safe=safe))
