"""Faults in the engine's ledgers, and the findings that they acknowledge."""

from collections.abc import Callable, Iterator

from memlint.checks.file import conflicts
from memlint.core.document import Document
from memlint.core.findings import Finding, Fix, quote
from memlint.entity import ids
from memlint.entity.conflicts import Conflict, find_conflicts, find_markers
from memlint.graph.graph import Graph, Node
from memlint.workspace.ledgers import Ledgers, records, time_of

# Findings of ours that stand for one of the engine's under another code.
_STANDS_FOR = {
    "SELF_LINK_IGNORED": "DANGLING_LINK_NOT_RELATED",
    "SUSPICIOUS_NESTED_PREFIX": "DANGLING_LINK_TARGET_MISSING",
}


def ledger_conflicts(location: str, content: bytes) -> Iterator[Finding]:
    document = Document(location, content.decode("utf-8-sig", "replace"))
    markers = find_markers(document.text)
    whole = list(find_conflicts(document.text, markers))
    for conflict in whole:
        yield document.finding(
            "merge-conflict",
            conflict.span,
            "the engine's ledger holds a merge conflict, and so its history is out of order",
            help="keep the lines of both sides; `*.jsonl merge=union` in .gitattributes has git do that",
            fix=_both_sides(document, conflict),
        )
    if markers and not whole:
        lines = [(marker.start(), min(marker.end() + 1, len(document.text))) for marker in markers]
        spare = "\n".join(marker[0] for marker in markers)
        yield document.finding(
            "merge-conflict",
            document.line_span(markers[0].start()),
            "this marker is left over from a merge conflict in the engine's ledger",
            help="delete the markers",
            fix=document.fix("delete the markers", *((line, "") for line in lines), safe=True, spare=spare),
        )


def _both_sides(document: Document, conflict: Conflict) -> Fix | None:
    lines = [line for line in conflict.union() if line.strip()]
    times = [time for line in lines for _, record in records(line) if (time := time_of(record)) is not None]
    if len(times) != len(lines):
        return None
    ordered = [line for _, line in sorted(zip(times, lines, strict=True), key=lambda pair: pair[0])]
    return conflicts.resolution(document, conflict, "keep both sides, in time order", ordered, safe=True, spare="")


def acknowledge(finding: Finding, ledgers: Ledgers) -> Finding:
    """The finding as a note, if the ledger acknowledges it."""
    # The engine counts a stub's finding as the stub's own.
    entity = finding.details["target_id"] if finding.code == "UNRESOLVED_STUB" else finding.entity
    if not (check := ledgers.acknowledgements.get((entity or "", finding.code or ""))):
        return finding
    where = ledgers.checks_file.related(check.span, "acknowledged here")
    return finding._replace(severity="note", related=(*finding.related, where))


def stale_acknowledgements(
    graph: Graph, ledgers: Ledgers, findings_of: Callable[[Node], list[Finding]]
) -> Iterator[Finding]:
    for (entity, code), check in ledgers.acknowledgements.items():
        if _may_stand(entity, code, graph, findings_of):
            continue
        yield ledgers.checks_file.finding(
            "stale-acknowledgement",
            check.span,
            f"this acknowledges {code} of {quote(entity, 200)}, which no longer occurs, so `health --strict` fails",
            help="withdraw it: record a check of the same finding with the verdict `ok`, using `memstead check`",
            code="STALE_ACKNOWLEDGEMENT",
            details={"entity": entity, "condition": code},
        )


def _may_stand(entity: str, code: str, graph: Graph, findings_of: Callable[[Node], list[Finding]]) -> bool:
    """Whether the engine still has the finding, or another fault keeps that from being known."""
    node = graph.nodes.get(entity)
    if node is None:
        is_stub = code == "UNRESOLVED_STUB" and entity in graph.stub_referrers and ids.mem_of(entity) in graph.mems
        return is_stub or not graph.is_missing(entity)
    summary = node.summary
    if code == "UNRESOLVED_STUB":
        return summary.state == "refused"
    if summary.state != "typed" or node.mem.read_only or summary.meant_rows:
        return True
    targets = [*summary.loose_links, *(target for _, target, _ in summary.rows)]
    if code.startswith("DANGLING") and any(not graph.loaded(id) and not graph.is_missing(id) for id in targets):
        return True
    codes = {finding.code or "" for finding in findings_of(node)}
    if any(target == entity for _, target in graph.edges(node)):
        codes.discard("SELF_LINK_IGNORED")
    if code == "DANGLING_LINK_NOT_RELATED" and "PARSED_RELATION_INVALID" in codes:
        return True
    return code in codes or code in {_STANDS_FOR.get(found) for found in codes}
