"""The rules that `memstead install` holds an archive's entities to, which are stricter than those of loading.

The engine's side is `validate_strict` in validator/strict.rs.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from memlint.checks.archive.install import REFUSED
from memlint.checks.strict_links import bare_name, is_valid_name
from memlint.core.findings import Fault, Span, quote
from memlint.core.whitespace import SPACE
from memlint.entity import ids
from memlint.entity.front_matter import layout_type, value_kind
from memlint.entity.layout import FALLBACK_PIN
from memlint.entity.links import LINK
from memlint.entity.model import RELATIONSHIPS, Field
from memlint.entity.parse import stored_text
from memlint.entity.reading import Reading
from memlint.markdown import code
from memlint.schema import builtin, formats, model
from memlint.schema.values import value_fault
from memlint.workspace.install import CODE
from memlint.workspace.model import Mem

_ROWS = model.Section(
    key=RELATIONSHIPS,
    heading="Relationships",
    content="list(bullet)?",
    item_pattern=r"\*\*[A-Z_]+\*\*:\s*\[\[[^\]]+\]\](\s*—.*)?",
)
_PLAIN_ROW = r"- \*\*[A-Z_]+\*\*: \[\[[\w:/-]+\]\]"


class Refusal(NamedTuple):
    # It stands for the ordinary rules that report the same. With none, it stands for any finding on its line.
    fault: Fault
    # Whether the ordinary finding's help would not satisfy `install`.
    own_help: bool


def refusals(mem: Mem, path: str, embedded: model.Schema | None, *, is_repeat: bool) -> list[Refusal]:
    """All that `install` would refuse in one entity. `is_repeat` is whether an earlier one has its id."""
    default = builtin.load(FALLBACK_PIN)
    assert default
    # Without an embedded schema, `install` judges by the first default one whatever the pin says.
    schema = embedded or default
    text = mem.source.read(path).decode("utf-8-sig").replace("\r\n", "\n")
    location, id = mem.source.location(path), ids.entity_id(mem.name, path)
    entity = Reading(location, text, id, mem.name, schema)
    # Unlike loading, `install` never falls back on a `spec` type of the archive's own schema.
    if layout_type(text, entity.parsed.front_matter) not in schema.types:
        entity = Reading(location, text, id, mem.name, default)
    found = list(_all_refusals(entity, {*schema.types, *default.types}))
    if is_repeat:
        found.append(
            _refusal(entity, (0, 0), f"two files have the id {quote(id)}", "rename one of them", "duplicate-id")
        )
    return found


def _refusal(entity: Reading, span: Span, problem: str, help: str, *rules: str, own_help: bool = False) -> Refusal:
    # The problem may be what the file lacks, so all of it is at stake.
    fault = entity.fault(span, f"{REFUSED}: {problem}", help=help, code=CODE, stake=entity.text, stands_for=rules)
    return Refusal(fault, own_help)


def _all_refusals(entity: Reading, types: set[str]) -> Iterator[Refusal]:
    if not entity.parsed.front_matter:
        help = "start the file with `---`, its fields and `---`, or leave it out of the archive"
        rules = "malformed-front-matter", "stray-file", "unreadable-file"
        yield _refusal(entity, entity.line_span(0), "this file has no front matter", help, *rules)
        return
    by_type = [*_fields(entity), *_sections(entity)]
    field = entity.parsed.field("type")
    if not field or field.value not in types:
        problem = f"the schema has no type {quote(field.value)}" if field else "this file has no `type`"
        span = (field.start, field.end) if field else entity.line_span(0)
        help = "give it a type of the schema, and embed that schema in the archive"
        by_type = [_refusal(entity, span, problem, help, "unknown-type", "malformed-front-matter", "stray-file")]
    yield from by_type
    yield from _title(entity)
    yield from _open_fences(entity)
    rows = list(_rows(entity))
    lines = {refusal.fault.place.line for refusal in rows}
    yield from rows
    yield from (refusal for refusal in _links(entity) if refusal.fault.place.line not in lines)


def _fields(entity: Reading) -> Iterator[Refusal]:
    front_matter, layout = entity.parsed.front_matter, entity.layout
    assert front_matter
    for field in front_matter.fields:
        if field.key not in layout.fields:
            problem = f"the type `{layout.name}` has no field {quote(field.key)}"
            yield _refusal(entity, (field.start, field.end), problem, "remove it, or declare it in the schema")
    missing = [
        field.key for field in layout.fields.values() if field.required and field.key not in entity.parsed.values
    ]
    if missing:
        names = ", ".join(map(quote, missing))
        problem, help = f"this entity is missing {names}", f"add {names}: `install` does not fill in defaults"
        yield _refusal(entity, entity.line_span(0), problem, help, "missing-field", own_help=True)
    for declared in layout.type.metadata_fields:
        if (given := entity.parsed.field(declared.key)) and (wanted := _misfit(entity, given, declared)):
            problem = f"{quote(given.key)} is {quote(entity.source((given.value_start, given.value_end)))}"
            yield _refusal(entity, (given.start, given.end), problem, f"make it {wanted}", own_help=True)


def _misfit(entity: Reading, field: Field, declared: model.Field) -> str | None:
    """What the value should be, if it is not."""
    kind = value_kind(entity.source(field.value_span))
    if declared.field_type == "date":
        return None if not value_fault(model.Field(field_type="date"), field.value) else "a date, such as `2026-01-31`"
    if kind != declared.field_type:
        return "a string, by putting it in quotes" if declared.field_type == "string" else f"a {declared.field_type}"
    if declared.enum_values is not None and field.value not in declared.enum_values:
        return f"one of {', '.join(map(quote, declared.enum_values))}"
    return None


def _sections(entity: Reading) -> Iterator[Refusal]:
    for section in entity.layout.required_sections:
        if not section.catch_all and not (stored_text(entity.text, entity.parsed, section.key) or "").strip(SPACE):
            heading = quote(f"## {section.heading}")
            span = entity.parsed.title or entity.line_span(0)
            problem, help = f"this entity has no text under {heading}", f"write its {heading} section"
            yield _refusal(entity, span, problem, help, "missing-section", own_help=True)


def _title(entity: Reading) -> Iterator[Refusal]:
    lines = entity.lines_in((entity.parsed.body_start, len(entity.text)))
    first = [span for span, _ in islice((line for line in lines if line[1].strip(SPACE)), 3)]
    blanked = (entity.parsed.unfenced[start:end] for start, end in first)
    if not any(line.startswith("# ") and line[2:].strip(SPACE) for line in blanked):
        problem, help = (
            "there is no `# Title` in the first three lines of text",
            "add a title just below the front matter",
        )
        yield _refusal(entity, first[0] if first else (0, 0), problem, help, "missing-title")


def _open_fences(entity: Reading) -> Iterator[Refusal]:
    last = entity.parsed.sections[-1] if entity.parsed.sections else None
    for fence in entity.parsed.fences:
        if not fence.closed and last and last.is_prose:
            help = f"close it with a line of {fence.marker}"
            yield _refusal(entity, entity.line_span(fence.start), "this code fence is not closed", help)


def _rows(entity: Reading) -> Iterator[Refusal]:
    section = entity.parsed.section(RELATIONSHIPS)
    if not section or section.content_start >= section.content_end:
        return
    lines = [span for span, _ in entity.lines_in((section.content_start, section.content_end))]
    body = entity.source((section.content_start, section.content_end))
    # Rows as the engine writes them need no markdown parser.
    is_plain = all(re.fullmatch(_PLAIN_ROW, line) for line in body.split("\n"))
    violations = [] if is_plain else formats.violations(_ROWS, body)
    malformed = {lines[violation.line - 1] for violation in violations}
    malformed |= {entity.line_span(row.start) for row in entity.parsed.rows if not re.fullmatch("[A-Z_]+", row.type)}
    for span in sorted(malformed):
        problem = f"{quote(entity.source(span))} is not a valid row, or is not in one list with the others"
        yield _refusal(entity, span, problem, "write `- **TYPE**: [[target]]`, with any description after ` — `")
    for row in entity.parsed.rows:
        if ids.mem_of(row.target) != entity.mem and entity.line_span(row.start) not in malformed:
            problem = f"this row points into another mem, {quote(ids.mem_of(row.target))}"
            help = "remove the row, or export with `--self-contained`"
            yield _refusal(entity, row.link_span, problem, help, own_help=True)


def _links(entity: Reading) -> Iterator[Refusal]:
    offset = entity.parsed.body_start
    body = code.without_code(entity.text[offset:])
    opened: int | None = None
    for bracket in re.finditer(r"\[\[|\]\]|\Z", body):
        if (opened is None) == (bracket[0] == "]]"):
            start = offset + (bracket.start() if opened is None else opened)
            problem = f"this `{entity.text[start : start + 2]}` is not part of a whole link"
            yield _refusal(
                entity,
                (start, start + 2),
                problem,
                "complete the link, or put the brackets in backticks",
                own_help=True,
            )
            return
        opened = bracket.start() if bracket[0] == "[[" else None
    for link in LINK.finditer(body):
        if link[2] and not _is_well_formed(link[1], entity.mem):
            span = offset + link.start(), offset + link.end()
            help = "write `[[name]]` or `[[mem:name]]`, in lower case with hyphens, and with no `#` or `::`"
            yield _refusal(entity, span, f"{quote(entity.source(span))} is not a valid link", help, own_help=True)


def _is_well_formed(link: str, mem: str) -> bool:
    if "::" in link or "#" in link.partition("|")[0]:
        return False
    name = bare_name(link.strip(SPACE))
    # The archive's own name is taken off the front, and what is left must be a path.
    is_own = name.startswith(f"{mem}--") and ":" not in name
    return is_valid_name(name) and (not is_own or ids.is_linkable(name.removeprefix(f"{mem}--")))
