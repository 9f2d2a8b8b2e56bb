"""What became of an entity's file that is gone: the work tree, the index, a merge in progress and the history tell."""

import json
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from memlint.core import limits
from memlint.core.paths import repository_root
from memlint.entity import ids
from memlint.history.identity import Traits, sameness, traits_of
from memlint.history.operations import in_progress
from memlint.history.timeline import Step, Timeline
from memlint.history.worktree import WorkTree
from memlint.sources.folder import Folder
from memlint.sources.git import Blobs, GitError
from memlint.workspace.ledgers import CHANGES
from memlint.workspace.model import Mem

# A file that went is compared with at most this many that came, and boilerplate is learnt from this many others.
_MOST_CANDIDATES = 500
_WITNESSES = 50


class Fate(NamedTuple):
    # The commit that deleted the file. None if that is not committed yet, or if it was renamed.
    commit: str | None
    # The entity's id now. None if it was deleted.
    new_id: str | None = None
    # For one that was deleted: the entity that came in its place with much of its text. It may be another.
    heir: str | None = None


class Renames:
    """git is started only when the first question needs it, and where it fails nothing is known."""

    def __init__(self, mems: Sequence[Mem], files: Iterable[tuple[Mem, str]], missing: Collection[str]) -> None:
        """`files` are the entities that exist. `missing` are the ids that may be asked about, to be sought together."""
        self._mems = {mem.name: mem for mem in mems}
        self._files = list(files)
        self._missing = missing
        self._repositories: dict[str, _Repository] = {}
        self._fates: dict[str, Fate | None] = {}

    def fate(self, id: str, asker: Mem) -> Fate | None:
        """None if git never had the file. Only the repository of the mem that asks is looked at."""
        top = self._tops.get(ids.mem_of(id))
        if not top or top != self._tops.get(asker.name):
            return None
        if id not in self._fates:
            self._fates[id] = None
            with suppress(GitError, OSError):
                self._fates[id] = self._repository(top).fate(self._location(id), ids.mem_of(id))
        return self._fates[id]

    @cached_property
    def _tops(self) -> dict[str, str | None]:
        folders = {name: mem.source for name, mem in self._mems.items() if isinstance(mem.source, Folder)}
        return {name: repository_root(folder.root) for name, folder in folders.items()}

    def _repository(self, top: str) -> "_Repository":
        if top not in self._repositories:
            mems = [mem for mem in self._mems.values() if self._tops.get(mem.name) == top]
            files = [(mem, path) for mem, path in self._files if self._tops.get(mem.name) == top]
            missing = {self._location(id) for id in self._missing if self._tops.get(ids.mem_of(id)) == top}
            self._repositories[top] = _Repository(top, mems, files, missing)
        return self._repositories[top]

    def _location(self, id: str) -> str:
        return normalize("NFC", self._mems[ids.mem_of(id)].source.location(f"{ids.path_of(id)}.md"))


def new_locations(mems: Sequence[Mem], missing: Collection[str]) -> dict[str, str]:
    """Where the file of each missing entity is now, if it was renamed."""
    files = {ids.entity_id(mem.name, path): (mem, path) for mem in mems for path in mem.paths}
    renames = Renames(mems, files.values(), missing)
    by_name = {mem.name: mem for mem in mems}
    found = {}
    for id in missing:
        fate = renames.fate(id, by_name[ids.mem_of(id)]) if ids.mem_of(id) in by_name else None
        if fate and fate.new_id:
            mem, path = files[fate.new_id]
            found[id] = mem.source.location(path)
    return found


class _Successor(NamedTuple):
    path: str
    is_sure: bool


