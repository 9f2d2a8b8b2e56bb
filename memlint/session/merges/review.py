"""Runs the rules about merges on one repository."""

import os
from collections.abc import Callable, Iterator
from functools import cached_property, partial

from memlint.checks import table
from memlint.checks.conflicts import MISREAD, REFUSED
from memlint.checks.history.conflicts import Stopped
from memlint.core.document import Document
from memlint.core.findings import Finding
from memlint.core.paths import repository_root
from memlint.entity import ids
from memlint.entity.conflicts import conflicts_in
from memlint.entity.links import LINK
from memlint.history.merges import History, Merge
from memlint.history.operations import Operation
from memlint.merge.files import BOM
from memlint.merge.knowledge import Context, with_present_links
from memlint.merge.versions import Versions
from memlint.merge.work import fits
from memlint.project.project import Project
from memlint.session.merges.files import Files
from memlint.session.merges.outcomes import Outcomes
from memlint.sources.git import GitError

_UNREADABLE = "the engine cannot read this file, as it holds a merge conflict"
_NEEDED_TO_LOAD = ("mounts.json", "config.json")
_NO_STAGES: Versions[str | None] = Versions(None, None, None)


class Review:
    def __init__(self, project: Project, top: str | None, operation: Operation | None, since: str | None) -> None:
        """Without a `top` there is no repository, and only markers tell of a merge."""
        self._files = Files(project)
        self._top = top
        self._history = History(top) if top else None
        self._operation = operation
        self._since = since
        # The JSON files that held markers. What was found when they were loaded follows from that.
        self._broken: set[str] = set()
        # What could not be checked, and why.
        self.gaps: dict[str, None] = {}

    def amend(self, findings: list[Finding], suspects: set[str], wanted: Callable[[str], bool]) -> list[Finding]:
        own = {path for path in suspects if repository_root(os.path.dirname(path)) == self._top}
        marked = {path for path in own | self._broken if path.endswith(".json") and self._has_conflict(path)}
        self._broken |= marked
        try:
            stopped = self._conflicts(wanted)
            losses = self._losses(lambda path: wanted(path) and path not in own and path not in stopped)
        except GitError as error:
            self.gaps[f"merges were judged by their markers alone, as {error}"] = None
            self._history = None
            return self.amend(findings, suspects, wanted)

        # Anchors that a merge left behind are one of its losses.
        lost = {(finding.place.path, finding.stake) for finding in losses}
        findings = [one for one in findings if one.rule != "stranded-anchor" or (one.place.path, one.stake) not in lost]
        return [*self._with_conflicts(findings, stopped, self._broken - marked), *losses]

    def settled(self) -> list[str]:
        unmerged = self._history.unmerged if self._history else {}
        texts = {path: self._files.text(path) for path in unmerged if self._files.kind(path)}
        return [
            path
            for path, text in texts.items()
            if text and unmerged[path].ours and unmerged[path].theirs and not conflicts_in(text)
        ]

    def _with_conflicts(
        self, findings: list[Finding], stopped: dict[str, list[Finding]], mended: set[str]
    ) -> Iterator[Finding]:
        """The findings, with those in `stopped` in place of what the markers alone led to."""
        waiting = dict(stopped)
        for finding in findings:
            path = finding.place.path
            if path in mended:
                continue
            if path not in stopped or not (path in self._broken or finding.rule == "merge-conflict"):
                yield finding
            elif os.path.basename(path) in _NEEDED_TO_LOAD and finding.severity == "error":
                # It may say that a mem was not read, which no filter can hide. So it stays, and takes the repair.
                conflict = waiting.pop(path, [finding])[0]
                yield finding._replace(message=conflict.message, help=conflict.help, fix=conflict.fix)
        for found in waiting.values():
            yield from found

    def _has_conflict(self, path: str) -> bool:
        return bool(conflicts_in(self._text_to_merge(path) or ""))

    def _text_to_merge(self, path: str) -> str | None:
        text = self._files.text(path)
        if text and path.endswith(".json") and not fits(text):
            self.gaps[f"{os.path.basename(path)} is too large to merge, so settle its conflicts by hand"] = None
            return None
        return text

    def _conflicts(self, wanted: Callable[[str], bool]) -> dict[str, list[Finding]]:
        """By file. A ledger needs no base, so the rule that sees only its markers is enough."""
        unmerged = self._history.unmerged if self._history else {}
        paths = {path for path in unmerged if wanted(path) and self._files.kind(path) in ("entity", "json")}
        if self._history and paths:
            # One request is much quicker than one for each file.
            written = self._history.as_git_wrote
            self._history.texts(blob for path in paths for blob in (*unmerged[path], written.get(path)))
        rule = table.RULES["merge-conflict"]
        stopped = list(filter(None, map(self._stopped, sorted(paths | self._broken))))
        complete = (file for file in stopped if all(file.stages))
        self._files.merge_ahead({file.document.path: file.stages.map(str) for file in complete})
        found = {file.document.path: table.run([rule], "history", file) for file in stopped}
        return {path: findings for path, findings in found.items() if findings}

    def _stopped(self, path: str) -> Stopped | None:
        if not (text := self._text_to_merge(path)):
            return None
        stages, is_untouched = _NO_STAGES, False
        if self._history and (blobs := self._history.unmerged.get(path)):
            texts = self._history.texts(blobs)
            if all(texts[blob] is not None for blob in blobs if blob):
                stages = blobs.map(lambda blob: texts[blob] if blob else None)
                stages = self._following_renames(path, self._with_later_base(path, stages))
            written = texts.get(self._history.as_git_wrote.get(path, "")) or ""
            is_untouched = written.removeprefix(BOM).replace("\r\n", "\n") == text.replace("\r\n", "\n")
        id = self._files.id(path)
        effect = _UNREADABLE if not id else REFUSED if self._files.is_refused(path) else MISREAD
        merge = partial(self._files.merge, path)
        return Stopped(Document(path, text, id), effect, merge, stages, is_untouched, self._renames.get(id or ""))

    @cached_property
    def _renames(self) -> dict[str, str]:
        return {old: new for outcomes in self._in_progress for old, new in outcomes.lineage.renames.items()}

    def _with_later_base(self, path: str, stages: Versions[str | None]) -> Versions[str | None]:
        """The sides may share a later version than git knows of."""
        for outcomes in self._in_progress:
            if later := outcomes.lineage.later_base_at(path):
                return stages._replace(base=later)
        return stages

    def _following_renames(self, path: str, stages: Versions[str | None]) -> Versions[str | None]:
        """A side that renamed an entity changed the links to it. That is no change for the other side to clash with."""
        renames = self._renames
        if not renames or not (entity := self._files.entity(path)):
            return stages
        mem, _ = entity
        base, ours, theirs = stages.map(
            lambda text: {ids.resolve(link[1], mem.name) for link in LINK.finditer(text or "")}
        )
        # Where no side has followed a rename in this file, the rule about dangling links will.
        followed = {old: new for old, new in renames.items() if old in base and new in (ours | theirs) - base}
        return stages.map(lambda text: text and with_present_links(text, Context(mem.name, mem.schema, followed)))

    def _losses(self, wanted: Callable[[str], bool]) -> list[Finding]:
        if not self._history:
            return []
        found = [finding for outcomes in (*self._in_progress, *self._committed) for finding in outcomes.losses(wanted)]
        # An outer merge may lose again what an inner one lost.
        return list({(finding.place.path, finding.stake): finding for finding in found}.values())

    @cached_property
    def _in_progress(self) -> list[Outcomes]:
        if not (self._history and self._operation):
            return []
        return self._outcomes(self._history, self._history.merges_of(self._operation), f"this {self._operation.name}")

    @cached_property
    def _committed(self) -> list[Outcomes]:
        if not (self._history and self._since):
            return []
        return self._outcomes(self._history, self._history.merges_since(self._since), None)

    def _outcomes(self, history: History, merges: list[Merge], name: str | None) -> list[Outcomes]:
        found = []
        for merge in merges:
            own_name = name or f"the merge {(merge.commit or '')[:7]}"
            if merge.bases:
                found.append(Outcomes(history, merge, own_name, self._files, self.gaps))
            else:
                cure = "if the clone is shallow, run `git fetch --unshallow`"
                self.gaps[f"{own_name} was not checked for losses, as its sides have no common ancestor; {cure}"] = None
        return found
