"""What a run has to say besides its findings: what it passed over, and what follows from its repairs."""

import os
import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from memlint.core.findings import Finding, backticked, quote
from memlint.core.paths import relative, within
from memlint.session.jobs import Job, place_of
from memlint.session.session import Session
from memlint.sources.disk import resolve

if TYPE_CHECKING:
    from memlint.edit.changes import Change

_MOST_NAMED = 5


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def passed_over(session: Session) -> Iterator[str]:
    job = session.job
    for mount in job.uncommittable:
        if not job.boundary.holds(mount.file.document.path):
            yield "Passed over the mems that a file outside the repository mounts (--tracked)."
            continue
        place = quote(_shown(place_of(mount)), 200)
        where = "is an installed archive" if mount.storage == "cached-archive" else f"is stored in {place}"
        yield f"Passed over the mem {quote(mount.name)}: it {where}, which no commit here can hold (--tracked)."
    skipped = set(job.settings.skip_mems).intersection(job.workspace.absent)
    for name in sorted(skipped.difference(mount.name for mount in job.uncommittable)):
        yield f"Passed over the mem {quote(name)}, and links into it: the `skip-mems` setting names it."
    if excluded := sum(map(job.includes, session.project.unread)):
        why = "`exclude` setting matches" if job.settings.exclude else "folders `.git`, `.venv` and `node_modules` hold"
        yield f"Passed over {count(excluded, 'file')} that the {why}."


def files_passed_over(paths: Sequence[str], jobs: Sequence[Job]) -> Iterator[str]:
    """Hooks and editors name every file, so naming one that is no entity is no error."""
    files = {resolve(path) for path in paths if path.endswith(".md") and not os.path.isdir(path)}
    untracked: set[str] = set()
    for job in jobs:
        untracked.update(path for path in job.untracked if not job.settings.excluded(job.workspace.root, path))
    if untracked:
        yield f"Passed over {_some(untracked)}, which git does not track (--tracked)."
    if loose := {file for file in files - untracked if not any(job.includes(file) for job in jobs)}:
        yield f"Passed over {_some(loose)}, which no mem loads."
    left_out = {folder for job in jobs for folder in job.left_out if job.boundary.holds(folder)}
    left_out.difference_update(job.workspace.root for job in jobs)
    if left_out:
        yield f"Passed over the mems in {_some(left_out)}, which git ignores or the `exclude` setting matches."


def after_writing(session: Session, changes: "Sequence[Change]") -> Iterator[str]:
    """What the user must do, or know, once a change set is on disk."""
    checkout = session.job.checkout
    in_checkout = [checkout is not None and within(change.path, checkout) for change in changes]
    if not all(in_checkout):
        yield "If an engine is running, reload it now: it still holds the old text, and its next write would undo this."
    if any(in_checkout):
        yield "Commit these changes: the engine reads the mem's branch, and not this checkout."
    if stale := _stale_checks(session, changes):
        records = "1 check record is" if len(stale) == 1 else f"{len(stale):,} check records are"
        yield f"{records} now stale, as a check holds only for the exact text; check {_listed(set(stale))} again."


def about_branches(session: Session, findings: Sequence[Finding]) -> Iterator[str]:
    """memlint writes files and never commits, so a mem on a branch is repaired in a work tree."""
    mems = {mem.name: mem for mem in session.workspace.mems if not mem.read_only}
    for mount in session.workspace.mounts:
        if mount.storage != "git-branch" or mount.checkout or mount.name not in mems:
            continue
        prefix = mems[mount.name].source.location("")
        if any(finding.place.path.startswith(prefix) and finding.severity != "note" for finding in findings):
            branch = mount.ref.removeprefix("refs/heads/")
            add = shlex.join(["git", "-C", _shown(place_of(mount)), "worktree", "add", "FOLDER", branch])
            yield (
                f"The mem {quote(mount.name)} is on a branch. To repair it, check it out with `{add}`, "
                "then edit or run `memlint check --fix` there, and commit."
            )


def _stale_checks(session: Session, changes: "Sequence[Change]") -> list[str]:
    """The entity of each check that held until these changes."""
    from memlint.workspace.ledgers import Ledgers

    checks = Ledgers(session.workspace).last_checks.values()
    if not checks:
        return []
    from memlint.checks.obligations.facts import digest as digest

    replaced = {digest(change.before) for change in changes if change.before and change.before != change.after}
    return [check.entity for check in checks if check.entity_hash in replaced]


def _some(files: set[str]) -> str:
    return _listed({_shown(file) for file in files})


def _listed(names: set[str]) -> str:
    more = len(names) - _MOST_NAMED
    return backticked(sorted(names)[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _shown(path: str) -> str:
    return relative(path, resolve(os.curdir))
