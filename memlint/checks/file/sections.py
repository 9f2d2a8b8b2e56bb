"""An entity's sections against its type."""

from collections import Counter
from collections.abc import Iterator

from memlint.checks import repairs
from memlint.checks.file import rows
from memlint.checks.subject import Subject
from memlint.core.findings import Finding, Fix, backticked, quote
from memlint.core.suggest import nearest
from memlint.entity.model import RELATIONSHIPS, Section
from memlint.schema import model


def duplicate_headings(subject: Subject) -> Iterator[Finding]:
    sections = subject.parsed.sections
    if len({section.key for section in sections}) == len(sections):
        return
    keys = Counter(section.key for section in sections)
    spellings = Counter(section.heading for section in sections)
    for section in sections:
        kept = subject.first_sections[section.key]
        if kept is section:
            continue
        subject.claim((section.start, section.content_end))
        if section.key == RELATIONSHIPS:
            rows.note_lost_rows(subject, (section.content_start, section.content_end))
        # The engine warns on load only of a declared section that is not the catch-all.
        details: dict[str, object]
        if section.key in subject.layout.sections and section.key != subject.layout.catch_all.key:
            code = "DUPLICATE_SECTION_HEADING"
            details = {"entity_id": subject.id, "section_key": kept.key, "heading": kept.heading}
            details["occurrences"] = keys[section.key]
        else:
            code = "REPEATED_SECTION_HEADING"
            details = {"heading": section.heading, "occurrences": spellings[section.heading]}
        content = subject.source((section.content_start, section.content_end))
        if content and kept.content_start == kept.content_end:
            subject.lost_sections.add(section.key)
        yield subject.finding(
            "duplicate-heading",
            section.heading_span,
            f"the engine keeps only the first {quote(f'## {kept.heading}')}, and drops this one"
            + (f" with {quote(content)}" if content else ""),
            help="move its text into the first, and delete this heading",
            code=code,
            details=details,
            related=[subject.related(kept.heading_span, "the section that the engine keeps")],
            fix=_merge(subject, kept, section, content),
            dropped=True,
        )


def _merge(subject: Subject, kept: Section, later: Section, content: str) -> Fix | None:
    if any(not fence.closed and fence.start < later.content_end for fence in subject.parsed.fences[-1:]):
        return None
    ends_in_row = subject.parsed.rows and subject.parsed.rows[-1].end == kept.content_end
    gap = "\n" if kept.content_start == kept.content_end or (ends_in_row and content[:2] == "- ") else "\n\n"
    addition = [((kept.content_end, kept.content_end), gap + content)] if content else []
    removal = repairs.cut(subject, (later.start, later.content_end))
    return subject.fix("merge it into the first", *addition, removal, safe=True)


def check_sections(subject: Subject) -> Iterator[Finding]:
    layout, sections = subject.layout, subject.parsed.sections
    filled = {section.kept_as for section in sections if section.content_end > section.content_start}
    missing = [declared for declared in layout.required_sections if declared.key not in filled]
    unknown = []
    for section in sections:
        if declared := layout.sections.get(section.key):
            if section.heading != declared.heading and section.kept_as:
                yield from _divergence(subject, section, declared)
        elif section.key != RELATIONSHIPS and not subject.is_claimed(section.start):
            unknown.append(section)
    if unknown or missing:
        yield from _unknown_and_missing(subject, unknown, missing)


def stranded_sections(subject: Subject) -> list[Section]:
    """Those under a heading that the schema declares but that does not lead to its own key."""
    return [section for section in subject.parsed.sections if section.key in subject.layout.stranded_keys]


def _unknown_and_missing(subject: Subject, unknown: list[Section], missing: list[model.Section]) -> Iterator[Finding]:
    # The schema is at fault for these, and its finding names them.
    stranded = {section.key for section in stranded_sections(subject)}
    excused = subject.lost_sections | {one.key for one in missing if model.section_key(one.heading) in stranded}
    present = {section.key for section in subject.parsed.sections}
    absent = {key: one for key, one in subject.layout.sections.items() if key not in present | excused}
    wanted = [declared for declared in missing if declared.key not in excused]
    for section in unknown:
        subject.claim((section.start, section.content_end if section.kept_as is None else section.heading_end))
        if section.key in stranded or (section.kept_as is None and section.key in subject.lost_sections):
            continue
        meant = absent.pop(nearest(section.key, absent) or "", None) if absent else None
        if meant in wanted:
            wanted.remove(meant)
            yield _missing(subject, missing, [meant], section)
        else:
            yield _unknown(subject, section, meant)
    if wanted:
        yield _missing(subject, missing, wanted, None)


def _unknown(subject: Subject, section: Section, meant: model.Section | None) -> Finding:
    catch_all = subject.layout.catch_all
    fate = f"files it under `## {catch_all.heading}`" if section.kept_as else "drops it, as it is empty"
    declared = backticked(one.heading for one in subject.layout.sections.values())
    return subject.finding(
        "unknown-section",
        section.heading_span,
        f"a `{subject.layout.name}` has no section {quote(section.heading)}, so the engine {fate}",
        help=f"change it to `## {meant.heading}`" if meant else f"make it a `###` heading, or use one of {declared}",
        code="ABSORBED_SECTION",
        details={"heading": section.heading, "entity_type": subject.parsed.type, "absorbed_into": catch_all.key},
        fix=_rename(subject, section, meant, safe=False) if meant else None,
        dropped=section.kept_as is None,
    )


def _missing(
    subject: Subject, missing: list[model.Section], shown: list[model.Section], misspelt: Section | None
) -> Finding:
    headings = backticked(f"## {declared.heading}" for declared in shown)
    message, fix = f"a `{subject.layout.name}` needs text under {headings}", None
    if misspelt:
        span, help = misspelt.heading_span, f"change it to {headings}"
        message += f", and the engine does not take {quote(f'## {misspelt.heading}')} for it"
        fix = _rename(subject, misspelt, shown[0], safe=False)
    elif empty := subject.first_sections.get(shown[0].key):
        span, help = empty.heading_span, "write the section's text"
    else:
        span, help = subject.parsed.title or subject.line_span(0), "add the heading and its text"
    listed = [{"entity_type": subject.parsed.type, "key": one.key, "heading": one.heading} for one in missing]
    details = {"entity_type": subject.parsed.type, "missing_count": len(missing), "sections": listed}
    return subject.finding(
        "missing-section", span, message, help=help, code="MISSING_REQUIRED_SECTION", details=details, fix=fix
    )


def _divergence(subject: Subject, section: Section, declared: model.Section) -> Iterator[Finding]:
    if model.section_key(declared.heading) == declared.key:
        yield subject.finding(
            "heading-divergence",
            section.heading_span,
            f"the engine rewrites {quote(f'## {section.heading}')} as `## {declared.heading}`",
            help=f"write `## {declared.heading}`",
            code="SECTION_HEADING_DIVERGENCE",
            details={
                "entity_id": subject.id,
                "section_key": section.key,
                "writing_heading": declared.heading,
                "existing_heading": section.heading,
            },
            fix=_rename(subject, section, declared, safe=True),
        )


def _rename(subject: Subject, section: Section, declared: model.Section, *, safe: bool) -> Fix:
    return subject.fix(f"write `## {declared.heading}`", (section.heading_span, f"## {declared.heading}"), safe=safe)
