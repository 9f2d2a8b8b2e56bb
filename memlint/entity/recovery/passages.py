"""Text that the engine drops and that nothing else explains. This is what catches a new kind of damage."""

import re
from typing import Literal, NamedTuple

from memlint.core.findings import Span
from memlint.entity import ids
from memlint.entity.model import Row
from memlint.entity.parse import trimmed
from memlint.entity.reading import Reading
from memlint.entity.recovery.recovery import Recovery

Where = Literal["front matter", "preamble", "empty section", "relationships"]


class DroppedPassage(NamedTuple):
    span: Span
    where: Where


class DroppedLabel(NamedTuple):
    """The label or anchor of a row's link."""

    span: Span
    row: Row


def dropped_passages(recovery: Recovery) -> None:
    reading = recovery.reading
    labelled = {row.link_end - 2: row for row in reading.parsed.rows}
    spans = [piece for span in reading.parsed.dropped for piece in recovery.unexplained(span)]
    for span in _joined(reading, trimmed(reading.text, spans)):
        if row := labelled.get(span[1]):
            recovery.add(DroppedLabel(span, row), "dropped", span)
            continue
        if not recovery.typed and _where(reading, span) == "empty section":
            # The type that was meant may well declare it.
            recovery.add(None, "dropped", span)
            continue
        links = re.findall(r"\[\[([^\[\]]+)\]\]", reading.source(span)) if span[0] >= reading.preamble[1] else []
        rows = [("", ids.resolve(link, reading.mem)) for link in links]
        recovery.add(DroppedPassage(span, _where(reading, span)), "dropped", span, rows=rows)


def _joined(reading: Reading, spans: list[Span]) -> list[Span]:
    """Neighbouring lines are one passage."""
    passages: list[Span] = []
    for start, end in spans:
        if passages and not reading.text[passages[-1][1] : start].strip():
            start = passages.pop()[0]
        passages.append((start, end))
    return passages


def _where(reading: Reading, span: Span) -> Where:
    offset = span[0]
    if offset < reading.preamble[0]:
        return "front matter"
    if offset < reading.preamble[1]:
        return "preamble"
    return "empty section" if reading.text.startswith("## ", *span) else "relationships"
