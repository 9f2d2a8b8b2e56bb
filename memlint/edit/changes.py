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
