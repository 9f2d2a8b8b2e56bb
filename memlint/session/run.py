"""One run of `memlint check`, from paths to the findings that remain."""

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import chain
from typing import TYPE_CHECKING

from memlint.config.policy import Policy, fails, merged
from memlint.config.settings import Settings, SettingsFinder
from memlint.core.findings import Finding
from memlint.core.paths import upward
from memlint.errors import UsageError
from memlint.project.project import Project
from memlint.session.jobs import Job, find_jobs
from memlint.session.request import Request, Result
from memlint.sources.disk import Disk, resolve

if TYPE_CHECKING:
    from memlint.config.baseline import Baseline


def check(paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = os.curdir) -> list[Finding]:
    """The findings that `memlint check --format json` lists, with absolute paths.

    Raises `memlint.errors.UsageError` where the command exits with 2.
    """
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    # Where workers are spawned and not forked, each would run the caller's script again.
    return run(Request([os.fspath(path) for path in named], parallel=sys.platform == "linux")).findings


def run(request: Request) -> Result:
    disk = Disk()
    if request.text is not None:
        disk.overlay[resolve(request.paths[0])] = request.text
    if request.tracked:
        from memlint.history.tracked import untracked_overlay

        disk.overlay = untracked_overlay() | disk.overlay
    jobs = find_jobs(request.paths, disk, _settings_for(request, disk), request.schema)
    if request.tracked:
        from memlint.history.tracked import in_this_repository

        jobs = [in_this_repository(job) for job in jobs]

    recorded = _recorded(jobs)
    result = Result()
    shown: list[tuple[Job, list[Finding]]] = []
    refused = False
    for job in jobs:
        check = _Check(request, job, recorded.get(job.settings.baseline))
        refused |= request.fix and not check.repair(result)
        shown.append((job, check.report(result)))
    if refused:
        return _as_on_disk(request, result)

    result.findings = merged(findings for _, findings in shown)
    if request.text is None and request.fix == request.write:
        result.messages += [line for baseline in recorded.values() for line in baseline.advice()]
    if request.write_baseline:
        _write_baseline(request.write_baseline, shown, result, notes=request.notes)
    return result


def _settings_for(request: Request, disk: Disk) -> Callable[[str], Settings]:
    if request.config:
        from memlint.config.file import read

        if not (named := read(resolve(request.config), disk)):
            raise UsageError(f"--config: {request.config} has no `[tool.memlint]` table")
        return lambda path: request.over(named)
    finder = SettingsFinder(disk)
    return lambda path: request.over(finder.nearest(path))


def _recorded(jobs: Sequence[Job]) -> "dict[str | None, Baseline]":
    """The baseline files that the jobs' settings name."""
    paths = sorted({job.settings.baseline for job in jobs if job.settings.baseline})
    if not paths:
        return {}
    from memlint.config.baseline import read

    return {path: read(path) for path in paths}


def _write_baseline(path: str, shown: Sequence[tuple[Job, list[Finding]]], result: Result, *, notes: bool) -> None:
    """Record what was found, and leave in the result only what the new baseline would not hide."""
    from memlint.config.baseline import Entry, entries, render
    from memlint.edit.writer import save

    recorded: list[tuple[Entry, str]] = []
    result.findings, result.failed = [], False
    for job, findings in shown:
        policy = Policy(job.settings, job.workspace)
        hidden: list[Finding] = []
        left: list[Finding] = []
        for finding in findings:
            stays = policy.is_unread_mem(finding) or (finding.severity == "note" and not notes)
            (left if stays else hidden).append(finding)
        recorded += zip(entries(hidden, job), (finding.message for finding in hidden), strict=True)
        result.findings = merged([result.findings, left])
        result.failed |= fails(left, job.settings.fail_on)
    save(path, render(recorded))
    result.hidden = len(recorded)
    result.messages.append(f"wrote the baseline {path}")


