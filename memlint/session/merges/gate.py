"""Adds what git knows of merges to a workspace's findings. Outside a merge it looks at a few files, and no more."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from memlint.core.findings import Finding
from memlint.core.paths import repository_root
from memlint.history.operations import in_progress, index_stamp
from memlint.project.project import Project
from memlint.sources.disk import resolve
from memlint.sources.folder import Folder

if TYPE_CHECKING:
    from memlint.session.merges.review import Review


class Merges:
    def __init__(self, project: Project, since: str | None) -> None:
        self._project = project
        self._since = since
        workspace = project.workspace
        folders = [mem.source.root for mem in workspace.mems if isinstance(mem.source, Folder) and not mem.read_only]
        # None stands for what lies in no repository.
        tops = dict.fromkeys(map(repository_root, [workspace.root, *folders]))
        self._tops = [] if workspace.archive else list(tops)
        # With the state of the repository and the entities that each is about, as an editor's session lasts long.
        self._reviews: dict[str | None, tuple[object, Review]] = {}

    def amend(self, findings: list[Finding], wanted: Callable[[str], bool]) -> list[Finding]:
        """With conflicts as the index's stages show them, and with what a merge has lost."""
        suspects = self._suspects(findings)
        for top in self._tops:
            if review := self._review(top, has_suspects=bool(suspects)):
                findings = review.amend(findings, suspects, wanted)
        return findings

    def settled(self) -> list[str]:
        """The files that wait for `git add`, and in which nothing is left to merge."""
        return [path for _, review in self._reviews.values() for path in review.settled()]

    def gaps(self) -> list[str]:
        """What could not be checked, and why."""
        return [gap for _, review in self._reviews.values() for gap in review.gaps]

    def _review(self, top: str | None, *, has_suspects: bool) -> "Review | None":
        # A hook's variables describe the repository that runs it, and no other.
        is_own = top == repository_root(resolve(os.curdir))
        operation = in_progress(top, runs_hook=is_own) if top else None
        since = self._since if top == self._tops[0] else None
        if not (operation or since or has_suspects or top in self._reviews):
            return None
        state = operation, top and index_stamp(top), frozenset(self._project.graph.nodes)
        if top in self._reviews and self._reviews[top][0] != state:
            del self._reviews[top]
            return self._review(top, has_suspects=has_suspects)
        if top not in self._reviews:
            from memlint.session.merges.review import Review

            self._reviews[top] = state, Review(self._project, top, operation, since)
        return self._reviews[top][1]

    def _suspects(self, findings: list[Finding]) -> set[str]:
        """The files that hold markers. Those in a JSON file first show as a file that the engine cannot read."""
        suspects = {finding.place.path for finding in findings if finding.rule == "merge-conflict"}
        for path in {finding.place.path for finding in findings if finding.severity != "note"}:
            with suppress(OSError):
                if path.endswith(".json") and self._project.writable(path) and b"<<<" in self._project.content(path):
                    suspects.add(path)
        return suspects
