"""Every obligation of every type, over the whole graph."""

from collections.abc import Iterator

from memlint.checks.obligations import constraints, relations, transitions
from memlint.checks.obligations.breach import Breach
from memlint.checks.obligations.edges import Edges
from memlint.checks.obligations.facts import has_obligations
from memlint.checks.obligations.scope import Scope
from memlint.graph.graph import Graph, Node
from memlint.schema.model import EntityType
from memlint.workspace.ledgers import Ledgers


def breaches(graph: Graph, ledgers: Ledgers) -> dict[str, list[Breach]]:
    """By the id of the entity at which each is reported."""
    found: dict[str, list[Breach]] = {}
    for declared, scope in _scopes(graph):
        for id, breach in _of_type(declared, scope, ledgers):
            # What depends on a type is silent where the type is in doubt.
            if graph.nodes[id].summary.state == "typed" or breach.details.get("kind") == "status_propagation":
                found.setdefault(id, []).append(breach)
    return {id: sorted(listed, key=lambda breach: breach.message) for id, listed in found.items()}


def vouched_for(graph: Graph, ledgers: Ledgers) -> set[str]:
    """The entities whose present check lets some entity keep a gated value."""
    found: set[str] = set()
    for declared, scope in _scopes(graph):
        for constraint in declared.constraints:
            if constraint.kind == "transition_requires_checks" or constraint.kind == "transition_requires_self_check":
                found.update(transitions.relied_on(constraint, scope, ledgers))
    return found


def _scopes(graph: Graph) -> list[tuple[EntityType, Scope]]:
    members: dict[EntityType, list[Node]] = {}
    for node in graph.nodes.values():
        declared = node.mem.schema.types.get(node.summary.type)
        if declared and node.summary.facts and has_obligations(declared):
            members.setdefault(declared, []).append(node)
    if not members:
        return []
    edges = Edges(graph)
    return [(declared, Scope(graph, edges, nodes)) for declared, nodes in members.items()]


def _of_type(declared: EntityType, scope: Scope, ledgers: Ledgers) -> Iterator[tuple[str, Breach]]:
    for block in declared.required_outgoing:
        yield from relations.required_outgoing(block, scope)
    for reach in declared.must_reach:
        yield from relations.must_reach(reach, scope)
    for signal in declared.signals:
        yield from relations.signal(signal, scope)
    for constraint in declared.constraints:
        if constraint.kind == "requires_when":
            yield from constraints.requires_when(constraint, scope)
        elif constraint.kind == "unique":
            yield from constraints.unique(constraint, scope)
        elif constraint.kind == "enum_from_neighbour":
            yield from constraints.enum_from_neighbour(constraint, scope)
        elif constraint.kind == "status_propagation":
            yield from constraints.status_propagation(constraint, scope)
        elif constraint.kind == "transition_requires_checks":
            yield from transitions.requires_checks(constraint, scope, ledgers)
        else:
            yield from transitions.requires_self_check(constraint, scope, ledgers)
