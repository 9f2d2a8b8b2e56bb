"""An entity's type and fields against its schema."""

import re
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Fix, Span, backticked, quote
from memlint.core.suggest import distance, nearest
from memlint.core.words import keeps_words
from memlint.entity.front_matter import written
from memlint.entity.model import Field
from memlint.schema import model
from memlint.schema.values import ValueFault, value_fault

# The engine keeps these keys for itself, and its conformance check passes over them.
_RESERVED = ("id", "mem")
# Every month has these days, so most dates need no calendar.
_SURE_DATE = re.compile(r"[1-9]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])(?:T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\dZ)?")


def unknown_type(subject: Subject) -> Iterator[Finding]:
    if subject.typed or not (field := subject.parsed.field("type")) or subject.is_claimed(field.start):
        return
    declared = list(subject.schema.types)
    span = _value_span(field)
    name, fix = _correction(subject, span, field.value, declared)
    yield subject.finding(
        "unknown-type",
        span,
        f"{subject.schema.pin} has no type {quote(field.value)}, so the engine reads this as a `{subject.layout.name}`",
        help=f"change it to `{name}`" if name else f"use one of {backticked(declared)}",
        code="UNKNOWN_ENTITY_TYPE",
        details={
            "name": field.value,
            "schema_ref": subject.schema.pin,
            "declared": declared,
            "suggestion": nearest(field.value, declared),
        },
        fix=fix,
    )


def check_fields(subject: Subject) -> Iterator[Finding]:
    """Each field gets the first finding that applies."""
    front_matter, values, fields = subject.parsed.front_matter, subject.parsed.values, subject.layout.fields
    assert front_matter
    finding: Finding | None
    for field in front_matter.fields:
        declared = fields.get(field.key)
        if declared is None:
            finding = _unknown_field(subject, field)
        elif fault := value_fault(declared, field.value):
            finding = _invalid_value(subject, field, declared, fault)
        elif declared.field_type in ("date", "boolean") and not _SURE_DATE.fullmatch(field.value):
            finding = _impossible_value(subject, field, declared)
        else:
            continue
        if finding and not subject.is_claimed(field.start):
            subject.claim((field.start, field.end if declared is None else field.value_end))
            yield finding
    missing = [declared for declared in subject.layout.required_fields if declared.key not in values]
    if any(declared.key not in subject.lost_fields for declared in missing):
        yield _missing_fields(subject, missing)


def unknown_memory_kind(subject: Subject) -> Iterator[Finding]:
    if "memory_kind" not in subject.parsed.values:
        return
    from memlint.core.kinds import MemoryKind

    field = subject.parsed.field("memory_kind")
    assert field
    declared = subject.layout.fields.get(field.key)
    # An enum that refuses the value has said so already.
    if MemoryKind.parse(field.value) or (subject.typed and declared and value_fault(declared, field.value)):
        return
    span, kinds = _value_span(field), [kind.value for kind in MemoryKind]
    name, fix = _correction(subject, span, field.value, kinds)
    yield subject.finding(
        "unknown-memory-kind",
        span,
        f"{quote(field.value)} is no memory kind, so this entity is read as an `observation`",
        help=f"change it to `{name}`" if name else f"use one of {backticked(kinds)}",
        details={"value": field.value, "suggestion": name},
        fix=fix,
    )


def _unknown_field(subject: Subject, field: Field) -> Finding:
    declared = list(subject.layout.fields)
    span = (field.start, field.start + len(field.key))
    unused = [key for key in declared if key not in subject.parsed.values]
    name, fix = (None, None) if field.key in _RESERVED else _correction(subject, span, field.key, unused)
    whole = (field.start, subject.field_ends.get(field.start, field.end))
    line = subject.source(whole)
    if name:
        subject.lost_fields.add(name)
    else:
        fix = repairs.move_to_catch_all(subject, repairs.cut(subject, whole), line)
    details: dict[str, object] = {"key": field.key, "entity_type": subject.parsed.type}
    if field.key not in _RESERVED:
        details |= {"declared": sorted(declared), "suggestion": nearest(field.key, declared)}
    return subject.finding(
        "unknown-field",
        whole,
        f"a `{subject.layout.name}` has no field {quote(field.key)}, so the engine drops {quote(line)}",
        help=f"change the key to `{name}`" if name else f"{repairs.catch_all_advice(subject)}, or delete it",
        code="UNDECLARED_METADATA_KEY" if field.key in _RESERVED else "UNKNOWN_METADATA_FIELD",
        details=details,
        fix=fix,
        dropped=True,
    )


