"""The rules that `memstead install` holds an archive's entities to, which are stricter than those of loading."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Span, quote
from memlint.core.whitespace import SPACE
from memlint.entity import ids
from memlint.entity.front_matter import layout_type
from memlint.entity.layout import FALLBACK_PIN
from memlint.entity.model import RELATIONSHIPS, Field
from memlint.entity.parse import stored_text
from memlint.markdown import code
from memlint.markdown.model import TooDeepError
from memlint.schema import builtin, formats, model
from memlint.schema.values import value_fault
from memlint.sources.archive import SCHEMA, Archive
from memlint.workspace.install import REFUSED

_ROWS = model.Section(
    key=RELATIONSHIPS,
    heading="Relationships",
    content="list(bullet)?",
    item_pattern=r"\*\*[A-Z_]+\*\*:\s*\[\[[^\]]+\]\](\s*—.*)?",
)
_PLAIN_ROW = r"- \*\*[A-Z_]+\*\*: \[\[[\w:/-]+\]\]"


class Refusal(NamedTuple):
    finding: Finding
    # The ordinary rules that report the same fault. With none, any finding on its line does.
    rules: tuple[str, ...]
    # Whether the ordinary finding's help would not satisfy `install`.
    own_help: bool


def refusals(archive: Archive, mem: str, schema: model.Schema) -> Iterator[tuple[str, list[Refusal]]]:
    """Each entity's location, and all that `install` would refuse in it."""
    default = builtin.load(FALLBACK_PIN)
    assert default
    # Without an embedded schema, `install` judges by the first default one whatever the pin says.
    schema = schema if any(path.startswith(SCHEMA) for path in archive.members) else default
    seen: set[str] = set()
    for path in archive.entity_paths():
        id = ids.entity_id(mem, path)
        # Either of these faults has a finding already.
        with suppress(UnicodeDecodeError, TooDeepError):
            text = archive.read(path).decode("utf-8-sig").replace("\r\n", "\n")
            subject = Subject(archive.location(path), text, id, mem, schema)
            # Unlike loading, `install` never falls back on a `spec` type of the archive's own schema.
            if layout_type(text, subject.parsed.front_matter) not in schema.types:
                subject = Subject(subject.path, text, id, mem, default)
            found = list(_entity(subject, {*schema.types, *default.types}))
            if id in seen:
                found.append(
                    _refusal(subject, (0, 0), f"two files have the id {quote(id)}", "rename one", "duplicate-id")
                )
            yield subject.path, found
        seen.add(id)


def _refusal(subject: Subject, span: Span, problem: str, help: str, *rules: str, own_help: bool = False) -> Refusal:
    return Refusal(subject.finding("invalid-archive", span, f"{REFUSED}: {problem}", help=help), rules, own_help)


def _entity(subject: Subject, types: set[str]) -> Iterator[Refusal]:
    if not subject.parsed.front_matter:
        help = "start the file with `---`, its fields and `---`, or leave it out of the archive"
        rules = "malformed-front-matter", "stray-file", "unreadable-file"
        yield _refusal(subject, subject.line_span(0), "this file has no front matter", help, *rules)
        return
    by_type = [*_fields(subject), *_sections(subject)]
    field = subject.parsed.field("type")
    if not field or field.value not in types:
        problem = f"it knows no type {quote(field.value)}" if field else "this file has no `type`"
        span = (field.start, field.end) if field else subject.line_span(0)
        help = "give it a type of the schema, and embed that schema in the archive"
        by_type = [_refusal(subject, span, problem, help, "unknown-type", "malformed-front-matter", "stray-file")]
    yield from by_type
    yield from _title(subject)
    yield from _open_fences(subject)
    rows = list(_rows(subject))
    lines = {refusal.finding.place.line for refusal in rows}
    yield from rows
    yield from (refusal for refusal in _links(subject) if refusal.finding.place.line not in lines)


def _fields(subject: Subject) -> Iterator[Refusal]:
    front_matter, layout = subject.parsed.front_matter, subject.layout
    assert front_matter
    for field in front_matter.fields:
        if field.key not in layout.fields:
            problem = f"the type `{layout.name}` has no field {quote(field.key)}"
            yield _refusal(subject, (field.start, field.end), problem, "remove it, or declare it in the schema")
    missing = [
        field.key for field in layout.fields.values() if field.required and field.key not in subject.parsed.values
    ]
    if missing:
        names = ", ".join(map(quote, missing))
        problem, help = f"this entity lacks {names}", f"add {names}: `install` fills in no defaults"
        yield _refusal(subject, subject.line_span(0), problem, help, "missing-field", own_help=True)
    for declared in layout.type.metadata_fields:
        if (given := subject.parsed.field(declared.key)) and (wanted := _misfit(subject, given, declared)):
            problem = f"{quote(given.key)} is {quote(subject.source((given.value_start, given.value_end)))}"
            yield _refusal(subject, (given.start, given.end), problem, f"make it {wanted}", own_help=True)


