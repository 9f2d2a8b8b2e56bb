"""The proof for a repair that finishes a merge. It counts words and signs, and shares no step with the merge."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from memlint.edit.proof.version import Objection
from memlint.entity.conflicts import conflicts_in, find_markers, later_modification, sign_of, whole_text
from memlint.entity.links import LINK

# What a merge may drop although no side removed it.
_BOOKKEEPING = re.compile(
    r"""(?mx)
      ^last_modified:.* | ^created_date:.* | ^\w+:\ \d{4}-\d\d-\d\dT[\d:]+Z  # one side's stamp stays
    | ^\ *"version":\ \d+                                                    # as does its like in a JSON file
    | ^\#\#\ .* | ^[ \t]*\d+[.)]\  | ^\w+:\  | ^\ *"[^"\n]*":\ \[            # a label goes with the last of its text
    """
)
# So does one side's observation of an anchor, which takes several lines.
_OBSERVATION = re.compile(r'"last_observed": \{[^{}]*\}')
_ROW = re.compile(r"(?m)^- \*\*\w+\*\*: \[\[([^\]\n]+)\]\]\r?$")
_SIGN = re.compile(r"[^\W_]+|[^\s\w,\"'|*\[\]\ufeff-]|(?<!\w)-(?=\d)")


def objections(before: str, after: str, versions: tuple[str, str, str] | None) -> Iterator[Objection]:
    """`versions` are the base, ours and theirs, if the repair merges them."""
    return _to_a_merge(before, after, versions) if versions else _without_base(before, after)


def _without_base(before: str, after: str) -> Iterator[Objection]:
    """Each side keeps all its lines, but for markers and an earlier `last_modified`."""
    old, new = conflicts_in(before), conflicts_in(after)
    known: set[str] = set()
    for side in ("ours", "theirs"):
        own = Counter(_lines(whole_text(before, old, side)))
        known |= own.keys()
        kept = Counter(_lines(whole_text(after, new, side)))
        lost = own - kept
        if lines := [line for line in lost if not (later_modification(line) and any(map(later_modification, kept)))]:
            yield Objection(f"`{lines[0]}` would be lost")
    # Searching an iterator consumes it, so each line must come after the one before.
    remaining = iter(_lines(after))
    outside = whole_text(before, [conflict._replace(base_text=None) for conflict in old], "base")
    if not all(line in remaining for line in _lines(outside)):
        yield Objection("text outside the conflicts would change")
    if invented := set(_lines(after)) - set(_lines(before)) - known:
        yield Objection(f"`{min(invented)}` would be added")


def _lines(text: str) -> list[str]:
    """Without blank lines and markers. A formatter may have joined a side's text to a marker, which then counts."""
    markers = {marker[0] for marker in find_markers(text) if sign_of(marker)}
    return [line.rstrip() for line in text.split("\n") if line.strip() and line not in markers]


def _to_a_merge(before: str, after: str, texts: tuple[str, str, str]) -> Iterator[Objection]:
    """Most lines go through a merge whole, so signs are only counted in those that differ."""
    unlinked = _links(texts[0]) - _links(after)
    base, ours, theirs, result = (_counted_lines(text, unlinked) for text in (*texts, after))

    lost = _excess(ours, result) | _excess(theirs, result)
    if lost:
        # What stood on a line that a side removed or rewrote may go, unless there is more of it than in the base.
        lost -= _signs((base - ours) + (base - theirs)) & _signs(base)
    if lost:
        yield Objection(f"`{min(lost)}` would be lost")
    # A link in the file may have followed a rename in the versions.
    written = [LINK.sub("", line) for line in _lines_of_sides(before, unlinked).difference(base, ours, theirs)]
    if by_hand := _unknown_signs(written, [base, ours, theirs, result]):
        yield Objection(f"`{min(by_hand)}`, which was written by hand, would be lost")
    if invented := _unknown_signs(result, [base, ours, theirs]):
        yield Objection(f"`{min(invented)}` would be added, which no version has")


def _excess(lines: Counter[str], others: Counter[str]) -> Counter[str]:
    """The signs that some lines have more often than the others."""
    signs = _signs(lines - others)
    return signs - _signs(others - lines) if signs else signs


def _unknown_signs(lines: Iterable[str], versions: list[Counter[str]]) -> set[str]:
    unknown = set(_signs(Counter(set(lines).difference(*versions))))
    for version in versions:
        if unknown:
            unknown -= _signs(version).keys()
    return unknown


def _lines_of_sides(text: str, unlinked: set[str]) -> set[str]:
    conflicts = conflicts_in(text)
    sides = whole_text(text, conflicts, "ours") + "\n" + whole_text(text, conflicts, "theirs")
    return set(_counted_lines(sides, unlinked))


def _links(text: str) -> set[str]:
    """The path of each entity that the prose links to."""
    return {_path(link[1].partition("|")[0].partition("#")[0]) for link in LINK.finditer(_ROW.sub("", text))}


def _path(name: str) -> str:
    return re.split(r":|--", name)[-1]


def _counted_lines(text: str, unlinked: set[str]) -> Counter[str]:
    """Without markers, and without the rows of the links that are gone."""
    if unlinked:
        text = _ROW.sub(lambda row: "" if _path(row[1]) in unlinked else row[0], text)
    return Counter(_lines(_OBSERVATION.sub("", text)))


def _signs(lines: Counter[str]) -> Counter[str]:
    signs: Counter[str] = Counter()
    for line, count in lines.items():
        signs.update(_SIGN.findall(_BOOKKEEPING.sub("", line)) * count)
    return signs
