"""A file of a merge that is too large to be checked for losses."""

from collections.abc import Iterator
from typing import NamedTuple

from memlint.checks.history.losses import Outcome, is_merge_by_lines
from memlint.core.findings import Fault


class Unchecked(NamedTuple):
    outcome: Outcome
    reason: str


def over_limit(unchecked: Unchecked) -> Iterator[Fault]:
    outcome = unchecked.outcome
    # Where git did not have to stop, its merge has every line that either side wrote.
    if not is_merge_by_lines(outcome.result, outcome.versions):
        yield outcome.document.fault(
            (0, 0),
            f"{outcome.name} may have lost a part of this file, which is not checked, as {unchecked.reason}",
            help="compare the file with both sides by hand, and then name it in the `exclude` setting or split it",
            stake=outcome.result,
        )
