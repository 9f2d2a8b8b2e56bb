"""What a ledger's rule can see besides its own ledger."""

from collections.abc import Callable
from typing import NamedTuple

from memlint.core.findings import Finding
from memlint.graph.graph import Graph, Node
from memlint.workspace.ledgers import Ledgers


class Context(NamedTuple):
    graph: Graph
    ledgers: Ledgers
    findings_of: Callable[[Node], list[Finding]]
