"""Links and rows whose target is missing, and links that lack their row."""

from collections.abc import Iterator

from memlint.checks.graph.context import Context
from memlint.checks.graph.remedies import for_missing_target, what_became_of
from memlint.checks.graph.targets import Meant, Remedy, retarget
from memlint.checks.renaming import rename_command
from memlint.checks.wording import grant_advice, to_type, use_one_of
from memlint.core.findings import Fault, Fix, Related, Span, quote
from memlint.entity import ids
from memlint.entity.model import Link, Row
from memlint.entity.tree import Tree
from memlint.entity.writing import row_text
from memlint.graph.graph import Graph, Node
from memlint.graph.moves import linkable_path

# A finding lists no more other places or entities than this, so that output stays linear.
_MOST = 100


def dangling_link(tree: Tree, context: Context) -> Iterator[Fault]:
    for target, (links, rows) in tree.references.items():
        if links and _dangles(target, links, context):
            yield _dangling_link(tree, links, rows, context)


def dangling_relation(tree: Tree, context: Context) -> Iterator[Fault]:
    # A link's finding stands for the rows to its target too, unless it is acknowledged and so fails nothing.
    links_are_told = (tree.id, "DANGLING_LINK_TARGET_MISSING") not in context.acknowledged
    for target, (links, rows) in tree.references.items():
        if links and links_are_told:
            continue
        if _dangles(target, links, context) and _leaves_stub(context.node, rows, context.graph):
            yield _dangling_relation(tree, rows, context)


def unrelated_link(tree: Tree, context: Context) -> Iterator[Fault]:
    excused = {tree.id, *(target for _, target in context.node.summary.meant_rows)}
    for target, (links, rows) in tree.references.items():
        if not rows and target not in excused and context.graph.loaded(target):
            yield _unrelated(tree, context.node, links, context.graph)


def nested_prefix(tree: Tree, context: Context) -> Iterator[Fault]:
    for target, (links, rows) in tree.references.items():
        if links and not context.graph.loaded(target) and _has_nested_prefix(context.node, target, context.graph):
            yield from _nested_prefix(tree, context.node, links, rows, context)


def unchecked_link(tree: Tree, context: Context) -> Iterator[Fault]:
    graph = context.graph
    if tree.id not in graph.first_unchecked:
        return
    uses = [(link.span, link.target) for link in tree.parsed.links]
    uses += [(row.link_span, row.target) for row in tree.parsed.rows]
    if graph.workspace.bare:
        where, help = "other mems, as this mem is in no workspace", "run memlint in a workspace that mounts them all"
    else:
        where, help = "the mems that `skip-mems` names", "run memlint without `skip-mems` where they are present"
    if first := min((span for span, target in uses if graph.is_unchecked(target)), default=None):
        yield tree.fault(first, f"memlint cannot check this or any other link into {where}", help=help)


def _dangles(target: str, links: list[Link], context: Context) -> bool:
    if not target or not context.graph.is_missing(target):
        return False
    return not (links and _has_nested_prefix(context.node, target, context.graph))


def _dangling_link(tree: Tree, links: list[Link], rows: list[Row], context: Context) -> Fault:
    first, graph = links[0], context.graph
    otherwise = "create the entity or remove the link; to show brackets as text, put them in backticks"
    # A row outside the grammar has a finding and a fix of its own.
    valid_rows = rows if ids.is_linkable(ids.path_of(first.target)) else []
    remedy = for_missing_target(tree, links, valid_rows, context, otherwise)
    return tree.fault(
        first.span,
        f"no entity has the id {quote(first.target, 200)}{_unmounted(first.target, graph)}"
        + what_became_of(first.target, context),
        help=remedy.help,
        code="DANGLING_LINK_TARGET_MISSING",
        details=_details(tree, first.target, first.section),
        related=_other_uses(tree, links[1:], rows),
        fix=remedy.fix,
        suggestions=remedy.suggestions,
        stake=_with_relations(tree, first.span, rows),
        stands_for=["dangling-relation"] if _leaves_stub(context.node, rows, graph) else [],
    )


def _with_relations(tree: Tree, link: Span, rows: list[Row]) -> str:
    """A new relation to a missing target is a new fault. The row that the engine adds for a link is none."""
    types = {row.type for row in rows} - {tree.schema.manifest.alias_target_rel_type}
    return " ".join([tree.source(link), *sorted(types)])


def _leaves_stub(node: Node, rows: list[Row], graph: Graph) -> bool:
    """Whether the engine reports the rows' missing target. A name outside the grammar is just an invalid row."""
    if not rows:
        return False
    reasons = {graph.verdict(node, row.type, row.target).reason for row in rows}
    mem = graph.mems.get(ids.mem_of(rows[0].target))
    if not mem:
        return None in reasons
    return not mem.read_only and "grammar" not in reasons


def _dangling_relation(tree: Tree, rows: list[Row], context: Context) -> Fault:
    graph, target = context.graph, rows[0].target
    mem = graph.mems.get(ids.mem_of(target))
    otherwise = f"{'create the entity' if mem else 'mount the mem'} or delete the row"
    remedy = for_missing_target(tree, [], rows, context, otherwise)
    details = _details(tree, target, None)
    if mem:
        details["referrers"] = graph.stub_referrers.get(target, [])[:_MOST]
    return tree.fault(
        rows[0].link_span,
        f"no entity has the id {quote(target, 200)}{_unmounted(target, graph)}, so this row points at an empty stub"
        + what_became_of(target, context),
        help=remedy.help,
        code="UNRESOLVED_STUB" if mem else "DANGLING_RELATION_TARGET_MISSING",
        details=details,
        related=_other_uses(tree, [], rows[1:]),
        fix=remedy.fix,
        suggestions=remedy.suggestions,
        stake=_with_relations(tree, rows[0].link_span, rows),
    )


