"""An entity's type and fields against its schema."""

from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.file.misread import describe_value
from memlint.core.findings import Fault, backticked, quote
from memlint.core.suggest import best_match, distance, nearest
from memlint.entity.recovery.fields import (
    RESERVED,
    ImpossibleValue,
    MissingFields,
    RefusedValue,
    UnknownField,
    UnknownType,
)
from memlint.entity.recovery.yaml_fields import MisreadValue
from memlint.entity.tree import Tree


def unknown_type(tree: Tree) -> Iterator[Fault]:
    for (field,) in tree.of(UnknownType):
        declared, span = list(tree.schema.types), repairs.value_span(field)
        meant = best_match(field.value, declared)
        yield tree.fault(
            span,
            f"{tree.schema.pin} has no type {quote(field.value)}, so the engine reads this as a `{tree.layout.name}`",
            help=f"change it to `{meant.name}`" if meant else f"use one of {backticked(declared)}",
            code="UNKNOWN_ENTITY_TYPE",
            details={
                "name": field.value,
                "schema_ref": tree.schema.pin,
                "declared": declared,
                "suggestion": nearest(field.value, declared),
            },
            fix=repairs.respell(tree, span, meant),
        )


def unknown_field(tree: Tree) -> Iterator[Fault]:
    declared = list(tree.layout.fields)
    for field, span, meant in tree.of(UnknownField):
        line = tree.source(span)
        if meant:
            fix = repairs.respell(tree, field.key_span, meant)
        else:
            fix = repairs.move_to_catch_all(tree, repairs.cut(tree, span), line)
        details: dict[str, object] = {"key": field.key, "entity_type": tree.parsed.type}
        if field.key not in RESERVED:
            details |= {"declared": sorted(declared), "suggestion": nearest(field.key, declared)}
        yield tree.fault(
            span,
            f"a `{tree.layout.name}` has no field {quote(field.key)}, so the engine drops {quote(line)}",
            help=f"change the key to `{meant.name}`" if meant else f"{repairs.catch_all_advice(tree)}, or delete it",
            code="UNDECLARED_METADATA_KEY" if field.key in RESERVED else "UNKNOWN_METADATA_FIELD",
            details=details,
            fix=fix,
            dropped=True,
        )


def invalid_value(tree: Tree) -> Iterator[Fault]:
    yield from (_refused(tree, value) for value in tree.of(RefusedValue))
    yield from (_impossible(tree, value) for value in tree.of(ImpossibleValue))
    for value in tree.of(MisreadValue):
        if value.refusal:
            details = {"field": value.field.key, "value": value.refusal.value, "entity_type": tree.parsed.type}
            yield describe_value(tree, value)._replace(severity="error", code=value.refusal.code, details=details)


def missing_field(tree: Tree) -> Iterator[Fault]:
    for (missing,) in tree.of(MissingFields):
        field, first = tree.parsed.field("type"), missing[0]
        assert field
        choices = f", with one of {backticked(first.enum_values)}" if first.enum_values else ""
        yield tree.fault(
            (field.start, field.value_end),
            f"a `{tree.layout.name}` needs {backticked(declared.key for declared in missing)} in its front matter",
            help=f"add the line `{first.key}: …`{choices}",
            code="REQUIRED_FIELD_UNSET",
            details={
                "field": first.key,
                "entity_type": tree.parsed.type,
                "enum_values": list(first.enum_values or ()),
                "missing": [{"field": one.key, "enum_values": list(one.enum_values or ())} for one in missing],
            },
        )


def _refused(tree: Tree, refused: RefusedValue) -> Fault:
    field, declared, fault = refused
    span, fix = repairs.value_span(field), None
    details: dict[str, object] = {"field": field.key, "value": fault.value, "entity_type": tree.parsed.type}
    if fault.code == "INVALID_ENUM_VALUE":
        allowed = list(declared.enum_values or ())
        meant = best_match(field.value, allowed)
        if meant and (meant.is_same or (len(meant.name) >= 5 and distance(field.value, meant.name) <= 1)):
            fix = repairs.respell(tree, span, meant)
        details |= {"allowed": allowed, "suggestion": nearest(field.value, allowed)}
        expected = "one of its values"
        help = f"change it to `{meant.name}`" if meant else f"use one of {backticked(allowed)}"
    else:
        details["expected_type"] = declared.field_type.capitalize()
        expected, help = {
            "date": ("a date", "write it as `2026-03-01` or `2026-03-01T09:00:00Z`"),
            "number": ("a number", "write digits only, as in `12` or `0.5`"),
        }.get(
            declared.field_type,
            ("a match for its pattern", f"make it match {quote(declared.value_pattern or '', 200)}"),
        )
    value = quote(fault.value) if fault.value else "an empty value"
    message = f"the engine would refuse to write {value} for {quote(field.key)}, as it is not {expected}"
    return tree.fault(span, message, help=help, code=fault.code, details=details, fix=fix)


def _impossible(tree: Tree, impossible: ImpossibleValue) -> Fault:
    field, declared = impossible
    span, fix = repairs.value_span(field), None
    if declared.field_type == "boolean":
        if field.value.lower() in ("true", "false"):
            fix = tree.fix("write it in lower case", (span, field.value.lower()), safe=True)
        what, help = "neither `true` nor `false`", "write `true` or `false`"
    else:
        what, help = "on no calendar", "write the date as year, month, day"
    message = f"the engine stores {quote(field.value)} for {quote(field.key)}, although it is {what}"
    return tree.fault(span, message, help=help, severity="warning", fix=fix)
