"""Rows that the engine drops or objects to once it knows their targets."""

from collections.abc import Iterator

from memlint.checks.graph.context import Context
from memlint.checks.graph.remedies import for_missing_target
from memlint.checks.graph.targets import Remedy
from memlint.checks.renaming import rename_command
from memlint.checks.vocabulary import inverse_of, unknown_relation_help, who_may_write
from memlint.checks.wording import did_you_mean, either, grant_advice
from memlint.core.findings import Fault, Related, quote
from memlint.core.names import same_name, similar
from memlint.entity import ids
from memlint.entity.model import Row
from memlint.entity.tree import Tree
from memlint.graph.cycles import Cycle
from memlint.graph.graph import Node, Verdict
from memlint.graph.moves import linkable_path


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


def _invalid(tree: Tree, node: Node, row: Row, reason: str, why: str, remedy: Remedy) -> Fault:
    recovery = {"kind": "remove_explicit_relation", "source_id": node.id, "target_id": row.target, "rel_type": row.type}
    return tree.fault(
        (row.start, row.link_end),
        f"the engine drops {quote(tree.source((row.start, row.link_end)))}: {why}",
        help=remedy.help,
        code="PARSED_RELATION_INVALID",
        details={
            "entity_id": node.id,
            "rel_type": row.type,
            "target": row.target,
            "reason": reason,
            "origin": "readonly" if node.mem.read_only else "writable",
            "recovery": None if node.mem.read_only else recovery,
        },
        fix=remedy.fix,
        suggestions=remedy.suggestions,
        dropped=True,
        stake=tree.source(row.span),
    )


def _explain(tree: Tree, row: Row, verdict: Verdict, context: Context) -> tuple[str, Remedy]:
    """Why the row is invalid, and what to do."""
    graph = context.graph
    if verdict.reason == "grammar":
        return "a target's name may have only small letters, digits, `-` and `/`", _bad_target(tree, row, context)
    allowed = graph.allowed_types(context.node, row.target)
    other = graph.nodes.get(row.target)

    def may_be_written(rel_type: str) -> bool:
        if not other or other.mem.read_only:
            return False
        return graph.is_granted(other, tree.id) and not graph.verdict(other, rel_type, tree.id).reason

    help, like = unknown_relation_help(tree, row.type, row.target, allowed, may_be_written)
    if relation := verdict.relation:
        if relation.source_types and tree.parsed.type not in relation.source_types:
            if not tree.typed:
                help = f"give the entity the type {either(relation.source_types)}, or else {help}"
            return who_may_write(row.type, relation.source_types), Remedy(help)
        found = quote(other.summary.type if other else "")
        why = f"`{row.type}` may point only at the type {either(relation.target_types)}, and not at {found}"
        return why, Remedy(help)
    why = f"{tree.schema.pin} declares no {quote(row.type)}"
    if verdict.reason != "unknown_rel_type":
        why += f" into a mem of the schema `{graph.mems[ids.mem_of(row.target)].schema.name}`"
        help += ", or declare it under `cross_mem_relationships`"
    if same := same_name(row.type, allowed):
        fix = tree.fix(f"change it to `{same}`", (row.type_span, same), safe=True)
        return why, Remedy(fix.title, fix)
    return why, Remedy(help, None, (tree.fix(f"change it to `{like}`", (row.type_span, like)),) if like else ())


def _bad_target(tree: Tree, row: Row, context: Context) -> Remedy:
    if row.target in context.graph.nodes:
        command = rename_command("entity", row.target, linkable_path(ids.path_of(row.target)))
        return Remedy(f"rename the target with its links: run {command}")
    return for_missing_target(tree, [], [row], context, "write the name of the target's file, without `.md`")


def _cycle(tree: Tree, node: Node, row: Row, cycle: Cycle, context: Context) -> Fault:
    why = "it points at its own entity" if cycle.length == 1 else f"it closes a cycle of {cycle.length} entities"
    help = f"{'correct its target' if cycle.length == 1 else 'delete the row that is wrong'}, or use another type"
    fault = _invalid(tree, node, row, "cycle", f"{why}, which no `{row.type}` row may do", Remedy(help))
    return fault._replace(related=tuple(_other_rows(cycle, context)))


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
        help=f"{grant_advice(tree.mem, other)}, or delete the row",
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
    like = None if inverse_of(row.type, verdict.vocabulary) else similar(row.type, verdict.vocabulary)
    return tree.fault(
        (row.type_start, row.type_end),
        f"{tree.schema.pin} declares no {quote(row.type)}, and the engine keeps the row only as the schema is open",
        help=did_you_mean(like, "declare it in the schema"),
        suggestions=[tree.fix(f"change it to `{like}`", (row.type_span, like))] if like else [],
        code="UNDECLARED_RELATIONSHIP_OPEN",
        details={"rel_type": row.type},
    )
