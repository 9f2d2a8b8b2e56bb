"""Which findings a user sees, under which rule, and how grave each is."""

from collections.abc import Callable, Collection, Iterable
from functools import cache, cached_property

from memlint.checks.table import LOAD_WARNINGS, RULES
from memlint.config.settings import FailOn, Settings
from memlint.core.findings import Finding, Place
from memlint.core.kinds import MemoryKind
from memlint.workspace.model import Workspace

_FAILING = {"error": ("error",), "warning": ("error", "warning"), "never": ()}
_DROPPED_TEXT = "dropped-text"


class Policy:
    """The settings, applied to one workspace's findings."""

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self._settings = settings
        self._workspace = workspace
        self._ignored_in = cache(settings.ignored_in)

    def is_unread_mem(self, finding: Finding) -> bool:
        """Whether the finding says that a mem or its ledger could not be checked. Nothing may hide or lower that."""
        if finding.severity != "error":
            return False
        # A ledger grows at its end, which is the part that was not looked at.
        if finding.rule == "over-limit" and finding.place.path.endswith(".jsonl"):
            return True
        return finding.rule == "unloadable-mem" or (finding.place, finding.rule) in self._causes

    def apply(self, findings: Iterable[Finding]) -> list[Finding]:
        """The findings that the settings select, each at the severity that they give it."""
        shown = []
        for finding in findings:
            if self.is_unread_mem(finding):
                shown.append(finding)
            elif _is_unread_file(finding):
                shown.append(finding if self._selects_itself(finding) else _without_repairs(finding))
            elif self._selects_itself(finding):
                shown.append(self._graded(finding, finding.code, finding.rule))
            elif rule := self._stood_for(finding):
                stand_in = _without_repairs(finding)
                if rule in finding.stands_for and not _is_acknowledged(finding):
                    stand_in = stand_in._replace(severity=RULES[rule].severity)
                shown.append(self._graded(stand_in, rule))
        return shown

    def under_selected_rule(self, finding: Finding) -> Finding:
        """A finding that was let through for a rule that it stands for takes that rule's name."""
        if self.is_unread_mem(finding) or _is_unread_file(finding) or self._selects_itself(finding):
            return finding
        rule = self._stood_for(finding)
        return finding._replace(rule=rule, code=None, details={}) if rule else finding

    def of_kinds(
        self, findings: Iterable[Finding], kinds: Collection[MemoryKind], kind_of: Callable[[str], str | None]
    ) -> list[Finding]:
        """The findings about entities of these kinds. `kind_of` takes an entity's id."""
        return [finding for finding in findings if self.is_unread_mem(finding) or _is_of(kinds, finding, kind_of)]

    def unknown_to(self, findings: list[Finding], verdicts: Iterable[list[bool]]) -> list[Finding]:
        """The findings that are new. Each of `verdicts` says, for one baseline, which of them it knows."""
        pairs = zip(findings, *verdicts, strict=True)
        return [finding for finding, *known in pairs if not any(known) or self.is_unread_mem(finding)]

    @cached_property
    def _causes(self) -> set[tuple[Place, str]]:
        from memlint.checks.loading import unread

        return {(finding.place, finding.rule) for finding in unread(self._workspace)}

    def _selects_itself(self, finding: Finding) -> bool:
        names = (finding.rule, finding.code)
        select = self._settings.select
        if select is not None and select.isdisjoint(names):
            return False
        return self._ignored_in(finding.place.path).isdisjoint(names)

    def _stood_for(self, finding: Finding) -> str | None:
        """The first selected rule whose findings were held back in favour of this one."""
        select, ignored = self._settings.select, self._ignored_in(finding.place.path)
        rules = list(finding.stands_for)
        if finding.dropped and select and _DROPPED_TEXT in select:
            rules.append(_DROPPED_TEXT)
        for rule in rules:
            codes = set(RULES[rule].codes)
            is_selected = select is None or rule in select or not select.isdisjoint(codes)
            is_ignored = rule in ignored or (bool(codes) and codes <= ignored)
            if is_selected and not is_ignored:
                return rule
        return None

    def _graded(self, finding: Finding, *names: str | None) -> Finding:
        """The first of the names for which the settings give a severity decides."""
        overrides = self._settings.severity
        severity = next((overrides[name] for name in names if name and name in overrides), None)
        return finding._replace(severity=severity) if severity and not _is_acknowledged(finding) else finding


def merged(groups: Iterable[Iterable[Finding]]) -> list[Finding]:
    """Sorted, and each once, although several paths can lead to one workspace and several mems to one file."""
    unique = {}
    for findings in groups:
        for finding in findings:
            # The engine warns once for each mem that holds the file.
            entity = finding.entity if finding.code in LOAD_WARNINGS else None
            unique[finding.place, finding.rule, finding.message, entity or ""] = finding
    return [unique[key] for key in sorted(unique)]


def fails(findings: Iterable[Finding], fail_on: FailOn) -> bool:
    return any(finding.severity in _FAILING[fail_on] for finding in findings)


def _is_unread_file(finding: Finding) -> bool:
    """Whether the engine or memlint could not load a file. No setting hides that, though a baseline may know it."""
    rule = RULES[finding.rule]
    if not rule.unread_file or finding.severity != "error":
        return False
    # A conflict that the engine does not notice leaves the rest of the file readable.
    return finding.rule != "merge-conflict" or finding.code == "LOAD_ERROR"


def _without_repairs(finding: Finding) -> Finding:
    """They are those of a rule that the user has switched off."""
    return finding._replace(fix=None, suggestions=())


def _is_acknowledged(finding: Finding) -> bool:
    return finding.severity == "note" and RULES[finding.rule].severity != "note"


def _is_of(kinds: Collection[MemoryKind], finding: Finding, kind_of: Callable[[str], str | None]) -> bool:
    name = kind_of(finding.entity) if finding.entity else None
    if not name and RULES[finding.rule].unread_file:
        return True
    return finding.entity is not None and (MemoryKind.parse(name or "") or MemoryKind.OBSERVATION) in kinds
