"""A sparse checkout leaves files off the disk that are still in every commit. They are read from the index."""

import os
from collections.abc import Iterable
from contextlib import suppress

from memlint.core.paths import repository_root
from memlint.sources.disk import Disk

_GIT_FILE_BYTES = 2**13


class SparseFiles:
    """Adds to a disk what each repository leaves off it. git is started only for a repository that is sparse."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._seen: set[str | None] = {None}

    def add(self, folders: Iterable[str]) -> bool:
        """Whether the repositories of these folders had any files to add."""
        count = len(self._disk.stored)
        tops = set(map(repository_root, set(folders))) - self._seen
        self._seen |= tops
        for top in filter(None, tops):
            if os.path.exists(os.path.join(_git_folder(top), "info", "sparse-checkout")):
                from memlint.history.worktree import WorkTree

                # A disk that shows an older revision keeps that revision's files.
                self._disk.stored = WorkTree(top).left_off_disk() | self._disk.stored
        return len(self._disk.stored) > count


def _git_folder(top: str) -> str:
    """In a linked work tree or a submodule, `.git` is a file that names the folder."""
    path = os.path.join(top, ".git")
    with suppress(OSError):
        named = os.fsdecode(Disk().read(path, _GIT_FILE_BYTES)).removeprefix("gitdir:").strip()
        return os.path.join(top, named)
    return path
