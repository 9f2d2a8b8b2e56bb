"""A change set: all that one command does to the user's files, worked out in memory before anything is written."""

from typing import NamedTuple


class Change(NamedTuple):
    """What becomes of one file. A change set is a list of these, sorted by path."""

    path: str
    # None for a file that is new.
    before: bytes | None
    # None for a file that is deleted.
    after: bytes | None
    # The number of findings that this repairs.
    fixed: int = 0
    # Where the file is afterwards, if it moves.
    moved_to: str | None = None


class ChangeSet:
    """Changes that are made one after the other, as one change for each file."""

    def __init__(self) -> None:
        # By the path that each file has now.
        self._changes: dict[str, Change] = {}

    def extend(self, changes: list[Change]) -> None:
        for change in changes:
            path = change.moved_to or change.path
            if earlier := self._changes.pop(change.path, None):
                moved_to = None if path == earlier.path else path
                change = Change(earlier.path, earlier.before, change.after, earlier.fixed + change.fixed, moved_to)
            self._changes[path] = change

    def origin(self, path: str) -> str:
        """Where a file was before any change."""
        return self._changes[path].path if path in self._changes else path

    def sorted(self) -> list[Change]:
        changes = (change for change in self._changes.values() if change.moved_to or change.before != change.after)
        return sorted(changes, key=lambda change: change.path)
