"""Field values that the engine cuts or changes, because it reads lines where the author wrote YAML."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from memlint.checks import repairs
from memlint.checks.file.repeated_keys import repeated_keys
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Fix, Span, quote
from memlint.core.words import keeps_words
from memlint.entity.front_matter import written
from memlint.entity.model import Field
from memlint.schema import model
from memlint.schema.values import value_fault


class Entry(NamedTuple):
    """A field as YAML sees it: its line, and the lines that hang below it."""

    field: Field
    end: int
    # Those of the lines below that the engine reads as fields of their own.
    nested: list[Field]


def entries(subject: Subject) -> list[Entry]:
    front_matter = subject.parsed.front_matter
    if not front_matter:
        return []
    fields = {field.start: field for field in front_matter.fields}
    found: list[Entry] = []
    margin = 0
    for (start, _), line in subject.lines_in((front_matter.start, front_matter.end)):
        indent = len(line) - len(line.lstrip())
        field = fields.get(start + indent)
        if not line.strip() or subject.is_claimed(start):
            continue
        if found and (indent > margin or re.match(r"-(?: |$)|[\]}]", line[indent:])):
            last = found.pop()
            last.nested.extend([field] if field else [])
            found.append(last._replace(end=start + len(line.rstrip())))
        elif field:
            found.append(Entry(field, field.end, []))
            margin = indent
    return found


def misread_fields(subject: Subject) -> Iterator[Finding]:
    front_matter = subject.parsed.front_matter
    if not front_matter or subject.is_claimed(0):
        return
    found = [] if front_matter.plain else entries(subject)
    for entry in found:
        declared = subject.layout.fields.get(entry.field.key)
        if not declared or not (subject.typed or (declared.key == "type" and not entry.field.value)):
            yield from _under_unknown_key(subject, entry)
        elif finding := _several_lines(subject, entry, declared):
            subject.claim((entry.field.start, entry.end))
            yield finding
    if len(subject.parsed.values) < len(front_matter.fields):
        explained = {field for entry in found for field in entry.nested if subject.is_claimed(field.start)}
        yield from repeated_keys(subject, front_matter.fields, explained)
    for field in front_matter.fields if found and subject.typed else ():
        declared = subject.layout.fields.get(field.key)
        if declared and not subject.is_claimed(field.start) and (finding := _one_line(subject, field, declared)):
            subject.claim((field.start, field.end))
            yield finding


def _finding(subject: Subject, span: Span, message: str, help: str, fix: Fix | None) -> Finding:
    return subject.finding("misread-field", span, message, help=help, fix=fix)


def _several_lines(subject: Subject, entry: Entry, declared: model.Field) -> Finding | None:
    field, span = entry.field, (entry.field.start, entry.end)
    if entry.end == field.end:
        return None
    seen = _yaml_value(subject.source(span))
    is_yaml = seen is not None
    below = subject.source((field.end, entry.end))
    if not is_yaml:
        # Fields that are merely indented read well.
        lines = [line for line in below.split("\n") if line.strip() and not line.lstrip().startswith("#")]
        if sum(nested.key in subject.layout.fields for nested in entry.nested) == len(lines):
            return None
        seen = subject.source((field.value_start, entry.end))
    elif seen == field.value:
        return None
    message = f"the engine reads only the first line of {quote(field.key)}, and drops {quote(below)}"
    value = _on_one_line(seen)
    if value is None:
        message = (
            f"the engine reads no nested values: it takes {quote(field.key)} for empty and {quote(below)} for fields"
        )
        return _finding(subject, span, message, "write the value on the key's line", None)
    # Text that would spoil a good value is no part of it.
    if _is_valid(subject, declared, field.value) and not _is_valid(subject, declared, value) and field.value:
        return None
    splits_member = isinstance(seen, list) and any("," in member for member in seen)
    fix = _rewrite(subject, field, entry.end, value, declared, safe=is_yaml and not splits_member)
    return _finding(subject, span, message, f"write it on one line: {quote(f'{field.key}: {value}')}", fix)


def _is_valid(subject: Subject, declared: model.Field, value: str) -> bool:
    return value in subject.schema.types if declared.key == "type" else not value_fault(declared, value)


def _one_line(subject: Subject, field: Field, declared: model.Field) -> Finding | None:
    raw = subject.source((field.value_start, field.value_end))
    if field.end > field.value_end:
        return _comment(subject, field, declared)
    finding = (
        _quoted(subject, field, declared, raw) if raw[:1] in ('"', "'") else _unquoted(subject, field, declared, raw)
    )
    # Where the misreading also makes the value invalid, the engine has a code for it.
    if finding and (fault := value_fault(declared, field.value)):
        details = {"field": field.key, "value": fault.value, "entity_type": subject.parsed.type}
        return finding._replace(rule="invalid-value", severity="error", code=fault.code, details=details)
    return finding


def _comment(subject: Subject, field: Field, declared: model.Field) -> Finding:
    whole, comment = subject.source((field.value_start, field.end)), subject.source((field.value_end, field.end))
    span = (field.end - len(comment.lstrip()), field.end)
    message = f"the engine ends the value of {quote(field.key)} at ` #`, and drops {quote(comment)}"
    if declared.field_type == "string" and whole[0] not in "\"'" and _is_valid(subject, declared, whole):
        fix = _rewrite(subject, field, field.end, whole, declared, safe=False)
        return _finding(subject, span, message, "put the value in double quotes", fix)._replace(dropped=True)
    fix = repairs.move_to_catch_all(subject, repairs.cut(subject, span), f"{field.key}: {comment.lstrip(' #')}")
    return _finding(subject, span, message, repairs.catch_all_advice(subject), fix)._replace(dropped=True)


def _quoted(subject: Subject, field: Field, declared: model.Field, raw: str) -> Finding | None:
    if raw == field.value or re.fullmatch(r""""(?:[^"\\]|\\["\\])*"|'[^']*\'""", raw):
        return None
    seen = _yaml_value(f"key: {raw}")
    if seen is None and declared.serialization == "csv_array":
        seen = _yaml_value(f"key: [{raw}]")
    value = _on_one_line(seen) if seen is not None else raw
    # An escape that YAML does not know stays as it is written, and so it does for the engine.
    if value is None or value == field.value or (seen is None and raw[0] not in re.sub(r"\\.", "", raw[1:-1])):
        return None
    # Decoding an escape such as `\u00e9` loses no word of the author's.
    fix = subject.fix(
        "quote it as the engine does",
        ((field.value_start, field.end), written(value)),
        safe=seen is not None,
        spare=raw,
    )
    message = f'the engine reads {quote(field.key)} as {quote(field.value)}: it knows only the escapes `\\"` and `\\\\`'
    return _finding(subject, (field.value_start, field.end), message, f"write {quote(written(value))}", fix)


