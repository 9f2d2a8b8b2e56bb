"""Rows that the engine drops or objects to once it knows their targets."""

from collections.abc import Iterator

from memlint.checks.graph import descriptions, targets
from memlint.checks.graph.context import Context
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Fix, Related, backticked, quote
from memlint.core.suggest import nearest
from memlint.core.words import keeps_words
from memlint.entity import ids
from memlint.entity.model import Row
from memlint.graph.cycles import Cycle
from memlint.graph.graph import Node, Verdict, fits


def check_rows(subject: Subject, node: Node, context: Context) -> Iterator[Finding]:
    graph = context.graph
    cycles, reported = graph.cycles.get(node.id, {}), set()
    for row in subject.parsed.rows:
        verdict, edge = graph.verdict(node, row.type, row.target), (row.target, row.type)
        yield from descriptions.check_description(subject, row, verdict)
        if verdict.reason:
            yield _invalid(subject, node, row, verdict.reason, *_explain(subject, row, verdict, context))
        elif edge in cycles:
            if edge not in reported:
                yield _cycle(subject, node, row, cycles[edge], context)
            reported.add(edge)
        else:
            if not graph.is_granted(node, row.target):
                yield _ungranted(subject, row)
            if verdict.relation is None:
                yield _undeclared(subject, row, verdict)


def _invalid(subject: Subject, node: Node, row: Row, reason: str, why: str, help: str, fix: Fix | None) -> Finding:
    recovery = {"kind": "remove_explicit_relation", "source_id": node.id, "target_id": row.target, "rel_type": row.type}
    return subject.finding(
        "invalid-relation",
        (row.start, row.link_end),
        f"the engine drops {quote(subject.source((row.start, row.link_end)))}: {why}",
        help=help,
        code="PARSED_RELATION_INVALID",
        details={
            "entity_id": node.id,
            "rel_type": row.type,
            "target": row.target,
            "reason": reason,
            "origin": "readonly" if node.mem.read_only else "writable",
            "recovery": None if node.mem.read_only else recovery,
        },
        fix=fix,
        dropped=True,
    )


def _explain(subject: Subject, row: Row, verdict: Verdict, context: Context) -> tuple[str, str, Fix | None]:
    """Why the row is invalid, the help, and the fix."""
    if verdict.reason == "grammar":
        return _bad_target(subject, row, context)
    other = context.graph.nodes.get(row.target)
    source_type, target_type = subject.parsed.type, other.summary.type if other else ""
    fitting = [
        name
        for name, relation in verdict.vocabulary.items()
        if name != "_default" and fits(relation, source_type, target_type)
    ]
    choices = f"use one of {backticked(sorted(fitting))}" if fitting else "delete the row"
    if relation := verdict.relation:
        end, allowed, found = "points only at", relation.target_types, target_type
        if relation.source_types and source_type not in relation.source_types:
            end, allowed, found = "starts only at", relation.source_types, source_type
        return f"`{row.type}` {end} {backticked(allowed)}, not at {quote(found)}", choices, None
    why = f"{subject.schema.pin} declares no {quote(row.type)}"
    if verdict.reason != "unknown_rel_type":
        why += f" into a mem of the schema `{context.graph.mems[ids.mem_of(row.target)].schema.name}`"
        choices += ", or declare it under `cross_mem_relationships`"
    # A type that the schema knows is no slip, although it may not cross into the other mem.
    if row.type in subject.schema.relations or not (name := nearest(row.type, fitting)):
        return why, choices, None
    fix = subject.fix(
        f"change it to `{name}`",
        ((row.type_start, row.type_end), name),
        safe=keeps_words(row.type, name) and keeps_words(name, row.type),
    )
    return why, f"change it to `{name}`", fix


def _bad_target(subject: Subject, row: Row, context: Context) -> tuple[str, str, Fix | None]:
    why = "a target's name has only small letters, digits, `-` and `/`"
    span = row.link_span
    if row.target in context.graph.nodes:
        return why, "rename the target's file, and then this link", None
    if not (meant := context.names.meant(subject, subject.source(span)[2:-2])):
        return why, "write the name of the target's file, without `.md`", None
    help = f"change it to `[[{ids.link_to(meant.id, subject.mem)}]]`"
    return why, help, targets.retarget(subject, meant, [], [span])


def _cycle(subject: Subject, node: Node, row: Row, cycle: Cycle, context: Context) -> Finding:
    why = "it points at its own entity" if cycle.length == 1 else f"it closes a cycle of {cycle.length} entities"
    help = f"{'correct its target' if cycle.length == 1 else 'delete the row that is wrong'}, or use another type"
    finding = _invalid(subject, node, row, "cycle", f"{why}, which `{row.type}` may not", help, None)
    return finding._replace(related=tuple(_other_rows(cycle, context)))


def _other_rows(cycle: Cycle, context: Context) -> Iterator[Related]:
    for source, edge in cycle.others:
        other = context.open(context.graph.nodes[source])
        if other and (row := next((row for row in other.parsed.rows if (row.target, row.type) == edge), None)):
            yield other.related((row.start, row.link_end), "the cycle runs through this row")


def _ungranted(subject: Subject, row: Row) -> Finding:
    other = ids.mem_of(row.target)
    return subject.finding(
        "ungranted-relation",
        row.link_span,
        f"the workspace grants no links from `{subject.mem}` to `{other}`, so the engine would not write this row",
        help=f'list `"{other}"` for `{subject.mem}` under `[cross_mem_links]` in workspace.toml, or delete the row',
        code="CROSS_MEM_EDGE_UNGRANTED",
        details={
            "from": subject.id,
            "target_id": row.target,
            "rel_type": row.type,
            "from_mem": subject.mem,
            "to_mem": other,
        },
    )


def _undeclared(subject: Subject, row: Row, verdict: Verdict) -> Finding:
    name = nearest(row.type, verdict.vocabulary)
    return subject.finding(
        "undeclared-relation",
        (row.type_start, row.type_end),
        f"{subject.schema.pin} declares no {quote(row.type)}, and the engine keeps the row only as the schema is open",
        help=f"change it to `{name}`, or declare it" if name else "declare it in the schema",
        code="UNDECLARED_RELATIONSHIP_OPEN",
        details={"rel_type": row.type},
    )
