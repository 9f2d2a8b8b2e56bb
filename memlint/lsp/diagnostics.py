"""Findings as diagnostics, and which of those the editor has yet to be told."""

from collections.abc import Callable, Iterator
from functools import cache
from heapq import nsmallest

from lsprotocol import types

from memlint.core.findings import Finding
from memlint.lsp.editor import Editor
from memlint.lsp.text import Text
from memlint.lsp.workspaces import Workspaces

# The closed files to check in one go, which is as long as an edit may have to wait.
_BATCH = 20
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Hint,
}
# The unsaved text is sound UTF-8, so no check would tell of this.
_LOSS_ON_SAVE = (
    "this file is not UTF-8 on disk, and saving it would destroy each character that the editor could not read\n"
    "help: discard your changes, reopen the file in its own encoding, and save it as UTF-8"
)


class Publisher:
    def __init__(self, workspaces: Workspaces) -> None:
        self._workspaces = workspaces
        self._editor = workspaces.editor
        # The files that show diagnostics now.
        self._shown: dict[str, types.PublishDiagnosticsParams] = {}

    def next_batch(self) -> Iterator[types.PublishDiagnosticsParams]:
        """What to publish for some of the stale files, the open ones first."""
        stale = self._workspaces.stale
        paths = sorted(stale & self._editor.buffers.keys()) or nsmallest(_BATCH, stale)
        stale.difference_update(paths)
        by_path: dict[str, list[types.Diagnostic]] = {path: [] for path in paths}
        text_of = cache(self._editor.checked_text)
        for finding in self._workspaces.findings(paths):
            by_path[finding.place.path].append(diagnostic(finding, self._editor, text_of))
        for place, message in self._workspaces.errors.items():
            if place.path in by_path:
                where = text_of(place.path).range_of(place)
                by_path[place.path].append(types.Diagnostic(where, message, _SEVERITIES["error"], source="memlint"))
        for path, diagnostics in by_path.items():
            if (lost := self._editor.first_lost_character(path)) and self._workspaces.covers(path):
                diagnostics.append(types.Diagnostic(lost, _LOSS_ON_SAVE, _SEVERITIES["error"], source="memlint"))
            yield from self._publications(path, diagnostics)

    def _publications(self, path: str, diagnostics: list[types.Diagnostic]) -> Iterator[types.PublishDiagnosticsParams]:
        """An open file of a mem gets an answer even if it is the same as before."""
        buffer = self._editor.buffers.get(path)
        old = self._shown.pop(path, None)
        self._workspaces.marked.discard(path)
        awaits_answer = buffer is not None and self._workspaces.covers(path)
        if not diagnostics and not old and not awaits_answer:
            return
        new = types.PublishDiagnosticsParams(self._editor.uri(path), diagnostics, buffer.version if buffer else None)
        if old and old.uri != new.uri:
            yield types.PublishDiagnosticsParams(old.uri, [])
        if buffer or new != old:
            yield new
        if diagnostics:
            self._shown[path] = new
            self._workspaces.marked.add(path)


def diagnostic(finding: Finding, editor: Editor, text_of: Callable[[str], Text]) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(
            types.Location(editor.uri(place.path), text_of(place.path).range_of(place)), message
        )
        for place, message in finding.related
    ]
    return types.Diagnostic(
        range=text_of(finding.place.path).range_of(finding.place),
        message=f"{finding.message}\nhelp: {finding.help}",
        severity=_SEVERITIES[finding.severity],
        code=finding.rule,
        source="memlint",
        tags=[types.DiagnosticTag.Unnecessary] if finding.dropped else None,
        related_information=related or None,
        data={"code": finding.code} if finding.code else None,
    )
