"""One run of `memlint check`, from paths to the findings that remain."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from memlint.config.policy import fails, merged
from memlint.core.findings import Finding
from memlint.core.paths import upward
from memlint.session import remarks
from memlint.session.jobs import Job, PathFilter, find_jobs
from memlint.session.options import DEFAULTS, Options
from memlint.session.result import Result
from memlint.session.session import Progress, Session
from memlint.sources.disk import Disk, resolve

if TYPE_CHECKING:
    from memlint.config.baseline import Baseline


def check(paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = os.curdir) -> list[Finding]:
    """The findings that `memlint check --format json` lists, with absolute paths.

    Raises `memlint.errors.UsageError` where the command exits with 2.
    """
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    # The process is the caller's. A fork is unsafe beside its threads, a spawned worker would run its script again,
    # and a worker of its own pool may not start any.
    return run([os.fspath(path) for path in named], parallel=False).findings


def run(
    paths: Sequence[str],
    options: Options = DEFAULTS,
    *,
    stdin: bytes | None = None,
    parallel: bool = True,
    progress: Progress | None = None,
) -> Result:
    """`stdin` stands in for the file that `options.stdin_filename` names."""

    def once(options: Options) -> Result:
        return _run_once(paths, options, stdin, parallel, progress)

    result = once(options)
    if options.writes and any(change.path.endswith(".json") for change in result.changes):
        # The workspace was loaded from a file that has since been repaired.
        result = _with_repairs(once(options), result)
    if result.is_ahead_of_disk:
        result = _with_repairs(once(options._replace(fix=False)), result)
    if not options.stdin_filename and not options.diff:
        for baseline in dict.fromkeys(session.baseline for session in result.sessions):
            result.messages += baseline.advice() if baseline else []
    if options.write_baseline:
        _write_baseline(options.write_baseline, result)
    return result


def _run_once(
    paths: Sequence[str], options: Options, stdin: bytes | None, parallel: bool, progress: Progress | None
) -> Result:
    disk = Disk({resolve(options.stdin_filename): stdin} if options.stdin_filename else {})
    jobs = find_jobs(paths, disk, options=options)
    result = Result()
    baselines: dict[str | None, Baseline | None] = {}
    shown: list[list[Finding]] = []
    for job in jobs:
        baseline = baselines.get(job.settings.baseline)
        session = Session(job, options, baseline=baseline, parallel=parallel, progress=progress)
        baselines[job.settings.baseline] = session.baseline
        if options.repairs:
            _repair(session, result)
        shown.append(_report(session, result))
    result.findings = merged(shown)
    result.remark(remarks.files_passed_over(paths, jobs))
    return result


def _repair(session: Session, result: Result) -> None:
    changes = session.plan(_named_files(session.job), unsafe=session.options.unsafe_fixes)
    # The edits to other files make sense only together with a move, a new file or a deletion.
    whole = any(change.moved_to or None in (change.before, change.after) for change in changes)
    refusals = session.apply(changes, whole=whole) if session.options.writes else {}
    made = [change for change in changes if change.path not in refusals]
    result.changes += made
    if made and session.options.writes:
        result.remark(remarks.after_writing(session, made))
    result.messages += refusals.values()
    result.unfixable.update(refusals)
    result.is_ahead_of_disk |= bool(refusals)


def _report(session: Session, result: Result) -> list[Finding]:
    """Add a workspace's counts to the result, and return the findings to show."""
    job, workspace = session.job, session.workspace
    shown = session.findings()
    session.review_baseline()
    session.project.remember()
    result.hidden += session.hidden
    result.failed |= fails(shown, job.settings.fail_on)
    result.files += session.file_count()
    result.mems += len(job.included_mems())
    if not workspace.mems and not workspace.absent:
        result.packages += len(workspace.packages)
    result.roots.append(workspace.root)
    result.sessions.append(session)
    result.remark(remarks.passed_over(session))
    result.remark(remarks.about_branches(session, shown))
    result.messages += session.merges.gaps()
    if session.options.writes:
        settled = (path for path in session.merges.settled() if job.includes(path) and job.boundary.holds(path))
        result.settled.update(path for path in settled if path not in result.unfixable)
    is_named = _named_files(job)
    for path in {finding.place.path for finding in shown if finding.fix}:
        if session.options.schema or not (is_named(path) and session.writable(path)) or _would_be_skipped(path, job):
            result.unfixable.add(path)
    return shown


def _would_be_skipped(path: str, job: Job) -> bool:
    from memlint.edit.drafts import Refused, require_replaceable

    try:
        require_replaceable(path)
    except OSError as error:
        return isinstance(error, Refused) and path not in job.disk.overlay
    return False


def _named_files(job: Job) -> PathFilter:
    """Naming one entity shows the findings of its workspace's own files too, but gives no leave to change them."""

    @cache
    def named() -> set[str]:
        return set(map(resolve, job.paths))

    @cache
    def is_named(path: str) -> bool:
        return job.includes(path) and not named().isdisjoint(chain(upward(path), upward(job.workspace.root)))

    return is_named


def _with_repairs(result: Result, earlier: Result) -> Result:
    """A later run's result, with what an earlier one did."""
    result.changes[:0] = earlier.changes
    result.unfixable |= earlier.unfixable
    result.settled |= earlier.settled
    result.remark(earlier.remarks)
    result.messages = list(dict.fromkeys(earlier.messages + result.messages))
    return result


def _write_baseline(path: str, result: Result) -> None:
    """Record what was found, and leave in the result only what the new baseline would not hide."""
    from memlint.config.baseline import Entry, entries, render
    from memlint.edit.writer import save

    recorded: list[tuple[Entry, str]] = []
    result.findings, result.failed = [], False
    for session in result.sessions:
        hidden: list[Finding] = []
        left: list[Finding] = []
        for finding in session.findings_by_cause():
            stays = session.policy.is_unread_mem(finding) or (finding.severity == "note" and not session.options.notes)
            (left if stays else hidden).append(finding)
        recorded += zip(entries(hidden, session.workspace.root), (finding.message for finding in hidden), strict=True)
        result.findings = merged([result.findings, left])
        result.failed |= fails(left, session.job.settings.fail_on)
    save(path, render(recorded))
    result.hidden = len(recorded)
    result.messages.append(f"wrote the baseline {path}")
