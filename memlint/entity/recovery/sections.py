"""An entity's sections against each other and against its type."""

import re
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.core.names import similar
from memlint.entity.model import RELATIONSHIPS, Section
from memlint.entity.reading import Reading
from memlint.entity.recovery.recovery import Recovery
from memlint.entity.recovery.rows import rows_in
from memlint.schema import model

_ROWS_HEADING = r"(?i)\n[^\w\n]*+relationships[^\w\n]*+\n"


class RepeatedSection(NamedTuple):
    section: Section
    kept: Section
    # The engine warns on load only of a declared section that is not the catch-all.
    is_warned_of: bool


class UnknownSection(NamedTuple):
    section: Section
    similar: model.Section | None


class MissingSections(NamedTuple):
    sections: list[model.Section]
    # All that the engine misses, those included that other damage explains.
    all_missing: list[model.Section]
    # An undeclared section whose heading is like that of the one that is missing.
    misspelt: Section | None = None


class RespeltHeading(NamedTuple):
    """A heading that leads to its section, and that the engine will write another way."""

    section: Section
    declared: model.Section


def repeated_sections(recovery: Recovery, *, only_warned_of: bool = False) -> None:
    reading = recovery.reading
    for section in reading.parsed.sections:
        kept = reading.first_sections[section.key]
        is_warned_of = section.key in reading.layout.sections and section.key != reading.layout.catch_all.key
        if kept is section or (only_warned_of and not is_warned_of):
            continue
        rows = section.content_span if section.key == RELATIONSHIPS else _below_a_rows_heading(reading, section)
        meant = [section.key] if kept.is_empty and not section.is_empty else []
        if rows and RELATIONSHIPS not in reading.first_sections:
            meant.append(RELATIONSHIPS)
        cause = RepeatedSection(section, kept, is_warned_of)
        recovery.add(cause, "dropped", section.span, rows=rows_in(reading, rows) if rows else (), sections=meant)


def _below_a_rows_heading(reading: Reading, section: Section) -> Span | None:
    """What follows a line such as `### Relationships`. No later pass looks into a section that is dropped whole."""
    heading = re.compile(_ROWS_HEADING).search(reading.parsed.unfenced, section.heading_end, section.content_end)
    return (heading.end(), section.content_end) if heading else None


def against_the_type(recovery: Recovery) -> None:
    layout, sections = recovery.reading.layout, recovery.reading.parsed.sections
    unknown = []
    for section in sections:
        declared = layout.sections.get(section.key)
        if not declared:
            if section.key != RELATIONSHIPS and not recovery.explains(section.start):
                unknown.append(section)
        elif section.kept_as and section.heading != declared.heading and _leads_back(declared):
            recovery.add(RespeltHeading(section, declared), "kept")
    filled = {section.kept_as for section in sections if not section.is_empty}
    missing = [declared for declared in layout.required_sections if declared.key not in filled]
    if unknown or missing:
        _unknown_and_missing(recovery, unknown, missing)


def _leads_back(declared: model.Section) -> bool:
    return model.section_key(declared.heading) == declared.key


def _unknown_and_missing(recovery: Recovery, unknown: list[Section], missing: list[model.Section]) -> None:
    layout, present = recovery.reading.layout, recovery.reading.first_sections
    # The schema is at fault for these, and its finding names them.
    stranded = layout.stranded_keys & present.keys()
    excused = recovery.meant_sections | {one.key for one in missing if model.section_key(one.heading) in stranded}
    absent = {key: one for key, one in layout.sections.items() if key not in present and key not in excused}
    wanted = [declared for declared in missing if declared.key not in excused]
    for section in unknown:
        span = section.heading_span if section.kept_as else section.span
        if section.key in stranded or (not section.kept_as and section.key in recovery.meant_sections):
            recovery.add(None, "misread", span)
            continue
        like = absent.pop(similar(section.key, absent) or "", None)
        if like in wanted:
            wanted.remove(like)
            recovery.add(MissingSections([like], missing, section), "misread", span)
        else:
            # One unknown heading beside one missing section is evidence too.
            partner = wanted[0] if len(wanted) == len(unknown) == 1 and wanted[0].key in absent else None
            recovery.add(UnknownSection(section, like or partner), "kept", span)
    if wanted:
        recovery.add(MissingSections(wanted, missing), "kept")
