"""A ledger that holds a merge conflict, or is too large to read."""

from collections.abc import Iterator

from memlint.checks.file import conflicts
from memlint.checks.ledger.context import Context
from memlint.core.document import Document
from memlint.core.findings import Fault, Fix
from memlint.entity.conflicts import Conflict, find_conflicts, find_markers
from memlint.workspace.ledgers import Ledger, records, time_of


def over_limit(ledger: Ledger, context: Context) -> Iterator[Fault]:
    if ledger.excess:
        help = "move its oldest lines to a file outside `.memstead`"
        yield ledger.document.fault((0, 0), f"this ledger {ledger.excess}, so it is not read", help=help)


def merge_conflict(ledger: Ledger, context: Context) -> Iterator[Fault]:
    document = ledger.document
    markers = find_markers(document.text)
    whole = list(find_conflicts(document.text, markers))
    for conflict in whole:
        yield document.fault(
            conflict.span,
            "the engine's ledger holds a merge conflict, and so its history is out of order",
            help="keep the lines of both sides; `*.jsonl merge=union` in .gitattributes has git do that",
            fix=_both_sides(document, conflict),
        )
    if markers and not whole:
        lines = [(marker.start(), min(marker.end() + 1, len(document.text))) for marker in markers]
        yield document.fault(
            document.line_span(markers[0].start()),
            "this marker is left over from a merge conflict in the engine's ledger",
            help="delete the markers",
            fix=document.fix("delete the markers", *((line, "") for line in lines), safe=True),
        )


def _both_sides(document: Document, conflict: Conflict) -> Fix | None:
    lines = [line for line in conflict.union() if line.strip()]
    times = [time for line in lines for _, record in records(line) if (time := time_of(record)) is not None]
    if len(times) != len(lines):
        return None
    ordered = [line for _, line in sorted(zip(times, lines, strict=True), key=lambda pair: pair[0])]
    return conflicts.resolution(document, conflict, "keep both sides, in time order", ordered, safe=True, spare="")
