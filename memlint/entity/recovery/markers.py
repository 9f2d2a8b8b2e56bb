"""Merge conflict markers, whole or left over."""

from typing import NamedTuple

from memlint.core.findings import Span
from memlint.entity.conflicts import engine_refuses, find_conflicts, find_markers
from memlint.entity.reading import Reading
from memlint.entity.recovery import sections
from memlint.entity.recovery.recovery import Recovery


class LeftoverMarkers(NamedTuple):
    lines: list[Span]


def whole_conflicts(recovery: Recovery, *, has_bom: bool) -> bool:
    """Each cause is a `Conflict`. With two versions in one file, nothing else that could be said of it holds."""
    reading = recovery.reading
    markers = find_markers(reading.parsed.unfenced)
    conflicts = list(find_conflicts(reading.text, markers))
    if not conflicts:
        return False
    # The engine looks for a conflict before it takes off a BOM, which hides a marker on the first line.
    is_refused = engine_refuses([marker for marker in markers if marker.start() or not has_bom])
    for conflict in conflicts:
        if is_refused:
            recovery.add(conflict, "misread", conflict.span, state="refused")
        else:
            recovery.add(conflict, "misread", (0, len(reading.text)), state="untyped")
    if not is_refused:
        sections.repeated_sections(recovery, only_warned_of=True)
    return True


def leftover_markers(recovery: Recovery) -> None:
    reading = recovery.reading
    lines = [reading.line_span(marker.start()) for marker in find_markers(reading.parsed.unfenced)]
    if not all(_underlines_a_heading(reading, start) for start, _ in lines):
        recovery.add(LeftoverMarkers(lines), "misread", *lines)


def _underlines_a_heading(reading: Reading, offset: int) -> bool:
    if reading.text[offset] != "=" or not offset:
        return False
    above = reading.source(reading.line_span(offset - 1))
    in_body = reading.is_prose(offset) or reading.preamble[0] < offset < reading.preamble[1]
    return in_body and bool(above.strip()) and not above.startswith("## ")
