"""A lone archive's findings, made to follow the verdict of `memstead install`."""

from collections.abc import Iterable, Sequence

from memlint.checks import loading
from memlint.checks.archive.strict import Refusal, refusals
from memlint.checks.table import LOAD_WARNINGS, RULES, run
from memlint.core.findings import Finding
from memlint.entity import ids
from memlint.entity.tree import unread_tree
from memlint.markdown.budget import OneFile
from memlint.markdown.model import TooDeepError
from memlint.schema.model import Schema
from memlint.sources.archive import SCHEMA, Archive
from memlint.workspace.archive_budget import ArchiveBudget
from memlint.workspace.model import Mem, Workspace

# The installed copy keeps these rows, and the engine only passes over them when it loads.
_KEPT_BY_INSTALL = ("invalid-relation", "forbidden-description", "missing-description")


def verdict(workspace: Workspace, findings: Sequence[Finding]) -> list[Finding]:
    """Add each refusal of an entity, in place of the findings that say the same.

    Of the rest, only text that the installed copy would lose stays an error.
    """
    result = loading.findings(workspace)
    if not workspace.mems:
        return result
    [mem] = workspace.mems
    assert isinstance(mem.source, Archive)
    settled = {finding.place.path for finding in result}
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.place.path not in settled:
            by_path.setdefault(finding.place.path, []).append(finding)
    embedded = mem.schema if any(path.startswith(SCHEMA) for path in mem.source.members) else None
    budget = ArchiveBudget()
    seen: set[str] = set()
    for path in mem.paths:
        id, ordinary = ids.entity_id(mem.name, path), by_path.pop(mem.source.location(path), [])
        with OneFile():
            judged = _judged(mem, path, embedded, ordinary, is_repeat=id in seen)
            budget.spend(mem, path, "", judged)
        result += judged
        seen.add(id)
    return result + [_regraded(finding) for others in by_path.values() for finding in others]


def _judged(mem: Mem, path: str, embedded: Schema | None, ordinary: list[Finding], *, is_repeat: bool) -> list[Finding]:
    """One entity's findings."""
    is_unread = any(finding.rule == "over-limit" for finding in ordinary)
    try:
        refused = [] if is_unread else refusals(mem, path, embedded, is_repeat=is_repeat)
    except UnicodeDecodeError:
        # That has a finding already.
        refused = []
    except TooDeepError as error:
        location, id = mem.source.location(path), ids.entity_id(mem.name, path)
        tree = unread_tree(mem.source.read(path), error, location, id, mem.name, mem.schema)
        return run([RULES["over-limit"]], "file", tree)
    return list(_merged(refused, ordinary))


def _merged(refused: Sequence[Refusal], findings: Sequence[Finding]) -> Iterable[Finding]:
    """A refusal takes the help of the finding that it replaces, which knows the nearest name or the cause."""
    by_line = {finding.place.line: finding for finding in reversed(findings)}
    by_rule = {finding.rule: finding for finding in reversed(findings)}
    lines: set[int] = set()
    rules: set[str] = set()
    for fault, own_help in refused:
        if fault.stands_for:
            rules.update(fault.stands_for)
            same = next((by_rule[rule] for rule in fault.stands_for if rule in by_rule), None)
        else:
            lines.add(fault.place.line)
            same = by_line.get(fault.place.line)
        help = same.help if same and not own_help else fault.help
        yield RULES["invalid-archive"].finding(fault._replace(help=help, stands_for=(same.rule,) if same else ()))
    for finding in findings:
        if finding.code in LOAD_WARNINGS or not (finding.place.line in lines or finding.rule in rules):
            yield _regraded(finding)


def _regraded(finding: Finding) -> Finding:
    lost = finding.dropped and finding.rule not in _KEPT_BY_INSTALL
    if finding.severity != "error" or lost or finding.rule in ("dropped-text", "over-limit"):
        return finding
    return finding._replace(severity="warning")
