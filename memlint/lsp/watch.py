"""Tells what changed on disk by looking. File events only say when to look, since they can be lost or absent."""

import copy
import os
from collections.abc import Callable, Hashable, Iterable, Mapping

from memlint.config.settings import FILE_NAMES, Settings
from memlint.core.paths import repository_root, upward
from memlint.history.operations import head_stamp, in_progress, index_stamp
from memlint.sources.disk import Disk
from memlint.sources.folder import Folder
from memlint.workspace.packages import MANIFEST
from memlint.workspace.search import Search
from memlint.workspace.store import CONFIG, SETTINGS

# The files whose mere presence changes what there is to check, or how.
_LANDMARKS = tuple(os.path.normpath(name) for name in (SETTINGS, CONFIG, MANIFEST, *FILE_NAMES))

# A stamp for each file, by location.
Stamps = dict[str, Hashable]


class Recorder(Disk):
    """A disk that notes what loading a workspace asks of it. The workspace holds for as long as the answers do."""

    def __init__(self, overlay: Mapping[str, bytes | None]) -> None:
        super().__init__(overlay)
        # Entities are read later, and a change to one needs no new load.
        self.recording = True
        self._answers: dict[tuple[Callable[[str], Hashable], str], Hashable] = {}

    def read(self, path: str, limit: int | None = None) -> bytes:
        self.note_file(path)
        return super().read(path, limit)

    def is_file(self, path: str) -> bool:
        self.note_file(path)
        return super().is_file(path)

    def is_folder(self, path: str) -> bool:
        self._note(os.path.isdir, path)
        return super().is_folder(path)

    def names(self, folder: str) -> list[str]:
        self._note(_names, folder)
        return super().names(folder)

    def note_file(self, path: str) -> None:
        self._note(_stamp, path)

    def note_landmarks(self, path: str) -> None:
        """Those at or above a path, present or not, and those below it."""
        if os.path.isdir(path):
            self._note(_landmarks_below, path)
        for folder in upward(path):
            for name in _LANDMARKS:
                self.note_file(os.path.join(folder, name))

    def note_branches(self, gitdir: str) -> None:
        self._note(_branch_tips, gitdir)

    def note_history(self, folder: str) -> None:
        """What a merge has lost, and what became of a deleted entity, can change while no entity's file does."""
        self._note(_history, folder)

    def depends_on(self, path: str) -> bool:
        return (_stamp, path) in self._answers or (_names, os.path.dirname(path)) in self._answers

    def is_outdated(self) -> bool:
        return any(question(path) != answer for (question, path), answer in self._answers.items())

    def _note(self, question: Callable[[str], Hashable], path: str) -> None:
        if self.recording and (question, path) not in self._answers:
            self._answers[question, path] = question(path)


def saved(folder: Folder) -> Folder:
    """The folder without unsaved text, and with nothing that another thread could be changing."""
    twin = copy.copy(folder)
    twin.disk = Disk()
    return twin


def stamps(folder: Folder, paths: Iterable[str]) -> Stamps:
    listed = list(paths)
    return dict(zip(map(folder.location, listed), folder.stamps(listed), strict=True))


def differing(old: Stamps, new: Stamps) -> set[str]:
    if old == new:
        return set()
    return {path for path, _ in old.items() ^ new.items()}


def _stamp(path: str) -> Hashable:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _names(folder: str) -> Hashable:
    return tuple(Disk().names(folder))


def _landmarks_below(top: str) -> Hashable:
    folders: list[str] = []
    Search(top, Disk(), Settings().excluded).run(folders.append, lambda folder: None)
    candidates = [os.path.join(folder, name) for folder in folders for name in _LANDMARKS]
    return frozenset(filter(os.path.lexists, candidates))


def _history(folder: str) -> Hashable:
    """The index counts only during a merge, since a mere `git status` may write it."""
    top = repository_root(folder)
    if not top:
        return None
    operation = in_progress(top, runs_hook=False)
    merge = (operation.name, *operation.commits, index_stamp(top)) if operation else None
    return head_stamp(top), merge


def _branch_tips(gitdir: str) -> Hashable:
    """Git moves a branch by renaming a file into one of these folders, or by rewriting `packed-refs`."""
    paths = [os.path.join(gitdir, "packed-refs")]
    for name in ("refs", "reftable"):
        paths += [folder for folder, _, _ in os.walk(os.path.join(gitdir, name))]
    return frozenset((path, _stamp(path)) for path in paths)
