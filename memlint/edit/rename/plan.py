"""From the edits of a rename to a change set that has passed the fixer's proof."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memlint.core.findings import Fix
from memlint.core.paths import relative
from memlint.edit import fixer
from memlint.edit.changes import Change
from memlint.graph.sidecars import RenameError
from memlint.project.project import Project
from memlint.sources.disk import resolve
from memlint.sources.folder import Folder
from memlint.workspace.model import Mem


class Scope(NamedTuple):
    """The workspace that a rename works in. Each test takes a file's absolute path."""

    project: Project
    is_writable: Callable[[str], bool]
    # Whether a message may name the file. One outside the repository is only counted.
    may_name: Callable[[str], bool]

    def reaches(self, mem: Mem) -> bool:
        """Whether a rename goes into the mem. A file there that cannot be written then stops all of it."""
        return not mem.read_only and isinstance(mem.source, Folder) and self.may_name(mem.source.location(".memstead"))


class Rename(NamedTuple):
    # The same rename twice: as edits and moves for an editor, and as the files' bytes for the writer.
    fix: Fix
    changes: list[Change]
    # What it leaves undone, for the user.
    notes: list[str]


def proved(scope: Scope, fix: Fix, notes: Sequence[str]) -> Rename:
    """Raises RenameError if the proof refuses any part of it."""
    changes = [change._replace(fixed=0) for change in fixer.changes_of(scope.project, fix)]
    for change in changes:
        if not scope.is_writable(change.path):
            name = shown(change.path) if scope.may_name(change.path) else "a file outside the repository"
            raise RenameError(f"the rename would have to change {name}, which memlint may not write")
    objections = fixer.objections_to(scope.project, changes, fix)
    if any(not objection.is_about_grade for objection in objections):
        raise RenameError(_refusal(scope.project, changes, fix) or f"the rename is refused: {objections[-1].reason}")
    warnings = dict.fromkeys(f"with this rename, {objection.reason}" for objection in objections)
    return Rename(fix, changes, [*notes, *warnings])


def needs_repair(path: str) -> RenameError:
    return RenameError(f"{shown(path)} has the old name in damaged text: repair it first, as `memlint check` says")


def shown(path: str) -> str:
    return relative(path, resolve(os.curdir))


def _refusal(project: Project, changes: list[Change], fix: Fix) -> str | None:
    """The first objection that lies in one file."""
    for change in changes:
        for objection in fixer.objections_to(project, [change], fix):
            if not objection.is_about_grade:
                return f"the rename is refused because of {shown(change.path)}: {objection.reason}"
    return None
