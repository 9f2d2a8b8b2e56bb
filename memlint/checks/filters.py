"""What becomes of findings once the whole graph is known: in a read-only mem, in a copy, and about a schema."""

from collections.abc import Iterable, Iterator

from memlint.checks.table import LOAD_WARNINGS, RULES
from memlint.core.findings import Finding, Related
from memlint.graph.graph import Graph, Node
from memlint.workspace.ledgers import Ledgers

_MOST_RELATED = 100


def for_entity(node: Node, graph_findings: Iterable[Finding], graph: Graph, ledgers: Ledgers) -> list[Finding]:
    """The findings of a file's summary and of the graph rules, as its place in the workspace lets them stand."""
    findings = [*node.summary.findings, *graph_findings]
    if graph.copy_at(node):
        findings = _for_a_copy(findings)
    if node.mem.read_only:
        return _for_read_only(findings)
    if node.mem.previous_schema:
        from memlint.checks.workspace.migration import with_rename_advice

        findings = [with_rename_advice(finding, node.mem, node.summary.type) for finding in findings]
    if not ledgers.acknowledgements:
        return findings
    from memlint.checks.ledger.acknowledgements import acknowledge

    return [acknowledge(finding, ledgers) for finding in findings]


def _for_read_only(findings: Iterable[Finding]) -> list[Finding]:
    """Someone else's mem cannot be repaired here, so only what the engine says of it, or may say, is passed on."""
    return [
        finding._replace(severity="warning", fix=None, suggestions=())
        for finding in findings
        if finding.code in LOAD_WARNINGS or finding.rule == "over-limit"
    ]


def _for_a_copy(findings: Iterable[Finding]) -> list[Finding]:
    """A copy is to be deleted and not repaired, so beside that only what the engine says of it is passed on."""
    kept = (finding for finding in findings if finding.code in LOAD_WARNINGS or _is_about_the_file(finding))
    return [finding._replace(fix=None, suggestions=()) for finding in kept]


def _is_about_the_file(finding: Finding) -> bool:
    return RULES[finding.rule].about_the_file or RULES[finding.rule].unread_file


def with_stranded(findings: Iterable[Finding], graph: Graph) -> Iterator[Finding]:
    """The workspace's findings, where one about a schema's heading shows the entities that have that heading."""
    for finding in findings:
        if finding.rule != "heading-roundtrip":
            yield finding
            continue
        nodes = (node for _, node in sorted(graph.nodes.items()) if node.mem.name == finding.details.get("mem"))
        places = [place for node in nodes for place in node.summary.stranded][:_MOST_RELATED]
        message = "the engine files this section under the catch-all"
        yield finding._replace(related=(*finding.related, *(Related(place, message) for place in places)))
