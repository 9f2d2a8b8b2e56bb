"""`memlint rename`: from its arguments to a change set, and from that to the disk or a patch."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from memlint.cli.options import click_options, color_option, read_options
from memlint.cli.streams import emit, is_terminal, say, wants_color
from memlint.core.paths import repository_root
from memlint.edit.rename.plan import Rename
from memlint.errors import UsageError
from memlint.schema.migration import Renamed
from memlint.session import rename as renames
from memlint.session.options import Options
from memlint.session.remarks import after_writing, count
from memlint.session.session import Session, open_sessions
from memlint.sources.disk import resolve

_KINDS = ("entity", "type", "section", "field", "relation", "value")


@click.command("rename", params=click_options(Options, "no_cache", "config"))
@click.argument("kind", type=click.Choice(_KINDS), metavar="KIND")
@click.argument("old")
@click.argument("new")
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--type", metavar="TYPE", help="Change only entities of this type.")
@click.option("--field", metavar="KEY", help="The field whose value is renamed.")
@click.option("--schema", metavar="PIN|DIR", help="Check NEW against this schema, not the mem's own.")
@click.option("--diff", is_flag=True, help="Show the rename as a patch, and write nothing.")
@color_option
@click.pass_obj
def command(keep: Callable[[object], None], /, paths: Sequence[str], color: str, **values: Any) -> int:
    """Rename something wherever it is used.

    KIND is entity, type, section, field, relation or value. For an entity, OLD and NEW are names, ids or paths, and
    a folder's entities can be renamed at once. Prose, code, labels and titles stay as they are.

    PATH leads to the workspace, and defaults to the current folder. An entity's links are followed in all of the
    workspace, and the other kinds are renamed only below PATH.

    Exits with 0 if the rename was made or shown, and 2 if it was not.
    """
    request, options = read_options(Renamed, values), read_options(Options, values)
    _refuse_conflicts(request)
    session = _open(paths or [_default_path(request)], options, request)
    keep(session)
    if request.kind == "entity":
        rename = renames.rename_entity(session, request.old, request.new)
    else:
        rename = renames.rename_in_entities(session, request)
    if options.diff:
        _show_patch(session, rename, color)
    else:
        renames.write(session, rename)
        emit(sys.stdout, _summary(rename))
        for remark in after_writing(session, rename.changes):
            say(remark)
    for note in rename.notes:
        say(note)
    return 0


def _refuse_conflicts(request: Renamed) -> None:
    if request.kind == "value" and not request.field:
        raise UsageError("`rename value` needs --field KEY, to tell whose value it is")
    if request.kind != "value" and request.field:
        raise UsageError("--field is only for `rename value`")
    if request.kind == "entity" and request.type:
        raise UsageError("--type cannot be used with `rename entity`: every link must follow")


def _default_path(request: Renamed) -> str:
    is_a_path = request.kind == "entity" and (request.old.endswith(".md") or "/" in request.old)
    return request.old if is_a_path and os.path.exists(request.old) else os.curdir


def _open(paths: Sequence[str], options: Options, request: Renamed) -> Session:
    sessions = [session for session in open_sessions(paths, options) if session.workspace.mems]
    if not sessions:
        raise UsageError("no mem could be loaded here: `memlint check` says why")
    if request.kind == "entity":
        # The help of a finding gives a whole id, and may be followed from a folder above several workspaces.
        sessions = [session for session in sessions if request.old in session.graph.nodes] or sessions
    if len(sessions) > 1:
        raise UsageError(f"a rename works in one workspace, and {len(sessions)} were found: give the PATH of one")
    return sessions[0]


def _show_patch(session: Session, rename: Rename, color: str) -> None:
    from memlint.report.diff import render

    top = repository_root(session.workspace.root) or resolve(os.curdir)
    patch = render(rename.changes, top, terminal=is_terminal(sys.stdout), color=wants_color(color, sys.stdout))
    emit(sys.stdout, patch)


def _summary(rename: Rename) -> str:
    changed = count(sum(change.before != change.after for change in rename.changes), "file")
    if rename.fix.moves:
        return f"Moved {count(len(rename.fix.moves), 'file')}, and changed {changed}.\n"
    return f"Changed {changed}.\n"
