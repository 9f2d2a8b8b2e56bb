"""The surviving edges of a graph, indexed both ways, and walks along them."""

from collections import deque
from collections.abc import Collection, Iterable
from typing import NamedTuple

from memlint.graph.graph import Graph


class Arrival(NamedTuple):
    depth: int
    # The entity before this one on the way from the origin.
    previous: str


class Edges:
    def __init__(self, graph: Graph) -> None:
        # Each row's type and target, repeats included.
        self.outgoing = {id: list(graph.edges(node)) for id, node in graph.nodes.items() if node.summary.rows}
        # Each distinct edge's type and source.
        self.incoming: dict[str, list[tuple[str, str]]] = {}
        for source, rows in self.outgoing.items():
            for rel_type, target in dict.fromkeys(rows):
                self.incoming.setdefault(target, []).append((rel_type, source))

    def neighbours(self, id: str, rel_types: Collection[str], *, outward: bool) -> list[str]:
        """The other end of each distinct edge, sorted."""
        edges = dict.fromkeys(self.outgoing.get(id, ())) if outward else self.incoming.get(id, ())
        return sorted(other for rel_type, other in edges if rel_type in rel_types)

    def spread(
        self, origins: Iterable[str], rel_types: Collection[str], *, outward: bool, most: int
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
                there = arrivals.setdefault(other, {})
                if origin not in there and len(there) < most:
                    there[origin] = Arrival(depth, current)
                    queue.append((other, origin))
        return arrivals
