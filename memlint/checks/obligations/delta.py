"""What some edits have changed in the graph, and which entities' obligations that concerns."""

from collections.abc import Container, Mapping
from typing import NamedTuple

from memlint.checks.obligations.edges import Edge, Edges
from memlint.checks.obligations.relations import is_end
from memlint.checks.obligations.scope import Scope
from memlint.graph.graph import Node
from memlint.schema import model

Obligation = model.RequiredOutgoing | model.MustReach | model.Signal | model.Constraint


class Delta(NamedTuple):
    edited: set[str]
    # Those that have come or gone, or have another type or state.
    retyped: set[str]
    # The old and the new nodes of those, and of the ones whose fields have other values.
    revalued: list[Node]
    # The edges that have come or gone.
    edges: set[Edge]
    # The edited entities, their neighbours, and both ends of those edges.
    near: set[str]

    @classmethod
    def of(cls, edited: Mapping[str, tuple[Node | None, Node | None]], edges: Edges) -> "Delta":
        """`edited` has each id's node before and after. This brings `edges` up to date."""
        retyped: set[str] = set()
        revalued: list[Node] = []
        for id, (old, new) in edited.items():
            if _kind(old) != _kind(new):
                retyped.add(id)
            if id in retyped or _values(old) != _values(new):
                revalued += filter(None, (old, new))
        changed_edges = edges.update(edited.keys(), retyped)
        near = set(edited)
        for edge in changed_edges:
            near.update((edge.source, edge.target))
        for id in edited:
            near.update(other for _, other in (*edges.outgoing.get(id, ()), *edges.incoming.get(id, ())))
        return cls(set(edited), retyped, revalued, changed_edges, near)


def concerned(obligation: Obligation, delta: Delta, scope: Scope, in_breach: Container[str]) -> set[str] | None:
    """The entities that may now fare otherwise under an obligation of the scope's type. None stands for all."""
    match obligation:
        case model.MustReach():
            return _upstream(obligation, delta, scope) | delta.edited
        case model.Unique():
            return _sharing_a_value(obligation.fields[0], delta, scope)
        case model.StatusPropagation():
            return None if _may_spread_otherwise(obligation, delta, scope, in_breach) else set()
        case model.TransitionRequiresChecks() | model.TransitionRequiresSelfCheck():
            # Who counts as an entity's author depends on edges that lie further off.
            is_rewired = any(edge.type in ("VERIFIES", "PART_OF") for edge in delta.edges)
            return None if is_rewired else delta.near
        case _:
            return delta.near


def _upstream(reach: model.MustReach, delta: Delta, scope: Scope) -> set[str]:
    """The entities whose way to their nearest end may lead through a change."""
    outward = reach.direction == "out"
    changed = set(delta.retyped)
    for edge in delta.edges:
        if edge.type in reach.relationships:
            changed.add(edge.source if outward else edge.target)
    return scope.edges.region(
        changed, reach.relationships, outward=not outward, stops_at=lambda id: is_end(reach, scope, id)
    )


def _sharing_a_value(field: str, delta: Delta, scope: Scope) -> set[str]:
    """The entities whose value has changed, and all that have its old or its new one."""
    found = {node.id for node in delta.revalued}
    for value in {_values(node).get(field) for node in delta.revalued} - {None}:
        found.update(node.id for node in scope.having(field, value))
    return found


def _may_spread_otherwise(
    constraint: model.StatusPropagation, delta: Delta, scope: Scope, in_breach: Container[str]
) -> bool:
    """A change matters only beside an entity that has the status, or one that the status has reached."""
    if not delta.revalued and not delta.edges:
        return False
    return any(id in in_breach or scope.facts(id).values.get(constraint.field) == constraint.value for id in delta.near)


def _kind(node: Node | None) -> tuple[str, str] | None:
    return (node.summary.state, node.summary.type) if node else None


def _values(node: Node | None) -> Mapping[str, str]:
    return node.summary.facts.values if node and node.summary.facts else {}
