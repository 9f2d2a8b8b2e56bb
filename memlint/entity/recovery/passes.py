"""The order of recovery, from cause to effect."""

from memlint.entity.model import Damage
from memlint.entity.reading import Reading
from memlint.entity.recovery import (
    fields,
    front_matter,
    headings,
    hidden,
    markers,
    outlines,
    passages,
    rows,
    sections,
    strays,
    unreadable,
    wrappers,
    yaml_fields,
)
from memlint.entity.recovery.recovery import Recovery


def recover(reading: Reading, *, has_bom: bool) -> list[Damage]:
    recovery = Recovery(reading)
    if markers.whole_conflicts(recovery, has_bom=has_bom):
        return recovery.damage
    if unreadable.lfs_pointer(recovery) or wrappers.wrapped_text(recovery) or outlines.outline(recovery):
        # All else would be noise, but the engine's own warnings are never held back.
        sections.repeated_sections(recovery, only_warned_of=True)
        return recovery.damage
    if strays.stray_file(recovery):
        return recovery.damage

    markers.leftover_markers(recovery)
    front_matter.fences_and_type(recovery)
    yaml_fields.misread_fields(recovery)
    fields.unknown_type(recovery)
    sections.repeated_sections(recovery)
    hidden.open_fences(recovery)
    hidden.indented_fences(recovery)
    hidden.live_comments(recovery)
    headings.near_headings(recovery)
    rows.near_rows(recovery)
    rows.misplaced_rows(recovery)
    if recovery.typed:
        fields.against_the_type(recovery)
        sections.against_the_type(recovery)
    passages.dropped_passages(recovery)
    return recovery.damage
