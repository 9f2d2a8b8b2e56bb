"""The one fixer. A rule proposes edits; this makes those that the proof lets through, and knows no rule."""

from collections import Counter
from collections.abc import Callable, Container
from contextlib import nullcontext, suppress
from itertools import groupby

from memlint.core import limits
from memlint.core.document import Document
from memlint.core.findings import Edit, Finding, Fix
from memlint.core.plain import Plain
from memlint.edit.changes import Change, ChangeSet
from memlint.edit.edits import apply
from memlint.edit.grouping import as_one, by_reach, for_each_file, joinable, paths_of
from memlint.edit.proof.moves import objections as objections_to_moves
from memlint.edit.proof.proof import Proof
from memlint.edit.proof.version import Objection
from memlint.edit.sieve import sieve_for
from memlint.entity.tree import BOM
from memlint.graph.fates import Edge, closing_cycles
from memlint.project.project import PathFilter, Project

# One repair can uncover the next, but not without end.
_MOST_ROUNDS = 200

# A file's content before and after and the number of fixes, if any was made; and the edges that come to life.
_Step = tuple[tuple[bytes, bytes, int] | None, set[Edge]]


def plan(
    project: Project, shown: Callable[[list[Finding]], list[Finding]], may_fix: PathFilter, *, unsafe: bool
) -> list[Change]:
    """Fix the findings that `shown` lets through. The project is left holding the result, and nothing is written."""
    with project.checker.offering_every_move() if unsafe else nullcontext():
        return _in_rounds(project, shown, may_fix, unsafe=unsafe)


def _in_rounds(
    project: Project, shown: Callable[[list[Finding]], list[Finding]], may_fix: PathFilter, *, unsafe: bool
) -> list[Change]:
    changes = ChangeSet()
    work: Counter[str] = Counter()

    def includes(path: str) -> bool:
        return may_fix(changes.origin(path))

    for _ in range(_MOST_ROUNDS):
        findings = [one for one in shown(project.findings(includes)) if one.fix and includes(one.place.path)]
        findings = [one for one in findings if one.fix and (one.fix.safe or unsafe)]
        local, wide = by_reach(project, findings)
        local = {path: own for path, own in local.items() if work[path] < limits.REPAIR_WORK}
        step = _within_files(project, local, unsafe=unsafe)
        work.update({change.path: _work(change, local[change.path]) for change in step})
        hold(project, step)
        step = step or _across_files(project, wide, unsafe=unsafe)
        if not step:
            break
        changes.extend(step)
    return changes.sorted()


def _work(change: Change, findings: list[Finding]) -> int:
    """What a round has cost a file, counted in fixes."""
    content = change.before or b""
    return len(findings) + content.count(b"\n") // 4 + len(content) // 1000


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
    with_names = {edit.place.path for edit in fix.edits} if fix.renamed else set()
    for change in changes:
        if change.path in with_names and change.before == change.after:
            found.append(Objection("its edits overlap, so the old name would stay"))
        paths = [change.path, *([change.moved_to] if change.moved_to else [])]
        if not all(map(project.writable, paths)):
            found.append(Objection(f"{change.path} may not be changed"))
        if change.moved_to and project.exists(change.moved_to):
            found.append(Objection(f"{change.moved_to} would be overwritten"))

    def judge(path: str, change: Change) -> tuple[list[Plain], set[Edge]]:
        verdict = Proof(project, path, change.before or b"").judge(change.after or b"", [fix])
        return list(map(tuple, verdict.objections)), verdict.new_edges

    new_edges: set[Edge] = set()
    edited = {change.path: change for change in changes if change.before != change.after}
    for objections, edges in for_each_file(project, edited, judge).values():
        found += [Objection(*objection) for objection in objections]
        new_edges |= edges
    if closing_cycles(project.graph, new_edges):
        found.append(Objection("a row would close a cycle"))
    return found


def prove(project: Project, fix: Fix) -> tuple[list[Change], list[Objection]]:
    """A fix that a rule proposes as a change set, and all that speaks against it."""
    if found := list(objections_to_moves(project.graph, fix)):
        return [], found
    changes = changes_of(project, fix)
    return changes, objections_to(project, changes, fix)


def hold(project: Project, changes: list[Change]) -> None:
    """Have the project take its files to be as the changes leave them."""
    for change in changes:
        if change.moved_to:
            project.update(change.path, None)
        project.update(change.moved_to or change.path, change.after)


def _within_files(project: Project, files: dict[str, list[Finding]], *, unsafe: bool) -> list[Change]:
    steps = _next_steps(project, files, (), unsafe=unsafe)
    barred = closing_cycles(project.graph, [edge for _, new_edges in steps.values() for edge in new_edges])
    closing = {path: files[path] for path, (_, new_edges) in steps.items() if not barred.isdisjoint(new_edges)}
    steps |= _next_steps(project, closing, barred, unsafe=unsafe)
    return [Change(path, *change) for path, (change, _) in steps.items() if change]


def _next_steps(
    project: Project, files: dict[str, list[Finding]], barred: Container[Edge], *, unsafe: bool
) -> dict[str, _Step]:
    def step(path: str, findings: list[Finding]) -> _Step:
        sieve = sieve_for(project, path)
        accepted = sieve.next_step(sieve.fixes_of(findings), barred, unsafe=unsafe) if sieve else None
        if not sieve or not accepted:
            return None, set()
        return (sieve.before, accepted.content, len(accepted.fixes)), accepted.new_edges

    return for_each_file(project, files, step)


def _across_files(project: Project, fixes: list[Fix], *, unsafe: bool) -> list[Change]:
    """The fixes that reach beyond their own file, one after the other. The project is left holding the result."""
    made = _moves_together(project, joinable(fixes), unsafe=unsafe)
    if made:
        hold(project, made)
        return made
    touched: set[str] = set()
    for fix in fixes:
        if touched.isdisjoint(paths_of(fix)) and (changes := _if_proved(project, fix, unsafe=unsafe)):
            hold(project, changes)
            made += changes
            touched |= paths_of(fix)
    return made


def _moves_together(project: Project, moves: list[Fix], *, unsafe: bool) -> list[Change]:
    """One by one, moves that edit the same file would take a round each."""
    if len(moves) < 2:
        return []
    changes = _if_proved(project, as_one(moves), unsafe=unsafe)
    if not changes:
        moves = [fix for fix in moves if _if_proved(project, fix, unsafe=unsafe)]
        changes = _if_proved(project, as_one(moves), unsafe=unsafe)
    moved = {old for fix in moves for old, _ in fix.moves[:1]}
    return [change._replace(fixed=int(change.path in moved)) for change in changes]


def _if_proved(project: Project, fix: Fix, *, unsafe: bool) -> list[Change]:
    changes, found = prove(project, fix)
    return changes if all(unsafe and one.is_about_grade for one in found) else []


def _path_of(edit: Edit) -> str:
    return edit.place.path
