"""An outliner's page, in which each heading is a list item and its text is indented below it."""

import re
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.entity.model import RELATIONSHIPS
from memlint.entity.recovery.recovery import Recovery
from memlint.schema.model import section_key

_BULLETED_HEADING = r"([ \t]*+)([-*+] ++)(#{1,6}) (.+)"


class Outline(NamedTuple):
    first_heading: Span
    # The bullets before the headings, and the indent that the lines below have from them.
    # Empty if the sections' headings lie at several depths, since one may then be an item of another's text.
    surplus: list[Span]


def outline(recovery: Recovery) -> bool:
    reading = recovery.reading
    parsed = reading.parsed
    # Beside real sections such a line is prose that the author may have meant.
    if not reading.names_its_type or parsed.sections:
        return False
    known = {*reading.layout.sections, RELATIONSHIPS}
    headings, surplus = [], []
    depths = set()
    indent = None
    for span, line in reading.lines_in((parsed.body_start, len(reading.text))):
        own = line[: len(line) - len(line.lstrip(" \t"))]
        if heading := re.fullmatch(_BULLETED_HEADING, parsed.unfenced[span[0] : span[1]]):
            headings.append((span, heading[3] == "##" and section_key(heading[4].strip()) in known))
            surplus.append((span[0], span[0] + heading.end(2)))
            if heading[3] == "##":
                depths.add(heading[1])
            indent = None
        elif headings and line.strip():
            indent = own if indent is None or not own.startswith(indent) else indent
            if indent:
                surplus.append((span[0], span[0] + len(indent)))
    if not any(is_section for _, is_section in headings):
        return False
    cause = Outline(headings[0][0], surplus if len(depths) == 1 else [])
    recovery.add(cause, "dropped", (0, len(reading.text)), state="untyped")
    return True
