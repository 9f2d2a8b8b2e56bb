"""Field values that the engine cuts or changes, because it reads lines where the author wrote YAML."""

import re
from typing import Any, Literal, NamedTuple

from memlint.entity.front_matter import unescaped_characters
from memlint.entity.model import Field, FrontMatter
from memlint.entity.reading import Reading
from memlint.entity.recovery.recovery import Recovery
from memlint.schema import model
from memlint.schema.values import ValueFault, value_fault

# A larger value is reported without being read as YAML, which would take long or overflow the stack.
MOST_YAML = 2**16
_MOST_BRACKETS = 200


class SeveralLines(NamedTuple):
    field: Field
    end: int
    # The whole value in the engine's form. None if it is nested, and so has no such form.
    value: str | None
    # Whether there is no other way to read it.
    is_sure: bool


class CutAtComment(NamedTuple):
    field: Field
    # Whether the value would be valid with the comment as a part of it.
    may_be_value: bool


class MisreadValue(NamedTuple):
    field: Field
    form: Literal["quotes", "backslashes", "number", "brackets"]
    # What YAML reads there.
    value: str
    is_sure: bool
    # Where the misreading also makes the value invalid, the engine's objection.
    refusal: ValueFault | None = None


class UnderUnknownKey(NamedTuple):
    """Lines that hang below a key that has a finding of its own, or whose entity's type has."""

    field: Field
    end: int
    # Those that the engine takes for declared fields.
    overriding: list[Field]


class RepeatedKey(NamedTuple):
    field: Field
    # The last, which the engine keeps.
    winner: Field
    # Whether neither has other damage. A value of several lines must be put on one first.
    is_whole: bool


class _Entry(NamedTuple):
    """A field as YAML sees it: its line, and the lines that hang below it."""

    field: Field
    end: int
    # Those of the lines below that the engine reads as fields of their own.
    nested: list[Field]


def misread_fields(recovery: Recovery) -> None:
    reading = recovery.reading
    front_matter = reading.parsed.front_matter
    if not front_matter or recovery.explains(0):
        return
    entries = [] if front_matter.plain else _entries(recovery, front_matter)
    for entry in entries:
        if entry.end > entry.field.end:
            _lines_below(recovery, entry)
    nested = {field for entry in entries for field in entry.nested if recovery.explains(field.start)}
    _repeated_keys(recovery, front_matter.fields, nested)
    if entries and recovery.typed:
        for field in front_matter.fields:
            declared = reading.layout.fields.get(field.key)
            if declared and not recovery.explains(field.start) and (cause := _one_line(reading, field, declared)):
                recovery.add(cause, "misread", field.span)


def _entries(recovery: Recovery, front_matter: FrontMatter) -> list[_Entry]:
    fields = {field.start: field for field in front_matter.fields}
    found: list[_Entry] = []
    margin = 0
    for (start, _), line in recovery.reading.lines_in((front_matter.start, front_matter.end)):
        indent = len(line) - len(line.lstrip())
        field = fields.get(start + indent)
        if not line.strip() or recovery.explains(start):
            continue
        if found and (indent > margin or re.match(r"-(?: |$)|[\]}]", line[indent:])):
            found[-1] = found[-1]._replace(end=start + len(line.rstrip()))
            if field:
                found[-1].nested.append(field)
        elif field:
            found.append(_Entry(field, field.end, []))
            margin = indent
    return found


def _lines_below(recovery: Recovery, entry: _Entry) -> None:
    reading, field = recovery.reading, entry.field
    declared = reading.layout.fields.get(field.key)
    type_is_below = field.key == "type" and not field.value
    if declared and (recovery.typed or type_is_below):
        if cause := _several_lines(reading, entry, declared):
            recovery.add(cause, "misread", (field.start, entry.end))
    elif _yaml_value(reading.source((field.start, entry.end))) is not None:
        overriding = [nested for nested in entry.nested if nested.key in reading.layout.fields]
        recovery.add(UnderUnknownKey(field, entry.end, overriding), "dropped", (field.end, entry.end))


def _several_lines(reading: Reading, entry: _Entry, declared: model.Field) -> SeveralLines | None:
    field = entry.field
    seen = _yaml_value(reading.source((field.start, entry.end)))
    is_yaml = seen is not None
    if seen == field.value or (not is_yaml and _is_only_indented(reading, entry)):
        return None
    value = _on_one_line(seen if is_yaml else reading.source((field.value_start, entry.end)))
    if value is None:
        return SeveralLines(field, entry.end, None, False)
    # Text that would spoil a good value is no part of it.
    if field.value and _is_valid(reading, declared, field.value) and not _is_valid(reading, declared, value):
        return None
    return SeveralLines(field, entry.end, value, is_yaml and not _splits_a_member(seen))


