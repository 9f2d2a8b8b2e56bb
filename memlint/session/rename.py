"""Renames, for every front end. Planning one may raise RenameError, and changes nothing, not even the session."""

import os
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from memlint.core.paths import upward
from memlint.edit.rename import entities
from memlint.edit.rename.arguments import new_ids_for
from memlint.edit.rename.plan import Rename, Scope
from memlint.edit.rename.vocabulary import rename_uses
from memlint.errors import UsageError
from memlint.schema.migration import Renamed
from memlint.session.session import Session
from memlint.sources.folder import Folder


def rename_entity(session: Session, old: str, new: str) -> Rename:
    """Each of `old` and `new` is a name, an id or a path, of an entity or a folder of them."""
    new_ids = new_ids_for(session.graph, session.job.included_mems(), old, new)
    return entities.rename_ids(_scope(session), new_ids)


def rename_id(session: Session, old: str, new: str) -> Rename:
    """Both are whole ids."""
    return entities.rename_ids(_scope(session), {old: new})


def move_files(session: Session, moves: Sequence[tuple[str, str]]) -> Rename:
    """Each move is the old and the new absolute path of a file or a folder, and has not been made yet."""
    return entities.move_files(_scope(session), moves)


def rename_in_entities(session: Session, request: Renamed) -> Rename:
    """Rename a type, a section, a field, a relation or a value in the entities that the session's paths lead to."""
    nodes = [node for node in session.graph.nodes.values() if session.job.includes(node.location)]
    return rename_uses(_scope(session), nodes, request)


def write(session: Session, rename: Rename) -> None:
    """Write all of a rename, or raise UsageError."""
    refusals = session.apply(rename.changes, whole=True)
    if refusals:
        raise UsageError(_failure(refusals, rename))
    _remove_emptied_folders(session, [old for old, _ in rename.fix.moves])


def _remove_emptied_folders(session: Session, files: list[str]) -> None:
    """A mem's own folder stays, since it is mounted."""
    roots = {mem.source.root for mem in session.workspace.mems if isinstance(mem.source, Folder)}
    for start in {os.path.dirname(file) for file in files}:
        with suppress(OSError):
            for folder in takewhile(lambda folder: folder not in roots, upward(start)):
                os.rmdir(folder)


def _failure(refusals: dict[str, str], rename: Rename) -> str:
    cause = next(iter(refusals.values()))
    if len(refusals) == len(rename.changes):
        return f"nothing was renamed: {cause}"
    return f"the rename stopped part-way, and the same command will finish it: {cause}"


def _scope(session: Session) -> Scope:
    return Scope(session.project, session.writable, session.boundary.holds)
