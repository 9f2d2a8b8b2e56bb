"""Merging `## Relationships`: the rows are a set, and a body link's row follows the merged text."""

from collections.abc import Iterator

from memlint.core.findings import quote
from memlint.merge.fields import entries_at, merge_entry
from memlint.merge.outcome import Piece
from memlint.merge.outline import Entry, Key, Outline
from memlint.merge.versions import Versions, merged_order


def merge_rows(outlines: Versions[Outline], link_relation: str | None, linked: set[str]) -> list[Piece]:
    """`link_relation` is the type of row that the engine writes for a link, and `linked` what the merged text links."""
    rows = Versions(
        outlines.base.rows,
        _keyed_by_origin(outlines.base, outlines.ours, outlines.theirs, link_relation),
        _keyed_by_origin(outlines.base, outlines.theirs, outlines.ours, link_relation),
    )
    links = outlines.map(lambda outline: {link.target for link in outline.entity.links})
    pieces = []
    for key in merged_order(rows.map(list)):
        entries = entries_at(rows, key)
        present = entries.ours or entries.theirs
        assert present
        piece = merge_entry(entries, f"the row {quote((entries.base or present).text)}")
        if present.row and present.row[0] == link_relation and key[1] == 0:
            target = present.row[1]
            if _follows_link(target, entries, links):
                piece = (piece or present.text) if target in linked else ""
        if piece:
            pieces.append(piece)
    return pieces


def _follows_link(target: str, entries: Versions[Entry | None], links: Versions[set[str]]) -> bool:
    """Whether each side has the row just if it has the link, as the engine keeps it.

    See engine/mutation/mod.rs, `synthesise_alias_relations`.
    """
    return bool(entries.ours) == (target in links.ours) and bool(entries.theirs) == (target in links.theirs)


def _keyed_by_origin(base: Outline, side: Outline, other: Outline, link_relation: str | None) -> dict[Key, Entry]:
    """The side's rows, with one that got a new target or type under its old key if the other side lacks both.

    A rename does that. As a removal and an addition, it would bring back a row that the other side removed.
    """
    origins = {
        new: old
        for old, new in _changed_in_place(base, side)
        if old not in other.rows and new not in other.rows and _type(base.rows[old]) != link_relation
    }
    return {origins.get(key, key): entry for key, entry in side.rows.items()}


def _changed_in_place(base: Outline, side: Outline) -> Iterator[tuple[Key, Key]]:
    """The old and the new key of each row that stands where another of its type, or to its target, stood."""
    # The engine adds a row at the end, and stamps the entity when it does. A rename does neither.
    is_stamped = side.entity.values.get("last_modified") != base.entity.values.get("last_modified")
    gone, fresh = _unshared(base.rows, side.rows), _unshared(side.rows, base.rows)
    for below, old_keys in gone.items():
        if below is None and is_stamped:
            continue
        for old, new in zip(old_keys, fresh.get(below, []), strict=False):
            before, after = base.rows[old].row, side.rows[new].row
            if before and after and (before[0] == after[0] or before[1] == after[1]):
                yield old, new


def _unshared(rows: dict[Key, Entry], others: dict[Key, Entry]) -> dict[Key | None, list[Key]]:
    """The keys that `others` lacks, by the next key below them that it has."""
    groups: dict[Key | None, list[Key]] = {}
    group: list[Key] = []
    for key in rows:
        if key in others:
            groups[key], group = group, []
        else:
            group.append(key)
    return groups | {None: group}


def _type(entry: Entry) -> str | None:
    return entry.row[0] if entry.row else None
