"""From the paths that a user names to the workspaces to check, each with its own settings and its boundary."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import memlint
from memlint.config.settings import Settings, SettingsFinder
from memlint.core.paths import repository_root, within
from memlint.errors import UsageError
from memlint.history.sparse import SparseFiles
from memlint.session.options import DEFAULTS, Options
from memlint.sources.boundary import Boundary, container_of, leaves_repository, places_given
from memlint.sources.disk import Disk, resolve
from memlint.workspace.discovery import discover
from memlint.workspace.model import LoadOptions, Mem, Workspace
from memlint.workspace.store import Mount, archive_cache

if TYPE_CHECKING:
    from memlint.history.tracked import Untracked

# Takes a file's absolute path.
PathFilter = Callable[[str], bool]
SettingsFor = Callable[[str], Settings]


class Job(NamedTuple):
    """A loaded workspace, none of whose entities has been read yet."""

    workspace: Workspace
    # Whether a file is among those that the user wants checked.
    includes: PathFilter
    settings: Settings
    # The paths that led to the workspace, and perhaps to others.
    paths: Sequence[str]
    disk: Disk
    # The files that were read to load it, and perhaps to load others.
    opened: Collection[str]
    # The workspaces and bare mems that the search for this one passed over.
    left_out: Collection[str] = ()
    boundary: Boundary = Boundary(())
    # The mounts that `--tracked` passes over, since no commit can hold them.
    uncommittable: Sequence[Mount] = ()
    # The files that it counts as absent, in this workspace and perhaps in others.
    untracked: Sequence[str] = ()

    def included_mems(self) -> list[Mem]:
        """The mems that the paths lead to, or into."""
        return [
            mem
            for mem in self.workspace.mems
            if any(self.includes(mem.source.location(path)) for path in chain([""], mem.paths))
        ]

    @property
    def checkout(self) -> str | None:
        """The work tree of a mem's branch, if the paths lie in one."""
        return next((mount.checkout for mount in self.workspace.mounts if mount.checkout), None)

    def without(self, path: str) -> "Job":
        return self._replace(includes=lambda other: other != path and self.includes(other))


def find_jobs(
    paths: Sequence[str], disk: Disk, settings_for: SettingsFor | None = None, options: Options = DEFAULTS
) -> list[Job]:
    """The workspaces that the paths lead to, or UsageError. `settings_for` stands in for the settings files."""
    sparse = SparseFiles(disk)
    sparse.add(resolve(folder) for folder in {_folder_of(path) for path in paths})
    untracked = _hide_untracked(disk, options) if options.tracked else None
    settings_for = settings_for or _settings_files(options, disk)
    jobs = _find(paths, disk, settings_for, options)
    mounts = [mount for job in jobs for mount in job.workspace.mounts]
    if sparse.add(mount.folder for mount in mounts if mount.folder):
        jobs = _find(paths, disk, settings_for, options)
    if untracked:
        jobs = [_as_committed(job, untracked, options) for job in jobs]
        passed_over = untracked.passed_over()
        jobs = [job._replace(untracked=passed_over) for job in jobs]
    return [job._replace(boundary=_boundary(job.workspace, paths, options)) for job in jobs]


def reload(job: Job, disk: Disk, options: Options) -> Job | None:
    """The job with its workspace as another disk or other settings have it. None if it is not there."""
    root = job.workspace.root
    for path in job.paths if job.workspace.archive or job.checkout else [root]:
        for other in _load_if_there(path, disk, job.settings, options):
            if other.workspace.root == root:
                return job._replace(workspace=other.workspace, disk=disk, opened=other.opened)
    return None


def _load_if_there(path: str, disk: Disk, settings: Settings, options: Options) -> list[Job]:
    from memlint.sources.git import GitError

    try:
        return load_jobs([path], disk, settings, options)
    except GitError:
        raise
    except UsageError:
        return []


def _find(paths: Sequence[str], disk: Disk, settings_for: SettingsFor, options: Options) -> list[Job]:
    try:
        return _find_each(paths, disk, settings_for, options)
    except UsageError as error:
        # A mem outside the repository is named after its workspace so that it may be shown. Alone it may be no mem.
        if len(paths) > 1:
            with suppress(UsageError):
                jobs = _find_each(paths[:1], disk, settings_for, options)
                mounted = {place_of(mount) for job in jobs for mount in job.workspace.mounts}
                if mounted.issuperset(map(resolve, paths[1:])):
                    return jobs
        if options.tracked and type(error) is UsageError:
            raise UsageError(f"{error} (with --tracked, a file counts only after `git add`)") from None
        raise