def _misfit(subject: Subject, field: Field, declared: model.Field) -> str | None:
    """What the value should be, if it is not."""
    written = subject.source((field.value_start, field.value_end))
    number = re.fullmatch(r"-?([0-9]+)(\.[0-9]+)?", written)
    # A whole number past 64 bits stays a string.
    if number and (number[2] or (len(field.value) <= 20 and -(2**63) <= int(field.value) < 2**63)):
        kind = "number"
    else:
        kind = "boolean" if written in ("true", "false") else "string"
    if declared.field_type == "date":
        return None if not value_fault(model.Field(field_type="date"), field.value) else "a date, such as `2026-01-31`"
    if kind != declared.field_type:
        return "a string, by putting it in quotes" if declared.field_type == "string" else f"a {declared.field_type}"
    if declared.enum_values is not None and field.value not in declared.enum_values:
        return f"one of {', '.join(map(quote, declared.enum_values))}"
    return None


def _sections(subject: Subject) -> Iterator[Refusal]:
    for section in subject.layout.required_sections:
        if not section.catch_all and not (stored_text(subject.text, subject.parsed, section.key) or "").strip(SPACE):
            heading = quote(f"## {section.heading}")
            span = subject.parsed.title or subject.line_span(0)
            problem, help = f"this entity has no text under {heading}", f"write its {heading} section"
            yield _refusal(subject, span, problem, help, "missing-section", own_help=True)


def _title(subject: Subject) -> Iterator[Refusal]:
    lines = subject.lines_in((subject.parsed.body_start, len(subject.text)))
    first = [span for span, _ in islice((line for line in lines if line[1].strip(SPACE)), 3)]
    blanked = (subject.parsed.unfenced[start:end] for start, end in first)
    if not any(line.startswith("# ") and line[2:].strip(SPACE) for line in blanked):
        problem, help = "no `# Title` is among the first three lines of text", "put one just below the front matter"
        yield _refusal(subject, first[0] if first else (0, 0), problem, help, "missing-title")


def _open_fences(subject: Subject) -> Iterator[Refusal]:
    last = subject.parsed.sections[-1] if subject.parsed.sections else None
    for fence in subject.parsed.fences:
        if not fence.closed and last and last.is_prose:
            yield _refusal(subject, subject.line_span(fence.start), "this fence is not closed", "close it")


def _rows(subject: Subject) -> Iterator[Refusal]:
    section = subject.parsed.section(RELATIONSHIPS)
    if not section or section.content_start >= section.content_end:
        return
    lines = [span for span, _ in subject.lines_in((section.content_start, section.content_end))]
    body = subject.source((section.content_start, section.content_end))
    # Rows as the engine writes them need no markdown parser.
    violations = (
        [] if all(re.fullmatch(_PLAIN_ROW, line) for line in body.split("\n")) else formats.violations(_ROWS, body)
    )
    malformed = {lines[violation.line - 1] for violation in violations}
    malformed |= {subject.line_span(row.start) for row in subject.parsed.rows if not re.fullmatch("[A-Z_]+", row.type)}
    for span in sorted(malformed):
        problem = f"{quote(subject.source(span))} is not a row of one list"
        yield _refusal(subject, span, problem, "write `- **TYPE**: [[target]]`, with any description after ` — `")
    for row in subject.parsed.rows:
        if ids.mem_of(row.target) != subject.mem and subject.line_span(row.start) not in malformed:
            problem = f"this row points into another mem, {quote(ids.mem_of(row.target))}"
            help = "remove the row, or export with `--self-contained`"
            yield _refusal(subject, row.link_span, problem, help, own_help=True)


def _links(subject: Subject) -> Iterator[Refusal]:
    offset = subject.parsed.body_start
    body = code.without_code(subject.text[offset:])
    opened: int | None = None
    for bracket in re.finditer(r"\[\[|\]\]|\Z", body):
        if (opened is None) == (bracket[0] == "]]"):
            start = offset + (bracket.start() if opened is None else opened)
            problem = f"this `{subject.text[start : start + 2]}` has no partner"
            yield _refusal(subject, (start, start + 2), problem, "pair it, or put it in backticks", own_help=True)
            return
        opened = bracket.start() if bracket[0] == "[[" else None
    for link in re.finditer(r"\[\[([^\]]*+)\]\]", body):
        if not _is_well_formed(link[1], subject.mem):
            span = offset + link.start(), offset + link.end()
            help = "write `[[name]]` or `[[mem:name]]`, in lower case with hyphens, and with no `#` or `::`"
            yield _refusal(subject, span, f"{quote(subject.source(span))} is not a valid link", help, own_help=True)


def _is_well_formed(link: str, mem: str) -> bool:
    target = link.strip(SPACE).partition("|")[0]
    if "::" in link or "#" in target:
        return False
    name = re.sub(r"^(?:\.\./)+", "", target).removesuffix(".md")
    prefix, _, path = name.partition(":")
    if prefix and path:
        return ids.is_mem_name(prefix) and ids.is_linkable(path)
    prefix, _, path = name.partition("--")
    if re.fullmatch("[a-z0-9-]+", prefix) and ids.is_linkable(path):
        return True
    path = name.removeprefix(f"{mem}--")
    return ids.is_linkable(path) and not ("--" in path and "/" in path.partition("--")[0])
