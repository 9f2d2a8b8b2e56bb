"""The proof for a repair that finishes a merge. It counts words and signs, and shares no step with the merge."""

import re
from collections import Counter
from collections.abc import Iterator

from memlint.edit.proof.version import Objection
from memlint.entity.conflicts import conflicts_in, find_markers, later_modification, sign_of, whole_text
from memlint.entity.links import LINK

# What a merge may drop although no side removed it.
_BOOKKEEPING = re.compile(
    r"""(?mx)
      ^last_modified:.* | ^created_date:.* | ^\w+:\ \d{4}-\d\d-\d\dT[\d:]+Z  # one side's stamp stays
    | ^\ *"version":\ \d+ | "last_observed":\ \{[^}]*\}                      # as does its like in a JSON file
    | ^\#\#\ .* | ^[ \t]*\d+[.)]\  | ^\w+:\  | ^\ *"[^"\n]*":\ \[            # a label goes with the last of its text
    """
)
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
    unlinked = _links(texts[0]) - _links(after)
    base, ours, theirs = (_signs(text, unlinked) for text in texts)
    result = _signs(after, unlinked)

    # What stood on a line that a side removed or rewrote may go, unless there is more of it than in the base.
    touched = _signs(_lines_gone(texts[0], texts[1]) + _lines_gone(texts[0], texts[2]), unlinked)
    if lost := (ours | theirs) - (touched & base) - result:
        yield Objection(f"`{min(lost)}` would be lost")
    # A link in the file may have followed a rename in the versions.
    written = _signs(LINK.sub("", _lines_by_hand(before, texts)), set())
    if by_hand := written.keys() - base.keys() - ours.keys() - theirs.keys() - result.keys():
        yield Objection(f"`{min(by_hand)}`, which was written by hand, would be lost")
    if invented := result.keys() - base.keys() - ours.keys() - theirs.keys():
        yield Objection(f"`{min(invented)}` would be added, which no version has")


def _lines_by_hand(before: str, texts: tuple[str, str, str]) -> str:
    conflicts = conflicts_in(before)
    sides = whole_text(before, conflicts, "ours") + "\n" + whole_text(before, conflicts, "theirs")
    known = {line for text in texts for line in text.split("\n")}
    return "\n".join(line for line in _lines(sides) if line not in known)


def _lines_gone(base: str, side: str) -> str:
    gone = Counter(base.replace("\r", "").split("\n")) - Counter(side.replace("\r", "").split("\n"))
    return "".join(f"{line}\n" for line in gone.elements())


def _links(text: str) -> set[str]:
    """The path of each entity that the prose links to."""
    return {_path(link[1].partition("|")[0].partition("#")[0]) for link in LINK.finditer(_ROW.sub("", text))}


def _path(name: str) -> str:
    return re.split(r":|--", name)[-1]


def _signs(text: str, unlinked: set[str]) -> Counter[str]:
    """Without markers, and without the rows of the links that are gone."""
    text = "\n".join(_lines(text))
    if unlinked:
        text = _ROW.sub(lambda row: "" if _path(row[1]) in unlinked else row[0], text)
    return Counter(_SIGN.findall(_BOOKKEEPING.sub("", text)))
