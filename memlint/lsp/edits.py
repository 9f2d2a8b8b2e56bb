"""A change set as one edit of the editor's workspace, which one undo takes back."""

import os
from collections.abc import Sequence

from lsprotocol import types
from lsprotocol.types import ResourceOperationKind as Operation

from memlint.edit.changes import Change
from memlint.errors import UsageError
from memlint.lsp.editor import Editor, as_shown, is_utf8

Step = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def workspace_edit(editor: Editor, changes: Sequence[Change]) -> types.WorkspaceEdit | None:
    """None if there is nothing to do. Raises UsageError if the editor cannot make every one of the changes."""
    abilities = editor.workspace_abilities.workspace_edit or types.WorkspaceEditClientCapabilities()
    steps = [step for change in changes for step in _steps_in_place(editor, change)]
    for change in changes:
        # The editor would change the links, and only then fail to move the file.
        if change.moved_to and not os.path.lexists(change.path):
            raise UsageError(f"{change.path} is not on disk; save it, and try again")
    # Edits name a file by its old path, so the moves come last.
    steps += [types.RenameFile(editor.uri(one.path), editor.uri(one.moved_to)) for one in changes if one.moved_to]
    if not steps:
        return None

    text_edits = [step for step in steps if isinstance(step, types.TextDocumentEdit)]
    operations = {Operation(step.kind) for step in steps if not isinstance(step, types.TextDocumentEdit)}
    if lacking := operations.difference(abilities.resource_operations or ()):
        raise UsageError(f"this editor does not let a server {min(lacking).value} a file")
    if operations or abilities.document_changes:
        return types.WorkspaceEdit(document_changes=steps)
    return types.WorkspaceEdit(changes={step.text_document.uri: _plain_edits(step) for step in text_edits})


def _steps_in_place(editor: Editor, change: Change) -> list[Step]:
    content = editor.content(change.path)
    if change.after in (change.before, content):
        return []
    uri = editor.uri(change.path)
    if editor.is_outdated(change.path):
        raise UsageError(f"{change.path} has changed on disk since it was opened; reload or close it first")
    if content != change.before:
        raise UsageError(f"{change.path} has changes that memlint has not read yet; save it, and try again")
    if not is_utf8(change.before or b""):
        raise UsageError(f"{change.path} is not UTF-8, so an edit could damage it")
    if change.after is None:
        return [types.DeleteFile(uri)]

    steps: list[Step] = [types.CreateFile(uri)] if change.before is None else []
    if edits := editor.text(change.path).edits_to(as_shown(change.after)):
        # With the version, an editor can refuse edits to a text that has since changed.
        buffer = editor.buffers.get(change.path)
        document = types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=buffer.version if buffer else None)
        steps.append(types.TextDocumentEdit(document, edits))
    return steps


def _plain_edits(step: types.TextDocumentEdit) -> list[types.TextEdit]:
    return [edit for edit in step.edits if isinstance(edit, types.TextEdit)]
