"""From the paths that a user names to the workspaces to check, each with its own settings."""

import os
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

from memlint.config.settings import Settings, SettingsFinder
from memlint.core.paths import within
from memlint.errors import UsageError
from memlint.session.options import DEFAULTS, Options
from memlint.sources.disk import Disk, resolve
from memlint.workspace.discovery import discover
from memlint.workspace.model import LoadOptions, Mem, Workspace


class Job(NamedTuple):
    workspace: Workspace
    # Whether a finding's path is among those asked for.
    asks: Callable[[str], bool]
    settings: Settings
    # The paths that led to the workspace, and perhaps to others.
    paths: Sequence[str]

    @property
    def includes(self) -> Callable[[str], bool]:
        return self.asks

    def included_mems(self) -> list[Mem]:
        """The mems that the paths lead to, or into."""
        return [
            mem
            for mem in self.workspace.mems
            if any(self.includes(mem.source.location(path)) for path in chain([""], mem.paths))
        ]


def find_jobs(
    paths: Sequence[str],
    disk: Disk,
    settings_for: Callable[[str], Settings] | None = None,
    options: Options = DEFAULTS,
) -> list[Job]:
    """The workspaces that the paths lead to, with no entity read yet. `settings_for` stands in for the files."""
    if options.tracked:
        from memlint.history.tracked import untracked_overlay

        disk.overlay = untracked_overlay() | disk.overlay
    jobs = _find(paths, disk, settings_for or _settings_for(options, disk), options.schema)
    if options.tracked:
        from memlint.history.tracked import in_this_repository

        jobs = [in_this_repository(job) for job in jobs]
    return jobs


def _settings_for(options: Options, disk: Disk) -> Callable[[str], Settings]:
    if options.config:
        from memlint.config.file import read

        if not (named := read(resolve(options.config), disk)):
            raise UsageError(f"--config: {options.config} has no `[tool.memlint]` table")
        return lambda path: options.applied_to(named)
    finder = SettingsFinder(disk)
    return lambda path: options.applied_to(finder.nearest(path))


def _find(paths: Sequence[str], disk: Disk, settings_for: Callable[[str], Settings], schema: str | None) -> list[Job]:
    """Each path takes its nearest settings, and a workspace found below a path takes those nearest to its root."""
    groups: dict[str, tuple[Settings, list[str]]] = {}
    for path in paths:
        settings = settings_for(resolve(path))
        groups.setdefault(settings.path, (settings, []))[1].append(path)

    jobs = []
    for settings, group in groups.values():
        for job in load_jobs(group, disk, settings, schema):
            root = job.workspace.root
            own = settings_for(root)
            if not _is_nearer(own, settings):
                jobs.append(job)
                continue
            # Settings shape the loading, so the workspace is loaded again.
            found_below = any(within(root, resolve(path)) for path in group)
            again = load_jobs([root] if found_below else group, disk, own, schema)
            jobs += [other._replace(paths=group) for other in again if other.workspace.root == root]
    return jobs


def load_jobs(paths: Sequence[str], disk: Disk, settings: Settings, schema: str | None = None) -> list[Job]:
    """The workspaces that the paths lead to, under the settings given."""
    options = LoadOptions(
        schema=schema,
        mem_name=settings.mem_name,
        skip_mems=settings.skip_mems,
        schema_paths=settings.schema_paths,
        excluded=settings.excluded,
    )
    return [Job(target.workspace, target.asks, settings, paths) for target in discover(paths, disk, options)]


def _is_nearer(own: Settings, outer: Settings) -> bool:
    return own.path not in ("", outer.path) and (not outer.path or within(own.path, os.path.dirname(outer.path)))
