"""What became of an entity's file that is gone: the work tree, the index, a merge in progress and the history tell."""

import json
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple
from unicodedata import normalize

from memlint.core import limits
from memlint.core.paths import repository_root
from memlint.entity import ids
from memlint.history.identity import Sameness, Traits, continuity, literal_part, sameness, traits_of
from memlint.history.operations import in_progress
from memlint.history.timeline import Step, Timeline
from memlint.history.worktree import WorkTree
from memlint.sources.folder import Folder
from memlint.sources.git import Blobs, GitError
from memlint.workspace.ledgers import CHANGES
from memlint.workspace.model import Mem

# A file that went is compared with at most this many that came, and boilerplate is learnt from this many others.
_MOST_CANDIDATES = 500
_SAMPLE = 50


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
        self.has_failed = False

    @property
    def files_read(self) -> set[str]:
        """The locations whose content the answers so far rest on."""
        return {location for repository in self._repositories.values() for location in repository.files_read}

    def fate(self, id: str) -> Fate | None:
        """None if the repository of the id's mem never had the file."""
        top = self._tops.get(ids.mem_of(id))
        try:
            return self._repository(top).fate(self._location(id), ids.mem_of(id)) if top else None
        except (GitError, OSError):
            self.has_failed = True
            return None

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
    found = {}
    for id in missing:
        fate = renames.fate(id)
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
        self._contents: dict[str, bytes] = {}
        self.files_read: set[str] = set()
        self._boilerplates: dict[Step, set[str]] = {}

    def fate(self, path: str, mem: str) -> Fate | None:
        if not self._timeline:
            raise GitError("git gave no history")
        step, successor = self._departure(path, after=None)
        if not step:
            return None
        while successor and successor.is_sure:
            later, next_successor = self._departure(successor.path, after=step)
            verdict = self._continuity(successor.path, step, later)
            if verdict != "sure":
                successor = _Successor(successor.path, is_sure=False) if verdict == "likely" else None
            elif later:
                step, successor = later, next_successor
            else:
                new_id = self._id(successor.path, mem)
                return Fate(None, new_id) if new_id else None
        commit = step.commits[0] if step.commits else None
        return Fate(commit, heir=self._id(successor.path, mem) if successor else None)

    def _continuity(self, path: str, arrival: Step, departure: Step | None) -> Sameness:
        """Whether the entity that came to a path is the one that left it, or that is there now."""
        first, last = arrival.added[path], departure.deleted[path] if departure else None
        if first == last or not (departure or path in self._present):
            return "sure"
        earlier, later = self._read({path: first})[path], self._read({path: last})[path]
        if (earlier.title, earlier.created) == (later.title, later.created):
            return "sure"
        if earlier.created and earlier.created == later.created and not self._has_twin(path, later, arrival):
            return "sure"
        return continuity(earlier, later, self._boilerplate_between(earlier, later, arrival))

    def _has_twin(self, path: str, traits: Traits, since: Step) -> bool:
        """Whether another file of the same date has gone since a step, and so may have taken the path."""
        gone = [{other: blob} for step in self._later_than(since) for other, blob in step.deleted.items()]
        if len(gone) > _MOST_CANDIDATES:
            return True
        others = (other for file in gone if path not in file for other in self._read(file).values())
        return any(other.created == traits.created for other in others)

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
        old = self._read({path: step.deleted[path]})[path]
        verdicts = {new: self._sameness(old, traits, new, step) for new, traits in self._read(candidates).items()}
        sure = [new for new, verdict in verdicts.items() if verdict == "sure"]
        if len(sure) == 1 and not self._has_rival(path, sure[0], step):
            return _Successor(sure[0], is_sure=True)
        likely = sure or [new for new, verdict in verdicts.items() if verdict == "likely"]
        return _Successor(likely[0], is_sure=False) if len(likely) == 1 else None

    def _has_rival(self, old: str, new: str, step: Step) -> bool:
        """Whether another file that went could as well have become the new one."""
        traits = self._read({new: step.added[new]})[new]
        others = self._read(self._likeliest(step, old).deleted)
        return any(self._sameness(other, traits, new, step) == "sure" for path, other in others.items() if path != old)

    def _sameness(self, old: Traits, new: Traits, new_path: str, step: Step) -> Sameness:
        is_recorded = new_path in self._recorded
        verdict = sameness(old, new, self._boilerplate(step), self._names, is_recorded=is_recorded)
        if verdict == "sure" and old.title != new.title:
            return sameness(old, new, self._boilerplate_between(old, new, step), self._names, is_recorded=is_recorded)
        return verdict

    def _likeliest(self, step: Step, path: str) -> Step:
        """Among very many files, as when a folder has moved, only those of the same name are compared."""
        if max(len(step.deleted), len(step.added)) <= _MOST_CANDIDATES:
            return step
        return step.by_file_name[os.path.basename(path)]

    def _boilerplate(self, step: Step) -> set[str]:
        """The sentences of a sample of other entities."""
        if step not in self._boilerplates:
            sample = self._read(dict.fromkeys(islice(self._bystanders(step), _SAMPLE)))
            self._boilerplates[step] = {sentence for traits in sample.values() for sentence in traits.sentences}
        return self._boilerplates[step]

    def _boilerplate_between(self, old: Traits, new: Traits, step: Step) -> set[str]:
        """Where text is all the evidence, every entity is searched, since the sample may miss a rare template."""
        boilerplate = set(self._boilerplate(step))
        for sentence in sorted(old.sentences & new.sentences, key=lambda one: (-len(one), one)):
            if sentence in boilerplate:
                continue
            part = literal_part(sentence)
            holders = (self._traits_now(path) for path in self._bystanders(step) if part in self._content(path))
            holder = next((traits for traits in holders if sentence in traits.sentences), None)
            if not holder:
                break
            boilerplate |= holder.sentences
        return boilerplate

    def _bystanders(self, step: Step) -> Iterator[str]:
        """The entities that cannot be what a file of this step has become."""
        moves = [other for other in (step, *self._later_than(step)) if other.deleted]
        arrivals = {path for move in moves for path in move.added}
        return (path for path in self._present if path not in arrivals)

    def _read(self, files: Mapping[str, str | None]) -> dict[str, Traits]:
        """Each file's traits, from its blob or else from the file itself. Raises OSError if git lacks a blob."""
        blobs = list({blob for blob in files.values() if blob and blob not in self._traits})
        for blob, content in zip(blobs, self._blobs.read(blobs, limits.ENTITY_BYTES), strict=True):
            if isinstance(content, OSError):
                raise content
            self._traits[blob] = traits_of(content)
        return {path: self._traits[blob] if blob else self._traits_now(path) for path, blob in files.items()}

    def _traits_now(self, location: str) -> Traits:
        if location not in self._traits:
            self._traits[location] = traits_of(self._content(location))
        return self._traits[location]

    def _content(self, location: str) -> bytes:
        if location not in self._contents:
            self._contents[location] = self._read_file(*self._present[location], limits.ENTITY_BYTES)
        return self._contents[location]

    def _read_file(self, mem: Mem, path: str, limit: int) -> bytes:
        self.files_read.add(mem.source.location(path))
        [content] = mem.source.read_many([path], limit)
        return content if isinstance(content, bytes) else b""

    @cached_property
    def _names(self) -> set[str]:
        return {os.path.basename(path).removesuffix(".md") for path in self._present}

    @cached_property
    def _recorded(self) -> set[str]:
        """The files that the engine's ledgers say were made by a rename."""
        found = set()
        for mem in self._mems:
            lines = self._read_file(mem, CHANGES, limits.LEDGER_BYTES).splitlines()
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
