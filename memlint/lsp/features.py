"""The protocol's messages, and what each leads to."""

import os
from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from memlint.errors import UsageError
from memlint.lsp import actions, navigation, renames
from memlint.lsp.completion.complete import TRIGGERS, complete
from memlint.lsp.cursor import Cursor
from memlint.lsp.editor import path_of, written_path
from memlint.lsp.edits import workspace_edit
from memlint.lsp.server import Server
from memlint.sources.disk import resolve

# Answered once the diagnostics are up to date. Scripts and tests have no other way to tell.
IDLE = "memlint/idle"

_READ_SUFFIXES = (".md", ".yaml", ".toml", ".json", ".jsonl", ".mem")
_ENTITIES_AND_FOLDERS = types.FileOperationRegistrationOptions(
    [
        types.FileOperationFilter(types.FileOperationPattern("**/*.md", types.FileOperationPatternKind.File), "file"),
        types.FileOperationFilter(types.FileOperationPattern("**", types.FileOperationPatternKind.Folder), "file"),
    ]
)


def create_server() -> Server:
    server = Server()
    features: list[tuple[str, Callable[..., Any], object]] = [
        (types.INITIALIZE, _initialize, None),
        (types.INITIALIZED, _initialized, None),
        (types.SHUTDOWN, _shutdown, None),
        (types.EXIT, _exit, None),
        (types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, _did_change_folders, None),
        (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, _did_change_files, None),
        (types.TEXT_DOCUMENT_DID_OPEN, _did_open, None),
        (types.TEXT_DOCUMENT_DID_CHANGE, _did_change, None),
        (types.TEXT_DOCUMENT_DID_SAVE, _did_save, None),
        (types.TEXT_DOCUMENT_DID_CLOSE, _did_close, None),
        (types.TEXT_DOCUMENT_CODE_ACTION, _code_action, types.CodeActionOptions(actions.KINDS)),
        (types.TEXT_DOCUMENT_COMPLETION, _completion, types.CompletionOptions(TRIGGERS)),
        (types.TEXT_DOCUMENT_DEFINITION, _definition, None),
        (types.TEXT_DOCUMENT_REFERENCES, _references, None),
        (types.TEXT_DOCUMENT_HOVER, _hover, None),
        (types.TEXT_DOCUMENT_PREPARE_RENAME, _prepare_rename, None),
        (types.TEXT_DOCUMENT_RENAME, _rename, None),
        (types.WORKSPACE_WILL_RENAME_FILES, _will_rename_files, _ENTITIES_AND_FOLDERS),
        (types.WORKSPACE_DID_RENAME_FILES, _did_rename_files, _ENTITIES_AND_FOLDERS),
        (IDLE, _idle, None),
    ]
    for method, handler, options in features:
        server.feature(method, options)(handler)
    server.command(actions.SHOW_FILE)(_show_file)
    return server


def _initialize(server: Server, params: types.InitializeParams) -> None:
    server.editor.encoding = server.workspace.position_encoding or types.PositionEncodingKind.Utf16
    server.editor.capabilities = params.capabilities
    if params.workspace_folders:
        _add_folders(server, [folder.uri for folder in params.workspace_folders])
    elif server.workspace.root_uri:
        _add_folders(server, [server.workspace.root_uri])


def _initialized(server: Server, params: types.InitializedParams) -> None:
    def on_registered(result: None) -> None:
        server.gets_file_events = True

    watching = server.editor.workspace_abilities.did_change_watched_files
    if watching and watching.dynamic_registration:
        # A narrower pattern would miss a folder that is moved or deleted, which some editors report as one event.
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
        registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(types.RegistrationParams([registration]), on_registered)
    server.start()


def _shutdown(server: Server, params: None) -> None:
    server.stop()


def _exit(server: Server, params: None) -> None:
    server.exit_code = 0 if server.is_stopped else 1


async def _idle(server: Server, params: object) -> None:
    await server.idle()


