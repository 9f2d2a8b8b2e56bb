"""Merge conflict markers, whole or left over."""

import re
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.entity.conflicts import (
    USUAL_SIZE,
    Marker,
    engine_refuses,
    find_conflicts,
    find_markers,
    label_of,
    sign_of,
    size_of,
)
from memlint.entity.reading import Reading
from memlint.entity.recovery import sections
from memlint.entity.recovery.recovery import Recovery

_LABEL_OF_A_TOOL = (
    r"HEAD|ours|theirs|base|[0-9a-f]{7,}\b.*|parent of .*|merged common .*|(?:Updated|Stash(?:ed)?) .*|[Cc]onflict \d.*"
)


class LeftoverMarkers(NamedTuple):
    lines: list[Span]
    # Whether they may as well be prose, such as a rule or a transcript's arrows.
    may_be_meant: bool


def whole_conflicts(recovery: Recovery, *, has_bom: bool) -> bool:
    """Each cause is a `Conflict`. With two versions in one file, nothing else that could be said of it holds."""
    reading = recovery.reading
    markers = find_markers(reading.parsed.unfenced)
    conflicts = list(find_conflicts(reading.text, markers))
    if not conflicts or _may_be_prose(reading, markers):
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
    markers = find_markers(reading.parsed.unfenced)
    lines = [reading.line_span(marker.start()) for marker in markers]
    if all(_underlines_a_heading(reading, start) for start, _ in lines):
        return
    may_be_meant = _may_be_prose(reading, markers)
    recovery.add(LeftoverMarkers(lines, may_be_meant), "kept" if may_be_meant else "misread", *lines)


def _may_be_prose(reading: Reading, markers: list[Marker]) -> bool:
    """Whether the engine keeps them all as text, and none is sure to be a tool's, by its size or by its label."""
    for marker in markers:
        is_long_arrow = not sign_of(marker) or (sign_of(marker) in "<>" and size_of(marker) >= USUAL_SIZE)
        if is_long_arrow or re.fullmatch(_LABEL_OF_A_TOOL, label_of(marker)) or not reading.is_prose(marker.start()):
            return False
    return True


def _underlines_a_heading(reading: Reading, offset: int) -> bool:
    if reading.text[offset] != "=" or not offset:
        return False
    above = reading.source(reading.line_span(offset - 1))
    in_body = reading.is_prose(offset) or reading.preamble[0] < offset < reading.preamble[1]
    return in_body and bool(above.strip()) and not above.startswith("## ")
