"""Renaming an entity from a link or its title, and following files that the editor is about to move."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lsprotocol import types

from memlint.core.findings import Span, quote
from memlint.edit.changes import Change
from memlint.entity import ids
from memlint.errors import UsageError
from memlint.lsp.cursor import Cursor
from memlint.session.rename import move_files, rename_id
from memlint.session.session import Session


class Outcome(NamedTuple):
    changes: list[Change]
    # What the rename leaves undone, for the user.
    notes: list[str]


def prepare(cursor: Cursor) -> types.PrepareRenamePlaceholder | None:
    """It is the entity's name that is offered for editing, on its title too."""
    found = _entity_at(cursor)
    if not found:
        return None
    id, span = found
    return types.PrepareRenamePlaceholder(cursor.text.range(span), ids.link_to(id, cursor.node.mem.name))


def rename(cursor: Cursor, name: str, sessions: Iterable[Session]) -> Outcome:
    """A name with no mem before it leaves the entity in its mem. Raises UsageError if the rename is refused."""
    found = _entity_at(cursor)
    if not found:
        raise UsageError("put the cursor on a link or on the title to rename an entity")
    if ids.unlabelled(name) != name:
        raise UsageError(f"{quote(name)} is no name for an entity, since `|` and `#` end the name in a link")
    old, _ = found
    planned = rename_id(cursor.session, old, ids.resolve(name, ids.mem_of(old)))
    # Another of the editor's workspaces may mount the same mem, and link to the entity from mems of its own.
    moves = [(change.path, change.moved_to) for change in planned.changes if change.moved_to]
    elsewhere = follow_moves([one for one in sessions if one is not cursor.session], moves)
    changed = {change.path for change in planned.changes}
    further = [change for change in elsewhere.changes if change.path not in changed]
    return Outcome(planned.changes + further, list(dict.fromkeys(planned.notes + elsewhere.notes)))


def follow_moves(sessions: Iterable[Session], moves: Sequence[tuple[str, str]]) -> Outcome:
    """The changes that keep every link whole. The editor makes the moves itself. May raise UsageError."""
    by_path: dict[str, Change] = {}
    notes = []
    for session in sessions:
        planned = move_files(session, moves)
        notes += planned.notes
        # Two workspaces may mount one mem.
        for change in planned.changes:
            by_path.setdefault(change.path, change._replace(moved_to=None))
    return Outcome(list(by_path.values()), notes)


def _entity_at(cursor: Cursor) -> tuple[str, Span] | None:
    if mention := cursor.mention():
        return mention.target, mention.span
    title = cursor.reading.parsed.title
    if title and title[0] <= cursor.offset <= title[1]:
        return cursor.node.id, title
    return None
