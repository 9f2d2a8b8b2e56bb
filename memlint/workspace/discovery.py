"""From the paths that the user names to the workspaces to load, and the part of each that was asked about."""

import os
from collections.abc import Iterable, Sequence

from memlint.core.findings import quote
from memlint.core.paths import upward, within
from memlint.errors import UsageError
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder
from memlint.workspace import packages
from memlint.workspace.load import load
from memlint.workspace.model import LoadOptions, Target, Workspace
from memlint.workspace.owners import Owners
from memlint.workspace.search import Search
from memlint.workspace.storage import Storage
from memlint.workspace.store import MOUNTS, Store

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
        names = {
            mount.name for mount in self.store.mounts if everything or within(mount.checkout or mount.path, folder)
        }
        self.whole |= names
        self.mems |= names


class _Discovery:
    def __init__(self, disk: Disk, options: LoadOptions) -> None:
        self.disk = disk
        self.options = options
        self.storage = Storage(disk)
        self.owners = Owners(self.storage, options)
        self.requests: dict[int, _Request] = {}
        # Dictionaries keep the order in which these were named.
        self.packages: dict[str, None] = {}
        self.archives: dict[str, None] = {}
        self.loose_files: list[str] = []
        self._resolved_folders: dict[str, str] = {}

    def add(self, path: str) -> None:
        if "\0" in path:
            raise UsageError(f"no such file or folder: {quote(path, 200)}")
        # `..` after a symlink leads elsewhere than it seems to.
        written = resolve(path) if ".." in path.replace(os.sep, "/").split("/") else os.path.abspath(path)
        if os.path.isdir(written):
            self._add_folder(written, path)
            return
        file = self._resolve_file(written)
        if file in self.disk.overlay or os.path.lexists(written):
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
        return os.path.join(self._resolved_folders[folder], name)

    def _add_file(self, written_folder: str, file: str) -> None:
        folder, name = os.path.split(file)
        own = f"{os.sep}.memstead{os.sep}" in file
        if name.endswith(".mem"):
            self.archives[file] = None
        elif (own or name.endswith(".md")) and (owner := self.owners.of(written_folder)):
            if own or name != "README.md" or any(mount.checkout for mount in owner.mounts):
                request = self._request(owner.store)
                request.files.add(file)
                request.mems.update(mount.name for mount in owner.mounts)
        elif name.endswith(".md") and name != "README.md":
            self.loose_files.append(file)
        elif name.endswith(".yaml") and (name == packages.MANIFEST or os.path.basename(folder) == "types"):
            package = folder if name == packages.MANIFEST else os.path.dirname(folder)
            if package not in self.packages and packages.is_package(package, self.disk):
                self.packages[package] = None

    def _add_folder(self, written: str, shown: str) -> None:
        folder = resolve(written)
        root = self.owners.workspace(folder)
        if root and not root.mounts and not root.refused:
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
        elif not found and not found_packages:
            if not packages.has_manifest(folder, self.disk):
                raise UsageError(
                    f"no mem or schema package at, above or below {quote(shown, 200)}; "
                    "to check a plain folder of markdown, name a schema with `--schema`"
                )
            found_packages.append(folder)
        self.packages.update(dict.fromkeys(found_packages))

    def _search(self, top: str, stores: list[Store]) -> list[str]:
        """Add the workspaces and bare mems below a folder to `stores`, and return the schema packages there."""
        found_packages: list[str] = []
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
            if store and (store.mounts or store.refused) and not any(store is other for other in stores):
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

        Search(top, self.disk, passed_over).run(visit, listed)
        return found_packages

    def _request(self, store: Store) -> _Request:
        if id(store) not in self.requests:
            self.requests[id(store)] = _Request(store)
        return self.requests[id(store)]

    def targets(self) -> list[Target]:
        self._adopt_loose_files()
        requests = self._merged_requests()
        folders = {mount.folder for request in requests for mount in request.store.mounts if mount.folder}
        targets = [self._target(request, folders) for request in requests]
        covered = {folder for target in targets for folder in target.workspace.packages}
        targets += [self._package_target(folder) for folder in self.packages if folder not in covered]
        if self.archives:
            from memlint.workspace.install import archive_target

            home = next(iter(self.owners.workspaces_above(resolve(os.getcwd()))), None)
            targets += [archive_target(path, home, self.storage, self.options) for path in self.archives]
        return targets

    def _adopt_loose_files(self) -> None:
        """With `--schema`, named files of no mem are checked as part of the folder that holds them all."""
        if not self.options.schema:
            return
        plain = [request.store.root for request in self.requests.values() if request.store.bare]
        if files := [file for file in self.loose_files if not any(within(file, root) for root in plain)]:
            request = self._request(self.owners.plain_mem(os.path.commonpath(list(map(os.path.dirname, files)))))
            request.files.update(files)
            request.mems.add(request.store.mounts[0].name)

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
                request.whole |= {name} if lone.whole else set()
                request.mems.add(name)
        return requests

    def _target(self, request: _Request, folders: set[str]) -> Target:
        workspace = load(request.store, self.storage, self.options, request.mems)
        prefixes = [
            os.path.join(folder, "") for folder in (*request.folders, os.path.join(workspace.root, ".memstead"))
        ]
        for mem in workspace.mems:
            if mem.name in request.mems:
                prefixes.append(mem.source.location("" if mem.name in request.whole else ".memstead/"))
        own = {mount.folder for mount in request.store.mounts if mount.folder}
        ceded = [os.path.join(folder, "") for folder in folders - own if _encloses_only(own, folder, workspace.root)]
        files = request.files | {finding.place.path for finding in workspace.findings}
        return Target(workspace, frozenset(files), tuple(prefixes), tuple(ceded))

    def _package_target(self, folder: str) -> Target:
        findings = packages.load_standalone(folder, self.disk, "validate").package.findings
        workspace = Workspace(folder, (), {}, True, findings, Folder(folder, self.disk), packages=frozenset([folder]))
        return Target(workspace, frozenset(), (os.path.join(folder, ""),))


def _encloses_only(own: set[str], folder: str, root: str) -> bool:
    """Whether another store's mem lies inside one of ours, and holds nothing of ours."""
    return any(within(folder, other) for other in own) and not any(within(other, folder) for other in (*own, root))
