"""What a graph rule can see besides its own entity."""

from collections.abc import Callable, Container, Sequence
from typing import TYPE_CHECKING, NamedTuple

from memlint.checks.graph.targets import Names
from memlint.checks.obligations.breach import Breach
from memlint.entity.tree import Tree
from memlint.graph.graph import Graph, Node
from memlint.workspace.model import Mem

if TYPE_CHECKING:
    from memlint.history.renames import Fate


class Context(NamedTuple):
    # The entity's own place in the graph, and the obligations that it does not meet.
    node: Node
    breaches: Sequence[Breach]
    graph: Graph
    names: Names
    # Parses another entity again, to point at a line of it. None if it can no longer be read.
    open: Callable[[Node], Tree | None]
    # What git knows of a missing entity, given its id and the mem that asks.
    fate: Callable[[str, Mem], "Fate | None"]
    # Whether this run may afford a fix that moves the entity.
    may_move: Callable[[str], bool]
    # Whether a mem's folder has a file of any kind at this path.
    has_file: Callable[[Mem, str], bool]
    # The (entity, code) pairs that the engine's ledger acknowledges.
    acknowledged: Container[tuple[str, str]]
