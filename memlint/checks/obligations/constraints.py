"""Constraints on field values."""

from collections.abc import Iterator
from itertools import islice

from memlint.checks.obligations.breach import Breach, declared_keys
from memlint.checks.obligations.edges import Arrival
from memlint.checks.obligations.scope import Scope, has_meant_row
from memlint.checks.wording import did_you_mean
from memlint.core.findings import quote
from memlint.core.names import similar
from memlint.core.whitespace import SPACE
from memlint.schema.model import EnumFromNeighbour, RequiresWhen, StatusPropagation, Unique

# The engine reports an entity once for every origin that taints it, each with the whole path. On a long chain that
# is cubic, so both are cut short.
_MOST_ORIGINS = 10
_LONGEST_PATH = 50
# Comparing each wrong value with each bullet of a long list would be quadratic.
_MOST_COMPARED = 100


def requires_when(constraint: RequiresWhen, scope: Scope) -> Iterator[tuple[str, Breach]]:
    details = declared_keys(constraint, "kind", "field", "when_field", "when_value", "severity")
    message = f"`{constraint.when_field}: {constraint.when_value}` needs `{constraint.field}`, which is absent or blank"
    help = f"fill in `{constraint.field}`, or change `{constraint.when_field}`"
    for node in scope.having(constraint.when_field, constraint.when_value):
        if not _given(scope, node.id, constraint.field) and constraint.field not in scope.facts(node.id).filled:
            yield (
                node.id,
                Breach("CONSTRAINT_UNSATISFIED", constraint.severity, constraint.when_field, message, help, details),
            )


def unique(constraint: Unique, scope: Scope) -> Iterator[tuple[str, Breach]]:
    groups: dict[tuple[str, ...], list[str]] = {}
    for node in scope.nodes:
        if all(values := [_given(scope, node.id, field) for field in constraint.fields]):
            groups.setdefault((node.mem.name, *values), []).append(node.id)
    for (_, *values), group in groups.items():
        group.sort()
        for id in group if len(group) > 1 else ():
            others = [other for other in group[:11] if other != id]
            shown = ", ".join(quote(f"{key}: {value}") for key, value in zip(constraint.fields, values, strict=True))
            breach = Breach(
                "CONSTRAINT_UNSATISFIED",
                constraint.severity,
                constraint.fields[0],
                f"{shown} must be unique, and {quote(others[0], 200)} has the same",
                "change the value in one of them, or merge the entities",
                declared_keys(constraint, "kind", "fields", "severity") | {"values": values, "colliding": others[0]},
                tuple((other, "the same here") for other in others),
            )
            yield id, breach


def enum_from_neighbour(constraint: EnumFromNeighbour, scope: Scope) -> Iterator[tuple[str, Breach]]:
    listed: dict[str, dict[str, None]] = {}
    for node in scope.nodes:
        value = _given(scope, node.id, constraint.field)
        others = scope.edges.neighbours(node.id, [constraint.rel_type], outward=True)
        if not value or any(map(scope.is_unknown, others)) or has_meant_row(node, [constraint.rel_type]):
            continue
        for id in others:
            if id not in listed:
                listed[id] = dict.fromkeys(scope.facts(id).bullets.get(constraint.section, ()))
        if any(value in listed[id] for id in others):
            continue
        near = similar(value, islice((bullet for id in others for bullet in listed[id]), _MOST_COMPARED))
        help = "list it there" if others else f"add a `{constraint.rel_type}` row to the entity that lists it"
        breach = Breach(
            "CONSTRAINT_UNSATISFIED",
            constraint.severity,
            constraint.field,
            f"{quote(value)} is not listed in the section `{constraint.section}` of any `{constraint.rel_type}` target",
            did_you_mean(near, help),
            declared_keys(constraint, "kind", "field", "rel_type", "section", "severity") | {"value": value},
            tuple((id, "this entity lists the values") for id in others),
        )
        yield node.id, breach


def status_propagation(constraint: StatusPropagation, scope: Scope) -> Iterator[tuple[str, Breach]]:
    origins = [node.id for node in scope.having(constraint.field, constraint.value)]
    rel_types = constraint.rel_types or (constraint.rel_type or "",)
    arrivals = scope.edges.spread(
        origins, rel_types, outward=constraint.direction == "outgoing", most=_MOST_ORIGINS + 1
    )
    details = declared_keys(constraint, "kind", "field", "value", "rel_type", "rel_types", "severity")
    status = f"`{constraint.field}: {constraint.value}`"
    for id, there in arrivals.items():
        for origin in there if scope.graph.loaded(id) else ():
            if origin == id:
                continue
            breach = Breach(
                "CONSTRAINT_UNSATISFIED",
                constraint.severity,
                None,
                f"{status} of {quote(origin, 200)} carries over to this entity",
                "review this entity, and remove or redirect the relation that leads there",
                details | {"tainted_by": origin, "path": _path(arrivals, origin, id)},
                ((origin, "it starts here"),),
            )
            yield id, breach


def _path(arrivals: dict[str, dict[str, Arrival]], origin: str, id: str) -> list[str]:
    path = [id]
    while (previous := arrivals[path[-1]][origin].previous) != origin and len(path) < _LONGEST_PATH:
        path.append(previous)
    return [origin, *reversed(path)]


def _given(scope: Scope, id: str, field: str) -> str:
    """A field's value, or nothing if it is absent or blank."""
    value = scope.facts(id).values.get(field, "")
    return value if value.strip(SPACE) else ""
