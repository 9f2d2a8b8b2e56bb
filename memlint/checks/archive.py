"""A lone archive's findings, made to follow the verdict of `memstead install`."""

from collections.abc import Iterable, Sequence

from memlint.checks.strict import Refusal, refusals
from memlint.checks.table import LOAD_WARNINGS
from memlint.core.findings import Finding
from memlint.sources.archive import Archive
from memlint.workspace.install import CODE
from memlint.workspace.model import Workspace

# The installed copy keeps these rows, and the engine only passes over them when it loads.
_KEPT_BY_INSTALL = ("invalid-relation", "forbidden-description", "missing-description")


def verdict(workspace: Workspace, findings: Sequence[Finding]) -> list[Finding]:
    """Add each refusal of an entity, in place of the findings that say the same.

    Of the rest, only text that the installed copy would lose stays an error.
    """
    if not workspace.mems:
        return list(findings)
    [mem] = workspace.mems
    assert isinstance(mem.source, Archive)
    settled = {finding.place.path for finding in workspace.findings}
    by_path: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.place.path not in settled:
            by_path.setdefault(finding.place.path, []).append(finding)
    result = list(workspace.findings)
    for location, refused in refusals(mem.source, mem.name, mem.schema):
        result += _merged(refused, by_path.pop(location, []))
    return result + [_regraded(finding) for others in by_path.values() for finding in others]


def _merged(refused: Sequence[Refusal], findings: Sequence[Finding]) -> Iterable[Finding]:
    """A refusal takes the help of the finding that it replaces, which knows the nearest name or the cause."""
    by_line = {finding.place.line: finding for finding in reversed(findings)}
    by_rule = {finding.rule: finding for finding in reversed(findings)}
    lines = {refusal.finding.place.line for refusal in refused if not refusal.rules}
    rules = {rule for refusal in refused for rule in refusal.rules}
    for finding, same_rules, own_help in refused:
        same = next(filter(None, map(by_rule.get, same_rules)), None) if same_rules else by_line.get(finding.place.line)
        yield finding._replace(code=CODE, help=same.help if same and not own_help else finding.help)
    for finding in findings:
        if finding.code in LOAD_WARNINGS or not (finding.place.line in lines or finding.rule in rules):
            yield _regraded(finding)


def _regraded(finding: Finding) -> Finding:
    lost = finding.dropped and finding.rule not in _KEPT_BY_INSTALL
    if finding.severity != "error" or lost or finding.rule in ("dropped-text", "over-limit"):
        return finding
    return finding._replace(severity="warning")
