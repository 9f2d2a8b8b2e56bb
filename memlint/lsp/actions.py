"""Code actions: a quick fix for each finding, all safe fixes at once, and creating a missing entity."""

from collections.abc import Iterator
from functools import cache

from lsprotocol import types

from memlint.core.findings import Finding
from memlint.edit.edits import apply
from memlint.entity import ids
from memlint.lsp import creation
from memlint.lsp.diagnostics import diagnostic
from memlint.lsp.editor import Editor
from memlint.lsp.view import View

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.memlint"
KINDS = [QUICK_FIX, FIX_ALL]

# Each action takes a pass over the file, and a selection can hold any number of findings.
_MOST_FINDINGS = 50


class Offer:
    """The actions for one file."""

    def __init__(self, editor: Editor, view: View, path: str, workspace: types.WorkspaceClientCapabilities) -> None:
        # A message for each safe fix that the fixer withheld.
        self.bugs: list[str] = []
        self._editor = editor
        self._view = view
        self._path = path
        self._text_of = cache(editor.text)
        self._text = self._text_of(path)
        self._abilities = workspace.workspace_edit or types.WorkspaceEditClientCapabilities()

    def actions(self, selection: types.Range, context: types.CodeActionContext) -> list[types.CodeAction]:
        if not self._view.project.writable(self._path):
            return []
        # Fixing all weighs each repair against the whole graph, which is too much for every move of the cursor.
        is_asked = context.only or context.trigger_kind != types.CodeActionTriggerKind.Automatic
        try:
            fix_all = list(self._fix_all()) if is_asked and _wants(context, FIX_ALL) else []
            return [*(self._quick_fixes(selection) if _wants(context, QUICK_FIX) else ()), *fix_all]
        finally:
            # Which fixes do harm was found for this text alone.
            self._view.project.harmful.clear()

    def _fix_all(self) -> Iterator[types.CodeAction]:
        outcome = self._view.fixed(self._path, self._editor.content(self._path))
        self.bugs += outcome.bugs
        for change in outcome.changes:
            if edits := self._text.edits_to(change.after.decode("utf-8-sig")):
                yield types.CodeAction("Make all of memlint's safe fixes", FIX_ALL, edit=self._edit(edits))

    def _quick_fixes(self, selection: types.Range) -> Iterator[types.CodeAction]:
        """For the findings on the selected lines. In a terminal's editor the cursor is seldom on the very spot."""
        selected = self._text.document.place((self._text.offset(selection.start), self._text.offset(selection.end)))
        findings = [one for one in self._view.findings([self._path]) if one.place.line <= selected.end_line]
        for finding in [one for one in findings if one.place.end_line >= selected.line][:_MOST_FINDINGS]:
            diagnostics = [diagnostic(finding, self._editor, self._text_of)]
            for title, edit, preferred in (*self._repair(finding), *self._creations(finding)):
                yield types.CodeAction(title, QUICK_FIX, diagnostics, is_preferred=preferred, edit=edit)

    def _repair(self, finding: Finding) -> Iterator[tuple[str, types.WorkspaceEdit, bool]]:
        if finding.fix and (edits := self._text.edits_to(apply(self._text.document, [finding])[0])):
            title = finding.fix.title[:1].upper() + finding.fix.title[1:]
            yield title if finding.fix.safe else f"{title} (unsafe)", self._edit(edits), finding.fix.safe

    def _creations(self, finding: Finding) -> Iterator[tuple[str, types.WorkspaceEdit, bool]]:
        project, node, id = self._view.project, self._view.node(self._path), finding.details.get("target_id")
        can_create = types.ResourceOperationKind.Create in (self._abilities.resource_operations or ())
        if not (can_create and node and id and (location := creation.location_for(project, id))):
            return
        uri, top = self._editor.uri(location), types.Position(0, 0)
        # A blank file is no entity, so there may be one already.
        create = types.CreateFile(uri, options=types.CreateFileOptions(ignore_if_exists=True))
        for layout in creation.layouts_for(project, node, id):
            fill = self._change(location, [types.TextEdit(types.Range(top, top), creation.first_text(id, layout))])
            title = f"Create the {layout.name} `{ids.link_to(id, node.mem.name)}`"
            yield title, types.WorkspaceEdit(document_changes=[create, fill]), False

    def _edit(self, edits: list[types.TextEdit]) -> types.WorkspaceEdit:
        if self._abilities.document_changes:
            return types.WorkspaceEdit(document_changes=[self._change(self._path, edits)])
        return types.WorkspaceEdit(changes={self._editor.uri(self._path): edits})

    def _change(self, path: str, edits: list[types.TextEdit]) -> types.TextDocumentEdit:
        """With the version, an editor can refuse edits to a text that has since changed."""
        buffer = self._editor.buffers.get(path)
        document = types.OptionalVersionedTextDocumentIdentifier(
            uri=self._editor.uri(path), version=buffer.version if buffer else None
        )
        return types.TextDocumentEdit(document, edits)


def _wants(context: types.CodeActionContext, kind: str) -> bool:
    return not context.only or any(f"{kind}.".startswith(f"{one}.") or not one for one in context.only)
