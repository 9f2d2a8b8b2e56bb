"""An entity's type and fields against its schema."""

from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.effects import held_back
from memlint.checks.file.front_matter import likely_type, what_types_need
from memlint.checks.file.misread import describe_value
from memlint.checks.wording import did_you_mean, explain_command, to_type, unseen, use_one_of
from memlint.core.findings import Fault, Fix, backticked, quote
from memlint.core.names import Match, best_match, canonical, same_name
from memlint.core.suggest import nearest
from memlint.entity.forms import form_of
from memlint.entity.front_matter import written
from memlint.entity.model import Field
from memlint.entity.recovery.fields import (
    RESERVED,
    ImpossibleValue,
    MissingFields,
    RefusedValue,
    UnknownField,
    UnknownType,
)
from memlint.entity.recovery.yaml_fields import MisreadValue
from memlint.entity.times import engine_time
from memlint.entity.tree import Tree
from memlint.schema import model


def unknown_type(tree: Tree) -> Iterator[Fault]:
    for (field,) in tree.of(UnknownType):
        declared, span = list(tree.schema.types), repairs.value_span(field)
        meant, fitting = best_match(field.value, declared), likely_type(tree)
        help = did_you_mean(meant and meant.name, use_one_of(declared))
        if fitting and not (meant and (meant.is_same or meant.name == fitting)):
            meant = Match(fitting, False)
            help = f"write `type: {fitting}`, which fits the sections and fields here, or {use_one_of(declared)}"
        # An empty value has only its line to point at.
        fix, suggestions = repairs.respell(tree, span, meant if field.value else None)
        yield tree.fault(
            span,
            f"{tree.schema.pin} has no type {quote(field.value)}, so the engine refuses to change this entity",
            help=fix.title if fix else help + what_types_need(tree, meant.name if meant else None),
            code="UNKNOWN_ENTITY_TYPE",
            details={
                "name": field.value,
                "schema_ref": tree.schema.pin,
                "declared": declared,
                "suggestion": nearest(field.value, declared),
            },
            fix=fix,
            suggestions=suggestions,
            stake=tree.text[: tree.parsed.body_start],
        )


