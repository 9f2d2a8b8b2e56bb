"""Finds the entities that have moved between mems since the last commit, for the rule `rebound-link`."""

import os
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from memlint.checks import table
from memlint.checks.history.moves import Affected
from memlint.core.findings import Finding
from memlint.entity import ids
from memlint.entity.links import names_in
from memlint.history.merges import Changes, History
from memlint.history.successors import successors
from memlint.project.inspector import open_entities
from memlint.project.project import Project
from memlint.session.merges.files import Files
from memlint.sources.git import GitError


class Moves:
    def __init__(self, project: Project, top: str) -> None:
        self._graph = project.graph
        self._files = Files(project)
        self._history = History(top)

    def findings(self, wanted: Callable[[str], bool]) -> list[Finding]:
        nodes, new_ids = self._graph.nodes, self._new_ids
        old_ids = {new: old for old, new in new_ids.items()}
        crossed = {old: new for old, new in new_ids.items() if ids.mem_of(old) != ids.mem_of(new)}
        affected = {*crossed.values(), *self._graph.referrers(crossed.keys() & nodes.keys())}
        found = []
        for node, tree in open_entities([nodes[id] for id in sorted(affected & nodes.keys())]):
            if tree and wanted(node.location):
                old_id = old_ids.get(node.id, node.id)
                old_names = names_in(self._old_texts([old_id]).get(old_id, ""))
                entity = Affected(tree, node, self._graph, ids.mem_of(old_id), old_names, new_ids)
                found += table.run([table.RULES["rebound-link"]], "history", entity)
        return found

    @cached_property
    def _changes(self) -> Changes:
        """By the entity's id."""
        try:
            changes = self._history.staged_since("HEAD")
        except GitError:
            # Nothing has moved before the first commit.
            return {}
        return {id: change for path, change in changes.items() if (id := self._files.id(path))}

    @cached_property
    def _new_ids(self) -> dict[str, str]:
        """The present id of each entity that has moved, unless all stayed in their mems."""
        # git shows a file whose place a namesake has taken as merely edited.
        names = Counter(os.path.basename(ids.path_of(id)) for id in self._changes)
        candidates = {
            id: (before, after)
            for id, (before, after) in self._changes.items()
            if not (before and after) or names[os.path.basename(ids.path_of(id))] > 1
        }
        gone = [id for id, (before, _) in candidates.items() if before]
        fresh = {id: after.path for id, (_, after) in candidates.items() if after}
        if not gone or not fresh or len(set(map(ids.mem_of, candidates))) == 1:
            return {}
        new_texts = {id: self._files.text(path) or "" for id, path in fresh.items()}
        return {old: new for old, new in successors(self._old_texts(gone), new_texts).items() if old != new}

    def _old_texts(self, entities: Iterable[str]) -> dict[str, str]:
        blobs = {id: self._old_blobs[id] for id in entities if id in self._old_blobs}
        texts = self._history.texts(blobs.values())
        return {id: texts[blob] or "" for id, blob in blobs.items()}

    @cached_property
    def _old_blobs(self) -> dict[str, str]:
        return {id: blob for path, blob in self._history.files("HEAD").items() if (id := self._files.id(path))}
