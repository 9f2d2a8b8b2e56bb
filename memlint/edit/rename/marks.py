"""A mem's `proposals.json` marks the sections that a contributor wrote, by entity, key and hash. The marks follow.

Without its mark, the engine would serve a contributor's text as the mem's own. This models `move_marks_on_rename`
and `stage_proposal_marks_rehash` in the engine's engine/mutation/mod.rs.
"""

import hashlib
from collections.abc import Iterator, Mapping

from memlint.core.findings import Edit, Fix, quote
from memlint.core.whitespace import SPACE
from memlint.data.shapes import Keys
from memlint.edit.edits import apply
from memlint.entity import ids
from memlint.entity.parse import stored_text
from memlint.entity.tree import Tree
from memlint.graph.graph import Graph, Node
from memlint.graph.sidecars import RenameError, Sidecar
from memlint.project.inspector import tree_of
from memlint.workspace.model import Mem

_PROPOSALS = ".memstead/proposals.json"


def with_marks(graph: Graph, fix: Fix, new_ids: Mapping[str, str], new_keys: Mapping[str, str]) -> Fix:
    """The fix, with the edits that keep the marks true. `new_keys` has the sections that it renames."""
    edits: list[Edit] = []
    renamed = list(fix.renamed)
    changed = {edit.place.path for edit in fix.edits}
    for mem in graph.workspace.mems:
        is_renamed_in = any(ids.mem_of(old) == mem.name for old in new_ids)
        if not is_renamed_in and not any(path.startswith(mem.source.location("")) for path in changed):
            continue
        record = Sidecar(mem, _PROPOSALS)
        for keys, id in _marked(record, mem):
            if id in new_ids:
                edits.append(_moved(record, keys, mem, id, new_ids[id]))
            node = graph.nodes.get(id)
            if node and node.location in changed:
                for edit, old, new in _rehashed(record, (*keys, "landed_sections"), node, fix, new_keys):
                    edits.append(edit)
                    renamed.append((old, new))
    return fix._replace(edits=(*fix.edits, *edits), renamed=tuple(dict.fromkeys(renamed)))


def _marked(record: Sidecar, mem: Mem) -> Iterator[tuple[Keys, str]]:
    """Where each entry with marks is, and the id of its entity."""
    for index in record.members("proposals"):
        for name in record.members("proposals", index, "entities"):
            keys = ("proposals", index, "entities", name)
            if record.members(*keys, "landed_sections"):
                yield keys, f"{mem.name}--{name}"


def _moved(record: Sidecar, keys: Keys, mem: Mem, old: str, new: str) -> Edit:
    if ids.mem_of(new) != mem.name:
        raise RenameError(f"{quote(old, 200)} has entries in {record.name}, which cannot follow it to another mem")
    if ids.path_of(new) in record.members(*keys[:-1]) or any(id == new for _, id in _marked(record, mem)):
        raise RenameError(f"{record.name} has entries for {quote(new, 200)} already: choose another name")
    return record.with_key(keys, ids.path_of(new))


def _rehashed(
    record: Sidecar, keys: Keys, node: Node, fix: Fix, new_keys: Mapping[str, str]
) -> Iterator[tuple[Edit, str, str]]:
    """Each edit, with the key or hash that it replaces and the new one. A mark that has expired stays so."""
    before = tree_of(node, node.mem.source.read(node.path))
    after = tree_of(node, apply(before, [fix]).text.encode())
    for key, mark in record.members(*keys).items():
        if mark != _mark(before, key):
            continue
        new_key = new_keys.get(key, key)
        if new_key != key:
            yield record.with_key((*keys, key), new_key), key, new_key
        new_mark = _mark(after, new_key)
        if new_mark != mark:
            yield record.with_value((*keys, key), new_mark), mark, new_mark


def _mark(tree: Tree, key: str) -> str:
    """`entity_section_prepared_hash` in the engine's preparation.rs."""
    text = stored_text(tree.text, tree.parsed, key)
    if text is None:
        # The schema has dropped the key, and the mark is from before that.
        section = tree.parsed.section(key)
        text = tree.source(section.content_span) if section else ""
    prepared = f"## {key}\n\n{text.strip(SPACE)}".replace("\r\n", "\n").replace("\r", "\n")
    return hashlib.sha256(prepared.rstrip("\n").encode()).hexdigest()[:16]