def _unrelated(tree: Tree, node: Node, links: list[Link], graph: Graph) -> Fault:
    target = links[0].target
    help, fix = _missing_row(tree, node, target, graph)
    return tree.fault(
        links[0].span,
        f"no row points at {quote(target, 200)}, so this link makes no relation in the engine's graph",
        help=help,
        code="DANGLING_LINK_NOT_RELATED",
        details=_details(tree, target, links[0].section),
        related=_other_uses(tree, links[1:], []),
        fix=fix,
    )


def _missing_row(tree: Tree, node: Node, target: str, graph: Graph) -> tuple[str, Fix | None]:
    """The help and the fix. Neither advises a row that the engine would drop."""
    if not ids.is_linkable(ids.path_of(target)):
        command = rename_command("entity", target, linkable_path(ids.path_of(target)))
        return f"no row can point at that name, so first run {command}", None
    if not graph.is_granted(node, target):
        return f"remove the link, or {grant_advice(tree.mem, ids.mem_of(target))} and then add a row", None
    allowed = graph.allowed_types(node, target)
    plain = [name for name in allowed if graph.verdict(node, name, target).description != "required"]
    alias, link = tree.schema.manifest.alias_target_rel_type, ids.link_to(target, tree.mem)
    if alias and alias in plain:
        from memlint.checks import repairs

        row = row_text(alias, link)
        additions = repairs.add_rows(tree, row)
        fix = tree.fix("add the row", *additions, safe=True) if additions else None
        return f"add {to_type(row)} under `## Relationships`", fix
    if not allowed:
        return "remove the link or put it in backticks, since the schema allows no relation to that entity", None
    example = row_text(plain[0], link) if plain else f"{row_text(allowed[0], link)} — why"
    return f"add a row under `## Relationships`, such as {to_type(example)}; for its type, {use_one_of(allowed)}", None


def _has_nested_prefix(node: Node, target: str, graph: Graph) -> bool:
    """Whether the link's prefix is the last part of a mount's name, as it is after a mem was renamed."""
    prefix = ids.mem_of(target)
    if not target or prefix == node.mem.name:
        return False
    if graph.is_unchecked(target) and not graph.loaded(f"{node.mem.name}--{ids.path_of(target)}"):
        return False
    return any(prefix == name.rpartition("-")[2] for name in (*graph.mems, *graph.workspace.absent))


def _nested_prefix(tree: Tree, node: Node, links: list[Link], rows: list[Row], context: Context) -> Iterator[Fault]:
    graph, target = context.graph, links[0].target
    prefix, path = ids.mem_of(target), ids.path_of(target)
    # The engine looks while it loads, so it sees only the mems that are mounted earlier.
    earlier = list(graph.mems)[: list(graph.mems).index(node.mem.name)]
    hits = [id for mem in earlier if graph.loaded(id := f"{mem}--{path}")]
    hits = hits or [id for id in [f"{node.mem.name}--{path}"] if graph.loaded(id)]
    candidate = hits[0] if len(hits) == 1 else None
    mounted = prefix in graph.mems or prefix in graph.workspace.absent
    otherwise = "write the mem's full name and an entity that it has, as in `[[mem:name]]`"
    remedy = (
        for_missing_target(tree, links, rows, context, otherwise) if graph.is_missing(target) else Remedy(otherwise)
    )
    if candidate and candidate != node.id and context.names.may_link(node, candidate):
        # The prefix is evidence only for a mem whose name ends in it.
        is_sure = ids.mem_of(candidate).rpartition("-")[2] == prefix
        spans = [link.span for link in links], [row.link_span for row in rows]
        remedy = retarget(tree, Meant(candidate, "place" if is_sure else "likeness"), *spans, otherwise)
    cause = f"`{prefix}` has no such entity" if mounted else f"`{prefix}` is only the end of a mem's name"
    for link in reversed({link.section: link for link in reversed(links)}.values()):
        yield tree.fault(
            link.span,
            f"the engine resolves this link to {quote(target, 200)}, and {cause}",
            help=remedy.help,
            code="SUSPICIOUS_NESTED_PREFIX",
            details={
                "from": tree.id,
                "resolved_id": target,
                "candidate_target": candidate,
                "section": link.section,
                "target_mem": prefix,
                "prefix_mounted": mounted,
            },
            related=_other_uses(tree, [], rows),
            fix=remedy.fix,
            suggestions=remedy.suggestions,
            stands_for=["dangling-link"] if graph.is_missing(target) else [],
        )


def _unmounted(target: str, graph: Graph) -> str:
    mem = ids.mem_of(target)
    return "" if mem in graph.mems else f" (no mem {quote(mem)} is mounted)"


def _details(tree: Tree, target: str, section: str | None) -> dict[str, object]:
    return {"from": tree.id, "target_id": target, "target_path": ids.path_of(target), "section": section}


def _other_uses(tree: Tree, links: list[Link], rows: list[Row]) -> list[Related]:
    return [
        *(tree.related(link.span, "another link to it") for link in links[:_MOST]),
        *(tree.related((row.start, row.link_end), "a row that points at it") for row in rows[:_MOST]),
    ]