def unknown_field(tree: Tree) -> Iterator[Fault]:
    declared, in_order = list(tree.layout.fields), sorted(tree.layout.fields)
    unused = [key for key in declared if key not in tree.parsed.values]
    for unknown in tree.of(UnknownField):
        field, line = unknown.field, tree.source(unknown.span)
        details: dict[str, object] = {"key": field.key, "entity_type": tree.parsed.type}
        if field.key not in RESERVED:
            details |= {"declared": in_order, "suggestion": nearest(field.key, declared)}
        help, fix, suggestions = _remedy(tree, unknown, unused)
        yield tree.fault(
            unknown.span,
            f"the type `{tree.layout.name}` has no field {quote(field.key)}{unseen(field.key)}, "
            f"so the engine drops {quote(line)}",
            help=help,
            code="UNDECLARED_METADATA_KEY" if field.key in RESERVED else "UNKNOWN_METADATA_FIELD",
            details=details,
            fix=fix,
            suggestions=suggestions,
            dropped=True,
            stands_for=held_back(tree, unknown),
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
        keys = backticked(declared.key for declared in missing)
        lines = backticked(f"{declared.key}: {form_of(declared)}" for declared in missing)
        choose = ", with one of the values shown" if any(declared.enum_values for declared in missing) else ""
        yield tree.fault(
            (field.start, field.value_end),
            f"the type `{tree.layout.name}` needs {keys} in the front matter",
            help=f"add the {'line' if len(missing) == 1 else 'lines'} {lines}{choose}",
            code="REQUIRED_FIELD_UNSET",
            details={
                "field": first.key,
                "entity_type": tree.parsed.type,
                "enum_values": list(first.enum_values or ()),
                "missing": [{"field": one.key, "enum_values": list(one.enum_values or ())} for one in missing],
            },
            stake=keys,
        )


def _remedy(tree: Tree, unknown: UnknownField, unused: list[str]) -> tuple[str, Fix | None, list[Fix]]:
    field, span, meant = unknown
    rescue = f"{repairs.catch_all_advice(tree)} or delete it"
    if unused and field.key not in RESERVED:
        command = explain_command(tree.schema, tree.parsed.type)
        rescue += f", or {use_one_of(unused, f'{command} lists')} as its key"
    if meant:
        declared = tree.layout.fields[meant.name]
        edits = [(field.key_span, meant.name)]
        if (value := _respelt(field, declared)) and value != field.value:
            edits.append((field.value_span, written(value)))
        rename = tree.fix(f"change the key to `{meant.name}`", *edits, safe=meant.is_same)
        if meant.is_same:
            return rename.title, rename, []
        return did_you_mean(meant.name, rescue), None, [rename]
    # In prose, a misspelt field would be out of sight and still missing.
    if (
        any(tree.of(MissingFields))
        or nearest(canonical(field.key), tree.layout.fields)
        or same_name(field.key, tree.layout.fields)
    ):
        return rescue, None, []
    return rescue, repairs.move_to_catch_all(tree, repairs.cut(tree, span), tree.source(span)), []


def _respelt(field: Field, declared: model.Field) -> str | None:
    """The same value in the spelling that the field takes."""
    if declared.field_type == "date":
        return engine_time(field.value)
    return same_name(field.value, declared.enum_values or ())


def _refused(tree: Tree, refused: RefusedValue) -> Fault:
    field, declared, refusal = refused
    span = repairs.value_span(field)
    details: dict[str, object] = {"field": field.key, "value": refusal.value, "entity_type": tree.parsed.type}
    right = _respelt(field, declared)
    meant = Match(right, True) if right else None
    if refusal.code == "INVALID_ENUM_VALUE":
        allowed = list(declared.enum_values or ())
        details |= {"allowed": allowed, "suggestion": nearest(field.value, allowed)}
        meant = meant or best_match(field.value, allowed)
        why, help = "is not one of its values", did_you_mean(meant and meant.name, use_one_of(allowed))
    else:
        details["expected_type"] = declared.field_type.capitalize()
        why, help = _expected(declared, is_respelt=bool(right))
    fix, suggestions = repairs.respell(tree, span, meant)
    value = quote(refusal.value) if refusal.value else "an empty value"
    return tree.fault(
        span,
        f"the engine refuses to write {value} for {quote(field.key)}, as it {why}",
        help=fix.title if fix else help,
        code=refusal.code,
        details=details,
        fix=fix,
        suggestions=suggestions,
        stake=tree.source(field.span),
    )


def _expected(declared: model.Field, *, is_respelt: bool) -> tuple[str, str]:
    """Why a value is refused, and the help."""
    if declared.field_type == "date":
        why = "is a time as a YAML library spells it" if is_respelt else "is not a date"
        return why, "write it as `YYYY-MM-DD`, or in UTC as `YYYY-MM-DDTHH:MM:SSZ`"
    if declared.field_type == "number":
        return "is not a number", "write digits only, as in `12` or `0.5`"
    return "does not match the field's pattern", f"make it match {to_type(declared.value_pattern or '')}"


def _impossible(tree: Tree, impossible: ImpossibleValue) -> Fault:
    field, declared = impossible
    span, fix = repairs.value_span(field), None
    if declared.field_type == "boolean":
        if field.value.lower() in ("true", "false"):
            fix = tree.fix("write it in lower case", (span, field.value.lower()), safe=True)
        why, help = "it is neither `true` nor `false`", "write `true` or `false`"
    else:
        why, help = "there is no such date", "write the date as `YYYY-MM-DD`, with the month before the day"
    message = f"the engine stores {quote(field.value)} for {quote(field.key)}, although {why}"
    return tree.fault(span, message, help=help, severity="warning", fix=fix)
