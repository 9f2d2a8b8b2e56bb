"""What comes of one run of `memlint check`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from memlint.core.findings import Finding

if TYPE_CHECKING:
    from memlint.edit.changes import Change
    from memlint.session.session import Session


class Result:
    def __init__(self) -> None:
        # Sorted by path, line and column; notes included.
        self.findings: list[Finding] = []
        self.failed = False
        self.files = 0
        self.mems = 0
        # The schema packages that were checked outside any workspace.
        self.packages = 0
        self.roots: list[str] = []
        # The number of findings that a baseline or a revision already had.
        self.hidden = 0
        # The repairs that stand: those written, or all of them if none was to be written.
        self.changes: list[Change] = []
        # The files whose findings have fixes that `--fix` would not write.
        self.unfixable: set[str] = set()
        # Whether the findings rest on repairs that could not be written.
        self.is_ahead_of_disk = False
        # The files that wait for `git add`, and in which nothing is left to merge.
        self.settled: set[str] = set()
        # Sentences for the summary: what was passed over and why, and what follows from the repairs.
        self.remarks: list[str] = []
        # Lines for standard error.
        self.messages: list[str] = []
        # Held so that the command can exit without freeing a large graph object by object.
        self.sessions: list[Session] = []

    def remark(self, sentences: Iterable[str]) -> None:
        """Several workspaces can have the same to say."""
        self.remarks = list(dict.fromkeys([*self.remarks, *sentences]))

    @property
    def fixed(self) -> int:
        return sum(change.fixed for change in self.changes)
