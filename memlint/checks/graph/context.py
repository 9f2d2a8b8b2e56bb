"""What a graph check can see besides its own entity."""

from collections.abc import Callable, Container
from typing import NamedTuple

from memlint.checks.graph.targets import Names
from memlint.checks.subject import Subject
from memlint.graph.graph import Graph, Node


class Context(NamedTuple):
    graph: Graph
    names: Names
    # Parses another entity again, to point at a line of it. None if it can no longer be read.
    open: Callable[[Node], Subject | None]
    # The (entity, code) pairs that the engine's ledger acknowledges.
    acknowledged: Container[tuple[str, str]]
