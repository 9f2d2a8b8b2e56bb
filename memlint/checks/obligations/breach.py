"""An unmet obligation, worked out from summaries, and its finding."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from memlint.checks.graph.context import Context
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Related, Span
from memlint.schema.model import Record

_CODES = {
    "missing-relation": "MISSING_REQUIRED_OUTGOING",
    "unmet-constraint": "CONSTRAINT_UNSATISFIED",
    "signal": "SIGNAL_WARN",
}
# Each related place costs a parse.
_MOST_RELATED = 10


class Breach(NamedTuple):
    rule: str
    grade: str
    # The field to point at, if not the title.
    field: str | None
    message: str
    help: str
    details: Mapping[str, Any]
    # Other entities, and what each has to do with it.
    others: tuple[tuple[str, str], ...] = ()


def declared_keys(obligation: Record, *keys: str) -> dict[str, Any]:
    """The details that repeat an obligation's own declaration."""
    values = {key: getattr(obligation, key) for key in keys}
    return {
        key: list(value) if isinstance(value, tuple) else value for key, value in values.items() if value is not None
    }


def either(names: Iterable[str]) -> str:
    return " or ".join(f"`{name}`" for name in names)


def report(subject: Subject, breach: Breach, context: Context) -> Finding:
    return subject.finding(
        breach.rule,
        _anchor(subject, breach.field),
        breach.message,
        help=breach.help,
        code=_CODES[breach.rule],
        details=breach.details,
        severity="error" if breach.grade == "block" else "warning",
        related=_related(breach, context),
    )


def _related(breach: Breach, context: Context) -> Iterator[Related]:
    for id, message in breach.others[:_MOST_RELATED]:
        if (node := context.graph.loaded(id)) and (other := context.open(node)):
            yield other.related(_anchor(other, breach.details.get("field", breach.field)), message)


def _anchor(subject: Subject, key: str | None) -> Span:
    if key and (field := subject.parsed.field(key)):
        return field.start, field.value_end
    return subject.parsed.title or subject.line_span(0)
