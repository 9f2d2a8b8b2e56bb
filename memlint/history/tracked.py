"""`--tracked`: the current repository as its next commit will hold it."""

import os
from functools import cache

from memlint.core.paths import repository_root
from memlint.errors import UsageError
from memlint.session.jobs import Job
from memlint.sources.disk import resolve
from memlint.sources.folder import Folder
from memlint.sources.git import git


def untracked_overlay() -> dict[str, bytes | None]:
    """Hides each markdown file that git does not track, ignored ones included."""
    top = _repository()
    # These folders are never read as entities, and can hold more files than all the rest.
    names = list_files(top, "--others", "--exclude=node_modules/", "--exclude=.venv/")
    return {os.path.normpath(os.path.join(top, name)): None for name in names if name.endswith(".md")}


def in_this_repository(job: Job) -> Job:
    """The job, less the files that no commit here can change. They are still link targets."""
    if job.workspace.archive:
        return job
    top = _repository()
    not_folders = tuple(mem.source.location("") for mem in job.workspace.mems if not isinstance(mem.source, Folder))
    root_of = cache(repository_root)

    def asks(path: str) -> bool:
        return job.asks(path) and not path.startswith(not_folders) and root_of(os.path.dirname(path)) == top

    return job._replace(asks=asks)


def list_files(top: str, *options: str, own_repository: bool = True) -> list[str]:
    """The paths that `git ls-files` gives, from the repository's top."""
    listing = git(["ls-files", "-z", *options], top, own_repository=own_repository)
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


def _repository() -> str:
    if top := repository_root(resolve(os.curdir)):
        return top
    raise UsageError("--tracked needs a git repository, and the current folder is not in one")
