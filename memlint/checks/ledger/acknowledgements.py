"""The findings that the ledger of checks acknowledges, and acknowledgements whose finding is gone."""

from collections.abc import Callable, Iterator
from itertools import islice

from memlint.checks.ledger.context import Context
from memlint.core import limits
from memlint.core.findings import Fault, Finding, quote
from memlint.entity import ids
from memlint.graph.graph import Graph, Node
from memlint.workspace.ledgers import CHECKS, Check, Ledger, Ledgers

# Findings of ours that stand for one of the engine's under another code.
_STANDS_FOR = {
    "SELF_LINK_IGNORED": "DANGLING_LINK_NOT_RELATED",
    "SUSPICIOUS_NESTED_PREFIX": "DANGLING_LINK_TARGET_MISSING",
}
# The format of a section that one of these has cut short is not judged.
_HIDE_A_SECTION = ("duplicate-heading", "malformed-heading", "unterminated-fence")


def acknowledge(finding: Finding, ledgers: Ledgers) -> Finding:
    """The finding as a note, if the ledger acknowledges it."""
    # The engine counts a stub's finding as the stub's own.
    entity = finding.details["target_id"] if finding.code == "UNRESOLVED_STUB" else finding.entity
    if not (check := ledgers.acknowledgements.get((entity or "", finding.code or ""))):
        return finding
    where = ledgers.checks_file.related(check.span, "acknowledged here")
    return finding._replace(severity="note", related=(*finding.related, where))


def stale_acknowledgement(ledger: Ledger, context: Context) -> Iterator[Fault]:
    if has_too_many_stale(ledger, context):
        return
    for entity, code, check in _stale(ledger, context):
        yield ledger.document.fault(
            check.span,
            f"this acknowledges {code} of {quote(entity, 200)}, which no longer occurs, so `health --strict` fails",
            help="withdraw it: record a check of the same finding with the verdict `ok`, using `memstead check`",
            code="STALE_ACKNOWLEDGEMENT",
            details={"entity": entity, "condition": code},
        )


def has_too_many_stale(ledger: Ledger, context: Context) -> bool:
    """Whether `over-limit` is reported in their place."""
    return any(islice(_stale(ledger, context), limits.FINDINGS_IN_A_FILE, None))


def _stale(ledger: Ledger, context: Context) -> Iterator[tuple[str, str, Check]]:
    if ledger.path != CHECKS:
        return
    for (entity, code), check in context.ledgers.acknowledgements.items():
        if not _may_stand(entity, code, context.graph, context.findings_of):
            yield entity, code, check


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
    targets = summary.targets
    if code.startswith("DANGLING") and any(not graph.loaded(id) and not graph.is_missing(id) for id in targets):
        return True
    if code == "SECTION_FORMAT_VIOLATION" and any(one.rule in _HIDE_A_SECTION for one in summary.findings):
        return True
    codes = {finding.code or "" for finding in findings_of(node)}
    if any(target == entity for _, target in graph.edges(node)):
        codes.discard("SELF_LINK_IGNORED")
    if code == "DANGLING_LINK_NOT_RELATED" and "PARSED_RELATION_INVALID" in codes:
        return True
    return code in codes or code in {_STANDS_FOR.get(found) for found in codes}
