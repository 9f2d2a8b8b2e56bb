"""Sorting fixes by their reach, and working through the files that have some."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from memlint.core.findings import Finding, Fix
from memlint.project import forks
from memlint.project.project import Project

Item = TypeVar("Item")
Result = TypeVar("Result")

# A process must have this many files to prove to pay for its start.
_FILES_TO_FORK = 20


def by_reach(project: Project, findings: list[Finding]) -> tuple[dict[str, list[Finding]], list[Fix]]:
    """By file and in order, the findings whose fix stays within it; and the fixes that reach further."""
    local: dict[str, list[Finding]] = {}
    wide = []
    for finding in findings:
        if finding.fix and _is_wide(project, finding.fix, finding.place.path):
            wide.append(finding.fix)
        elif finding.fix:
            local.setdefault(finding.place.path, []).append(finding)
    for own in local.values():
        own.sort(key=lambda finding: finding.place)
    return local, wide


def paths_of(fix: Fix) -> set[str]:
    """Every file that the fix edits, makes or moves."""
    return {edit.place.path for edit in fix.edits}.union(*fix.moves)


def joinable(fixes: list[Fix]) -> list[Fix]:
    """The fixes that rename files, less each that wants a path or edits a link that an earlier one does."""
    found = []
    claimed: set[object] = set()
    for fix in fixes:
        claims = {edit.place for edit in fix.edits} | {path for move in fix.moves for path in move}
        if fix.moves and fix.renamed and not fix.versions and claimed.isdisjoint(claims):
            found.append(fix)
            claimed |= claims
    return found


def as_one(fixes: list[Fix]) -> Fix:
    edits = tuple(edit for fix in fixes for edit in fix.edits)
    moves = tuple(move for fix in fixes for move in fix.moves)
    renamed = tuple(pair for fix in fixes for pair in fix.renamed)
    return Fix("rename the files", all(fix.safe for fix in fixes), edits, moves, renamed)


def for_each_file(
    project: Project, files: Mapping[str, Item], work: Callable[[str, Item], Result]
) -> dict[str, Result]:
    """The work may be done in another process, so it must change nothing and give built-in types."""
    processes = forks.processes_for(len(files), _FILES_TO_FORK) if project.parallel else 1
    if processes > 1:
        # Otherwise each process would work this out for itself.
        project.vouched_for()
    return dict(sorted(forks.share(lambda path: work(path, files[path]), list(files), processes)))


def _is_wide(project: Project, fix: Fix, path: str) -> bool:
    """Whether a fix does more than edit its finding's own file: it edits another, moves one, or makes one."""
    return bool(fix.moves) or paths_of(fix) != {path} or (fix.versions is not None and _is_missing(project, path))


def _is_missing(project: Project, path: str) -> bool:
    try:
        project.content(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
