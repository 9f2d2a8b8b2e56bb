"""A ledger that holds a merge conflict, or is too large to read."""

from collections.abc import Iterator

from memlint.checks.ledger.acknowledgements import has_too_many_stale
from memlint.checks.ledger.context import Context
from memlint.core import limits
from memlint.core.findings import Fault
from memlint.entity.conflicts import find_conflicts, find_markers
from memlint.workspace.ledgers import Ledger


def over_limit(ledger: Ledger, context: Context) -> Iterator[Fault]:
    if ledger.excess:
        help = "move its oldest lines to a file outside `.memstead`"
        yield ledger.document.fault((0, 0), f"this ledger {ledger.excess}, so it is not read", help=help)
    elif has_too_many_stale(ledger, context):
        message = f"this ledger has over {limits.FINDINGS_IN_A_FILE:,} stale acknowledgements, too many to report"
        help = "run `memstead health --strict` to list them, and withdraw them with `memstead check`"
        yield ledger.document.fault((0, 0), message, help=help)


def merge_conflict(ledger: Ledger, context: Context) -> Iterator[Fault]:
    document = ledger.document
    markers = find_markers(document.text)
    if conflicts := list(find_conflicts(document.text, markers)):
        from memlint.checks.conflicts import ledger_fix

        yield document.fault(
            (conflicts[0].span[0], conflicts[-1].span[1]),
            "the engine's ledger holds a merge conflict, and so its history is out of order",
            help="keep the lines of both sides; after `memlint merge --install`, git does that by itself",
            fix=ledger_fix(document, conflicts),
        )
    elif markers:
        cuts = (((marker.start(), min(marker.end() + 1, len(document.text))), "") for marker in markers)
        is_fixable = len(markers) <= limits.FIXES_IN_A_FILE
        yield document.fault(
            document.line_span(markers[0].start()),
            "this marker is left over from a merge conflict in the engine's ledger",
            help="delete the markers",
            fix=document.fix("delete the markers", *cuts, safe=True) if is_fixable else None,
        )