def _find_each(paths: Sequence[str], disk: Disk, settings_for: SettingsFor, options: Options) -> list[Job]:
    """Each path takes its nearest settings, and a workspace found below a path takes those nearest to its root."""
    groups: dict[str, tuple[Settings, list[str]]] = {}
    for path in paths:
        settings = settings_for(resolve(path))
        groups.setdefault(settings.path, (settings, []))[1].append(path)

    jobs = []
    for settings, group in groups.values():
        for job in load_jobs(group, disk, settings, options):
            root = job.workspace.root
            own = settings_for(root)
            if not _is_nearer(own, settings):
                jobs.append(job)
                continue
            # Settings shape the loading, so the workspace is loaded again.
            found_below = any(within(root, resolve(path)) for path in group)
            again = load_jobs([root] if found_below else group, disk, own, options)
            same = (other for other in again if other.workspace.root == root)
            jobs += [other._replace(paths=group, left_out=job.left_out) for other in same]
    return jobs


def load_jobs(paths: Sequence[str], disk: Disk, settings: Settings, options: Options = DEFAULTS) -> list[Job]:
    """The workspaces that the paths lead to, under the settings given. Only `find_jobs` gives them a boundary."""
    load_options = LoadOptions(
        schema=options.schema,
        mem_name=settings.mem_name,
        skip_mems=settings.skip_mems,
        schema_paths=settings.schema_paths,
        excluded=settings.excluded,
    )
    with disk.recording_reads() as opened:
        targets = discover(paths, disk, load_options)
    return [
        Job(target.workspace, target.includes, settings, paths, disk, opened, target.left_out) for target in targets
    ]


def _settings_files(options: Options, disk: Disk) -> SettingsFor:
    if not options.config:
        finder = SettingsFinder(disk)
        return lambda path: options.applied_to(finder.nearest(path))
    from memlint.config.file import read

    # A symlink that the checkout has put in the file's place is left for `read` to see.
    path = os.path.abspath(options.config) if leaves_repository(options.config) else resolve(options.config)
    if not (named := read(path, disk)):
        raise UsageError(f"--config: {options.config} has no `[tool.memlint]` table")
    return lambda path: options.applied_to(named)


def _is_nearer(own: Settings, outer: Settings) -> bool:
    if own.path in ("", outer.path):
        return False
    return not outer.path or within(own.path, os.path.dirname(outer.path))


def _folder_of(path: str) -> str:
    if "\0" in path:
        raise UsageError("a path cannot hold a NUL character")
    return path if os.path.isdir(path) else os.path.dirname(path)


def _hide_untracked(disk: Disk, options: Options) -> "Untracked":
    from memlint.history.tracked import Untracked

    untracked = Untracked()
    for named in filter(None, (options.config, options.baseline, options.schema)):
        untracked.reveal(resolve(named))
    disk.hides = untracked.hides
    return untracked


def _as_committed(job: Job, untracked: "Untracked", options: Options) -> Job:
    """Mems that no commit can hold serve as link targets if they load, and are skipped if they do not."""
    if job.workspace.archive:
        return job
    mounts = [mount for mount in job.workspace.mounts if mount.name not in job.settings.skip_mems]
    uncommittable = untracked.uncommittable(mounts)
    were_hidden = [untracked.reveal(mount.path) for mount in uncommittable if mount.storage != "git-branch"]
    if any(were_hidden):
        job = _load_again(job, options)
    if absent := [mount.name for mount in uncommittable if mount.name in job.workspace.absent]:
        job = job._replace(settings=job.settings._replace(skip_mems=(*job.settings.skip_mems, *absent)))
        job = _load_again(job, options)

    names = {mount.name for mount in uncommittable}
    locations = (mem.source.location("") for mem in job.workspace.mems if mem.name in names)
    # An outer mem may lie around this repository.
    prefixes = tuple(location for location in locations if not os.path.join(untracked.top, "").startswith(location))
    includes, root_of = job.includes, cache(repository_root)

    def in_this_repository(path: str) -> bool:
        if not includes(path) or path.startswith(prefixes):
            return False
        return root_of(os.path.dirname(container_of(path))) == untracked.top

    return job._replace(includes=in_this_repository, uncommittable=uncommittable)


def _load_again(job: Job, options: Options) -> Job:
    jobs = load_jobs(job.paths, job.disk, job.settings, options)
    return next((other for other in jobs if other.workspace.root == job.workspace.root), job)


def place_of(mount: Mount) -> str:
    """The folder, archive or mem-repo that a user would name for a mount."""
    if mount.storage == "git-branch" and not mount.checkout and os.path.basename(mount.path) == ".git":
        return os.path.dirname(mount.path)
    return mount.folder or mount.path


def _boundary(workspace: Workspace, paths: Sequence[str], options: Options) -> Boundary:
    quotable = [resolve(archive_cache()), resolve(os.path.dirname(memlint.__file__))]
    if options.schema and os.path.isdir(options.schema) and not leaves_repository(options.schema):
        quotable.append(resolve(options.schema))
    if not any(map(leaves_repository, paths)):
        # A workspace that lies above the repository, or a checkout's own mem-repo, is where the user has put it.
        quotable.append(os.path.join(workspace.root, ".memstead"))
        quotable += [place_of(mount._replace(checkout=None)) for mount in workspace.mounts if mount.checkout]
    return Boundary(places_given(paths, workspace.root), quotable)
