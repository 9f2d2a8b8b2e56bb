"""All that follows when entities get other ids: links, rows and the entries of the engine's own files."""

from collections.abc import Iterable, Mapping

from memlint.core.findings import Edit, Fix
from memlint.entity import ids
from memlint.entity.tree import Tree
from memlint.graph.graph import Graph, Node
from memlint.graph.relinking import relinked
from memlint.graph.sidecars import has_entries, rekeyed
from memlint.workspace.model import Mem

# `ENTITY_ID_MAX_LEN` in the engine's entity/id.rs.
LONGEST_ID = 200


def linkable_path(path: str) -> str:
    """The nearest name that a row can point at."""
    return "/".join(ids.slug(part.replace("_", " ").replace(".", " ")) or "entity" for part in path.split("/"))


def affected(graph: Graph, new_ids: Mapping[str, str]) -> list[Node]:
    """The entities that are renamed, and those with a link or a row, however damaged, to one that is."""
    found = graph.referrers(new_ids) | (new_ids.keys() & graph.nodes.keys())
    for id, node in graph.nodes.items():
        if node.summary.meant_rows and any(target in new_ids for _, target in node.summary.meant_rows):
            found.add(id)
    return [graph.nodes[id] for id in sorted(found)]


def is_named(graph: Graph, id: str) -> bool:
    """Whether anything names an id that has no file. After `--fix` has followed a rename, only anchors may."""
    mem = graph.mems.get(ids.mem_of(id))
    return bool(affected(graph, {id: id})) or (mem is not None and has_entries(mem, id))


def fix_for_moves(
    title: str,
    new_ids: Mapping[str, str],
    moves: Iterable[tuple[str, str]],
    trees: Iterable[Tree],
    mems: Iterable[Mem],
) -> Fix:
    """`trees` and `mems` are the affected entities and the mems that may be changed. May raise RenameError."""
    # Where one mem lies inside another, a file is two entities, and both may ask for the same edit.
    edits: dict[Edit, None] = {}
    for tree in trees:
        edits |= dict.fromkeys(relinked(tree, new_ids))
    for mem in mems:
        edits |= dict.fromkeys(rekeyed(mem, new_ids))
    return Fix(title, False, tuple(edits), tuple(moves), tuple(new_ids.items()))
