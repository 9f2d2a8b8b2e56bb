"""Which findings a user sees, and how grave each is."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from memlint.checks.table import LOAD_WARNINGS, RULES
from memlint.config.settings import FailOn, Settings
from memlint.core.findings import Finding
from memlint.core.kinds import MemoryKind
from memlint.workspace.model import UNLOADABLE, Workspace

if TYPE_CHECKING:
    from memlint.project.project import Project

_FAILING = {"error": ("error",), "warning": ("error", "warning"), "never": ()}

# The rules for a file that may not have loaded, so that its memory kind can be anything.
_UNREAD_FILE_RULES = frozenset({"merge-conflict", "over-limit", "unreadable-file"})
# The errors about a whole mem that never keep it from loading.
_LOADED_MEM_RULES = frozenset({"heading-roundtrip", "pin-mismatch"})


class Policy:
    """The settings, applied to one workspace's findings."""

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self.settings = settings
        refused = not (workspace.mems or workspace.absent or workspace.packages)
        # A broken schema, config or archive is the cause only while something is unread. Otherwise it stops nothing.
        causes = workspace.findings if refused or UNLOADABLE in workspace.absent.values() else ()
        self._causes = {(finding.place, finding.rule) for finding in causes if finding.rule not in _LOADED_MEM_RULES}

    def is_unread_mem(self, finding: Finding) -> bool:
        """Whether the finding says that a mem could not be read. Nothing may hide or lower such a finding."""
        return finding.severity == "error" and (
            finding.rule == "unloadable-mem" or (finding.place, finding.rule) in self._causes
        )

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings that the settings select, each at the severity that they give it."""
        shown = []
        for finding in findings:
            if self.is_unread_mem(finding):
                shown.append(finding)
            elif self._selects(finding):
                shown.append(self._graded(finding))
        return shown

    def of_kinds(self, findings: Iterable[Finding], kinds: Collection[MemoryKind], project: "Project") -> list[Finding]:
        """The findings about entities of these kinds."""
        return [finding for finding in findings if self.is_unread_mem(finding) or _is_of(kinds, finding, project)]

    def unknown_to(self, findings: list[Finding], verdicts: Iterable[list[bool]]) -> list[Finding]:
        """The findings that are new. Each of `verdicts` says, for one baseline, which of them it knows."""
        pairs = zip(findings, *verdicts, strict=True)
        return [finding for finding, *known in pairs if not any(known) or self.is_unread_mem(finding)]

    def _selects(self, finding: Finding) -> bool:
        names = (finding.rule, finding.code)
        select = self.settings.select
        if select is not None and select.isdisjoint(names):
            return False
        return self.settings.ignored_in(finding.place.path).isdisjoint(names)

    def _graded(self, finding: Finding) -> Finding:
        overrides = self.settings.severity
        severity = overrides.get(finding.code or "") or overrides.get(finding.rule)
        acknowledged = finding.severity == "note" != RULES[finding.rule].severity
        return finding._replace(severity=severity) if severity and not acknowledged else finding


def merged(groups: Iterable[Iterable[Finding]]) -> list[Finding]:
    """Sorted, and each once, although several paths can lead to one workspace and several mems to one file."""
    unique = {
        (one.place, one.rule, one.message, one.entity or "" if one.code in LOAD_WARNINGS else ""): one
        for findings in groups
        for one in findings
    }
    return [unique[key] for key in sorted(unique)]


def fails(findings: Iterable[Finding], fail_on: FailOn) -> bool:
    return any(finding.severity in _FAILING[fail_on] for finding in findings)


def _is_of(kinds: Collection[MemoryKind], finding: Finding, project: "Project") -> bool:
    name = project.kind(finding.entity) if finding.entity else None
    if not name and finding.rule in _UNREAD_FILE_RULES:
        return True
    return finding.entity is not None and (MemoryKind.parse(name or "") or MemoryKind.OBSERVATION) in kinds
