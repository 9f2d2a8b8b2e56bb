"""Renaming a type, a section, a field, a relation or a field's value wherever the entities use it."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from memlint.core.findings import Edit, Fix, Span, backticked, quote
from memlint.core.names import same_name
from memlint.edit.rename.marks import with_marks
from memlint.edit.rename.plan import Rename, Scope, needs_repair, proved, shown
from memlint.entity.front_matter import written
from memlint.entity.layout import Layout, layout_for
from memlint.entity.model import Field
from memlint.entity.tree import Tree
from memlint.graph.graph import Graph, Node
from memlint.graph.sidecars import RenameError
from memlint.project.inspector import open_entities
from memlint.schema import model
from memlint.schema.migration import Renamed
from memlint.schema.values import RESERVED_KEYS, value_fault


class _Use(NamedTuple):
    """One place that has the old name."""

    span: Span
    # What is to stand there. None if the schema does not allow the new name in this place.
    text: str | None
    # The two names as the engine reads them, which is the evidence for the proof.
    renamed: tuple[str, str]


def rename_uses(scope: Scope, nodes: Sequence[Node], request: Renamed) -> Rename:
    """Rename each use among the nodes where the entity's schema allows the new name."""
    if request.old == request.new:
        raise RenameError("the old name and the new one are the same")
    if not request.new.strip() or not request.new.isprintable():
        raise RenameError("the new name must be text on one line")
    if request.field in RESERVED_KEYS or (request.kind == "field" and {request.old, request.new} & {*RESERVED_KEYS}):
        raise RenameError("`type`, `id` and `mem` are the engine's own fields; for a type, use `memlint rename type`")
    graph = scope.project.graph
    edits: list[Edit] = []
    renamed: dict[tuple[str, str], None] = {}
    lost_fields: set[str] = set()
    not_allowed: dict[str, Node] = {}
    not_writable: dict[str, Node] = {}
    for node, tree in open_entities([node for node in nodes if request.type in (None, node.summary.type)]):
        if not tree:
            continue
        if scope.reaches(node.mem) and _is_in_damaged_text(tree, request):
            raise needs_repair(node.location)
        for use in _USES[request.kind](tree, request, node, graph):
            if use.text is None:
                not_allowed[node.id] = node
            elif not scope.reaches(node.mem):
                not_writable[node.id] = node
            elif use.text != tree.source(use.span):
                edits.append(tree.edit(use.span, use.text))
                renamed[use.renamed] = None
                lost_fields |= _fields_lost(tree, request)
    notes = list(_notes(scope, request, list(not_allowed.values()), list(not_writable.values())))
    if not edits:
        raise RenameError(notes[0] if notes else f"no entity has the {_described(request, request.old)}")
    fix = Fix(f"rename the {request.kind}", False, tuple(dict.fromkeys(edits)), renamed=tuple(renamed))
    if request.kind == "section":
        fix = with_marks(graph, fix, {}, {model.section_key(old): model.section_key(new) for old, new in renamed})
    if lost_fields:
        notes.append(
            f"the type {quote(request.new)} has no field {backticked(sorted(lost_fields))}, "
            "so the engine's next write drops each that is not renamed too"
        )
    return proved(scope, fix, [*notes, *_passed_over(scope, nodes)])


def _is_in_damaged_text(tree: Tree, request: Renamed) -> bool:
    """Whether the old name is where the engine does not read it, and where a repair would bring it back."""
    if request.kind == "relation":
        return any(same_name(rel_type, [request.old]) for rel_type, _ in tree.meant_rows if rel_type)
    if request.kind == "section":
        key = model.section_key(request.old)
        return key in tree.meant_sections and not tree.parsed.section(key)
    return request.kind == "field" and request.old in tree.meant_fields


def _fields_lost(tree: Tree, request: Renamed) -> set[str]:
    """The entity's fields that its type has and the new type does not."""
    if request.kind != "type" or not tree.names_its_type:
        return set()
    return tree.parsed.values.keys() & tree.layout.fields.keys() - layout_for(tree.schema, request.new).fields.keys()


def _passed_over(scope: Scope, nodes: Sequence[Node]) -> Iterator[str]:
    reached = [node for node in nodes if scope.reaches(node.mem)]
    for node in reached:
        if node.summary.state == "refused":
            yield f"{shown(node.location)} was passed over, since it cannot be read as an entity"
    if excluded := sum(node.summary.state == "unread" for node in reached):
        yield f"excluded files were not read, and may still have the old name: {excluded}"


def _notes(scope: Scope, request: Renamed, not_allowed: list[Node], not_writable: list[Node]) -> Iterator[str]:
    for nodes, reason in (
        (not_allowed, f"the schema does not allow the {_described(request, request.new)} there"),
        (not_writable, "memlint cannot change a read-only or branch mem"),
    ):
        named = [node for node in nodes if scope.may_name(node.location)]
        if named:
            pins = backticked(sorted({node.mem.schema.pin for node in named}))
            others = f" and {len(named) - 1} more" if len(named) > 1 else ""
            yield f"{quote(request.old)} stays in {quote(named[0].id, 200)}{others} (under {pins}): {reason}"


