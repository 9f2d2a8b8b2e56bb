"""An entity's type and fields against its schema."""

from collections.abc import Iterable
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.core.names import Match, best_match, canonical
from memlint.entity.model import Field
from memlint.entity.plain import SURE_DATE
from memlint.entity.recovery.recovery import Recovery
from memlint.entity.recovery.yaml_fields import UnderUnknownKey
from memlint.schema import model
from memlint.schema.values import ValueFault, value_fault

# The engine keeps these keys for itself, and its conformance check passes over them.
RESERVED = ("id", "mem")
_MOST_CANDIDATES = 20


class UnknownType(NamedTuple):
    field: Field


class UnknownField(NamedTuple):
    field: Field
    # With the lines that hang below it.
    span: Span
    meant: Match | None


class RefusedValue(NamedTuple):
    field: Field
    declared: model.Field
    refusal: ValueFault


class ImpossibleValue(NamedTuple):
    """A date that is in no calendar, or a boolean that is neither. The engine stores both."""

    field: Field
    declared: model.Field


class MissingFields(NamedTuple):
    fields: list[model.Field]


def unknown_type(recovery: Recovery) -> None:
    field = recovery.reading.parsed.field("type")
    if field and not recovery.typed and not recovery.explains(field.start):
        recovery.add(UnknownType(field), "misread")


def against_the_type(recovery: Recovery) -> None:
    reading = recovery.reading
    parsed, layout = reading.parsed, reading.layout
    assert parsed.front_matter
    ends = {one.cause.field: one.cause.end for one in recovery.damage if isinstance(one.cause, UnderUnknownKey)}
    unused = [key for key in layout.fields if key not in parsed.values]
    missing = [declared for declared in layout.required_fields if declared.key not in parsed.values]
    unknown = {key for key in parsed.values if key not in layout.fields and key not in RESERVED}
    # One unknown name beside one missing name is better evidence than any likeness.
    pair = Match(missing[0].key, False) if len(missing) == len(unknown) == 1 else None
    by_word = _by_word(layout.fields[key] for key in unused) if unknown else {}
    for field in parsed.front_matter.fields:
        if recovery.explains(field.start):
            continue
        declared = layout.fields.get(field.key)
        if declared is None:
            meant = None if field.key in RESERVED else best_match(field.key, unused)
            if not (meant and meant.is_same) and field.key not in RESERVED:
                meant = _by_its_words(field, by_word, missing) or meant
            span = (field.start, ends.get(field, field.end))
            cause = UnknownField(field, span, meant or (pair if field.key in unknown else None))
            recovery.add(cause, "dropped", field.span, fields=[meant.name] if meant else [])
        elif refusal := value_fault(declared, field.value):
            recovery.add(RefusedValue(field, declared, refusal), "kept", (field.start, field.value_end))
        elif _is_impossible(declared, field.value):
            recovery.add(ImpossibleValue(field, declared), "kept", (field.start, field.value_end))
    if any(declared.key not in recovery.meant_fields for declared in missing):
        recovery.add(MissingFields(missing), "kept")


def _by_its_words(field: Field, by_word: dict[str, list[model.Field]], missing: list[model.Field]) -> Match | None:
    """The one field that takes the value, and whose key is the key in full, as `created_date` is for `created`."""
    name = canonical(field.key)
    candidates = by_word.get(name, [])
    if name == "date":
        candidates = [declared for declared in missing if declared.field_type == "date"] or candidates
    fitting = [declared for declared in candidates[:_MOST_CANDIDATES] if not value_fault(declared, field.value)]
    likeliest = [declared for declared in fitting if model.must_be_given(declared)] or fitting
    return Match(likeliest[0].key, False) if len(likeliest) == 1 else None


def _by_word(fields: Iterable[model.Field]) -> dict[str, list[model.Field]]:
    found: dict[str, list[model.Field]] = {}
    for field in fields:
        for word in set(canonical(field.key).split("-")):
            found.setdefault(word, []).append(field)
    return found


def _is_impossible(declared: model.Field, value: str) -> bool:
    if declared.field_type == "boolean":
        return value not in ("true", "false")
    if declared.field_type != "date" or SURE_DATE.fullmatch(value):
        return False
    from datetime import datetime

    try:
        # A leap second is real, although `datetime` has none.
        datetime.fromisoformat(value.replace("23:59:60", "23:59:59"))
    except ValueError:
        return True
    return False
