"""Opens the storage behind a mount. Each folder is listed once and each repository asked once, whoever needs them."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memlint.core import limits
from memlint.core.findings import quote
from memlint.data.file import DataFile
from memlint.errors import UsageError
from memlint.sources.disk import Disk
from memlint.sources.folder import Folder
from memlint.sources.source import Source
from memlint.workspace.packages import Located, load_folder
from memlint.workspace.store import CONFIG, Mount

if TYPE_CHECKING:
    from memlint.schema.resolve import Tier
    from memlint.sources.git import Branch, Repository

# The branch on which the engine keeps the configs and schemas of a mem-repo.
REGISTRY = "__MEMSTEAD"
_SHA1_DIGITS = 40


class Quarantine(NamedTuple):
    """Why a mount gives no mem."""

    code: str
    problem: str
    help: str
    # Set where the engine only warns, and keeps the mem mounted (`unbacked_mount_warning` in boot.rs).
    reason: str | None = None
    # The broken package for which the pin does not resolve.
    package: Located | None = None


class Opened(NamedTuple):
    source: Source | None
    paths: Sequence[str] = ()
    config: DataFile | None = None
    # The files of an archive's schema package, which this mount alone may use.
    embedded: Sequence[str] = ()
    quarantine: Quarantine | None = None


class Storage:
    def __init__(self, disk: Disk, *, lists_entities: bool = True) -> None:
        self.disk = disk
        self._lists_entities = lists_entities
        self._listings: dict[str, tuple[Folder, list[str]]] = {}
        self._repositories: dict[str, Repository] = {}
        self._registries: dict[tuple[str, bool], Branch | None] = {}
        self._packages: dict[tuple[str, Tier], Located] = {}

    def listing(self, root: str) -> tuple[Folder, list[str]]:
        if root not in self._listings:
            folder = Folder(root, self.disk)
            self._listings[root] = folder, folder.entity_paths() if self._lists_entities else []
        return self._listings[root]

    def package(self, folder: str, tier: "Tier") -> Located:
        if (folder, tier) not in self._packages:
            self._packages[folder, tier] = load_folder(folder, self.disk, tier)
        return self._packages[folder, tier]

    def repository(self, gitdir: str) -> "Repository":
        from memlint.sources.git import Repository

        return self._repositories.setdefault(gitdir, Repository(gitdir))

    def registry(self, gitdir: str, *, remote: bool = False) -> "Branch | None":
        """The registry branch, or GitError. The engine never reads a `remote` one, but a clone has no other."""
        if (gitdir, remote) not in self._registries:
            repository = self.repository(gitdir)
            refs = [f"refs/heads/{REGISTRY}", *(tracking_refs(repository, REGISTRY) if remote else ())]
            self._registries[gitdir, remote] = next(filter(None, map(repository.branch, refs)), None)
        return self._registries[gitdir, remote]

    def open(self, mount: Mount, bare: bool) -> Opened:
        if mount.storage == "folder":
            return self._open_folder(mount)
        if mount.storage == "in-memory":
            return Opened(Folder(os.devnull, self.disk))
        if mount.storage != "git-branch":
            return self._open_archive(mount)
        if not os.path.exists(mount.path):
            problem = f"the repository {_written(mount, 'gitdir')} does not exist"
            return Opened(None, quarantine=Quarantine("MEM_ERROR", problem, "clone the mem-repo there"))
        try:
            return self._open_branch(mount, bare)
        except UsageError as error:
            problem = f"its repository cannot be read ({error})"
            return Opened(
                None, quarantine=Quarantine("MEM_ERROR", problem, "run `git fsck` in the mem-repo to see what is wrong")
            )

    def _open_folder(self, mount: Mount) -> Opened:
        if not self.disk.is_folder(mount.path):
            problem = f"the folder {_written(mount, 'path')} does not exist"
            reason = "missing_path" if mount.lazy else None
            return Opened(
                None, quarantine=Quarantine("MOUNT_UNBACKED", problem, "restore it or correct the path", reason)
            )
        folder, paths = self.listing(mount.path)
        return Opened(folder, paths, DataFile.read(folder, CONFIG, untyped=True))

    def _open_branch(self, mount: Mount, bare: bool) -> Opened:
        repository = self.repository(mount.path)
        if unsupported := _unsupported_format(repository, bare):
            return Opened(None, quarantine=unsupported)
        name = mount.ref.removeprefix("refs/heads/")
        registry = self.registry(mount.path, remote=bare)
        config = DataFile.read(registry, f"mems/{name}/config.json", untyped=True) if registry else None
        source: Source | None
        if mount.checkout:
            from memlint.sources.checkout import Checkout

            source = Checkout(mount.checkout, self.disk)
        else:
            source = repository.branch(mount.ref)
        if source:
            return Opened(source, source.entity_paths(), config)
        help = "fetch the branch, or correct its name here"
        if tracking_refs(repository, name):
            help = f"the engine ignores remote branches: run `git fetch origin {name}:{name}` in the mem-repo"
        missing = Quarantine("MOUNT_UNBACKED", f"the branch {quote(mount.branch)} does not exist", help, "missing_ref")
        return Opened(None, config=config, quarantine=missing)

    def _open_archive(self, mount: Mount) -> Opened:
        name = quote(os.path.basename(mount.path))
        if not self.disk.is_file(mount.path):
            if mount.storage == "cached-archive":
                help = "run `memstead install` on the archive"
                return Opened(
                    None, quarantine=Quarantine("ARCHIVE_NOT_INSTALLED", f"{name} is not installed here", help)
                )
            problem = f"the archive {name} does not exist"
            return Opened(None, quarantine=Quarantine("MOUNT_UNBACKED", problem, "restore it or correct the path"))
        from memlint.sources.archive import SCHEMA, Archive

        try:
            archive = Archive(mount.path, self.disk, limits.MOUNTED_ARCHIVE_ZIPPED_BYTES)
        except OSError as error:
            problem = f"{name} cannot be read ({error.strerror})"
            return Opened(None, quarantine=Quarantine("MEM_ERROR", problem, "make the file readable"))
        config = DataFile.read(archive, CONFIG, untyped=True)
        embedded = [path for path in archive.members if path.startswith(SCHEMA)]
        flaw = next((flaw for flaw in archive.flaws if flaw.fatal), None)
        quarantine = Quarantine("MEM_ERROR", f"{name} cannot be opened: {flaw.problem}", flaw.help) if flaw else None
        return Opened(archive, archive.entity_paths(), config, embedded, quarantine)


def _unsupported_format(repository: "Repository", is_clone: bool) -> Quarantine | None:
    """git reads these, and the engine's git library does not. How a mere clone keeps its refs does not matter."""
    if any(len(tip) > _SHA1_DIGITS for tip in repository.refs.values()):
        problem = "its repository names objects by SHA-256, and the engine opens only those that use SHA-1"
        help = "pipe `git fast-export --all` into `git fast-import` in a new `git init --object-format=sha1`"
        return Quarantine("MEM_ERROR", problem, help)
    if not is_clone and os.path.isdir(os.path.join(repository.gitdir, "reftable")):
        problem = "its repository keeps its branches in a reftable, which the engine cannot open"
        return Quarantine("MEM_ERROR", problem, "run `git refs migrate --ref-format=files` in the mem-repo")
    return None


def tracking_refs(repository: "Repository", branch: str) -> list[str]:
    """The remote-tracking refs of a branch, those of `origin` first."""
    refs = [ref for ref in repository.refs if ref.startswith("refs/remotes/") and ref.split("/", 3)[-1] == branch]
    return sorted(refs, key=lambda ref: not ref.startswith("refs/remotes/origin/"))


def _written(mount: Mount, key: str) -> str:
    """A path as the mount spells it."""
    return quote(mount.file.value["mounts"][mount.keys[-1]]["storage"][key] if mount.keys else mount.path)
