"""From the paths that a user names to the workspaces to check, each with its own settings."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from memlint.config.settings import Settings
from memlint.core.paths import within
from memlint.sources.disk import Disk, resolve
from memlint.workspace.discovery import discover
from memlint.workspace.model import LoadOptions, Workspace


class Job(NamedTuple):
    workspace: Workspace
    # Whether a finding's path is among those asked for.
    asks: Callable[[str], bool]
    settings: Settings
    # The paths that led to the workspace, and perhaps to others.
    paths: Sequence[str]


def find_jobs(
    paths: Sequence[str], disk: Disk, settings_for: Callable[[str], Settings], schema: str | None = None
) -> list[Job]:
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
