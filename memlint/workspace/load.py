"""Loads a workspace: every mount, its schema, and the facts that concern the workspace as a whole."""

import os
from collections.abc import Container, Sequence

from memlint.core import limits
from memlint.core.paths import relative, repository_root
from memlint.sources.disk import Disk
from memlint.sources.folder import Folder
from memlint.workspace.catalogue import Catalogue
from memlint.workspace.mems import LoadedMount
from memlint.workspace.model import SKIPPED, UNLOADABLE, LoadOptions, Workspace, WorkspaceAnomalies
from memlint.workspace.storage import Storage
from memlint.workspace.store import MEM_REPO, Mount, Store, archive_cache, locate


def load(store: Store, storage: Storage, options: LoadOptions, named: Container[str] = ()) -> Workspace:
    """`options.schema` replaces the pins of the writable mems that are `named`."""
    source = Folder(store.root, storage.disk)
    if store.errors:
        return Workspace(store, source)
    catalogue = Catalogue(store, storage, options.schema_paths)
    chosen = catalogue.choose(options.schema) if options.schema else None
    skipped = set(options.skip_mems)
    loaded = [
        LoadedMount(mount, catalogue, chosen if mount.name in named and not mount.read_only else None)
        for mount in store.mounts
        if mount.name not in skipped
    ]
    read_mems = _ReadMems(store, loaded, storage.disk)
    loaded += [LoadedMount(mount, catalogue, None) for mount in read_mems.added if mount.name not in skipped]

    absent = {mount.name: SKIPPED for mount in (*store.mounts, *read_mems.added) if mount.name in skipped}
    mems = []
    for one in loaded:
        if mem := one.mem():
            mems.append(mem)
        else:
            absent[one.mount.name] = UNLOADABLE
    workspace = Workspace(store, source, mems, bare=store.bare)
    workspace.absent, workspace.loaded = absent, loaded
    workspace.anomalies = WorkspaceAnomalies(
        has_no_mounts=not store.mounts,
        read_mems=list(read_mems.migrated),
        read_mem_hosts=list(read_mems.hosts) if read_mems.migrated else (),
        unignoring_repository=_unignoring_repository(store, storage.disk),
    )
    if catalogue.installed or catalogue.registry or any(map(_has_package, loaded)):
        from memlint.workspace.schemas import gather

        workspace.schemas = gather(catalogue, loaded)
    return workspace


def _has_package(loaded: LoadedMount) -> bool:
    if loaded.resolved:
        return loaded.resolved.located is not None
    unresolved = loaded.anomalies.unresolved
    return unresolved is not None and unresolved.package is not None


class _ReadMems:
    """What the engine makes of the `readMems` of old configs (`engine_from_workspace_root` in workspace_store.rs)."""

    def __init__(self, store: Store, loaded: Sequence[LoadedMount], disk: Disk) -> None:
        self.added: list[Mount] = []
        # Dictionaries keep the order, which the engine's warning has too.
        self.migrated: dict[str, None] = {}
        self.hosts: dict[LoadedMount, None] = {}
        if store.bare:
            return
        mounts = {mount.name: mount for mount in store.mounts}
        seen: set[str] = set()
        for host in loaded:
            for name, entry in sorted(host.config.get("readMems", {}).items()):
                if name not in mounts and (mount := _cached_archive(host, name, entry.get("cacheKey"), disk)):
                    mounts[name] = mount
                    self.added.append(mount)
                # The engine takes a name that an earlier config gave for migrated, even if its archive is missing.
                if name in mounts or name in seen:
                    self.hosts[host] = None
                    if name not in mounts or mounts[name].read_only:
                        self.migrated[name] = None
                seen.add(name)


def _cached_archive(host: LoadedMount, name: str, cache_key: str | None, disk: Disk) -> Mount | None:
    path = locate(archive_cache(), f"{name}.mem" if cache_key is None else f"{name}-{cache_key}.mem")
    if not host.opened.config or not disk.is_file(path):
        return None
    return Mount(name, "cached-archive", path, host.opened.config, ("readMems", name), read_only=True)


def _unignoring_repository(store: Store, disk: Disk) -> str | None:
    """The engine knows no globs here (`outer_repo_ignores_mem_repo` in workspace_root.rs)."""
    mem_repo = os.path.join(store.root, MEM_REPO)
    if store.bare or not store.mounts or not os.path.isdir(os.path.join(mem_repo, ".git")):
        return None
    outer = repository_root(os.path.dirname(store.root))
    if outer is None:
        return None
    try:
        lines = disk.read(os.path.join(outer, ".gitignore"), limits.WORKSPACE_FILE_BYTES).decode().split("\n")
    except (OSError, UnicodeDecodeError):
        return outer
    names = (MEM_REPO, relative(mem_repo, outer))
    matches = [line for line in map(str.strip, lines) if line.removeprefix("!").strip("/ ") in names]
    return outer if not matches or matches[-1].startswith("!") else None
