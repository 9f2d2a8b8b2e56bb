"""All that is kept of a file once it is checked. Graph checks work on this, and the cache and workers pass it on."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from memlint.core.findings import Edit, Finding, Fix, Place, Related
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


# A summary in built-in types only, which `marshal` stores fast and loads without running code.
Packed = tuple[Any, ...]


def pack(summary: Summary) -> Packed:
    if summary.findings or summary.facts or summary.stranded:
        return (*summary[:-3], *_plain(summary[-3:]))
    return tuple(summary)


def unpack(packed: Packed) -> Summary:
    if not (packed[-1] or packed[-2] or packed[-3]):
        return tuple.__new__(Summary, packed)
    *plain, stranded, facts, findings = packed
    places = tuple(map(Place._make, stranded))
    return Summary._make((*plain, places, facts and Facts(*facts), tuple(map(_finding, findings))))


def _plain(value: Any) -> Any:
    return tuple(map(_plain, value)) if isinstance(value, tuple) else value


def _finding(packed: Packed) -> Finding:
    plain = Finding._make(packed)
    return plain._replace(
        place=Place._make(plain.place),
        related=tuple(Related(Place._make(place), message) for place, message in plain.related),
        fix=plain.fix and _fix(plain.fix),
        suggestions=tuple(map(_fix, plain.suggestions)),
    )


def _fix(packed: Packed) -> Fix:
    plain = Fix._make(packed)
    return plain._replace(edits=tuple(Edit(Place._make(place), text) for place, text in plain.edits))
