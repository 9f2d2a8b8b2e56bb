"""Which of the fixes that rules propose would be made, and at what grade. Only those are shown."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from memlint.core.findings import Finding, Fix
from memlint.core.plain import plain
from memlint.edit.grouping import by_reach, for_each_file
from memlint.graph.fates import Edge, closing_cycles
from memlint.project.project import Project


class _Graded(NamedTuple):
    """One file's fixes, and what the proof made of them."""

    fixes: Sequence[object]
    # Whether each is safe, or None if it is refused.
    grades: Sequence[bool | None]
    # The edges that they bring to life.
    new_edges: set[Edge]


def proved(project: Project, findings: list[Finding]) -> list[Finding]:
    local, wide = by_reach(project, findings)
    results = _recalled(project, local)
    fresh = _prove(project, {path: own for path, own in local.items() if path not in results}, ())
    project.keep_proofs({path: tuple(result) for path, result in fresh.items()})
    results |= fresh
    if barred := closing_cycles(project.graph, [edge for result in results.values() for edge in result.new_edges]):
        closing = {path: local[path] for path, result in results.items() if not barred.isdisjoint(result.new_edges)}
        results |= _prove(project, closing, barred)

    grades = _grades_of_wide(project, wide)
    for path, result in results.items():
        grades.update(zip([id(finding.fix) for finding in local[path]], result.grades, strict=True))
    return [_regraded(finding, grades.get(id(finding.fix))) for finding in findings]


def _recalled(project: Project, files: dict[str, list[Finding]]) -> dict[str, _Graded]:
    earlier = {path: _Graded(*project.proofs[path]) for path in files.keys() & project.proofs.keys()}
    return {path: result for path, result in earlier.items() if result.fixes == _fixes_of(files[path])}


def _prove(project: Project, files: dict[str, list[Finding]], barred: Container[Edge]) -> dict[str, _Graded]:
    """A file that may not be changed, or cannot be read, has no result."""
    if not files:
        return {}
    from memlint.edit.sieve import sieve_for

    def grade(path: str, findings: list[Finding]) -> tuple[list[bool | None], set[Edge]] | None:
        if not (sieve := sieve_for(project, path)):
            return None
        grades, new_edges = sieve.grade(sieve.fixes_of(findings), barred)
        return [grades.get(id(finding.fix)) for finding in findings], new_edges

    results = for_each_file(project, files, grade)
    return {path: _Graded(plain(_fixes_of(files[path])), *result) for path, result in results.items() if result}


def _fixes_of(findings: list[Finding]) -> tuple[Fix | None, ...]:
    return tuple([finding.fix for finding in findings])


def _grades_of_wide(project: Project, fixes: list[Fix]) -> dict[int, bool | None]:
    """Of the fixes that move a file to one place, only the first is made."""
    grades: dict[int, bool | None] = {}
    taken: set[str] = set()
    for fix in fixes:
        places = {new for _, new in fix.moves}
        grades[id(fix)] = _grade_of_wide(project, fix) if taken.isdisjoint(places) else None
        if grades[id(fix)] is not None:
            taken |= places
    return grades


def _grade_of_wide(project: Project, fix: Fix) -> bool | None:
    from memlint.edit.fixer import prove

    _, found = prove(project, fix)
    return fix.safe and not found if all(one.is_about_grade for one in found) else None


def _regraded(finding: Finding, safe: bool | None) -> Finding:
    if not finding.fix or finding.fix.safe == safe:
        return finding
    return finding._replace(fix=None if safe is None else finding.fix._replace(safe=safe))