def _unquoted(subject: Subject, field: Field, declared: model.Field, raw: str) -> Finding | None:
    span = (field.value_start, field.end)
    if raw != field.value and not (declared.field_type == "number" and _same_number(raw, field.value)):
        message = f"the engine reads {quote(raw)} as a number, and writes it back as {quote(field.value)}"
        fix = subject.fix("quote the value", (span, f'"{raw}"'), safe=True) if declared.field_type == "string" else None
        help = f'write `"{raw}"`' if fix and len(raw) < 60 else "write fewer digits, or quote the value"
        return _finding(subject, span, message, help, fix)
    if declared.serialization == "csv_array" and raw.startswith("[") and raw.endswith("]"):
        members = _yaml_value(f"key: {raw}")
        if isinstance(members, list) and (value := _on_one_line(members)) is not None:
            message = f"the engine keeps the brackets of {quote(raw)} as part of the first and last members"
            fix = _rewrite(subject, field, field.end, value, declared, safe=not any("," in one for one in members))
            finding = _finding(subject, span, message, f"write {quote(f'{field.key}: {value}')}", fix)
            return finding._replace(severity="warning")
    return None


def _same_number(first: str, second: str) -> bool:
    from decimal import Decimal

    return Decimal(first) == Decimal(second)


def _rewrite(subject: Subject, field: Field, end: int, value: str, declared: model.Field, *, safe: bool) -> Fix | None:
    """Put the value on the key's line, unless a comment among the old lines would be lost."""
    text = written(value) if declared.field_type == "string" else value
    span, line = (field.start, end), f"{field.key}: {text}".rstrip()
    # A block scalar's header, such as `|2`, is no word.
    header = re.match(r"[|>][-+0-9]*", field.value)
    spare = header[0] if header else ""
    if not keeps_words(subject.source(span), f"{line} {spare}"):
        return None
    return subject.fix("write the value as the engine reads it", (span, line), safe=safe, spare=spare)


def _on_one_line(value: Any) -> str | None:
    """A YAML text or list of texts in the engine's form. None for anything nested."""
    members = value if isinstance(value, list) else [value]
    if not all(isinstance(member, str) for member in members):
        return None
    lines = ([line.strip() for line in member.splitlines()] for member in members)
    return ", ".join(" ".join(filter(None, member)) for member in lines)


def _yaml_value(source: str) -> Any:
    """What a YAML reader takes one field's value for, with every scalar left as text. None if it refuses the field."""
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        loaded = YAMLHandler().load(source, Loader=yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):
        return None
    return next(iter(loaded.values())) if isinstance(loaded, dict) and len(loaded) == 1 else None


def _under_unknown_key(subject: Subject, entry: Entry) -> Iterator[Finding]:
    """The key, or the type, has a finding of its own, which stands for the lines below it too."""
    if entry.end == entry.field.end or not isinstance(
        _yaml_value(subject.source((entry.field.start, entry.end))), dict | list | str
    ):
        return
    subject.claim((entry.field.end, entry.end))
    subject.field_ends[entry.field.start] = entry.end
    for field in entry.nested:
        if field.key in subject.layout.fields:
            outer = quote(entry.field.key)
            message = f"the engine ignores indentation, and takes this part of {outer} for {quote(field.key)}"
            yield _finding(
                subject, (field.start, field.end), message, f"rename it, or move {outer} into a section", None
            )
