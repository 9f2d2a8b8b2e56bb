"""The proof for a move that a rule proposes. One that the user asks for has the user's word as its evidence."""

from collections.abc import Iterator

from memlint.core.findings import Fix
from memlint.edit.proof.tokens import tokens
from memlint.edit.proof.version import Objection
from memlint.graph.graph import Graph


def objections(graph: Graph, fix: Fix) -> Iterator[Objection]:
    for old, new in fix.renamed if fix.moves else ():
        if _says(old) != _says(new):
            yield Objection(f"`{new}` does not say all that `{old}` says")
        if graph.referrers({new}):
            yield Objection(f"a link to `{new}`, which may mean another entity, would come to life")


def _says(id: str) -> str:
    """The letters, digits and signs of an id."""
    mem, _, path = id.partition("--")
    return "".join(token.text for token in tokens(f"{mem} {path.replace('/', ' ')}"))
