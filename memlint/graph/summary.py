"""All that is kept of a file once it is checked. Graph checks work on this, and the cache and workers pass it on."""

import marshal
from collections.abc import Mapping
from typing import NamedTuple

from memlint.core.findings import Finding, Place
from memlint.core.plain import finding_from, plain
from memlint.entity.model import State


class Facts(NamedTuple):
    """What the schemas' obligations read of an entity."""

    values: Mapping[str, str]
    # The keys of the sections that hold text, and the bullets of some.
    filled: tuple[str, ...]
    bullets: Mapping[str, tuple[str, ...]]
    # The hash by which the engine's ledger knows this content.
    digest: str


class Summary(NamedTuple):
    state: State
    type: str = ""
    memory_kind: str | None = None
    # Each row's type and target, and whether it has a description.
    rows: tuple[tuple[str, str, bool], ...] = ()
    # The targets of body links that no row points at.
    loose_links: tuple[str, ...] = ()
    # Whether the text holds something else that only the graph can judge.
    in_doubt: bool = False
    # The type and target of each row that the author meant and the engine does not read.
    meant_rows: tuple[tuple[str, str], ...] = ()
    # The headings whose text the schema's own fault strands.
    stranded: tuple[Place, ...] = ()
    facts: Facts | None = None
    findings: tuple[Finding, ...] = ()

    @property
    def targets(self) -> list[str]:
        """The ids that its rows and links name."""
        return [*self.loose_links, *[row[1] for row in self.rows]]


# A blank file's packed summary.
BLANK = b""


def pack(summary: Summary) -> bytes:
    """`marshal` is quick, and loads without running code."""
    if summary.state == "blank":
        return BLANK
    if summary.findings or summary.facts or summary.stranded:
        return marshal.dumps((*summary[:-3], *plain(summary[-3:])))
    return marshal.dumps(tuple(summary))  # type: ignore[arg-type,unused-ignore]


def unpack(packed: bytes) -> Summary:
    if packed == BLANK:
        return Summary("blank")
    fields = marshal.loads(packed)
    if not (fields[-1] or fields[-2] or fields[-3]):
        return tuple.__new__(Summary, fields)
    *first, stranded, facts, findings = fields
    places = tuple(map(Place._make, stranded))
    return Summary._make((*first, places, facts and Facts(*facts), tuple(map(finding_from, findings))))
