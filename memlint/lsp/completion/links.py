"""Completion of a link's target, and of a row's type."""

import re
from collections.abc import Iterator

from lsprotocol import types

from memlint.entity import ids
from memlint.graph.graph import Node
from memlint.lsp.completion.choices import Choice, items_for, narrowed
from memlint.lsp.cursor import Cursor

# What follows the cursor within the name of a whole link: up to its closing brackets, or to its label or anchor.
# In a table, the bar before a label has a backslash.
_REST_OF_NAME = re.compile(r"(?P<name>[\w/:-]*)(?:\]\]|(?=(?P<label>\\?\||#)[^\[\]]*\]\]))")
# What follows the cursor within the type of a whole row, and that row's link.
_REST_OF_ROW = re.compile(r"(?P<type>\w*)\*\*:\s*(?:\[\[(?P<link>[^\]]+)\]\])?")
# An editor may have closed the bold marks by itself.
_CLOSING_MARKS = re.compile(r"\*{0,2}(?=\s*\Z)")


def targets(cursor: Cursor, typed: str, rel_type: str) -> list[types.CompletionItem]:
    """`rel_type` is that of the row, if the link is in one."""
    # A type that fits nothing is a fault of its own, and should not leave the list empty.
    if rel_type not in _fitting_types(cursor, None):
        rel_type = ""
    # Brackets that close the name are written again, so that the cursor ends up past them. A label is left alone.
    rest = _REST_OF_NAME.match(cursor.after)
    closing = "" if rest and rest["label"] else "]]"
    # Brackets that were put around a word must not offer to swap it for any other.
    wanted = rest["name"] if rest and not typed else typed

    def choices() -> Iterator[Choice]:
        for node in _matching(cursor, wanted):
            if _may_point_at(cursor, node, rel_type):
                name = ids.link_to(node.id, cursor.node.mem.name)
                yield Choice(name, name + closing, node.summary.type)

    span = cursor.span_of(typed, rest[0] if rest else "")
    return items_for(cursor, types.CompletionItemKind.Reference, span, choices())


def relation_types(cursor: Cursor, lead: str, typed: str) -> list[types.CompletionItem]:
    """`lead` is what stands between the row's dash and the typed name."""
    opening = ("" if lead else " ") + "*" * (2 - lead.count("*"))
    target = None
    if row := _REST_OF_ROW.match(cursor.after):
        rest, closing = row["type"], ""
        if row["link"]:
            target = ids.resolve(row["link"], cursor.node.mem.name)
    else:
        marks = _CLOSING_MARKS.match(cursor.after)
        rest, closing = marks[0] if marks else "", "**: "
    choices = [Choice(name, opening + name + closing) for name in _fitting_types(cursor, target)]
    return items_for(cursor, types.CompletionItemKind.EnumMember, cursor.span_of(typed, rest), narrowed(typed, choices))


def _may_point_at(cursor: Cursor, other: Node, rel_type: str) -> bool:
    graph, node = cursor.graph, cursor.node
    if other is node or other.summary.state == "stray" or not graph.is_granted(node, other.id):
        return False
    if not cursor.entity(other.id):
        return False
    if rel_type:
        return not graph.verdict(node, rel_type, other.id).reason
    return ids.is_linkable(ids.path_of(other.id))


def _matching(cursor: Cursor, typed: str) -> Iterator[Node]:
    """The entities whose link holds what was typed: those of this mem first, and those that start with it first."""
    nodes = cursor.graph.nodes
    own_prefix = f"{cursor.node.mem.name}--"
    wanted = typed.lower().replace(":", "--", 1)
    found = sorted(id for id in nodes if wanted in id)
    own = [id for id in found if id.startswith(own_prefix)]
    # A link within the mem leaves out the mem's name, so that name matches nothing unless it was typed in full.
    wanted = wanted.removeprefix(own_prefix)
    start = len(own_prefix)
    yield from (nodes[id] for id in own if id.startswith(wanted, start))
    yield from (nodes[id] for id in own if id.find(wanted, start) > start)
    yield from (nodes[id] for id in found if not id.startswith(own_prefix))


def _fitting_types(cursor: Cursor, target: str | None) -> list[str]:
    """The relation types that the engine keeps from this entity: to the target, or else to any mem it may link to."""
    graph, node = cursor.graph, cursor.node
    if target and ids.is_linkable(ids.path_of(target)):
        candidates = [target]
    else:
        # An entity that does not exist has no type, so it rules nothing out.
        stubs = [ids.entity_id(mem, "-") for mem in graph.mems]
        candidates = [stub for stub in stubs if graph.is_granted(node, stub)]
    return sorted({name for candidate in candidates for name in graph.allowed_types(node, candidate)})
