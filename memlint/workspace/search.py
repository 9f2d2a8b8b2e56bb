"""Looks below a folder for the places that may hold a workspace, a mem or a schema package."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress

from memlint.core.paths import repository_root, upward
from memlint.errors import UsageError
from memlint.sources.disk import Disk
from memlint.workspace.packages import MANIFEST

# Asking git what it ignores costs about as much as listing this many folders.
_FOLDERS_WORTH_A_PROCESS = 200
_NEVER_ENTERED = (".git", ".memstead")


class Search:
    def __init__(self, top: str, disk: Disk, excluded: Callable[[str, str], bool]) -> None:
        self.top = top
        self.disk = disk
        self._excluded = excluded
        self._ignored: set[str] | None = None
        # The folders that could hold a mem, and could not be entered.
        self.unentered: dict[str, OSError] = {}
        # The folders with a `.memstead` that it came upon and left alone, as they are excluded or git ignores them.
        self.left_out: set[str] = set()

    def run(self, visit: Callable[[str], None], listed: Callable[[str], Iterable[str] | None]) -> None:
        """Call `visit` on the top and each folder below it that has a `.memstead` or a manifest, outer ones first.

        `listed` gives those at or below a folder whose files are listed anyway, so that it is not walked twice.
        """
        pending = self._overlaid_landmarks()
        folders = [self.top]
        for count, folder in enumerate(folders):
            if count == _FOLDERS_WORTH_A_PROCESS:
                self._ask_git()
            if folder != self.top and self._passed_over(folder):
                self._leave_out(folder)
                continue
            if _is_landmark(folder) or folder in pending:
                pending.discard(folder)
                if not self._admits(folder):
                    self._leave_out(folder)
                    continue
                visit(folder)
            landmarks = listed(folder)
            if landmarks is not None:
                pending.update(landmark for landmark in landmarks if landmark != folder)
                continue
            try:
                folders += _subfolders(folder)
            except OSError as error:
                if self._admits(folder) and not self.disk.is_absent(folder):
                    self.unentered[folder] = error
        for folder in filter(self._admits, sorted(pending)):
            visit(folder)

    def _leave_out(self, folder: str) -> None:
        if os.path.isdir(os.path.join(folder, ".memstead")):
            self.left_out.add(folder)

    def _overlaid_landmarks(self) -> set[str]:
        landmarks = set()
        for path, content in self.disk.overlaid(self.top).items():
            for ending in ("/.memstead/workspace.toml", "/.memstead/config.json", f"/{MANIFEST}"):
                if content is not None and f"/{path}".endswith(ending):
                    landmarks.add(os.path.join(self.top, *f"/{path}".removesuffix(ending).split("/")[1:]))
        return landmarks

    def _admits(self, folder: str) -> bool:
        between = [above for above in upward(folder) if len(above) > len(self.top)]
        if between:
            self._ask_git()
        return not any(map(self._passed_over, between))

    def _passed_over(self, folder: str) -> bool:
        if os.path.basename(folder) in _NEVER_ENTERED:
            return True
        return folder in (self._ignored or ()) or self._excluded(self.top, folder)

    def _ask_git(self) -> None:
        if self._ignored is not None:
            return
        self._ignored = set()
        if repository_root(self.top):
            from memlint.sources.git import git

            # Without an answer every folder is searched, which is slower and misses nothing.
            with suppress(UsageError):
                command = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
                paths = os.fsdecode(git(command, self.top)).split("\0")
                self._ignored = {os.path.normpath(os.path.join(self.top, path)) for path in paths if path.endswith("/")}


def _is_landmark(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in (".memstead", MANIFEST))


def _subfolders(folder: str) -> list[str]:
    """OSError if the folder is there, and it or its `.memstead` cannot be entered."""
    with suppress(FileNotFoundError, NotADirectoryError):
        # Listing a folder takes one permission, and reaching what is in it another.
        os.lstat(os.path.join(folder, ".memstead", "config.json"))
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.path for entry in entries if entry.is_dir(follow_symlinks=False))
    except FileNotFoundError:
        return []