def _did_change_folders(server: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    for folder in params.event.removed:
        if path := path_of(folder.uri):
            server.editor.folders.pop(path, None)
    _add_folders(server, [folder.uri for folder in params.event.added])
    server.workspaces.needs_reload = True
    server.work_soon()


def _add_folders(server: Server, uris: list[str]) -> None:
    for uri in uris:
        if path := path_of(uri):
            server.editor.folders[path] = uri


def _did_change_files(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    paths = [written_path(change.uri) for change in params.changes]
    if any(path and _may_matter(path) for path in paths):
        server.look_soon()


def _may_matter(path: str) -> bool:
    """Git's state, the kinds of file that memlint reads, and whatever may be or have been a folder."""
    _, in_git, below_git = path.rpartition(f"{os.sep}.git{os.sep}")
    if in_git:
        return "ref" in below_git or below_git.endswith(("HEAD", "index"))
    return path.endswith(_READ_SUFFIXES) or not os.path.isfile(path)


def _did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    if path := path_of(document.uri):
        server.editor.open(path, document.uri, document.version, document.text)
        server.workspaces.open(path)
        server.work_soon()


def _did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    document = params.text_document
    if (path := _open_path(server, document.uri)) and params.content_changes:
        server.editor.change(path, document.version, params.content_changes[-1].text)
        server.workspaces.touch(path)
        server.work_soon(typing=True)


def _did_save(server: Server, params: types.DidSaveTextDocumentParams) -> None:
    if path := _open_path(server, params.text_document.uri):
        server.editor.save(path)
        server.workspaces.touch(path)
        server.work_soon()
        server.look_soon()


def _did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    if path := _open_path(server, params.text_document.uri):
        del server.editor.buffers[path]
        server.workspaces.close(path)
        server.work_soon()


def _open_path(server: Server, uri: str) -> str | None:
    path = path_of(uri)
    return path if path in server.editor.buffers else None


def _code_action(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    path = _entity_or_ledger(server, params.text_document.uri)
    view = server.workspaces.view_of(path) if path else None
    if not path or not view:
        return []
    # Fixing all runs unseen on each save, and faulty settings may be what shields a file from it.
    may_fix_all = server.workspaces.has_sound_settings(view)
    return actions.Offer(server.editor, view, path).actions(params.range, params.context, may_fix_all=may_fix_all)


def _show_file(server: Server, path: str) -> None:
    server.window_show_document(types.ShowDocumentParams(server.editor.uri(path), take_focus=True))


def _completion(server: Server, params: types.CompletionParams) -> types.CompletionList | None:
    cursor = _cursor(server, params.text_document.uri, params.position)
    return complete(cursor) if cursor else None


def _definition(server: Server, params: types.DefinitionParams) -> types.Location | None:
    cursor = _cursor(server, params.text_document.uri, params.position)
    return navigation.definition(cursor, server.editor) if cursor else None


def _references(server: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    cursor = _cursor(server, params.text_document.uri, params.position)
    return navigation.references(cursor, server.editor, params.context.include_declaration) if cursor else None


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    cursor = _cursor(server, params.text_document.uri, params.position)
    return navigation.hover(cursor) if cursor else None


def _prepare_rename(server: Server, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder | None:
    cursor = _cursor(server, params.text_document.uri, params.position)
    return renames.prepare(cursor) if cursor else None


def _rename(server: Server, params: types.RenameParams) -> types.WorkspaceEdit | None:
    # A link that has only just been written to disk must be renamed too.
    server.catch_up(with_disk=True)
    cursor = _cursor(server, params.text_document.uri, params.position)
    if not cursor:
        return None
    sessions = [view.session for view in server.workspaces.views]
    try:
        return _as_edit(server, renames.rename(cursor, params.new_name, sessions))
    except UsageError as refusal:
        raise JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed) from None


def _will_rename_files(server: Server, params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
    server.catch_up(with_disk=True)
    moves = []
    for file in params.files:
        old, new = _moved_path(file.old_uri), _moved_path(file.new_uri)
        if old and new:
            moves.append((old, new))
    sessions = [view.session for view in server.workspaces.views]
    try:
        return _as_edit(server, renames.follow_moves(sessions, moves))
    except UsageError as refusal:
        # The editor makes the move whatever the answer is, and would not show an error in it.
        server.warn(f"no link was updated: {refusal}")
        return None


def _did_rename_files(server: Server, params: types.RenameFilesParams) -> None:
    server.look_soon()


def _moved_path(uri: str) -> str | None:
    """Moving a symlink does not move what it leads to, so only the folder is resolved."""
    written = written_path(uri)
    if not written:
        return None
    folder, name = os.path.split(written)
    return os.path.join(resolve(folder), name)


def _as_edit(server: Server, outcome: renames.Outcome) -> types.WorkspaceEdit | None:
    edit = workspace_edit(server.editor, outcome.changes)
    if outcome.notes:
        server.warn("; ".join(outcome.notes))
    return edit


def _cursor(server: Server, uri: str, position: types.Position) -> Cursor | None:
    path = _entity_or_ledger(server, uri)
    view = server.workspaces.view_of(path) if path else None
    if not path or not view:
        return None
    return view.cursor(server.editor.text(path), position)


def _entity_or_ledger(server: Server, uri: str) -> str | None:
    """The file's path, once all changes are applied. A request about a schema file must not hurry its reload."""
    path = path_of(uri)
    if not path or not path.endswith((".md", ".jsonl")):
        return None
    server.catch_up()
    return path
