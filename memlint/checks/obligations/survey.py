"""Every obligation of every type, over the whole graph. After an edit, only what it concerns is worked out again."""

from collections.abc import Collection, Iterator

from memlint.checks.obligations import constraints, relations, transitions
from memlint.checks.obligations.breach import Breach
from memlint.checks.obligations.delta import Delta, Obligation, concerned
from memlint.checks.obligations.edges import Edges
from memlint.checks.obligations.facts import has_obligations
from memlint.checks.obligations.scope import Scope
from memlint.graph.graph import Graph, Node
from memlint.schema import model
from memlint.schema.model import EntityType
from memlint.workspace.ledgers import Ledgers

# By the id of the entity at which each is reported.
Breaches = dict[str, list[Breach]]


class Survey:
    def __init__(self, graph: Graph, ledgers: Ledgers) -> None:
        self._graph = graph
        self._ledgers = ledgers
        self._edges = Edges(graph)
        # The nodes as they were last surveyed, and those of each type that has obligations.
        self._nodes = dict(graph.nodes)
        self._members: dict[EntityType, dict[str, Node]] = {}
        self._found: dict[tuple[EntityType, Obligation], Breaches] = {}
        for node in graph.nodes.values():
            self._enrol(node)
        self._check(None)

    def update(self, replaced: Collection[str]) -> None:
        """Take in that the graph has new nodes for these ids, or none."""
        edited = {id: (self._nodes.pop(id, None), self._graph.nodes.get(id)) for id in replaced}
        for id, (_, node) in edited.items():
            for members in self._members.values():
                members.pop(id, None)
            if node:
                self._nodes[id] = node
                self._enrol(node)
        self._check(Delta.of(edited, self._edges))

    def breaches(self) -> Breaches:
        found: Breaches = {}
        for (_, obligation), by_id in self._found.items():
            for id, listed in by_id.items():
                # What depends on a type is silent where the type is in doubt.
                if self._nodes[id].summary.state == "typed" or isinstance(obligation, model.StatusPropagation):
                    found.setdefault(id, []).extend(listed)
        return {id: sorted(listed, key=lambda breach: breach.message) for id, listed in found.items()}

    def vouched_for(self) -> set[str]:
        """The entities whose present check lets some entity keep a gated value."""
        found: set[str] = set()
        for declared, members in self._members.items():
            for constraint in declared.constraints:
                if isinstance(constraint, model.TransitionRequiresChecks | model.TransitionRequiresSelfCheck):
                    scope = self._scope(list(members.values()))
                    found.update(transitions.relied_on(constraint, scope, self._ledgers))
        return found

    def _enrol(self, node: Node) -> None:
        declared = node.mem.schema.types.get(node.summary.type)
        if declared and node.summary.facts and has_obligations(declared):
            self._members.setdefault(declared, {})[node.id] = node

    def _check(self, delta: Delta | None) -> None:
        """With no `delta`, every entity is checked."""
        for declared, members in self._members.items():
            everyone = self._scope(list(members.values()))
            for obligation in _obligations(declared):
                found = self._found.setdefault((declared, obligation), {})
                ids = concerned(obligation, delta, everyone, found) if delta else None
                if ids is None:
                    found.clear()
                    scope = everyone
                else:
                    for id in ids:
                        found.pop(id, None)
                    scope = self._scope([members[id] for id in ids if id in members])
                for id, breach in _breaches(obligation, scope, self._ledgers):
                    found.setdefault(id, []).append(breach)

    def _scope(self, nodes: list[Node]) -> Scope:
        return Scope(self._graph, self._edges, nodes)


def _obligations(declared: EntityType) -> tuple[Obligation, ...]:
    return (*declared.required_outgoing, *declared.must_reach, *declared.signals, *declared.constraints)


def _breaches(obligation: Obligation, scope: Scope, ledgers: Ledgers) -> Iterator[tuple[str, Breach]]:
    match obligation:
        case model.RequiredOutgoing():
            return relations.required_outgoing(obligation, scope)
        case model.MustReach():
            return relations.must_reach(obligation, scope)
        case model.Signal():
            return relations.signal(obligation, scope)
        case model.RequiresWhen():
            return constraints.requires_when(obligation, scope)
        case model.Unique():
            return constraints.unique(obligation, scope)
        case model.EnumFromNeighbour():
            return constraints.enum_from_neighbour(obligation, scope)
        case model.StatusPropagation():
            return constraints.status_propagation(obligation, scope)
        case model.TransitionRequiresChecks():
            return transitions.requires_checks(obligation, scope, ledgers)
        case model.TransitionRequiresSelfCheck():
            return transitions.requires_self_check(obligation, scope, ledgers)
