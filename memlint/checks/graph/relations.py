"""Rows that the engine drops or objects to once it knows their targets."""

from collections.abc import Iterator

from memlint.checks.graph import targets
from memlint.checks.graph.context import Context
from memlint.core.findings import Fault, Fix, Related, backticked, quote
from memlint.core.suggest import nearest
from memlint.core.words import keeps_words
from memlint.entity import ids
from memlint.entity.model import Row
from memlint.entity.tree import Tree
from memlint.graph.cycles import Cycle
from memlint.graph.graph import Node, Verdict, fits


def invalid_relation(tree: Tree, context: Context) -> Iterator[Fault]:
    node = context.node
    # The engine warns once of an edge that closes a cycle, however many rows give it.
    cycles = dict(context.graph.cycles.get(node.id, {}))
    for row in tree.parsed.rows:
        verdict = context.graph.verdict(node, row.type, row.target)
        if verdict.reason:
            yield _invalid(tree, node, row, verdict.reason, *_explain(tree, row, verdict, context))
        elif cycle := cycles.pop((row.target, row.type), None):
            yield _cycle(tree, node, row, cycle, context)


def ungranted_relation(tree: Tree, context: Context) -> Iterator[Fault]:
    for row, _ in _surviving_rows(tree, context):
        if not context.graph.is_granted(context.node, row.target):
            yield _ungranted(tree, row)


def undeclared_relation(tree: Tree, context: Context) -> Iterator[Fault]:
    for row, verdict in _surviving_rows(tree, context):
        if verdict.relation is None:
            yield _undeclared(tree, row, verdict)


def _surviving_rows(tree: Tree, context: Context) -> Iterator[tuple[Row, Verdict]]:
    for row in tree.parsed.rows:
        if context.graph.keeps(context.node, row.type, row.target):
            yield row, context.graph.verdict(context.node, row.type, row.target)


def _invalid(tree: Tree, node: Node, row: Row, reason: str, why: str, help: str, fix: Fix | None) -> Fault:
    recovery = {"kind": "remove_explicit_relation", "source_id": node.id, "target_id": row.target, "rel_type": row.type}
    return tree.fault(
        (row.start, row.link_end),
        f"the engine drops {quote(tree.source((row.start, row.link_end)))}: {why}",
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


def _explain(tree: Tree, row: Row, verdict: Verdict, context: Context) -> tuple[str, str, Fix | None]:
    """Why the row is invalid, the help, and the fix."""
    if verdict.reason == "grammar":
        return _bad_target(tree, row, context)
    other = context.graph.nodes.get(row.target)
    source_type, target_type = tree.parsed.type, other.summary.type if other else ""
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
    why = f"{tree.schema.pin} declares no {quote(row.type)}"
    if verdict.reason != "unknown_rel_type":
        why += f" into a mem of the schema `{context.graph.mems[ids.mem_of(row.target)].schema.name}`"
        choices += ", or declare it under `cross_mem_relationships`"
    # A type that the schema knows is no slip, although it may not cross into the other mem.
    if row.type in tree.schema.relations or not (name := nearest(row.type, fitting)):
        return why, choices, None
    fix = tree.fix(
        f"change it to `{name}`",
        ((row.type_start, row.type_end), name),
        safe=keeps_words(row.type, name) and keeps_words(name, row.type),
    )
    return why, f"change it to `{name}`", fix


def _bad_target(tree: Tree, row: Row, context: Context) -> tuple[str, str, Fix | None]:
    why = "a target's name has only small letters, digits, `-` and `/`"
    span = row.link_span
    if row.target in context.graph.nodes:
        return why, "rename the target's file, and then this link", None
    if not (meant := context.names.meant(tree, tree.source(span)[2:-2])):
        return why, "write the name of the target's file, without `.md`", None
    help = f"change it to `[[{ids.link_to(meant.id, tree.mem)}]]`"
    return why, help, targets.retarget(tree, meant, [], [span])


def _cycle(tree: Tree, node: Node, row: Row, cycle: Cycle, context: Context) -> Fault:
    why = "it points at its own entity" if cycle.length == 1 else f"it closes a cycle of {cycle.length} entities"
    help = f"{'correct its target' if cycle.length == 1 else 'delete the row that is wrong'}, or use another type"
    finding = _invalid(tree, node, row, "cycle", f"{why}, which `{row.type}` may not", help, None)
    return finding._replace(related=tuple(_other_rows(cycle, context)))


def _other_rows(cycle: Cycle, context: Context) -> Iterator[Related]:
    for source, edge in cycle.others:
        other = context.open(context.graph.nodes[source])
        if other and (row := next((row for row in other.parsed.rows if (row.target, row.type) == edge), None)):
            yield other.related((row.start, row.link_end), "the cycle runs through this row")


def _ungranted(tree: Tree, row: Row) -> Fault:
    other = ids.mem_of(row.target)
    return tree.fault(
        row.link_span,
        f"the workspace grants no links from `{tree.mem}` to `{other}`, so the engine would not write this row",
        help=f'list `"{other}"` for `{tree.mem}` under `[cross_mem_links]` in workspace.toml, or delete the row',
        code="CROSS_MEM_EDGE_UNGRANTED",
        details={
            "from": tree.id,
            "target_id": row.target,
            "rel_type": row.type,
            "from_mem": tree.mem,
            "to_mem": other,
        },
    )


def _undeclared(tree: Tree, row: Row, verdict: Verdict) -> Fault:
    name = nearest(row.type, verdict.vocabulary)
    return tree.fault(
        (row.type_start, row.type_end),
        f"{tree.schema.pin} declares no {quote(row.type)}, and the engine keeps the row only as the schema is open",
        help=f"change it to `{name}`, or declare it" if name else "declare it in the schema",
        code="UNDECLARED_RELATIONSHIP_OPEN",
        details={"rel_type": row.type},
    )
