"""Findings as diagnostics, and which of those the editor has yet to be told."""

from collections.abc import Callable, Iterator
from functools import cache
from heapq import nsmallest

from lsprotocol import types

from memlint.core.findings import Finding
from memlint.lsp.editor import Editor
from memlint.lsp.session import Session
from memlint.lsp.text import Text

# The closed files to check in one go, which is as long as an edit may have to wait.
_BATCH = 20
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Hint,
}


class Publisher:
    def __init__(self, session: Session) -> None:
        self._session = session
        # The files that show diagnostics now.
        self._shown: dict[str, types.PublishDiagnosticsParams] = {}

    def next_batch(self) -> Iterator[types.PublishDiagnosticsParams]:
        """The news of some stale files, the open ones first. Those get an answer even if it is the same as before."""
        session, editor = self._session, self._session.editor
        paths = sorted(session.stale & editor.buffers.keys()) or nsmallest(_BATCH, session.stale)
        session.stale.difference_update(paths)
        found: dict[str, list[types.Diagnostic]] = {path: [] for path in paths}
        text_of = cache(editor.text)
        for finding in session.findings(paths):
            found[finding.place.path].append(diagnostic(finding, editor, text_of))
        for path, diagnostics in found.items():
            buffer, old = editor.buffers.get(path), self._shown.pop(path, None)
            if not (diagnostics or old or (buffer and session.covers(path))):
                continue
            new = types.PublishDiagnosticsParams(editor.uri(path), diagnostics, buffer.version if buffer else None)
            if old and old.uri != new.uri:
                yield types.PublishDiagnosticsParams(old.uri, [])
            if buffer or new != old:
                yield new
            if diagnostics:
                self._shown[path] = new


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
