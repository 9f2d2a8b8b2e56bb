"""The checks that need only one file, in order from cause to effect.

The result depends on the file's bytes, its place, its mem's name and the schemas alone, so it can be cached.
"""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator

from memlint.checks.escapes import escaped_links
from memlint.checks.file import (
    conflicts,
    dropped,
    fields,
    formats,
    front_matter,
    headings,
    hidden,
    misread,
    names,
    readable,
    rows,
    sections,
)
from memlint.checks.obligations.facts import Needs, collect
from memlint.checks.subject import Subject
from memlint.core import limits
from memlint.core.findings import Finding
from memlint.core.whitespace import SPACE
from memlint.entity import ids
from memlint.entity.conflicts import find_markers
from memlint.graph.summary import Summary
from memlint.markdown.model import TooDeepError
from memlint.schema.model import Schema

FileCheck = Callable[[Subject], Iterator[Finding]]

# What the engine makes of the text. These may find that the type is not to be trusted.
FORM_CHECKS: tuple[FileCheck, ...] = (
    front_matter.malformed_front_matter,
    misread.misread_fields,
    fields.unknown_type,
    fields.unknown_memory_kind,
    sections.duplicate_headings,
    hidden.unterminated_fences,
    hidden.hidden_structure,
    headings.malformed_headings,
    rows.malformed_rows,
    rows.misplaced_rows,
)
TYPE_CHECKS: tuple[FileCheck, ...] = (fields.check_fields, sections.check_sections, formats.section_formats)
LAST_CHECKS: tuple[FileCheck, ...] = (
    dropped.dropped_text,
    names.unlinkable_name,
    names.odd_links,
    names.duplicate_rows,
)


def summarize(content: bytes | OSError, location: str, id: str, mem: str, schema: Schema, needs: Needs) -> Summary:
    if isinstance(content, OSError):
        return Summary("refused", findings=(readable.cannot_read(location, id, content),))
    if len(content) > limits.ENTITY_BYTES:
        return Summary("unread", findings=(readable.too_large(location, id),))
    try:
        text = content.decode()
        if not text.lstrip(SPACE):
            return Summary("blank")
        return _summarize(Subject(location, text.removeprefix("\ufeff"), id, mem, schema), content, needs)
    except UnicodeDecodeError as error:
        return Summary("refused", findings=(readable.not_utf8(location, id, error),))
    except TooDeepError:
        return Summary("unread", findings=(readable.too_deep(location, id),))


def _summarize(subject: Subject, content: bytes, needs: Needs) -> Summary:
    parsed = subject.parsed
    markers = find_markers(parsed.unfenced)
    # The engine looks for a conflict before it takes off a BOM, which hides a marker on the first line.
    seen = [marker for marker in markers if marker.start() or not content.startswith(BOM_UTF8)] if markers else []
    if seen and (whole := tuple(conflicts.whole_conflicts(subject, seen))):
        return Summary("refused", findings=whole)
    # In text that is garbled all else would be noise, but the engine's own warnings are never held back.
    if findings := [*readable.nul_bytes(subject), *readable.carriage_returns(subject)]:
        subject.typed = False
        findings += [one for one in sections.duplicate_headings(subject) if one.code == "DUPLICATE_SECTION_HEADING"]
    elif stray := names.stray_file(subject):
        return Summary("stray", parsed.type, findings=(stray,))
    else:
        findings += conflicts.leftover_markers(subject, markers) if markers else ()
        findings += _run(FORM_CHECKS, subject)
        findings += _run(TYPE_CHECKS, subject) if subject.typed else ()
        findings += _run(LAST_CHECKS, subject)

    related = {"", subject.id, *[row.target for row in parsed.rows]}
    in_doubt = any(row.has_stray_tail or not ids.is_linkable(ids.path_of(row.target)) for row in parsed.rows)
    stranded = sections.stranded_sections(subject) if subject.typed and subject.layout.stranded_keys else ()
    return Summary(
        state="typed" if subject.typed else "untyped",
        type=parsed.type,
        memory_kind=parsed.values.get("memory_kind"),
        rows=tuple([(row.type, row.target, row.description is not None) for row in parsed.rows]),
        loose_links=tuple([link.target for link in parsed.links if link.target not in related]),
        in_doubt=in_doubt or bool(escaped_links(subject)),
        lost_rows=tuple(subject.lost_rows),
        lost_sections=tuple(sorted(subject.lost_sections)),
        stranded=tuple([subject.place(section.heading_span) for section in stranded]),
        facts=collect(subject, content, needs) if needs.anything else None,
        findings=tuple(findings),
    )


def _run(checks: tuple[FileCheck, ...], subject: Subject) -> list[Finding]:
    return [finding for check in checks for finding in check(subject)]
