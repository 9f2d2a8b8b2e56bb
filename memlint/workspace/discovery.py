"""From the paths that the user names to the workspaces to load, and the part of each that was asked about."""

import os
from collections.abc import Iterable, Sequence

from memlint.core.findings import quote
from memlint.core.paths import relative, upward, within
from memlint.errors import UsageError
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder
from memlint.sources.source import is_entity_name
from memlint.sources.spelling import stored_member
from memlint.workspace import packages
from memlint.workspace.load import load
from memlint.workspace.mems import ANCHORS
from memlint.workspace.model import LoadOptions, Target, Workspace, WorkspaceAnomalies
from memlint.workspace.owners import Owners
from memlint.workspace.search import Search
from memlint.workspace.storage import Storage
from memlint.workspace.store import MOUNTS, Mount, Store

__all__ = ["LoadOptions", "Target", "discover"]


def discover(paths: Sequence[str], disk: Disk, options: LoadOptions) -> list[Target]:
    """One target for each workspace, bare mem, schema package and archive that the paths lead to, or UsageError."""
    discovery = _Discovery(disk, options)
    for path in paths or ["."]:
        discovery.add(path)
    return discovery.targets()


class _Request:
    """What is asked of one store: single files and folders, and whole mems."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.files: set[str] = set()
        self.folders: set[str] = set()
        self.whole: set[str] = set()
        # The mems that any of those lie in.
        self.mems: set[str] = set()

    def add_mounts_below(self, folder: str) -> None:
        everything = within(self.store.root, folder) and not any(mount.checkout for mount in self.store.mounts)
        for mount in self.store.mounts:
            if everything or within(mount.checkout or mount.path, folder):
                self.whole.add(mount.name)
                self.mems.add(mount.name)


class _Discovery:
    def __init__(self, disk: Disk, options: LoadOptions) -> None:
        self.disk = disk
        self.options = options
        self.storage = Storage(disk, lists_entities=options.lists_entities)
        self.owners = Owners(self.storage, options)
        self.requests: dict[int, _Request] = {}
        # Dictionaries keep the order in which these were named.
        self.packages: dict[str, None] = {}
        self.archives: dict[str, None] = {}
        self.loose_files: list[str] = []
        self.unentered: dict[str, OSError] = {}
        self.left_out: set[str] = set()
        self._resolved_folders: dict[str, str] = {}

    def add(self, path: str) -> None:
        if "\0" in path:
            raise UsageError(f"no such file or folder: {quote(path, 200)}")
        # `..` after a symlink leads elsewhere than it seems to.
        goes_up = ".." in path.replace(os.sep, "/").split("/")
        written = resolve(path) if goes_up else os.path.abspath(path)
        if os.path.isdir(written):
            self._add_folder(written, path)
            return
        file = self._resolve_file(written)
        if file in self.disk.overlay or os.path.lexists(written) or self.disk.is_file(file):
            self._add_file(os.path.dirname(file if os.path.islink(written) else written), file)
        elif self.disk.is_folder(file):
            self._add_folder(written, path)
        else:
            raise UsageError(f"no such file or folder: {quote(path, 200)}")

    def _resolve_file(self, written: str) -> str:
        if os.path.islink(written):
            return resolve(written)
        folder, name = os.path.split(written)
        if folder not in self._resolved_folders:
            self._resolved_folders[folder] = resolve(folder)
        return stored_member(self._resolved_folders[folder], name)

    def _add_file(self, written_folder: str, file: str) -> None:
        folder, name = os.path.split(file)
        is_engines = f"{os.sep}.memstead{os.sep}" in file
        if name.endswith(".mem"):
            self.archives[file] = None
        elif (is_engines or name.endswith(".md")) and (owner := self.owners.of(written_folder)):
            if is_engines or is_entity_name(name) or any(mount.checkout for mount in owner.mounts):
                request = self._request(owner.store)
                request.files.add(file)
                request.mems.update(mount.name for mount in owner.mounts)
        elif is_entity_name(name):
            self.loose_files.append(file)
        elif name.endswith(".yaml") and (name == packages.MANIFEST or os.path.basename(folder) == "types"):
            package = folder if name == packages.MANIFEST else os.path.dirname(folder)
            if package not in self.packages and packages.is_package(package, self.disk):
                self.packages[package] = None

    def _add_folder(self, written: str, shown: str) -> None:
        folder = resolve(written)
        root = self.owners.workspace(folder)
        if root and not root.mounts and not root.errors:
            raise UsageError(
                f"the workspace in {quote(shown, 200)} mounts no mems: `{MOUNTS}` is missing or lists none"
            )
        found = [root] if root else []
        if not root and (owner := self.owners.of(written)):
            found.append(owner.store)
            request = self._request(owner.store)
            request.folders.add(folder)
            request.mems.update(mount.name for mount in owner.mounts)
        if not root and not any(mount.checkout for store in found for mount in store.mounts):
            above = self.owners.workspaces_above(folder)
            found += [store for store in above if any(within(mount.path, folder) for mount in store.mounts)]
        found_packages = self._search(folder, found)
        for store in found:
            self._request(store).add_mounts_below(folder)
        if not found and self.options.schema and not packages.has_manifest(folder, self.disk):
            self._request(self.owners.plain_mem(folder)).add_mounts_below(folder)
        elif not (found or found_packages or any(within(other, folder) for other in self.unentered)):
            if not packages.has_manifest(folder, self.disk):
                raise self._nothing_found(folder, shown)
            found_packages.append(folder)
        self.packages.update(dict.fromkeys(found_packages))

    def _nothing_found(self, folder: str, shown: str) -> UsageError:
        cure = "to check a plain folder of markdown, name a schema with `--schema`"
        if left_out := sorted(other for other in self.left_out if within(other, folder)):
            name = quote(relative(left_out[0], resolve(os.curdir)), 200)
            cure = f"{name} was passed over, as git ignores it or the `exclude` setting matches it"
        return UsageError(f"no mem or schema package at, above or below {quote(shown, 200)}; {cure}")

    def _search(self, top: str, stores: list[Store]) -> list[str]:
        """Add the workspaces and bare mems below a folder to `stores`, and return the schema packages there."""
        found_packages: list[str] = []
        known = set(map(id, stores))
        repositories = {mount.path for store in stores for mount in store.mounts}
        mounts = {mount.folder: mount for store in stores for mount in store.mounts}

        def passed_over(root: str, folder: str) -> bool:
            # The engine reads a mem-repo's branches, and never its work tree.
            gitdir = os.path.join(folder, ".git")
            excluded = self.options.excluded
            return gitdir in repositories or (excluded is not None and excluded(root, folder))

        def visit(folder: str) -> None:
            store = self.owners.workspace(folder)
            if not store and folder not in mounts and folder != top:
                owner = self.owners.of(folder)
                store = owner.store if owner and owner.store.bare else None
            if store and id(store) not in known:
                known.add(id(store))
                stores.append(store)
                repositories.update(mount.path for mount in store.mounts)
                mounts.update((mount.folder, mount) for mount in store.mounts)
            if packages.is_package(folder, self.disk):
                found_packages.append(folder)

        def listed(folder: str) -> Iterable[str] | None:
            mount = next(filter(None, map(mounts.get, upward(folder) if folder == top else [folder])), None)
            if not mount:
                return None
            if mount.checkout or mount.name in self.options.skip_mems:
                return ()
            source, _ = self.storage.listing(mount.path)
            landmarks = (os.path.normpath(source.location(landmark)) for landmark in source.landmarks)
            return [landmark for landmark in landmarks if within(landmark, folder)]

        search = Search(top, self.disk, passed_over)
        search.run(visit, listed)
        self.unentered |= search.unentered
        for folder in search.left_out:
            if os.path.join(folder, ".git") not in repositories:
                self.left_out.add(folder)
        return found_packages

    def _request(self, store: Store) -> _Request:
        if id(store) not in self.requests:
            self.requests[id(store)] = _Request(store)
        return self.requests[id(store)]

    def targets(self) -> list[Target]:
        if self.options.schema:
            self._adopt_loose_files()
        else:
            self._request_empty_workspaces()
        requests = self._merged_requests()
        nesting = _Nesting([request.store for request in requests], self.owners)
        targets = [self._target(request, nesting) for request in requests]
        targets += [
            self._unentered_target(folder, error)
            for folder, error in self.unentered.items()
            if not nesting.is_in_mem(folder)
        ]
        covered = {folder for target in targets for folder in target.workspace.packages}
        targets += [self._package_target(folder) for folder in self.packages if folder not in covered]
        if self.archives:
            from memlint.workspace.install import archive_target

            home = next(iter(self.owners.workspaces_above(resolve(os.getcwd()))), None)
            targets += [archive_target(path, home, self.storage, self.options) for path in self.archives]
        checked = {folder for request in requests for folder in (request.store.root, *_mem_folders(request.store))}
        left_out = self.left_out - checked
        for target in targets:
            target.left_out = left_out
        return targets

    def _adopt_loose_files(self) -> None:
        """With `--schema`, named files of no mem are checked as part of the folder that holds them all."""
        plain = {request.store.root for request in self.requests.values() if request.store.bare}
        if files := [file for file in self.loose_files if plain.isdisjoint(upward(file))]:
            request = self._request(self.owners.plain_mem(os.path.commonpath(list(map(os.path.dirname, files)))))
            request.files.update(files)
            request.mems.add(request.store.mounts[0].name)

    def _request_empty_workspaces(self) -> None:
        """A file is not passed over as belonging to no mem where the list of the mems is what is missing."""
        for folder in {os.path.dirname(file) for file in self.loose_files}:
            for store in self.owners.workspaces_above(folder)[:1]:
                if not store.mounts:
                    self._request(store)

    def _merged_requests(self) -> list[_Request]:
        """A folder that looks like a bare mem from inside may be mounted by a workspace that lies beside it."""
        requests = [request for request in self.requests.values() if not request.store.bare]
        mounted = {mount.folder: (request, mount.name) for request in requests for mount in request.store.mounts}
        for lone in [request for request in self.requests.values() if request.store.bare]:
            request, name = mounted.setdefault(lone.store.root, (lone, lone.store.mounts[0].name))
            if request is lone:
                requests.append(lone)
            else:
                request.files |= lone.files
                request.folders |= lone.folders
                request.mems.add(name)
                if lone.whole:
                    request.whole.add(name)
        return requests

    def _target(self, request: _Request, nesting: "_Nesting") -> Target:
        workspace = load(request.store, self.storage, self.options, request.mems)
        nested = [loaded.mount for loaded in workspace.loaded if nesting.is_nested(loaded.mount, request.store)]
        workspace.anomalies = workspace.anomalies._replace(nested=nested)
        folders = [*request.folders, os.path.join(workspace.root, ".memstead")]
        prefixes = [os.path.join(folder, "") for folder in folders]
        for mem in workspace.mems:
            if mem.name in request.mems:
                prefixes.append(mem.source.location("" if mem.name in request.whole else ".memstead/"))
        inner_mems = [os.path.join(folder, "") for folder in nesting.inner_mems(request.store)]
        return Target(workspace, [*request.files, *_files_read(workspace)], prefixes, inner_mems)

    def _package_target(self, folder: str) -> Target:
        from memlint.workspace.schemas import Held, Schemas

        tier = packages.tier_of(folder, self.disk)
        held = Held(self.storage.package(folder, tier), validated=tier == "authored")
        workspace = self._without_mems(folder)
        workspace.schemas = Schemas([held])
        return Target(workspace, (), [os.path.join(folder, "")])

    def _unentered_target(self, folder: str, error: OSError) -> Target:
        workspace = self._without_mems(folder)
        workspace.anomalies = WorkspaceAnomalies(unentered=error)
        return Target(workspace, [folder], ())

    def _without_mems(self, folder: str) -> Workspace:
        return Workspace(Store(folder, ()), Folder(folder, self.disk), bare=True)


class _Nesting:
    """Where the mems of different stores lie inside each other. The engine's walk of a mem stops at no other mem."""

    def __init__(self, stores: Sequence[Store], owners: Owners) -> None:
        self._owners = owners
        self._stores_at: dict[str, list[Store]] = {}
        self._folders_below: dict[str, list[str]] = {}
        for store in stores:
            for folder in _mem_folders(store):
                self._stores_at.setdefault(folder, []).append(store)
        for folder in self._stores_at:
            for outer in self._stores_at.keys() & upward(os.path.dirname(folder)):
                self._folders_below.setdefault(outer, []).append(folder)

    def is_in_mem(self, folder: str) -> bool:
        return any(above in self._stores_at for above in upward(folder))

    def inner_mems(self, store: Store) -> set[str]:
        """The folders of other stores' mems that lie inside one of this store's, and hold nothing of it."""
        own = _mem_folders(store)
        below = {inner for folder in own for inner in self._folders_below.get(folder, ())}
        return below.difference(*map(upward, [store.root, *own])) if below else below

    def is_nested(self, mount: Mount, store: Store) -> bool:
        """Whether another store writes to a mem that holds the mount's files, and does not know them as a mem."""
        if not mount.folder:
            return False
        enclosing = self._owners.workspaces_above(store.root)
        for folder in upward(os.path.dirname(mount.folder)):
            if os.path.basename(folder) == ".memstead":
                break
            for other in (*self._stores_at.get(folder, ()), *enclosing):
                if other.root != store.root and self._swallows(other, folder, mount.folder):
                    return True
        return False

    def _swallows(self, store: Store, outer: str, inner: str) -> bool:
        if store.bare:
            return True
        is_written = any(not mount.read_only for mount in self._owners.mounts_at(store, [outer]))
        return is_written and not self._owners.mounts_at(store, [inner])


def _mem_folders(store: Store) -> set[str]:
    return {mount.folder for mount in store.mounts if mount.folder}


def _files_read(workspace: Workspace) -> list[str]:
    """The configs, anchors and schemas. They are checked whichever of the workspace's files were named."""
    files = workspace.schemas.locations() if workspace.schemas else []
    for loaded in workspace.loaded:
        files.append(loaded.mount.file.document.path)
        if loaded.opened.config:
            files.append(loaded.opened.config.document.path)
        if loaded.opened.source:
            files.append(loaded.opened.source.location(ANCHORS))
    return files
