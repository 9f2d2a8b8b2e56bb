"""The surviving edges of a graph, indexed both ways, and walks along them."""

from collections import deque
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from memlint.graph.graph import Graph


class Arrival(NamedTuple):
    depth: int
    # The entity before this one on the way from the origin.
    previous: str


class Edge(NamedTuple):
    source: str
    type: str
    target: str


class Edges:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._cycles = graph.cycles
        # Each row's type and target, repeats included.
        self.outgoing = {id: graph.edges(node) for id, node in graph.nodes.items() if node.summary.rows}
        # Each distinct edge's type and source.
        self.incoming: dict[str, list[tuple[str, str]]] = {}
        for source, rows in self.outgoing.items():
            for rel_type, target in dict.fromkeys(rows):
                self.incoming.setdefault(target, []).append((rel_type, source))

    def update(self, edited: Iterable[str], retyped: Collection[str]) -> set[Edge]:
        """Follow the graph's changes to some entities. Returns the edges that have come or gone."""
        graph = self._graph
        # Whether a row survives depends on its target's type, and on the cycles of the whole graph.
        sources = {*edited, *self._cycles, *graph.cycles}
        if retyped:
            sources |= graph.referrers(retyped)
        self._cycles = graph.cycles
        changed: set[Edge] = set()
        for source in sources:
            old = set(self.outgoing.pop(source, ()))
            if node := graph.nodes.get(source):
                self.outgoing[source] = graph.edges(node)
            new = set(self.outgoing.get(source, ()))
            for rel_type, target in old - new:
                self.incoming[target].remove((rel_type, source))
            for rel_type, target in new - old:
                self.incoming.setdefault(target, []).append((rel_type, source))
            changed.update(Edge(source, rel_type, target) for rel_type, target in old ^ new)
        return changed

    def region(
        self, starts: Iterable[str], rel_types: Collection[str], *, outward: bool, stops_at: Callable[[str], bool]
    ) -> set[str]:
        """The starts and all that they lead to. A walk goes no further than an entity at which it `stops_at`."""
        index = self.outgoing if outward else self.incoming
        found = set(starts)
        pending = list(found)
        while pending:
            for rel_type, other in index.get(pending.pop(), ()):
                if other not in found and rel_type in rel_types:
                    found.add(other)
                    if not stops_at(other):
                        pending.append(other)
        return found

    def neighbours(self, id: str, rel_types: Collection[str], *, outward: bool) -> list[str]:
        """The other end of each distinct edge, sorted."""
        edges = dict.fromkeys(self.outgoing.get(id, ())) if outward else self.incoming.get(id, ())
        return sorted(other for rel_type, other in edges if rel_type in rel_types)

    def spread(
        self,
        origins: Iterable[str],
        rel_types: Collection[str],
        *,
        outward: bool,
        most: int,
        within: Collection[str] | None = None,
    ) -> dict[str, dict[str, Arrival]]:
        """Breadth first from all origins at once: for each entity, how the nearest origins arrive there.

        An entity lets only `most` origins pass, itself included, which keeps the walk linear.
        """
        arrivals = {origin: {origin: Arrival(0, origin)} for origin in sorted(origins)}
        queue = deque((origin, origin) for origin in arrivals)
        while queue:
            current, origin = queue.popleft()
            depth = arrivals[current][origin].depth + 1
            for other in self.neighbours(current, rel_types, outward=outward):
                if within is not None and other not in within:
                    continue
                there = arrivals.setdefault(other, {})
                if origin not in there and len(there) < most:
                    there[origin] = Arrival(depth, current)
                    queue.append((other, origin))
        return arrivals
