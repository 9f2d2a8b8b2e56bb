"""Names that lead nowhere new: that of the file, of a link, of a row and of a memory kind."""

from collections.abc import Iterator

from memlint.checks import repairs
from memlint.core.findings import Fault, backticked, quote
from memlint.core.kinds import MemoryKind
from memlint.core.suggest import best_match
from memlint.entity import ids
from memlint.entity.model import Row
from memlint.entity.tree import Tree
from memlint.schema.values import value_fault


def unlinkable_name(tree: Tree) -> Iterator[Fault]:
    path = ids.path_of(tree.id)
    if not ids.is_linkable(path):
        better = "/".join(ids.slug(part.replace("_", " ").replace(".", " ")) or "entity" for part in path.split("/"))
        yield tree.fault(
            tree.line_span(0),
            f"the engine drops every row that points at {quote(path)}: a name has only small letters, digits and `-`",
            help=f"rename the file to {quote(f'{better}.md', 200)}",
        )


def empty_link(tree: Tree) -> Iterator[Fault]:
    for link in tree.parsed.links:
        if not link.target:
            message = "the engine refuses to update an entity that holds an empty link"
            yield tree.fault(link.span, message, help="name a target, or put the brackets in backticks")


def self_link(tree: Tree) -> Iterator[Fault]:
    for link in tree.parsed.links:
        if link.target == tree.id:
            yield tree.fault(
                link.span,
                "this link names its own entity, so the engine makes no relation of it",
                help="check that another entity was not meant",
                code="SELF_LINK_IGNORED",
                details={"id": tree.id},
            )


def duplicate_row(tree: Tree) -> Iterator[Fault]:
    first: dict[tuple[str, str], Row] = {}
    for row in tree.parsed.rows:
        earlier = first.setdefault((row.type, row.target), row)
        if earlier is row:
            continue
        is_copy = tree.source(row.span) == tree.source(earlier.span)
        yield tree.fault(
            row.span,
            f"this row repeats another, and the engine counts one `{row.type}` relation for both",
            help="delete one",
            code="DUPLICATE_RELATIONSHIP",
            details={"from": tree.id, "rel_type": row.type, "to": row.target},
            related=[tree.related(earlier.span, "the first")],
            fix=tree.fix("delete the repeat", repairs.cut(tree, row.span), safe=True) if is_copy else None,
        )


def unknown_memory_kind(tree: Tree) -> Iterator[Fault]:
    field = tree.parsed.field("memory_kind") if "memory_kind" in tree.parsed.values else None
    if not field or MemoryKind.parse(field.value):
        return
    declared = tree.layout.fields.get(field.key)
    # An enum that refuses the value has said so already.
    if tree.typed and declared and value_fault(declared, field.value):
        return
    span, kinds = repairs.value_span(field), [kind.value for kind in MemoryKind]
    meant = best_match(field.value, kinds)
    yield tree.fault(
        span,
        f"{quote(field.value)} is no memory kind, so this entity is read as an `observation`",
        help=f"change it to `{meant.name}`" if meant else f"use one of {backticked(kinds)}",
        details={"value": field.value, "suggestion": meant and meant.name},
        fix=repairs.respell(tree, span, meant),
    )
