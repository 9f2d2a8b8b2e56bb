"""A front matter key that is given twice, as a merge leaves it. The engine keeps the last."""

from collections.abc import Container, Iterator

from memlint.checks import repairs
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Fix, quote
from memlint.core.words import keeps_words
from memlint.entity.conflicts import later_modification
from memlint.entity.front_matter import written
from memlint.entity.model import Field


def repeated_keys(subject: Subject, fields: list[Field], explained: Container[Field]) -> Iterator[Finding]:
    """`explained` are the nested lines whose own finding says that the engine takes them for fields."""
    last = {field.key: field for field in fields}
    for field in fields:
        winner, span = last[field.key], (field.start, field.end)
        if winner is field:
            continue
        # A value of several lines is put on one first.
        is_whole = not subject.is_claimed(field.start) and not subject.is_claimed(winner.start)
        subject.claim(span)
        if field in explained or winner in explained:
            continue
        if field.key == "type" and field.value != winner.value:
            subject.typed = False
            subject.claim((winner.start, winner.end))
        fix = _merge(subject, field, winner) if is_whole else None
        yield subject.finding(
            "misread-field",
            span,
            f"{quote(field.key)} is repeated, so the engine drops {quote(field.value)} for {quote(winner.value)}",
            help=fix.title if fix else "keep the line that is right",
            related=[subject.related((winner.start, winner.end), "the engine keeps this one")],
            fix=fix,
            dropped=True,
        )


def _merge(subject: Subject, field: Field, winner: Field) -> Fix | None:
    spans = [(one.start, one.end) for one in (field, winner)]
    lines = [subject.source(span) for span in spans]
    if later := later_modification(*lines):
        earlier = spans[lines[0] == later]
        spare = subject.source(earlier)
        return subject.fix("keep the later time", repairs.cut(subject, earlier), safe=True, spare=spare)
    if field.value == winner.value and keeps_words(*lines):
        return subject.fix("delete the repeat", repairs.cut(subject, spans[0]), safe=True)
    declared = subject.layout.fields.get(field.key)
    if declared and declared.serialization == "csv_array" and field.end == field.value_end:
        members = dict.fromkeys(part.strip() for part in f"{field.value},{winner.value}".split(",") if part.strip())
        both = ((winner.value_start, winner.value_end), written(", ".join(members)))
        return subject.fix("list the members of both on one line", repairs.cut(subject, spans[0]), both)
    return None
