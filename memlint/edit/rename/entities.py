"""Renaming or moving entities, with every link and row to them."""

import os
from collections.abc import Iterator, Mapping, Sequence

from memlint.checks.wording import grant_advice
from memlint.core import limits
from memlint.core.findings import quote
from memlint.core.paths import within
from memlint.edit.rename.marks import with_marks
from memlint.edit.rename.plan import Rename, Scope, needs_repair, proved, shown
from memlint.entity import ids
from memlint.entity.links import LINK
from memlint.graph.graph import Graph, Node
from memlint.graph.moves import LONGEST_ID, affected, fix_for_moves, is_named, linkable_path
from memlint.graph.sidecars import RenameError
from memlint.project.inspector import open_entities
from memlint.sources.folder import Folder
from memlint.workspace.model import Mem


def move_files(scope: Scope, moves: Sequence[tuple[str, str]]) -> Rename:
    """Each move is the old and the new absolute path of a file or a folder, and has not been made yet.

    A file that is no entity is passed over, and so is a folder that takes a whole mem with it.
    """
    graph = scope.project.graph
    new_ids, files = {}, {}
    for old, new in moves:
        for node in _entities_in(scope, old):
            location = new + node.location.removeprefix(old)
            mem, path = _new_place(graph, node, location)
            new_ids[node.id] = ids.entity_id(mem.name, path)
            files[node.location] = location
    return _rename(scope, new_ids, files)


def rename_ids(scope: Scope, new_ids: Mapping[str, str]) -> Rename:
    """Where an old id has no file, as after a typo or a move by hand, only what names it changes."""
    graph = scope.project.graph
    files = {}
    for old, new in new_ids.items():
        mem = graph.mems.get(ids.mem_of(new))
        if not mem:
            raise RenameError(f"no mem {quote(ids.mem_of(new))} is mounted")
        if old in graph.nodes:
            files[graph.nodes[old].location] = mem.source.location(f"{ids.path_of(new)}.md")
        elif not is_named(graph, old):
            raise RenameError(f"no entity has the id {quote(old, 200)}, and no link or row names it")
    rename = _rename(scope, new_ids, files)
    return rename._replace(notes=[*rename.notes, *_notes_on_captured_links(scope, new_ids)])


def _rename(scope: Scope, new_ids: Mapping[str, str], files: Mapping[str, str]) -> Rename:
    graph = scope.project.graph
    for old, new in new_ids.items():
        _require_valid(old, new)
        if old in graph.nodes:
            _require_movable(scope, graph.nodes[old], new, files[graph.nodes[old].location])
            _require_fit(graph, graph.nodes[old], new_ids)
    if len(set(new_ids.values())) < len(new_ids):
        raise RenameError("two entities would get the same id")
    nodes = affected(graph, new_ids)
    open_nodes = [node for node in nodes if scope.reaches(node.mem)]
    trees = (tree for _, tree in open_entities(open_nodes) if tree)
    mems = filter(scope.reaches, graph.workspace.mems)
    fix = fix_for_moves("rename, with every link and row", new_ids, files.items(), trees, mems)
    fix = with_marks(graph, fix, new_ids, {})
    if new_ids and not fix.edits and not fix.moves:
        raise RenameError("only entities that memlint cannot change name it, such as those of a read-only mem")
    left = [node for node in nodes if not scope.reaches(node.mem)]
    return proved(scope, fix, list(_notes(scope, left, new_ids)))


def _entities_in(scope: Scope, path: str) -> list[Node]:
    if nodes := scope.project.nodes_at(path):
        return nodes
    graph = scope.project.graph
    around = {mem.name for mem in graph.workspace.mems if not within(mem.source.location(""), path)}
    return [node for node in graph.nodes.values() if node.mem.name in around and within(node.location, path)]


def _new_place(graph: Graph, node: Node, location: str) -> tuple[Mem, str]:
    """The mem that a file is in after a move, and its path there. It stays in its own mem if it can."""
    for mem in (node.mem, *graph.workspace.mems):
        if isinstance(mem.source, Folder) and (path := mem.source.entity_path(location)):
            return mem, path
    raise RenameError(f"{shown(location)} would be no entity of this workspace, so no link could follow it")


