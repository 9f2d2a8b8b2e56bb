"""A file whose name no row can point at, and the repair that renames it with its links."""

import re
from collections.abc import Iterator
from contextlib import suppress
from unicodedata import category

from memlint.checks.graph.context import Context
from memlint.checks.renaming import rename_command
from memlint.core.findings import Fault, Fix, quote
from memlint.core.paths import within
from memlint.entity import ids
from memlint.entity.tree import Tree
from memlint.graph.graph import Graph, Node
from memlint.graph.moves import LONGEST_ID, affected, fix_for_moves, linkable_path
from memlint.graph.sidecars import RenameError
from memlint.sources.folder import Folder


def unlinkable_name(tree: Tree, context: Context) -> Iterator[Fault]:
    path = ids.path_of(tree.id)
    if ids.is_linkable(path) or tree.is_garbled:
        return
    better = linkable_path(path)
    new_id = f"{tree.mem}--{better}"
    is_free = _is_free(new_id, context.graph)
    if _has_a_sign(path):
        help = f"choose a name that says the same, and run {rename_command('entity', tree.id, 'NAME')}"
    elif is_free:
        help = f"rename it with its links: run {rename_command('entity', tree.id, better)}"
    else:
        help = f"choose a name other than {quote(better, 200)}, and run {rename_command('entity', tree.id, 'NAME')}"
    # A link that dangles at the new name may mean another entity.
    is_sure = is_free and not _has_a_sign(path) and not context.graph.referrers({new_id})
    # A new name is a new id, which is worth having only if something tries to point at the entity.
    is_wanted = bool(context.graph.referrers({tree.id}))
    yield tree.fault(
        tree.line_span(0),
        f"the engine drops every row that points at {quote(path)}: a name has only small letters, digits and `-`",
        help=help,
        fix=_move(context, better) if is_sure and is_wanted and context.may_move(tree.id) else None,
    )


def _has_a_sign(path: str) -> bool:
    """Whether the name says something that no linkable one can, as `C++`, `-5` and `1.5` do."""
    if re.search(r"(?:^|[\s/(])-\d|\d,\d|\.\S", path):
        return True
    return any(category(character)[0] in "PS" and character not in "/_-—()[],.'\"" for character in path)


def _is_free(id: str, graph: Graph) -> bool:
    return id not in graph.nodes and id not in graph.blank and len(id) <= LONGEST_ID


def _move(context: Context, path: str) -> Fix | None:
    """None unless every link can follow."""
    node, graph = context.node, context.graph
    new_ids = {node.id: f"{node.mem.name}--{path}"}
    nodes = affected(graph, new_ids)
    if not ids.is_linkable(path) or not all(_can_follow(other, node, graph) for other in nodes):
        return None
    trees = filter(None, map(context.open, nodes))
    move = node.location, node.mem.source.location(f"{path}.md")
    mems = {other.mem.name: other.mem for other in nodes}
    with suppress(RenameError):
        return fix_for_moves(f"rename the file to `{path}.md`, with its links", new_ids, [move], trees, mems.values())
    return None


def _can_follow(referrer: Node, moved: Node, graph: Graph) -> bool:
    """A fix is shown with its edits, so it may not reach into a mem outside the workspace."""
    source = referrer.mem.source
    if referrer.mem.read_only or not isinstance(source, Folder):
        return False
    return referrer.mem.name == moved.mem.name or within(source.root, graph.workspace.root)
