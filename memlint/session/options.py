"""The options of a check. Each is declared here alone, and the command line is built from these declarations."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, get_args

from memlint.config.settings import FailOn, Settings
from memlint.core.kinds import MemoryKind


class Help(NamedTuple):
    """How the command line offers a field. One with neither a `metavar` nor `choices` is a flag."""

    text: str
    metavar: str | None = None
    choices: Sequence[str] = ()


class Options(NamedTuple):
    fix: Annotated[bool, Help("Make the safe repairs, which change markup and never what the text says.")] = False
    unsafe_fixes: Annotated[bool, Help("With --fix or --diff, also make those that move text.")] = False
    diff: Annotated[bool, Help("Show the repairs as a patch, and write nothing.")] = False
    select: Annotated[frozenset[str], Help("Report only these rules, codes or variants.", "RULE,...")] = frozenset()
    ignore: Annotated[frozenset[str], Help("Leave out these rules, codes or variants.", "RULE,...")] = frozenset()
    notes: Annotated[bool, Help("List notes, and let --fix repair them.")] = False
    fail_on: Annotated[
        FailOn | None, Help("The least severity that exits with 1.  [default: error]", choices=get_args(FailOn))
    ] = None
    schema: Annotated[str | None, Help("Check against this schema. It makes a plain folder a mem.", "PIN|DIR")] = None
    kind: Annotated[Sequence[MemoryKind] | None, Help("Report only on entities of these kinds.", "KIND,...")] = None
    tracked: Annotated[bool, Help("Count files that git does not track as absent.")] = False
    since: Annotated[str | None, Help("Hide the findings that this git revision already had.", "REF")] = None
    baseline: Annotated[str | None, Help("Hide the findings that this file records.", "FILE")] = None
    write_baseline: Annotated[str | None, Help("Record today's findings in this file.", "FILE")] = None
    stdin_filename: Annotated[str | None, Help("Check standard input as the text of this file.", "FILE")] = None
    no_cache: Annotated[bool, Help("Neither read nor write the cache.")] = False
    config: Annotated[str | None, Help("Take the settings from this file, not the nearest one.", "FILE")] = None

    @property
    def repairs(self) -> bool:
        """Whether repairs are worked out. They reach the disk only if `writes` holds too."""
        return self.fix or self.diff

    @property
    def writes(self) -> bool:
        return self.fix and not self.diff and not self.stdin_filename

    def applied_to(self, settings: Settings) -> Settings:
        """The settings, as the options change them."""
        return settings._replace(
            select=self.select or settings.select,
            ignore=(settings.ignore - self.select) | self.ignore,
            fail_on=self.fail_on or settings.fail_on,
            baseline=None if self.write_baseline else self.baseline or settings.baseline,
            baseline_place=None if self.baseline else settings.baseline_place,
        )


DEFAULTS = Options()
