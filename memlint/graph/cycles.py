"""The engine's search for cycles, which decides which edge of each is lost."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

# A target and a relation type, in the order in which the engine sorts edges.
Edge = tuple[str, str]

# A longer cycle shows only its start, which keeps the search linear.
_SHOWN = 10


class Cycle(NamedTuple):
    length: int
    # The other edges, each with its source, from the dropped edge's target onward.
    others: tuple[tuple[str, Edge], ...]


def back_edges(edges: Mapping[str, list[Edge]]) -> Iterator[tuple[str, Edge, Cycle]]:
    """Depth first, in id order: each edge, with its source, that leads back to the current path."""
    # A node's depth while it is on the path, and -1 afterwards.
    depths: dict[str, int] = {}
    for root in sorted(edges):
        if root in depths:
            continue
        depths[root] = 0
        stack = [(root, iter(sorted(edges[root])))]
        path: list[tuple[str, Edge]] = []
        while stack:
            node, remaining = stack[-1]
            for edge in remaining:
                target = edge[0]
                depth = depths.get(target)
                if depth is None and target in edges:
                    depths[target] = len(stack)
                    stack.append((target, iter(sorted(edges[target]))))
                    path.append((node, edge))
                    break
                if depth is not None and depth >= 0:
                    yield node, edge, Cycle(len(stack) - depth, tuple(path[depth : depth + _SHOWN]))
            else:
                depths[node] = -1
                stack.pop()
                del path[-1:]


def components(targets: Mapping[str, list[str]]) -> dict[str, str]:
    """A name for each node that it shares with just the nodes on its cycles. This is Kosaraju's algorithm."""
    sources: dict[str, list[str]] = {node: [] for node in targets}
    for node, others in targets.items():
        for other in others:
            sources[other].append(node)
    seen: set[str] = set()
    finished = [node for root in targets for node in _postorder(root, targets, seen)]
    seen.clear()
    return {node: root for root in reversed(finished) for node in _postorder(root, sources, seen)}


def _postorder(root: str, neighbours: Mapping[str, list[str]], seen: set[str]) -> Iterator[str]:
    stack = [] if root in seen else [(root, iter(neighbours[root]))]
    seen.add(root)
    while stack:
        other = next((other for other in stack[-1][1] if other not in seen), None)
        if other is None:
            yield stack.pop()[0]
        else:
            seen.add(other)
            stack.append((other, iter(neighbours[other])))