def _as_on_disk(request: Request, repaired: Result) -> Result:
    """Check afresh, since the projects in memory hold repairs that the disk does not."""
    result = run(request._replace(fix=False, write=False))
    result.changes = repaired.changes
    result.unfixable |= repaired.unfixable
    result.messages[:0] = repaired.messages
    return result


class _Check:
    """One workspace's share of a run."""

    def __init__(self, request: Request, job: Job, baseline: "Baseline | None") -> None:
        self.request = request
        self.job = job
        self.policy = Policy(job.settings, job.workspace)
        self.baseline = baseline
        # The revision comes first, so that the cache is left holding the present.
        self.revision = self._revision(request.since) if request.since else None
        self.project = self._project(job)

    def repair(self, result: Result) -> bool:
        """Fix what is shown. False if a repair could not be written."""
        from memlint.edit.fixer import plan
        from memlint.edit.writer import write_changes

        request = self.request
        outcome = plan(self.project, self._to_fix, cache(self._may_fix), unsafe=request.unsafe_fixes)
        result.messages += outcome.bugs
        refusals = write_changes(outcome.changes, self.job) if request.write else {}
        result.changes += [change for change in outcome.changes if change.path not in refusals]
        result.messages += refusals.values()
        result.unfixable.update(refusals)
        return not refusals

    def report(self, result: Result) -> list[Finding]:
        """Add this workspace's counts to the result, and return the findings to show."""
        job, project = self.job, self.project
        found = project.findings(job.asks)
        selected = self._selected(found)
        shown = self._new(selected)
        if self.baseline:
            self.baseline.review(found, job)
        result.hidden += len(selected) - len(shown)
        result.failed |= fails(shown, job.settings.fail_on)
        result.files += project.files(job.asks)
        result.mems += _mems_asked(job)
        result.packages += 0 if job.workspace.mems or job.workspace.absent else len(job.workspace.packages)
        result.roots.append(job.workspace.root)
        result.projects.append(project)
        with_fixes = {finding.place.path for finding in shown if finding.fix}
        result.unfixable.update(path for path in with_fixes if self.request.schema or not self._may_fix(path))
        return shown

    def _project(self, job: Job) -> Project:
        request = self.request
        return Project(
            job.workspace,
            cache=request.cache,
            parallel=request.parallel,
            excluded=job.settings.excluded,
            progress=request.progress,
        )

    def _revision(self, name: str) -> "Baseline":
        """The findings that the workspace had in a git revision."""
        from memlint.config.baseline import Baseline, entries
        from memlint.history.revision import Revision

        revision = Revision(name, self.job.workspace.root)
        old = revision.reload(self.job, self.request.schema)
        findings = self._project(old).findings(self.job.asks) if old else []
        return Baseline(entries(revision.holding(findings), self.job))

    def _selected(self, findings: list[Finding]) -> list[Finding]:
        findings = self.policy.apply(findings)
        kinds = self.request.kinds
        return findings if kinds is None else self.policy.of_kinds(findings, kinds, self.project)

    def _new(self, findings: list[Finding]) -> list[Finding]:
        baselines = filter(None, (self.baseline, self.revision))
        return self.policy.unknown_to(findings, [baseline.knows(findings, self.job) for baseline in baselines])

    def _may_fix(self, path: str) -> bool:
        """Naming one entity shows the findings of its workspace's own files too, but gives no leave to change them."""
        named = not self._named.isdisjoint(chain(upward(path), upward(self.job.workspace.root)))
        return named and self.job.asks(path) and self.project.writable(path)

    @cached_property
    def _named(self) -> set[str]:
        return set(map(resolve, self.job.paths))

    def _to_fix(self, findings: list[Finding]) -> list[Finding]:
        shown = self._new(self._selected(findings))
        return [finding for finding in shown if self.request.notes or finding.severity != "note"]


def _mems_asked(job: Job) -> int:
    return sum(
        job.asks(mem.source.location("")) or any(job.asks(mem.source.location(path)) for path in mem.paths)
        for mem in job.workspace.mems
    )
