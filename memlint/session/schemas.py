"""The schemas that hold in the current folder, found without reading any entity."""

import os

from memlint.config.settings import SettingsFinder
from memlint.core.findings import quote
from memlint.core.paths import repository_root, upward
from memlint.errors import UsageError
from memlint.schema.model import Schema
from memlint.session.jobs import Job, find_jobs
from memlint.sources.boundary import Boundary, leaves_repository
from memlint.sources.disk import Disk, resolve
from memlint.workspace.catalogue import Catalogue
from memlint.workspace.storage import Storage
from memlint.workspace.store import CONFIG, SETTINGS, Store


def nearest_schemas() -> list[Schema]:
    """That of the mem that holds the folder, or else those of all the mems in its workspace or its repository."""
    disk, here = Disk(), resolve(os.curdir)
    top = _nearest_with(SETTINGS, here) or _nearest_with(CONFIG, here) or repository_root(here)
    if not top:
        return []
    jobs = filter(_has_its_schemas_inside, find_jobs([top], disk))
    mems = [mem for job in jobs for mem in job.workspace.mems if job.boundary.holds(mem.source.location(""))]
    holders = [mem for mem in mems if os.path.join(here, "").startswith(mem.source.location(""))]
    if holders:
        innermost = max(holders, key=lambda mem: len(mem.source.location("")))
        return [innermost.schema]
    return list({mem.schema.fingerprint: mem.schema for mem in mems}.values())


def named_schema(name: str) -> Schema:
    """The schema that `--schema` names, or UsageError. A pin may be one that the workspace has installed."""
    disk, here = Disk(), resolve(os.curdir)
    settings = SettingsFinder(disk).nearest(here)
    root = _nearest_with(SETTINGS, here) or here
    catalogue = Catalogue(Store(root, ()), Storage(disk), settings.schema_paths)
    chosen = catalogue.choose(name)
    if located := chosen.located:
        places = [repository_root(root) or root]
        if os.path.exists(name) and not leaves_repository(name):
            places.append(os.path.dirname(located.manifest))
        if not all(map(Boundary(places).holds, located.locations)):
            problem = f"{quote(name)} has files outside the repository"
            raise UsageError(f"--schema: {problem}; to see them, give the folder in which they really lie")
    return chosen.schema


def _has_its_schemas_inside(job: Job) -> bool:
    """A checkout must not be able to have a file outside the repository quoted."""
    return all(job.boundary.holds(path) for path in job.opened if path.endswith(".yaml"))


def _nearest_with(name: str, folder: str) -> str | None:
    return next((above for above in upward(folder) if os.path.isfile(os.path.join(above, name))), None)
