"""The rules for what even an undamaged file can have: a link, row or field that leads nowhere."""

from collections.abc import Iterator

from memlint.core.findings import Fault, quote
from memlint.core.kinds import MemoryKind
from memlint.entity.forms import form_of
from memlint.entity.model import Row
from memlint.entity.tree import Tree
from memlint.schema.values import value_fault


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
        from memlint.checks import repairs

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
    # A healthy file has no need of these.
    from memlint.checks import repairs
    from memlint.checks.wording import did_you_mean, use_one_of
    from memlint.core.names import best_match

    span, kinds = repairs.value_span(field), [kind.value for kind in MemoryKind]
    meant = best_match(field.value, kinds)
    fix, suggestions = repairs.respell(tree, span, meant)
    yield tree.fault(
        span,
        f"{quote(field.value)} is not a memory kind, so this entity counts as an `observation`",
        help=fix.title if fix else did_you_mean(meant and meant.name, use_one_of(kinds)),
        details={"value": field.value, "suggestion": meant and meant.name},
        fix=fix,
        suggestions=suggestions,
    )


def missing_date(tree: Tree) -> Iterator[Fault]:
    field = None if "created_date" in tree.parsed.values or not tree.typed else tree.parsed.field("type")
    if field and "created_date" not in tree.meant_fields:
        message = "this entity has no `created_date`, so the engine's next write dates it to 1970-01-01"
        yield tree.fault(
            field.span, message, help="add the line `created_date: YYYY-MM-DD`, with the day it was written"
        )


def empty_field(tree: Tree) -> Iterator[Fault]:
    for declared in tree.layout.required_fields:
        is_empty = tree.parsed.values.get(declared.key) == "" and not value_fault(declared, "")
        field = tree.parsed.field(declared.key) if is_empty and tree.typed else None
        if field and not tree.is_damaged(field.start):
            help = f"write its value: `{declared.key}: {form_of(declared)}`"
            yield tree.fault(field.span, f"the required field `{declared.key}` is empty", help=help)
