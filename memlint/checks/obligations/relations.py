"""Obligations on an entity's edges: that it has some, that they lead somewhere, and that they are not too many."""

from collections.abc import Iterator
from functools import partial

from memlint.checks.obligations.breach import Breach, declared_keys, either
from memlint.checks.obligations.scope import Scope, has_meant_row
from memlint.schema.model import MustReach, RequiredOutgoing, Signal


def required_outgoing(block: RequiredOutgoing, scope: Scope) -> Iterator[tuple[str, Breach]]:
    details = declared_keys(block, "relationships", "cardinality", "when_field", "when_value")
    details |= {"severity": "block"} if block.severity == "block" else {}
    condition = f" with `{block.when_field}: {block.when_value}`" if block.when_field else ""
    for node in scope.having(block.when_field, block.when_value):
        if scope.edges.neighbours(node.id, block.relationships, outward=True) or has_meant_row(
            node, block.relationships
        ):
            continue
        message = f"the type `{node.summary.type}`{condition} needs a row of the type {either(block.relationships)}"
        help = f"add `- **{next(iter(block.relationships), 'RELATION')}**: [[…]]` under `## Relationships`"
        yield node.id, Breach("MISSING_REQUIRED_OUTGOING", block.severity, block.when_field, message, help, details)


def must_reach(reach: MustReach, scope: Scope) -> Iterator[tuple[str, Breach]]:
    nodes, outward = scope.graph.nodes, reach.direction == "out"
    ends_here = partial(is_end, reach, scope)
    starts = (node.id for node in scope.nodes)
    region = scope.edges.region(starts, reach.relationships, outward=outward, stops_at=ends_here)
    ends = filter(ends_here, region)
    # An entity does not count as its own end, so the nearest two are needed.
    arrivals = scope.edges.spread(ends, reach.relationships, outward=not outward, most=2, within=region)
    details = {"kind": "must_reach"}
    details |= declared_keys(reach, "relationships", "direction", "terminal_types", "max_depth", "severity")
    way = f"{'to' if outward else 'from'} any {either(reach.terminal_types)}"
    way += f" within {reach.max_depth} step{'s' * (reach.max_depth > 1)}" if reach.max_depth else ""
    message = f"no chain of {either(reach.relationships)} rows leads {'from here' if outward else 'here'} {way}"
    for node in scope.nodes:
        depths = [arrival.depth for end, arrival in arrivals.get(node.id, {}).items() if end != node.id]
        if (depths and min(depths) <= (reach.max_depth or len(nodes))) or has_meant_row(node, reach.relationships):
            continue
        yield (
            node.id,
            Breach("CONSTRAINT_UNSATISFIED", reach.severity, None, message, "add the row that is missing", details),
        )


def is_end(reach: MustReach, scope: Scope, id: str) -> bool:
    node = scope.graph.nodes.get(id)
    if node and node.summary.type in reach.terminal_types:
        return True
    return reach.direction == "out" and scope.is_unknown(id)


def signal(declared: Signal, scope: Scope) -> Iterator[tuple[str, Breach]]:
    field, wanted = declared.neighbour_field, declared.neighbour_value
    for node in scope.nodes:
        others = scope.edges.neighbours(node.id, declared.relationships, outward=declared.direction == "out")
        others = [id for id in others if not field or scope.facts(id).values.get(field) == wanted]
        reached = [threshold for threshold in declared.thresholds if threshold.at_least <= len(others)]
        if not reached or reached[-1].level != "warn":
            continue
        contributors = list(dict.fromkeys(others))
        kind = f"{'outgoing' if declared.direction == 'out' else 'incoming'} {either(declared.relationships)}"
        breach = Breach(
            "SIGNAL_WARN",
            "warn",
            None,
            f"`{declared.name}` counts {len(others)} {kind} rows, and warns at {reached[-1].at_least} or more",
            "look into the related entities, or acknowledge the finding with `memstead check`",
            {"name": declared.name, "value": len(others), "level": "warn", "contributors": contributors},
            tuple((id, "this entity counts") for id in contributors),
        )
        yield node.id, breach
