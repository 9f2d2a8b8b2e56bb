"""Looks above a path for the workspace or the mem that it belongs to."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from memlint.core.paths import repository_root, upward
from memlint.sources.disk import resolve
from memlint.workspace.model import LoadOptions
from memlint.workspace.storage import Storage
from memlint.workspace.store import CONFIG, SETTINGS, Mount, Store, bare_store, read_store


class Owner(NamedTuple):
    store: Store
    # The mounts whose folders hold the path. There are none for the workspace's own files, or if it is refused.
    mounts: list[Mount]


class Owners:
    """Remembers every answer, since a hook names thousands of files in a few folders."""

    def __init__(self, storage: Storage, options: LoadOptions) -> None:
        self.storage = storage
        self.options = options
        self._workspaces: dict[str, Store | None] = {}
        self._lone_mems: dict[tuple[str, str], Store | None] = {}
        self._owners: dict[str, Owner | None] = {}
        self._mounts_by_folder: dict[str, dict[str, list[Mount]]] = {}

    def workspace(self, root: str) -> Store | None:
        if root not in self._workspaces:
            disk = self.storage.disk
            self._workspaces[root] = read_store(root, disk) if self._has(root, SETTINGS) else None
        return self._workspaces[root]

    def workspaces_above(self, folder: str) -> list[Store]:
        return [store for store in map(self.workspace, upward(folder)) if store]

    def mounts_at(self, workspace: Store, folders: Iterable[str]) -> list[Mount]:
        """The mounts of a workspace whose files are in one of these folders."""
        if workspace.root not in self._mounts_by_folder:
            index = self._mounts_by_folder[workspace.root] = {}
            for mount in workspace.mounts:
                index.setdefault(mount.folder or "", []).append(mount)
        return [mount for folder in folders for mount in self._mounts_by_folder[workspace.root].get(folder, ())]

    def bare_mem(self, folder: str) -> Store | None:
        if (folder, "bare") not in self._lone_mems:
            found = self._has(folder, CONFIG) and not self.workspace(folder)
            self._lone_mems[folder, "bare"] = self.plain_mem(folder) if found else None
        return self._lone_mems[folder, "bare"]

    def plain_mem(self, folder: str) -> Store:
        return bare_store(folder, self.options.mem_name, self.storage.disk)

    def of(self, written: str) -> Owner | None:
        """The owner of a folder, by its absolute path as the user wrote it."""
        if written not in self._owners:
            self._owners[written] = self._find(written)
        return self._owners[written]

    def _find(self, written: str) -> Owner | None:
        above = list(upward(resolve(written)))
        enclosing = self.workspaces_above(above[0])
        # A mount may be a symlink, or lie outside its root, so the way that led here can name its workspace too.
        routes = (store for folder in (*upward(written), *upward(os.getcwd())) if (store := self._via(folder)))
        for store in enclosing:
            if store.errors or os.path.join(store.root, ".memstead") in above:
                return Owner(store, [])
            if owner := self._mounting(store, above):
                return owner
        if owner := next(filter(None, (self._mounting(store, above) for store in routes)), None):
            return owner
        lone = next(filter(None, map(self.bare_mem, above)), None) or self._checkout(above[0])
        return Owner(lone, [mount for mount in lone.mounts if mount.folder in above]) if lone else None

    def _mounting(self, store: Store, above: list[str]) -> Owner | None:
        mounts = self.mounts_at(store, above)
        return Owner(store, mounts) if mounts else None

    def _via(self, folder: str) -> Store | None:
        return self.workspace(resolve(folder)) if self._has(folder, SETTINGS) else None

    def _checkout(self, folder: str) -> Store | None:
        top = repository_root(folder)
        if top is None:
            return None
        if (top, "checkout") not in self._lone_mems:
            from memlint.workspace.branches import checkout_store

            self._lone_mems[top, "checkout"] = checkout_store(top, self.storage, self.options)
        return self._lone_mems[top, "checkout"]

    def _has(self, folder: str, path: str) -> bool:
        """A FIFO or a broken link in a file's place counts, so that it is reported and not passed over."""
        location, disk = os.path.join(folder, *path.split("/")), self.storage.disk
        return disk.is_file(location) or (not disk.is_absent(location) and os.path.lexists(location))