def _require_valid(old: str, new: str) -> None:
    path = ids.path_of(new)
    if old == new:
        raise RenameError(f"{quote(old, 200)} has that name already")
    if not ids.is_linkable(path):
        raise RenameError(
            f"no row could point at {quote(path, 200)}: "
            f"a name has only small letters, digits and `-`, as in {quote(linkable_path(path), 200)}"
        )
    if len(new) > LONGEST_ID:
        raise RenameError(f"the id {quote(new)} is longer than the {LONGEST_ID} characters that the engine allows")


def _require_movable(scope: Scope, node: Node, new: str, location: str) -> None:
    graph = scope.project.graph
    if new in graph.nodes or new in graph.blank:
        raise RenameError(f"the id {quote(new, 200)} is taken")
    if not (scope.is_writable(node.location) and scope.is_writable(location)):
        raise RenameError(
            f"{quote(node.id, 200)} cannot be moved: memlint does not change a file that is excluded, outside the "
            "repository or left out of a sparse checkout, nor a read-only or branch mem"
        )
    if os.path.realpath(location) != location and not _is_same_file(location, node.location):
        raise RenameError(f"{shown(location)} lies behind a symlink, which the engine does not follow")


def _is_same_file(path: str, other: str) -> bool:
    """Where the file system ignores case, the new spelling already leads to the file."""
    return not os.path.islink(path) and os.path.exists(path) and os.path.samefile(path, other)


def _require_fit(graph: Graph, node: Node, new_ids: Mapping[str, str]) -> None:
    """The proof reads a file in the mem where it is, so what another mem asks of it is checked here."""
    mem = graph.mems[ids.mem_of(new_ids[node.id])]
    if mem.name == node.mem.name:
        return
    if mem.schema.pin != node.mem.schema.pin:
        raise RenameError(f"the mem `{mem.name}` has another schema than `{node.mem.name}`, so the entity cannot move")
    moved = Node(new_ids[node.id], mem, node.path, node.summary)
    for target in (new_ids.get(target, target) for target in node.summary.targets):
        if not graph.is_granted(moved, target):
            advice = grant_advice(mem.name, ids.mem_of(target))
            raise RenameError(f"in `{mem.name}` the entity could not link to {quote(target, 200)}: {advice}")


def _notes(scope: Scope, left: list[Node], new_ids: Mapping[str, str]) -> Iterator[str]:
    named = [node for node in left if scope.may_name(node.location)]
    for node in named:
        kind = "read-only" if node.mem.read_only else "branch"
        yield f"{quote(node.id, 200)} still has the old name, since memlint cannot change the {kind} mem that holds it"
    if len(named) < len(left):
        yield f"entities outside the repository still have the old name: {len(left) - len(named)}"
    for node in _unread_with(scope, new_ids):
        if node.summary.state == "refused":
            raise needs_repair(node.location)
        yield f"{shown(node.location)} may still have the old name: it is excluded, or has no type"
    for name in scope.project.workspace.absent if new_ids else ():
        yield f"the mem {quote(name)} was not read, so its links were not followed"
    for old in new_ids:
        if old in scope.project.vouched_for():
            yield f"a gate rests on a check of {quote(old, 200)}, which stays under that id: record the check again"


def _notes_on_captured_links(scope: Scope, new_ids: Mapping[str, str]) -> Iterator[str]:
    """No check reports these links afterwards. An interrupted rename leaves some too, so they cannot stop one."""
    graph = scope.project.graph
    for old, new in new_ids.items():
        referrers = sorted(graph.referrers({new})) if old in graph.nodes else []
        named = [id for id in referrers if scope.may_name(graph.nodes[id].location)]
        if named:
            others = f" and {len(named) - 1} more" if len(named) > 1 else ""
            yield (
                f"{quote(named[0], 200)}{others} linked to {quote(new, 200)} while no entity had that id: "
                "check that this one was meant"
            )


def _unread_with(scope: Scope, new_ids: Mapping[str, str]) -> Iterator[Node]:
    """The files whose links are not in the graph, and that hold what may be a link to one of the old names."""
    for node in scope.project.graph.nodes.values():
        if node.summary.state in ("typed", "untyped") or not scope.reaches(node.mem):
            continue
        [content] = node.mem.source.read_many([node.path], limits.ENTITY_BYTES)
        links = LINK.findall(content.decode(errors="replace")) if isinstance(content, bytes) else []
        if any(ids.resolve(link, node.mem.name) in new_ids for link, _ in links):
            yield node
