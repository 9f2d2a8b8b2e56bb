"""The entity that a dangling link asks for: where its file goes, the types it may have, and its first text."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from memlint.core.findings import Edit, Fix, Place
from memlint.entity import ids
from memlint.entity.layout import layout_for
from memlint.entity.skeleton import skeleton, title_for
from memlint.graph.graph import Graph, Node
from memlint.lsp.cursor import Cursor, mentions
from memlint.sources.disk import resolve


class Creation(NamedTuple):
    location: str
    fix: Fix


def creations(cursor: Cursor, target: str) -> Iterator[Creation]:
    """One for each type that the missing entity may have, unless no file could make it."""
    graph = cursor.graph
    mem = graph.mems.get(ids.mem_of(target))
    if not mem or not graph.is_missing(target) or not _is_name_or_title(ids.path_of(target)):
        return
    path, title = _path_and_title(ids.path_of(target))
    id = ids.entity_id(mem.name, path)
    if not ids.is_linkable(path) or not graph.is_missing(id):
        return
    location = mem.source.location(f"{path}.md")
    # The engine follows no symlink inside a mem.
    if resolve(location) != location:
        return
    link = ids.link_to(id, cursor.node.mem.name)
    respellings = _respellings(cursor, target, link) if id != target else []
    for name in _fitting_types(graph, cursor.node, target, id):
        text = Edit(Place(location, 1, 1, 1, 1), skeleton(layout_for(mem.schema, name), title))
        yield Creation(location, Fix(f"create the {name} `{link}`", False, (text, *respellings)))


def _is_name_or_title(name: str) -> bool:
    """Not so a link to another kind of file, such as `plan.pdf`, or into a folder such as `node_modules`."""
    folder, last = posixpath.split(name)
    return not re.search(r"\.[a-z]\w*\Z", last) and (not folder or ids.is_linkable(folder))


def _path_and_title(name: str) -> tuple[str, str]:
    """A name that no row could point at, such as `Symbol Table`, is a title. The engine names a file by its slug."""
    if ids.is_linkable(name):
        return name, title_for(name)
    folder, title = posixpath.split(name)
    return posixpath.join(folder, ids.slug(title)), " ".join(title.split())


def _respellings(cursor: Cursor, target: str, link: str) -> list[Edit]:
    """Point each link at the new name. In prose, the words that the author wrote stay as the link's label."""
    reading = cursor.reading
    in_rows = {row.link_span for row in reading.parsed.rows}
    edits = []
    for mention in mentions(reading):
        if mention.target == target:
            written = reading.source(mention.span)[2:-2]
            name = ids.unlabelled(written)
            rest = written.removeprefix(name)
            if "|" not in rest and mention.span not in in_rows:
                rest += f"|{name.strip()}"
            edits.append(reading.edit(mention.span, f"[[{link}{rest}]]"))
    return edits


def _fitting_types(graph: Graph, source: Node, target: str, id: str) -> list[str]:
    """The types that the source's rows may point at, its own type first."""
    names = sorted(graph.mems[ids.mem_of(id)].schema.types, key=lambda name: name != source.summary.type)
    for rel_type, row_target, _ in source.summary.rows:
        relation = graph.verdict(source, rel_type, id).relation if row_target == target else None
        if relation and relation.target_types:
            names = [name for name in names if name in relation.target_types]
    return names