def _invalid_value(subject: Subject, field: Field, declared: model.Field, fault: ValueFault) -> Finding:
    span, fix = _value_span(field), None
    details: dict[str, object] = {"field": field.key, "value": fault.value, "entity_type": subject.parsed.type}
    if fault.code == "INVALID_ENUM_VALUE":
        allowed = list(declared.enum_values or ())
        name, fix = _correction(subject, span, field.value, allowed)
        # A value that is merely near may be meant as another one, so only a slip in a word is corrected.
        if name and fix and not fix.safe and (len(name) < 5 or distance(field.value, name) > 1):
            fix = None
        details |= {"allowed": allowed, "suggestion": nearest(field.value, allowed)}
        expected, help = "one of its values", f"change it to `{name}`" if name else f"use one of {backticked(allowed)}"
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
    return subject.finding("invalid-value", span, message, help=help, code=fault.code, details=details, fix=fix)


def _impossible_value(subject: Subject, field: Field, declared: model.Field) -> Finding | None:
    span, fix = _value_span(field), None
    if declared.field_type == "boolean":
        if field.value in ("true", "false"):
            return None
        if field.value.lower() in ("true", "false"):
            fix = subject.fix("write it in lower case", (span, field.value.lower()), safe=True)
        what, help = "neither `true` nor `false`", "write `true` or `false`"
    elif _is_on_the_calendar(field.value):
        return None
    else:
        what, help = "on no calendar", "write the date as year, month, day"
    message = f"the engine stores {quote(field.value)} for {quote(field.key)}, although it is {what}"
    return subject.finding("invalid-value", span, message, help=help, severity="warning", fix=fix)


def _is_on_the_calendar(value: str) -> bool:
    from datetime import datetime

    try:
        # A leap second is real, although `datetime` has none.
        datetime.fromisoformat(value.replace("23:59:60", "23:59:59"))
    except ValueError:
        return False
    return True


def _missing_fields(subject: Subject, missing: list[model.Field]) -> Finding:
    field, first = subject.parsed.field("type"), missing[0]
    assert field
    choices = f", with one of {backticked(first.enum_values)}" if first.enum_values else ""
    return subject.finding(
        "missing-field",
        (field.start, field.value_end),
        f"a `{subject.layout.name}` needs {backticked(declared.key for declared in missing)} in its front matter",
        help=f"add the line `{first.key}: …`{choices}",
        code="REQUIRED_FIELD_UNSET",
        details={
            "field": first.key,
            "entity_type": subject.parsed.type,
            "enum_values": list(first.enum_values or ()),
            "missing": [{"field": one.key, "enum_values": list(one.enum_values or ())} for one in missing],
        },
    )


def _correction(subject: Subject, span: Span, text: str, names: list[str]) -> tuple[str | None, Fix | None]:
    """The name that was meant. The fix is safe if only case and punctuation differ."""
    same = [name for name in names if _bare(name) == _bare(text)]
    name = same[0] if same else nearest(text, names) or nearest(text.lower(), names)
    if name is None or not text:
        return None, None
    safe = len(same) == 1 and keeps_words(text, name)
    return name, subject.fix(f"change it to `{name}`", (span, written(name)), safe=safe)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).casefold() or name


def _value_span(field: Field) -> Span:
    return (field.value_start, field.value_end) if field.value_end > field.value_start else (field.start, field.end)
