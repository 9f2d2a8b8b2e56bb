"""Code actions: each finding's fix and suggestions, creating a missing entity, and all safe fixes at once."""

from collections.abc import Iterator, Sequence
from functools import cache

from lsprotocol import types

from memlint.core.findings import Finding, Fix
from memlint.edit.changes import Change
from memlint.errors import UsageError
from memlint.lsp.creation import creations
from memlint.lsp.cursor import Cursor, mentions
from memlint.lsp.diagnostics import diagnostic
from memlint.lsp.editor import Editor
from memlint.lsp.edits import workspace_edit
from memlint.lsp.view import View

QUICK_FIX, FIX_ALL = "quickfix", "source.fixAll.memlint"
KINDS = [QUICK_FIX, FIX_ALL]
# The command that has the editor show a file, once an action has created it.
SHOW_FILE = "memlint.showFile"

# Each action takes a pass over the file, and a selection can hold any number of findings.
_MOST_FINDINGS = 50


class Offer:
    """The actions for one file."""

    def __init__(self, editor: Editor, view: View, path: str) -> None:
        self._editor = editor
        self._view = view
        self._path = path
        self._text_of = cache(editor.checked_text)

    def actions(
        self, selection: types.Range, context: types.CodeActionContext, *, may_fix_all: bool
    ) -> list[types.CodeAction]:
        if not self._view.session.writable(self._path) or self._editor.is_outdated(self._path):
            return []
        actions: list[types.CodeAction] = []
        if _wants(context, QUICK_FIX):
            actions += self._quick_fixes(selection)
        # Fixing all takes pass after pass, which is too much for every move of the cursor.
        is_asked = context.only or context.trigger_kind != types.CodeActionTriggerKind.Automatic
        if may_fix_all and is_asked and _wants(context, FIX_ALL):
            actions += self._action("make all of memlint's safe fixes", FIX_ALL, self._view.safe_fixes(self._path))
        return actions

    def _quick_fixes(self, selection: types.Range) -> Iterator[types.CodeAction]:
        cursor = self._view.cursor(self._text_of(self._path), selection.start)
        offered_targets: set[str] = set()
        for finding in self._findings_at(selection):
            actions = list(self._repairs(finding))
            if cursor and (target := _target_of(finding, cursor)) and target not in offered_targets:
                offered_targets.add(target)
                actions += self._creations(cursor, target)
            diagnostics = [diagnostic(finding, self._editor, self._text_of)]
            for action in actions:
                action.diagnostics = diagnostics
                yield action

    def _findings_at(self, selection: types.Range) -> list[Finding]:
        """Those on the selected lines. In a terminal's editor the cursor is seldom on the very spot."""
        text = self._text_of(self._path)
        selected = text.document.place((text.offset(selection.start), text.offset(selection.end)))
        findings = [
            finding
            for finding in self._view.findings([self._path], prove=True)
            if finding.place.line <= selected.end_line and finding.place.end_line >= selected.line
        ]
        return findings[:_MOST_FINDINGS]

    def _repairs(self, finding: Finding) -> Iterator[types.CodeAction]:
        """An editor may apply a preferred action unseen, so only a safe fix is one."""
        if fix := finding.fix:
            yield from self._quick_fix(fix.title if fix.safe else f"{fix.title} (unsafe)", fix, preferred=fix.safe)
        for suggestion in finding.suggestions:
            yield from self._quick_fix(f"{suggestion.title} (a guess)", suggestion)

    def _creations(self, cursor: Cursor, target: str) -> Iterator[types.CodeAction]:
        if self._view.session.uses_outside_files:
            return
        for location, fix in creations(cursor, target):
            if not self._view.session.writable(location):
                return
            for action in self._quick_fix(fix.title, fix):
                if self._editor.can_show_documents:
                    action.command = types.Command("Show the new file", SHOW_FILE, arguments=[location])
                yield action

    def _quick_fix(self, title: str, fix: Fix, *, preferred: bool = False) -> list[types.CodeAction]:
        return self._action(title, QUICK_FIX, self._view.session.changes_of(fix), preferred=preferred)

    def _action(
        self, title: str, kind: str, changes: Sequence[Change], *, preferred: bool = False
    ) -> list[types.CodeAction]:
        """One action, or none if it would change nothing or the editor cannot make the whole of it."""
        try:
            edit = workspace_edit(self._editor, changes)
        except UsageError:
            return []
        if not edit:
            return []
        return [types.CodeAction(title[:1].upper() + title[1:], kind, is_preferred=preferred, edit=edit)]


def _target_of(finding: Finding, cursor: Cursor) -> str | None:
    """The entity that a finding's link names, if the finding is about a link."""
    start, end = cursor.reading.span(finding.place)
    for mention in mentions(cursor.reading):
        if mention.span[0] <= start and end <= mention.span[1]:
            return mention.target
    return None


def _wants(context: types.CodeActionContext, kind: str) -> bool:
    """Kinds form a hierarchy, with the empty kind at its top."""
    if not context.only:
        return True
    return any(wanted in ("", kind) or kind.startswith(f"{wanted}.") for wanted in context.only)
