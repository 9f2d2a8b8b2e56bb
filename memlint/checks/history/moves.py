"""Links that came to mean another entity when a file moved to another mem, or a name passed to another entity."""

from collections.abc import Container, Iterator, Mapping
from typing import NamedTuple

from memlint.checks.wording import grant_advice, to_type
from memlint.core.findings import Fault, Span, quote
from memlint.entity import ids
from memlint.entity.tree import Tree
from memlint.graph.graph import Graph, Node
from memlint.graph.relinking import respelt


class Affected(NamedTuple):
    """An entity that has moved, or that links to a name which another entity has taken over."""

    tree: Tree
    node: Node
    graph: Graph
    # The mem that the file was in when links with these names were written.
    old_mem: str
    old_names: Container[str]
    # The present id of each entity that has moved.
    new_ids: Mapping[str, str]


def rebound_link(entity: Affected) -> Iterator[Fault]:
    tree = entity.tree
    for (target, meant), spans in _rebound(entity).items():
        edits = [(span, respelt(tree, span, meant, is_prose=False)) for span in spans]
        help = f"change it to {to_type(edits[0][1])}"
        fix = tree.fix(f"link to {quote(meant, 200)} again", *edits)
        is_granted = entity.graph.is_granted(entity.node, meant)
        if not is_granted:
            help += f" and {grant_advice(tree.mem, ids.mem_of(meant))}"
        explicit = f"[[{tree.mem}:{ids.path_of(target)}]]"
        yield tree.fault(
            spans[0],
            f"{quote(tree.source(spans[0]))} meant the entity that is now {quote(meant, 200)}, "
            f"but since a move or a rename it names another, {quote(target, 200)}",
            help=f"{help}; if the new target is right, say so with {to_type(explicit)}",
            suggestions=[fix] if is_granted else [],
        )


def _rebound(entity: Affected) -> dict[tuple[str, str], list[Span]]:
    """The links and rows that are spelt as before, by what they name now and what they meant."""
    tree, nodes = entity.tree, entity.graph.nodes
    references = [(link.span, link.target) for link in tree.parsed.links]
    references += [(row.link_span, row.target) for row in tree.parsed.rows]
    found: dict[tuple[str, str], list[Span]] = {}
    for span, target in references:
        name = ids.undecorated(tree.source(span)[2:-2])
        old_target = ids.resolve(name, entity.old_mem)
        meant = entity.new_ids.get(old_target, old_target)
        if name in entity.old_names and meant != target and meant in nodes and target in nodes:
            found.setdefault((target, meant), []).append(span)
    return found
