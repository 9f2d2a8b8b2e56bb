"""What one run of `memlint check` is asked to do, and what comes of it."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memlint.config.settings import FailOn, Settings
from memlint.core.findings import Finding
from memlint.core.kinds import MemoryKind

if TYPE_CHECKING:
    from memlint.edit.changes import Change
    from memlint.project.project import Project


class Request(NamedTuple):
    paths: Sequence[str]
    config: str | None = None
    schema: str | None = None
    select: frozenset[str] | None = None
    ignore: frozenset[str] = frozenset()
    kinds: Sequence[MemoryKind] | None = None
    notes: bool = False
    fail_on: FailOn | None = None
    tracked: bool = False
    since: str | None = None
    baseline: str | None = None
    write_baseline: str | None = None
    # Repairs are made in memory, and reach the disk only with `write`.
    fix: bool = False
    unsafe_fixes: bool = False
    write: bool = False
    # Unsaved text that stands in for the one path.
    text: bytes | None = None
    cache: bool = True
    parallel: bool = True
    progress: Callable[[int, int], None] | None = None

    def over(self, settings: Settings) -> Settings:
        """The settings, as the options change them."""
        return settings._replace(
            select=settings.select if self.select is None else self.select,
            ignore=settings.ignore.difference(self.select or ()) | self.ignore,
            fail_on=self.fail_on or settings.fail_on,
            baseline=None if self.write_baseline else self.baseline or settings.baseline,
        )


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
        # Lines for standard error.
        self.messages: list[str] = []
        # Held so that the command can exit without freeing a large graph object by object.
        self.projects: list[Project] = []

    @property
    def fixed(self) -> int:
        return sum(change.fixed for change in self.changes)
