"""`memlint diff`: the entities of two revisions, or of one and the work tree, compared."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlint.core import limits
from memlint.core.paths import repository_root
from memlint.entity import ids
from memlint.errors import UsageError
from memlint.history.revision import Revision
from memlint.history.successors import successors
from memlint.markdown.model import TooDeepError
from memlint.merge.differences import ACTIONS, Difference, differences
from memlint.merge.knowledge import Context, read
from memlint.merge.outline import title_of
from memlint.session.jobs import Job, find_jobs
from memlint.session.options import DEFAULTS, Options
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder
from memlint.workspace.model import Mem


class _File(NamedTuple):
    id: str
    mem: Mem
    content: bytes

    @property
    def text(self) -> str:
        return self.content.decode(errors="backslashreplace")


class Comparison(NamedTuple):
    # Removals first, and then by entity.
    differences: list[Difference]
    # What could not be compared, and why.
    gaps: list[str]


def compare(old: str, new: str | None, paths: Sequence[str] = (os.curdir,), options: Options = DEFAULTS) -> Comparison:
    """Without a `new` revision, the work tree is the newer side. May raise UsageError."""
    here = resolve(paths[0])
    disks = Revision(old, here).disk(), Revision(new, here).disk() if new else Disk()
    jobs = _jobs_of_both(paths, disks, options)
    gaps: list[str] = []
    before, after = (_entity_files(side, repository_root(here), gaps) for side in jobs)
    # A mem that does not load on one side has not lost its entities.
    unloaded = {name for side in jobs for job in side for name in job.workspace.absent}
    gaps += [f"the mem `{name}` was not compared, as it is skipped or does not load" for name in sorted(unloaded)]
    before, after = (
        {path: file for path, file in files.items() if file.mem.name not in unloaded} for files in (before, after)
    )
    found = sorted(_differences(before, after, gaps), key=lambda one: (ACTIONS.index(one.action), one.entity))
    return Comparison(found, list(dict.fromkeys(gaps)))


def _jobs_of_both(paths: Sequence[str], disks: tuple[Disk, Disk], options: Options) -> list[list[Job]]:
    """One side may have no mem yet, or none any more."""
    jobs, errors = [], []
    for disk in disks:
        try:
            jobs.append(find_jobs(paths, disk, options=options))
        except UsageError as error:
            jobs.append([])
            errors.append(error)
    if len(errors) == len(disks):
        raise errors[-1]
    if any(job.workspace.store.errors for side in jobs for job in side):
        raise UsageError("a workspace does not load in one of the two versions; `memlint check` says why")
    return jobs


def _entity_files(jobs: list[Job], top: str | None, gaps: list[str]) -> dict[str, _File]:
    """By location."""
    files = {}
    for job in jobs:
        for mem in job.included_mems():
            if not isinstance(mem.source, Folder) or repository_root(mem.source.root) != top:
                if not mem.read_only:
                    gaps.append(f"the mem `{mem.name}` was not compared, as it is no folder of this repository")
                continue
            locations = {path: mem.source.location(path) for path in mem.paths}
            paths = [path for path, where in locations.items() if job.includes(where) and job.boundary.holds(where)]
            job.disk.prefetch(map(mem.source.location, paths))
            for path, content in zip(paths, mem.source.read_many(paths, limits.ENTITY_BYTES), strict=True):
                id = ids.entity_id(mem.name, path)
                if isinstance(content, OSError):
                    raise UsageError(f"cannot read the entity {id}: {content.strerror}")
                if content.strip():
                    files[locations[path]] = _File(id, mem, content)
    return files


def _differences(before: dict[str, _File], after: dict[str, _File], gaps: list[str]) -> Iterator[Difference]:
    gone = {path: file.text for path, file in before.items() if path not in after}
    fresh = {path: file.text for path, file in after.items() if path not in before}
    pairs = {path: path for path in before if path in after} | successors(gone, fresh)
    renames = {before[old].id: after[new].id for old, new in pairs.items() if before[old].id != after[new].id}

    for path in gone.keys() - pairs.keys():
        yield Difference("removed", "entity", before[path].id, "", title_of(gone[path]), None)
    for path in fresh.keys() - set(pairs.values()):
        yield Difference("added", "entity", after[path].id, "", None, title_of(fresh[path]))
    for old_path, new_path in pairs.items():
        old, new = before[old_path], after[new_path]
        if old.id != new.id:
            yield Difference("renamed", "entity", new.id, "", old.id, new.id)
        if old.content != new.content:
            yield from _within(old, new, renames, gaps)


def _within(old: _File, new: _File, renames: dict[str, str], gaps: list[str]) -> list[Difference]:
    contexts = Context(old.mem.name, old.mem.schema, renames), Context(new.mem.name, new.mem.schema, renames)
    try:
        return list(differences(new.id, read(old.text, contexts[0]), read(new.text, contexts[1]), contexts))
    except TooDeepError:
        gaps.append(f"the parts of `{new.id}` were not compared, as it is too large or too deeply nested")
        return [Difference("changed", "entity", new.id, "", title_of(old.text), title_of(new.text))]
