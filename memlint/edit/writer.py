"""Everything that memlint writes where the user can see it: repaired files, reports and baselines."""

import os
import shutil
import stat
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from memlint.core.paths import relative, repository_root, within
from memlint.errors import UsageError
from memlint.session.jobs import Job
from memlint.sources.disk import Disk, resolve

if TYPE_CHECKING:
    from memlint.edit.changes import Change


class _Refused(Exception):
    """A file was left as it is. The message says why."""


def write_changes(changes: "Sequence[Change]", job: Job) -> dict[str, str]:
    """Write each repair whole or not at all. Returns a message for each path that was left as it is."""
    bounds = _bounds(job)
    refusals = {}
    for change in changes:
        try:
            _write(change, bounds)
        except (_Refused, OSError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            refusals[change.path] = f"{relative(change.path, resolve(os.curdir))} was not fixed: {reason}"
    return refusals


def save(path: str, text: str, *, append: bool = False) -> None:
    """Write a file that the user named. A checkout could hold a symlink of that name, so it may not lead outside."""
    repository = _current_repository(path)
    if repository and not within(resolve(path), repository):
        raise UsageError(f"cannot write {path}: a symlink leads it outside the repository")
    try:
        os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        with open(path, "a" if append else "w", encoding="utf-8", newline="") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _bounds(job: Job) -> set[str]:
    """The folders that repairs may be written in. Mounts and symlinks come from the checkout, so they add none."""
    bounds = set()
    root = job.workspace.root
    for path in job.paths:
        place = resolve(path)
        if repository := _current_repository(path) or repository_root(place):
            bounds.add(repository)
        else:
            bounds |= {place, root}
    return bounds


def _current_repository(path: str) -> str | None:
    """The repository of the current folder, if `path` lies in it as it is spelt."""
    repository = repository_root(resolve(os.curdir))
    return repository if repository and within(os.path.abspath(path), repository) else None


def _write(change: "Change", bounds: set[str]) -> None:
    path = resolve(change.path)
    if not any(within(path, top) and ".git" not in relative(path, top).lower().split("/") for top in bounds):
        raise _Refused("it lies outside the repository or the folder asked for; run memlint from its own folder")
    status = os.stat(path)
    # The mode counts even for root, whom `access` lets write anything.
    if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
        raise _Refused("it is read-only")
    # The engine loads only `.md` files, so one that a kill leaves behind does no harm.
    descriptor, draft = tempfile.mkstemp(prefix=".memlint-", suffix=".tmp", dir=os.path.dirname(path))
    try:
        with open(descriptor, "wb") as file:
            _copy_attributes(path, status, draft)
            file.write(change.after)
            file.flush()
            os.fsync(descriptor)
        if Disk().read(path, len(change.before)) != change.before:
            raise _Refused("it changed after it was read; run memlint again")
        os.replace(draft, path)
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _copy_attributes(path: str, status: os.stat_result, draft: str) -> None:
    own = os.stat(draft)
    if (own.st_uid, own.st_gid) != (status.st_uid, status.st_gid):
        try:
            shutil.chown(draft, status.st_uid, status.st_gid)
        except PermissionError:
            raise _Refused("its owner could not be kept") from None
    # This takes the mode and the access lists. It takes the times too, which the write that follows renews.
    shutil.copystat(path, draft)
