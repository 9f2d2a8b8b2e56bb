"""The protocol's messages, and what each leads to."""

import os
from collections.abc import Callable
from typing import Any

from lsprotocol import types

from memlint.lsp import actions, completion, navigation
from memlint.lsp.cursor import Cursor, cursor_at
from memlint.lsp.editor import path_of, written_path
from memlint.lsp.server import Server
from memlint.lsp.watch import LANDMARKS
from memlint.sources.disk import resolve

# Answered once the diagnostics are up to date. Scripts and tests have no other way to tell.
IDLE = "memlint/idle"

_READ_SUFFIXES = (".md", ".yaml", ".toml", ".json", ".jsonl", ".mem")


def create_server() -> Server:
    server = Server()
    features: list[tuple[str, Callable[..., Any], object]] = [
        (types.INITIALIZE, _initialize, None),
        (types.INITIALIZED, _initialized, None),
        (types.SHUTDOWN, _shutdown, None),
        (types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, _did_change_folders, None),
        (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, _did_change_files, None),
        (types.TEXT_DOCUMENT_DID_OPEN, _did_open, None),
        (types.TEXT_DOCUMENT_DID_CHANGE, _did_change, None),
        (types.TEXT_DOCUMENT_DID_SAVE, _did_save, None),
        (types.TEXT_DOCUMENT_DID_CLOSE, _did_close, None),
        (types.TEXT_DOCUMENT_CODE_ACTION, _code_action, types.CodeActionOptions(actions.KINDS)),
        (types.TEXT_DOCUMENT_COMPLETION, _completion, types.CompletionOptions(completion.TRIGGERS)),
        (types.TEXT_DOCUMENT_DEFINITION, _definition, None),
        (types.TEXT_DOCUMENT_REFERENCES, _references, None),
        (types.TEXT_DOCUMENT_HOVER, _hover, None),
        (IDLE, _idle, None),
    ]
    for method, handler, options in features:
        server.feature(method, options)(handler)
    return server


def _initialize(server: Server, params: types.InitializeParams) -> None:
    server.editor.encoding = server.workspace.position_encoding or types.PositionEncodingKind.Utf16
    _set_folders(server, [folder.uri for folder in params.workspace_folders or ()] or [server.workspace.root_uri or ""])


def _initialized(server: Server, params: types.InitializedParams) -> None:
    watching = _abilities(server).did_change_watched_files
    if watching and watching.dynamic_registration:
        # A narrower pattern would miss a folder that is moved or deleted, which some editors report as one event.
        options = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
        registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, options)
        server.client_register_capability(
            types.RegistrationParams([registration]), lambda _: setattr(server, "watched", True)
        )
    server.start()


def _abilities(server: Server) -> types.WorkspaceClientCapabilities:
    return server.client_capabilities.workspace or types.WorkspaceClientCapabilities()


def _shutdown(server: Server, params: None) -> None:
    server.stop()


async def _idle(server: Server, params: object) -> None:
    await server.idle()


def _did_change_folders(server: Server, params: types.DidChangeWorkspaceFoldersParams) -> None:
    for folder in params.event.removed:
        server.editor.folders.pop(path_of(folder.uri) or "", None)
    _set_folders(server, [folder.uri for folder in params.event.added])
    server.session.needs_reload = True
    server.work_soon()


def _set_folders(server: Server, uris: list[str]) -> None:
    server.editor.folders |= {resolve(path): path for path in map(written_path, uris) if path}


def _did_change_files(server: Server, params: types.DidChangeWatchedFilesParams) -> None:
    landmarks = tuple(os.sep + name for name in LANDMARKS)
    for change in params.changes:
        path = written_path(change.uri) or ""
        if path.endswith(landmarks) and not server.session.depends_on(resolve(path)):
            server.session.needs_reload = True
            server.work_soon()
        elif _may_matter(path):
            server.look_soon()


def _may_matter(path: str) -> bool:
    """Git's branches, the kinds of file that memlint reads, and whatever may be or have been a folder."""
    _, in_git, below = path.rpartition(f"{os.sep}.git{os.sep}")
    return "ref" in below if in_git else path.endswith(_READ_SUFFIXES) or not os.path.isfile(path)


def _did_open(server: Server, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    if path := path_of(document.uri):
        server.session.open(path)
        _hold(server, path, document.uri, document.version, document.text)


def _did_change(server: Server, params: types.DidChangeTextDocumentParams) -> None:
    document = params.text_document
    if (path := path_of(document.uri)) and params.content_changes:
        _hold(server, path, document.uri, document.version, params.content_changes[-1].text, typing=True)


def _did_save(server: Server, params: types.DidSaveTextDocumentParams) -> None:
    if (path := path_of(params.text_document.uri)) and (buffer := server.editor.buffers.get(path)):
        _hold(server, path, buffer.uri, buffer.version, buffer.text)
        server.look_soon()


def _hold(server: Server, path: str, uri: str, version: int, text: str, *, typing: bool = False) -> None:
    before = server.editor.content(path)
    server.editor.hold(path, uri, version, text)
    server.session.touch(path, changed=server.editor.content(path) != before)
    server.work_soon(typing=typing)


def _did_close(server: Server, params: types.DidCloseTextDocumentParams) -> None:
    if (path := path_of(params.text_document.uri)) and (buffer := server.editor.buffers.pop(path, None)):
        server.session.close(path)
        server.session.touch(path, changed=server.editor.content(path) != buffer.content)
        server.work_soon()


def _code_action(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    path = _caught_up(server, params.text_document.uri)
    if not (path and (view := server.session.view_of(path))):
        return []
    offer = actions.Offer(server.editor, view, path, _abilities(server))
    found = offer.actions(params.range, params.context)
    for bug in offer.bugs:
        server.tell(bug)
    return found


def _completion(server: Server, params: types.CompletionParams) -> types.CompletionList | None:
    cursor = _cursor(server, params.text_document.uri, params.position)
    return completion.complete(cursor) if cursor else None


def _definition(server: Server, params: types.DefinitionParams) -> types.Location | None:
    cursor = _cursor(server, params.text_document.uri, params.position)
    return navigation.definition(cursor, server.editor) if cursor else None


def _references(server: Server, params: types.ReferenceParams) -> list[types.Location] | None:
    cursor = _cursor(server, params.text_document.uri, params.position)
    return navigation.references(cursor, server.editor, params.context.include_declaration) if cursor else None


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    cursor = _cursor(server, params.text_document.uri, params.position)
    return navigation.hover(cursor) if cursor else None


def _cursor(server: Server, uri: str, position: types.Position) -> Cursor | None:
    path = _caught_up(server, uri)
    view = server.session.view_of(path) if path else None
    return cursor_at(view, server.editor.text(path), position) if path and view else None


def _caught_up(server: Server, uri: str) -> str | None:
    """The file's path, once all changes are applied. A request about a schema file must not hurry its reload."""
    path = path_of(uri)
    if not (path and path.endswith((".md", ".jsonl"))):
        return None
    server.session.catch_up()
    return path