def _described(request: Renamed, name: str) -> str:
    return f"{request.kind} {quote(name)}" + (f" in {quote(request.field)}" if request.field else "")


def _types(tree: Tree, request: Renamed, node: Node, graph: Graph) -> Iterator[_Use]:
    text = written(request.new) if request.new in tree.schema.types else None
    for field in _fields_named(tree, "type"):
        if field.value == request.old:
            yield _Use(field.value_span, text, (request.old, request.new))


def _sections(tree: Tree, request: Renamed, node: Node, graph: Graph) -> Iterator[_Use]:
    old_key, new_key = model.section_key(request.old), model.section_key(request.new)
    declared = [layout.sections[new_key] for layout in _layouts(tree) if new_key in layout.sections]
    heading = declared[0].heading if declared else None
    for section in tree.parsed.sections:
        if section.key != old_key:
            continue
        if heading and old_key != new_key and tree.parsed.section(new_key):
            raise _taken(tree, request)
        start = tree.text.index(section.heading, section.start + len("##"))
        yield _Use((start, start + len(section.heading)), heading, (section.heading, heading or request.new))


def _fields(tree: Tree, request: Renamed, node: Node, graph: Graph) -> Iterator[_Use]:
    for field in _fields_named(tree, request.old):
        is_allowed = _declared_field(tree, request.new) is not None
        if is_allowed and request.new in tree.parsed.values:
            raise _taken(tree, request)
        yield _Use(field.key_span, request.new if is_allowed else None, (request.old, request.new))


def _relations(tree: Tree, request: Renamed, node: Node, graph: Graph) -> Iterator[_Use]:
    old, new = request.old.upper(), request.new.upper()
    for row in tree.parsed.rows:
        if row.type == old:
            verdict = graph.verdict(node, new, row.target)
            # A row to a name outside the grammar has no vocabulary of its own.
            is_declared = new in (verdict.vocabulary or tree.schema.relations)
            is_allowed = is_declared or (verdict.reason is None and re.fullmatch("[A-Z][A-Z_]*", new))
            yield _Use(row.type_span, new if is_allowed else None, (old, new))


def _values(tree: Tree, request: Renamed, node: Node, graph: Graph) -> Iterator[_Use]:
    assert request.field
    declared = _declared_field(tree, request.field)
    is_list = declared is not None and declared.serialization == "csv_array"
    for field in _fields_named(tree, request.field):
        members = [member.strip() for member in field.value.split(",")] if is_list else [field.value]
        if request.old not in members:
            if is_list and request.old in _yaml_members(tree, field):
                raise needs_repair(tree.path)
            continue
        if is_list and "," in request.new:
            raise RenameError(f"{quote(request.field)} is a list, so a comma would make several values of the new one")
        text = None
        if declared and not value_fault(declared, request.new):
            separator = ", " if ", " in field.value else ","
            value = separator.join(dict.fromkeys(request.new if one == request.old else one for one in members))
            text = written(value) if declared.field_type == "string" else value
        yield _Use(field.value_span, text, (request.old, request.new))


def _yaml_members(tree: Tree, field: Field) -> list[str]:
    """The members of a list in brackets or on lines of its own, which the engine does not read as one."""
    below = re.compile(r"(?:\r?\n[ \t]*- .*)*").match(tree.text, field.end)
    assert below
    members = re.split(r",|\n[ \t]*- ", tree.text[field.value_start : below.end()])
    return [member.strip(" \r[]\"'") for member in members]


_USES: dict[str, Callable[[Tree, Renamed, Node, Graph], Iterator[_Use]]] = {
    "type": _types,
    "section": _sections,
    "field": _fields,
    "relation": _relations,
    "value": _values,
}


def _layouts(tree: Tree) -> list[Layout]:
    """The entity's own. If the schema lacks its type, which may be renamed next, it could be any."""
    if tree.names_its_type:
        return [tree.layout]
    return [layout_for(tree.schema, name) for name in tree.schema.types]


def _declared_field(tree: Tree, key: str) -> model.Field | None:
    return next((layout.fields[key] for layout in _layouts(tree) if key in layout.fields), None)


def _fields_named(tree: Tree, key: str) -> list[Field]:
    fields = tree.parsed.front_matter.fields if tree.parsed.front_matter else []
    return [field for field in fields if field.key == key]


def _taken(tree: Tree, request: Renamed) -> RenameError:
    return RenameError(
        f"{shown(tree.path)} has the {_described(request, request.new)} already: join the two by hand, "
        "or leave its type out with --type"
    )