def _is_only_indented(reading: Reading, entry: _Entry) -> bool:
    """Whether the lines below are all fields, which the engine reads well."""
    lines = [line.strip() for _, line in reading.lines_in((entry.field.end, entry.end))]
    fields = [field for field in entry.nested if field.key in reading.layout.fields]
    return len(fields) == sum(1 for line in lines if line and not line.startswith("#"))


def _repeated_keys(recovery: Recovery, fields: list[Field], nested: set[Field]) -> None:
    """`nested` are the lines of which it is known already that the engine takes them for fields."""
    last = {field.key: field for field in fields}
    for field in fields:
        winner = last[field.key]
        if winner is field:
            continue
        if field in nested or winner in nested:
            recovery.add(None, "dropped", field.span)
            continue
        cause = RepeatedKey(field, winner, not recovery.explains(field.start) and not recovery.explains(winner.start))
        if field.key == "type" and field.value != winner.value:
            recovery.add(cause, "dropped", field.span, winner.span, state="untyped")
        else:
            recovery.add(cause, "dropped", field.span)


def _one_line(reading: Reading, field: Field, declared: model.Field) -> CutAtComment | MisreadValue | None:
    if field.end > field.value_end:
        whole = reading.source((field.value_start, field.end))
        is_text = declared.field_type == "string" and whole[0] not in "\"'"
        return CutAtComment(field, is_text and _is_valid(reading, declared, whole))
    raw = reading.source(field.value_span)
    cause = _quoted(field, declared, raw) if raw.startswith(('"', "'")) else _unquoted(field, declared, raw)
    return cause and cause._replace(refusal=value_fault(declared, field.value))


def _quoted(field: Field, declared: model.Field, raw: str) -> MisreadValue | None:
    if raw == field.value or re.fullmatch(r""""(?:[^"\\]|\\["\\])*"|'[^']*\'""", raw):
        return None
    # `\n` may be a line break, or a part of a Windows path. Only the number of a character has one reading.
    decoded = unescaped_characters(raw)
    if raw[0] == '"' and re.fullmatch(r'"(?:[^"\\]|\\.)*"', raw):
        if re.search(r"\\[^\\\"]", decoded.replace("\\\\", "")):
            return MisreadValue(field, "backslashes", field.value, False) if _yaml_value(f"key: {raw}") else None
        raw = decoded
    seen = _yaml_value(f"key: {raw}")
    if seen is None and declared.serialization == "csv_array":
        seen = _yaml_value(f"key: [{raw}]")
    # An escape that YAML does not know stays as it is written, and so it does for the engine.
    if seen is None and raw[0] not in re.sub(r"\\.", "", raw[1:-1]):
        return None
    value = raw if seen is None else _on_one_line(seen)
    if value is None or value == field.value:
        return None
    return MisreadValue(field, "quotes", value, seen is not None)


def _unquoted(field: Field, declared: model.Field, raw: str) -> MisreadValue | None:
    if raw != field.value and not (declared.field_type == "number" and _same_number(raw, field.value)):
        return MisreadValue(field, "number", raw, declared.field_type == "string")
    if declared.serialization == "csv_array" and raw.startswith("[") and raw.endswith("]"):
        if _is_too_large(f"key: {raw}"):
            return MisreadValue(field, "brackets", raw[1:-1].strip(), False)
        members = _yaml_value(f"key: {raw}")
        if isinstance(members, list) and (value := _on_one_line(members)) is not None:
            return MisreadValue(field, "brackets", value, not _splits_a_member(members))
    return None


def _is_valid(reading: Reading, declared: model.Field, value: str) -> bool:
    return value in reading.schema.types if declared.key == "type" else not value_fault(declared, value)


def _splits_a_member(value: Any) -> bool:
    return isinstance(value, list) and any("," in member for member in value)


def _same_number(first: str, second: str) -> bool:
    from decimal import Decimal

    return Decimal(first) == Decimal(second)


def _on_one_line(value: Any) -> str | None:
    """A YAML text or list of texts in the engine's form. None for anything nested."""
    members = value if isinstance(value, list) else [value]
    if not all(isinstance(member, str) for member in members):
        return None
    return ", ".join(_joined(member) for member in members)


def _joined(text: str) -> str:
    return " ".join(line.strip() for line in text.splitlines() if line.strip())


def _is_too_large(source: str) -> bool:
    return len(source) > MOST_YAML or source.count("[") + source.count("{") > _MOST_BRACKETS


def _yaml_value(source: str) -> Any:
    """What a YAML reader takes one field's value for, with every scalar left as text. None if it refuses the field."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    if _is_too_large(source):
        return None
    try:
        # An alias can repeat a long text without end, and means nothing to the engine.
        if "*" in source and any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(source)):
            return None
        loaded = YAMLHandler().load(source, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None
    return next(iter(loaded.values())) if isinstance(loaded, dict) and len(loaded) == 1 else None