class _Repository:
    """Files are known here by their absolute paths in NFC."""

    def __init__(self, top: str, mems: list[Mem], files: list[tuple[Mem, str]], missing: set[str]) -> None:
        self._tree = WorkTree(top)
        self._mems = mems
        self._present = {normalize("NFC", mem.source.location(path)): (mem, path) for mem, path in files}
        self._missing = missing
        self._blobs = Blobs(top, (), self._tree.is_current)
        self._traits: dict[str, Traits] = {}
        self._boilerplates: dict[Step, set[str]] = {}

    def fate(self, path: str, mem: str) -> Fate | None:
        if not self._timeline:
            return None
        step, successor = self._departure(path, after=None)
        if not step:
            return None
        while step:
            if not successor or not successor.is_sure:
                commit = step.commits[0] if step.commits else None
                return Fate(commit, heir=self._id(successor.path, mem) if successor else None)
            path = successor.path
            step, successor = self._departure(path, after=step)
        new_id = self._id(path, mem)
        return Fate(None, new_id) if new_id else None

    @cached_property
    def _timeline(self) -> Timeline | None:
        """None where there is no history, as before the first commit."""
        operation = in_progress(self._tree.top, runs_hook=self._tree.is_current)
        merging = operation.commits if operation and operation.name != "revert" else []
        folder = os.path.commonpath([mem.source.location("") for mem in self._mems])
        try:
            timeline = Timeline(self._tree, os.path.relpath(folder, self._tree.top), self._present, merging)
            # These are narrowed down together, which is much faster than one by one.
            gone = ((path, step) for step in timeline.steps for path in step.deleted.keys() & self._missing)
            timeline.narrow({path for path, step in gone if path not in step.moved_unchanged})
        except GitError:
            return None
        return timeline

    def _departure(self, path: str, after: Step | None) -> tuple[Step | None, _Successor | None]:
        """The last step that deletes the file, or the first that does so after another step, and what it became."""
        assert self._timeline
        steps = self._later_than(after)[::-1] if after else self._timeline.steps
        step = next((step for step in steps if path in step.deleted), None)
        if step and step.is_stretch and path not in step.moved_unchanged:
            self._timeline.narrow({path})
            return self._departure(path, after)
        return step, self._successor(path, step) if step else None

    def _later_than(self, step: Step) -> list[Step]:
        assert self._timeline
        steps = self._timeline.steps
        return steps[: steps.index(step)]

    def _successor(self, path: str, step: Step) -> _Successor | None:
        """The one file that the step made of this one."""
        if path in step.moved_unchanged:
            return _Successor(step.moved_unchanged[path], is_sure=True)
        candidates = self._likeliest(step, path).added
        if not candidates:
            return None
        old, boilerplate = self._read({path: step.deleted[path]})[path], self._boilerplate(step)
        verdicts = {
            new: sameness(old, traits, boilerplate, is_recorded=new in self._recorded)
            for new, traits in self._read(candidates).items()
        }
        sure = [new for new, verdict in verdicts.items() if verdict == "sure"]
        if len(sure) == 1 and not self._has_rival(path, sure[0], step, boilerplate):
            return _Successor(sure[0], is_sure=True)
        likely = sure or [new for new, verdict in verdicts.items() if verdict == "likely"]
        return _Successor(likely[0], is_sure=False) if len(likely) == 1 else None

    def _has_rival(self, old: str, new: str, step: Step, boilerplate: set[str]) -> bool:
        """Whether another file that went could as well have become the new one."""
        traits = self._read({new: step.added[new]})[new]
        others = self._read(self._likeliest(step, old).deleted)
        return any(
            sameness(other, traits, boilerplate, is_recorded=new in self._recorded) == "sure"
            for path, other in others.items()
            if path != old
        )

    def _likeliest(self, step: Step, path: str) -> Step:
        """Among very many files, as when a folder has moved, only those of the same name are compared."""
        if max(len(step.deleted), len(step.added)) <= _MOST_CANDIDATES:
            return step
        return step.by_file_name[os.path.basename(path)]

    def _boilerplate(self, step: Step) -> set[str]:
        if step not in self._boilerplates:
            self._boilerplates[step] = self._sentences_of_others(step)
        return self._boilerplates[step]

    def _sentences_of_others(self, step: Step) -> set[str]:
        """Those of entities that cannot be what a file of this step has become."""
        moves = [other for other in (step, *self._later_than(step)) if other.deleted]
        others = (path for path in self._present if not any(path in move.added for move in moves))
        witnesses = self._read(dict.fromkeys(islice(others, _WITNESSES)))
        return {sentence for traits in witnesses.values() for sentence in traits.sentences}

    def _read(self, files: Mapping[str, str | None]) -> dict[str, Traits]:
        """Each file's traits, from its blob or else from the file itself. Raises OSError if git lacks a blob."""
        blobs = list({blob for blob in files.values() if blob and blob not in self._traits})
        for blob, content in zip(blobs, self._blobs.read(blobs, limits.ENTITY_BYTES), strict=True):
            if isinstance(content, OSError):
                raise content
            self._traits[blob] = traits_of(content)
        for location in files:
            if not files[location] and location not in self._traits:
                mem, path = self._present[location]
                [content] = mem.source.read_many([path], limits.ENTITY_BYTES)
                self._traits[location] = traits_of(content if isinstance(content, bytes) else b"")
        return {path: self._traits[blob or path] for path, blob in files.items()}

    @cached_property
    def _recorded(self) -> set[str]:
        """The files that the engine's ledgers say were made by a rename."""
        found = set()
        for mem in self._mems:
            [ledger] = mem.source.read_many([CHANGES], limits.LEDGER_BYTES)
            lines = ledger.splitlines() if isinstance(ledger, bytes) else []
            for id in filter(None, map(_renamed_entity, lines)):
                found.add(normalize("NFC", mem.source.location(f"{ids.path_of(id)}.md")))
        return found

    def _id(self, location: str, preferred: str) -> str | None:
        """None for a file that is no entity now. Where one mem lies inside another, a file has an id in both."""
        if location not in self._present:
            return None
        mem, path = self._present[location]
        for other in self._mems:
            own = isinstance(other.source, Folder) and other.source.entity_path(mem.source.location(path))
            if own and other.name == preferred:
                return ids.entity_id(preferred, own)
        return ids.entity_id(mem.name, path)


def _renamed_entity(line: bytes) -> str | None:
    if b'"rename"' not in line:
        return None
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    is_rename = isinstance(record, dict) and record.get("kind") == "rename"
    return str(record.get("entity")) if is_rename else None
