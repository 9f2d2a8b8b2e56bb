"""The one fixer. It applies findings' edits in memory until nothing changes, and knows no rule by name."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from memlint.core.document import Document
from memlint.core.findings import Finding, Mark
from memlint.core.words import words
from memlint.edit.changes import Change
from memlint.edit.edits import apply, touched_text
from memlint.edit.losses import Losses
from memlint.project.project import Asks, Project

# One repair can uncover the next, but not without end.
_MOST_PASSES = 25
_BOM = "\ufeff"


class Outcome(NamedTuple):
    changes: list[Change]
    # A message for each safe fix that was withheld because it would have lost a word.
    bugs: list[str]


def plan(project: Project, shown: Callable[[list[Finding]], list[Finding]], asks: Asks, *, unsafe: bool) -> Outcome:
    """Fix the findings that `shown` lets through. The project is left holding the result, and nothing is written."""
    fixer = _Fixer(project, shown, asks, unsafe)
    if unsafe:
        fixer.settle(asks)
    else:
        fixer.settle_safely()
    changes = [change for _, change in sorted(fixer.changes.items()) if change.after != change.before]
    return Outcome(changes, list(fixer.bugs.values()))


class _Fixer:
    def __init__(
        self, project: Project, shown: Callable[[list[Finding]], list[Finding]], asks: Asks, unsafe: bool
    ) -> None:
        self.project = project
        self.changes: dict[str, Change] = {}
        self.bugs: dict[Mark, str] = {}
        # Fixes that changed nothing. They must not keep the others waiting.
        self._inert: set[Mark] = set()
        self._shown = shown
        self._asks = asks
        self._unsafe = unsafe

    def settle(self, asks: Asks, skipped: Collection[Mark] = ()) -> None:
        for _ in range(_MOST_PASSES):
            by_file: dict[str, list[Finding]] = {}
            for finding in self._fixable(asks):
                if finding.mark not in skipped:
                    by_file.setdefault(finding.place.path, []).append(finding)
            if not [path for path, findings in by_file.items() if self._fix_file(path, findings)]:
                return

    def settle_safely(self) -> None:
        """Keep only the repairs after which the engine drops nothing that it keeps now."""
        if not self._fixable(self._asks):
            return
        losses = Losses(self.project)
        self.settle(self._asks)
        repaired = dict(self.changes)
        if losses.grown(repaired.values()):
            self._undo(repaired)
            self._accept(sorted(repaired), repaired, losses)

    def _accept(self, paths: list[str], repaired: dict[str, Change], losses: Losses) -> None:
        """Halve the files until the repairs that do harm are found."""
        for path in paths:
            self._set(repaired[path])
        if not losses.grown(repaired[path] for path in paths):
            return
        self._undo(paths)
        if len(paths) > 1:
            self._accept(paths[: len(paths) // 2], repaired, losses)
            self._accept(paths[len(paths) // 2 :], repaired, losses)
            return
        # Within the file, each fix is tried by itself, with those that it uncovers.
        [path] = paths
        waiting = dict.fromkeys(finding.mark for finding in self._fixable(path.__eq__))
        harmful: set[Mark] = set()
        for mark in list(waiting):
            del waiting[mark]
            last = self.changes[path]
            self.settle(path.__eq__, {*waiting, *harmful})
            if losses.grown([self.changes[path]]):
                self._set(last)
                harmful.add(mark)
        self.project.harmful.update(harmful)

    def _fixable(self, asks: Asks) -> list[Finding]:
        findings = self._shown(self.project.findings(asks))
        findings = [finding for finding in findings if finding.fix and (finding.fix.safe or self._unsafe)]
        paths = {
            path for path in {finding.place.path for finding in findings} if asks(path) and self.project.writable(path)
        }
        barred = self._inert.union(self.bugs)
        findings = [finding for finding in findings if finding.place.path in paths and finding.mark not in barred]
        # A guess may be needless once the sure repairs of its file are made.
        sure = {finding.place.path for finding in findings if finding.fix and finding.fix.safe}
        return sorted(
            (one for one in findings if one.fix and (one.fix.safe or one.place.path not in sure)),
            key=lambda one: one.place,
        )

    def _fix_file(self, path: str, findings: list[Finding]) -> bool:
        """Whether the file needs another pass."""
        with suppress(OSError, UnicodeDecodeError):
            content = self.project.content(path)
            whole = content.decode()
            document = Document(path, whole.removeprefix(_BOM))
            # A file may have changed since it was summarized, so its findings count only once its content is held.
            if path not in self.changes:
                self._set(Change(path, content, content, 0))
                return True
            text, applied = apply(document, findings)
            if self._loses_words(document, text, applied):
                return True
            after = (whole[: len(whole) - len(document.text)] + text).encode()
            last = self.changes[path]
            self._set(last._replace(after=after, fixed=last.fixed + len(applied)))
            if after == content:
                self._inert.update(finding.mark for finding in applied)
            return True
        return False

    def _loses_words(self, document: Document, text: str, applied: list[Finding]) -> bool:
        if not (gone := words(document.text) - words(text)):
            return False
        count = len(self.bugs)
        for finding in applied:
            assert finding.fix
            touched = touched_text(document, finding)
            if finding.fix.safe and (lost := sorted((gone & words(touched)) - words(finding.fix.spare))):
                self.bugs[finding.mark] = (
                    f"{document.path}:{finding.place.line}: the fix for {finding.rule} was not made, as it would lose "
                    f"the word `{lost[0]}`; this is a bug in memlint, please report it"
                )
        return len(self.bugs) > count

    def _set(self, change: Change) -> None:
        self.changes[change.path] = change
        self.project.update(change.path, change.after)

    def _undo(self, paths: Iterable[str]) -> None:
        for path in paths:
            before = self.changes[path].before
            self._set(Change(path, before, before, 0))
