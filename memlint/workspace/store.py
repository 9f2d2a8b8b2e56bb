"""A workspace's own files, workspace.toml and mounts.json, read into mounts or into the reasons for a refusal.

The engine's side is `parse_workspace_settings` and `parse_mounts_text` in its workspace_store.rs.
"""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from memlint.core import limits
from memlint.core.document import Document
from memlint.core.findings import Fault, Span, quote
from memlint.data.file import DataFile
from memlint.data.shapes import Keys, Shape
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder
from memlint.workspace import formats
from memlint.workspace.grants import Grants

SETTINGS = ".memstead/workspace.toml"
MOUNTS = ".memstead/state/mounts.json"
CONFIG = ".memstead/config.json"
MEM_REPO = "mem-repo"
# The formats that the engine reads, the newest first, and those that it has retired.
_SETTINGS_FORMATS = ["memstead-git-branch-2"], ["memstead-git-branch-1"]
_MOUNTS_FORMATS = ["memstead-mounts-4", "memstead-mounts-3"], ["memstead-mounts-1", "memstead-mounts-2"]


class LoadError(NamedTuple):
    """One reason why the engine uses none of a file."""

    document: Document
    span: Span
    problem: str
    help: str
    # The engine's name for the failure, where it has one.
    code: str | None
    content: bytes
    # The earlier place that this one clashes with.
    first: Span | None = None
    # Whether it is memlint, and perhaps not the engine, that will not read the file.
    over_limit: bool = False


class Mount(NamedTuple):
    name: str
    # One of the storage types of mounts.json.
    storage: str
    # The folder, archive or git directory.
    path: str
    # The file that declares the mount, and the way to it there.
    file: DataFile
    keys: Keys = ()
    branch: str = ""
    pin: str | None = None
    migration_target: str | None = None
    read_only: bool = False
    lazy: bool = False
    # The work tree that stands in for a branch's tip.
    checkout: str | None = None

    @property
    def folder(self) -> str | None:
        """Where the mem's files are on disk, if they are."""
        return self.path if self.storage == "folder" else self.checkout

    @property
    def ref(self) -> str:
        return self.branch if self.branch.startswith("refs/") else f"refs/heads/{self.branch}"

    @property
    def declared_name(self) -> str:
        """Empty for a bare mem, whose name depends on where it was checked out."""
        return self.name if self.keys else ""

    def storage_keys(self, in_repository: str = "branch") -> Keys:
        """The way to the value that says where the mem is. For a branch, that is the key `in_repository`."""
        if self.keys[:1] != ("mounts",):
            return self.keys
        declared = self.file.value["mounts"][self.keys[1]]["storage"]["type"]
        key = {"git-branch": in_repository, "cached-archive": "file"}.get(declared, "path")
        return *self.keys, "storage", key

    def fault(self, message: str, **rest: Any) -> Fault:
        """For a rule about the mount: a fault at that value. The value is not at stake, as it may be absolute."""
        rest.setdefault("stake", self.declared_name)
        return self.file.document.fault(self.file.span(self.storage_keys()), message, **rest)


class Store(NamedTuple):
    """What is known of a workspace before any mem is opened."""

    root: str
    mounts: Sequence[Mount]
    # Whether the one mount is made up, for a mem that has no workspace.
    bare: bool = False
    grants: Grants = Grants({})
    # The workspace.toml, once it is accepted.
    settings: DataFile | None = None
    # Why the engine refuses the workspace, which then has no mounts.
    errors: Sequence[LoadError] = ()


def read_store(root: str, disk: Disk) -> Store:
    source = Folder(root, disk)
    settings, roster = DataFile.read(source, SETTINGS), DataFile.read(source, MOUNTS)
    errors = _format_errors(settings, *_SETTINGS_FORMATS) + _store_errors(settings, formats.WORKSPACE)
    mounts: list[Mount] = []
    if roster.exists:
        # The engine reads the format of the mounts before their keys, and that of the settings after.
        roster_errors = _format_errors(roster, *_MOUNTS_FORMATS) or _store_errors(roster, formats.MOUNTS)
        if not roster_errors:
            mounts = [_mount(root, roster, index, entry, disk) for index, entry in enumerate(roster.value["mounts"])]
        errors += [*roster_errors, *_duplicates(mounts)]
    errors = errors or _too_many_patterns(settings, mounts)
    if errors:
        return Store(root, (), errors=errors)
    return Store(root, mounts, grants=Grants(settings.value), settings=settings)


def load_errors(file: DataFile, shape: Shape, code: str | None = None) -> list[LoadError]:
    errors = file.errors(shape)
    return [LoadError(file.document, *error, code, file.content, over_limit=file.is_over_limit) for error in errors]


def bare_store(folder: str, name: str | None, disk: Disk) -> Store:
    config = DataFile.read(Folder(folder, disk), CONFIG, untyped=True)
    return Store(folder, [Mount(name or os.path.basename(folder), "folder", folder, config)], bare=True)


def locate(root: str, path: str) -> str:
    """The absolute form of a path that a workspace file gives. No file's name holds a NUL."""
    return resolve(os.path.join(root, path.replace("\0", "\ufffd")))


def archive_cache() -> str:
    """The folder in which `memstead install` keeps archives (`mem_cache_dir` in the engine's mem_cache.rs)."""
    if chosen := os.environ.get("MEMSTEAD_MEM_CACHE"):
        return os.path.abspath(chosen)
    if sys.platform == "win32":
        data = os.environ.get("APPDATA", "")
    elif sys.platform == "darwin":
        data = os.path.expanduser("~/Library/Application Support")
    else:
        data = os.environ.get("XDG_DATA_HOME", "")
    return os.path.join(data if os.path.isabs(data) else os.path.expanduser("~/.local/share"), "memstead", "mems")


def _store_errors(file: DataFile, shape: Shape) -> list[LoadError]:
    return load_errors(file, shape, "WORKSPACE_STORE_PARSE" if file.is_utf8 else "WORKSPACE_STORE_IO")


def _format_errors(file: DataFile, current: list[str], retired: list[str]) -> list[LoadError]:
    found = file.value.get("format") if isinstance(file.value, dict) else None
    if not isinstance(found, str) or found in current:
        return []
    if found in retired:
        code, problem = "LEGACY_WORKSPACE_LAYOUT", f"the format {quote(found)} is no longer supported"
        help = f"create the workspace again with this engine, or rewrite this file in the format `{current[0]}`"
    else:
        code, problem = "WORKSPACE_STORE_FORMAT_MISMATCH", f"the format {quote(found)} is unknown"
        help = f"change it to `{current[0]}`; if a newer engine wrote it, upgrade memlint"
    return [LoadError(file.document, file.span(("format",)), problem, help, code, file.content)]


def _mount(root: str, file: DataFile, index: int, entry: Mapping[str, Any], disk: Disk) -> Mount:
    name, storage = entry["mem"], entry["storage"]
    kind = storage["type"]
    if kind == "cached-archive":
        path = locate(archive_cache(), storage["file"])
    elif kind == "in-memory":
        path = ""
    else:
        path = locate(root, storage["gitdir" if kind == "git-branch" else "path"])
    # An installed archive that was mounted by its path is sought in this machine's cache (`installed_archive_file`).
    if kind == "archive" and not disk.is_file(path):
        file_name = os.path.basename(path)
        if re.fullmatch(rf"{re.escape(name)}-[0-9a-f]{{16}}\.mem", file_name):
            kind, path = "cached-archive", locate(archive_cache(), file_name)
    return Mount(
        name,
        kind,
        path,
        file,
        ("mounts", index),
        branch=storage["branch"] if kind == "git-branch" else "",
        pin=(entry.get("schema") or "").strip() or None,
        migration_target=(entry.get("migration_target") or "").strip() or None,
        read_only=entry["capability"] == "read-only",
        lazy=entry["lifecycle"] == "lazy",
    )


def _duplicates(mounts: Sequence[Mount]) -> Iterator[LoadError]:
    firsts: dict[str, Mount] = {}
    for mount in mounts:
        first, file = firsts.setdefault(mount.name, mount), mount.file
        if first is not mount:
            span, first_span = file.span((*mount.keys, "mem")), file.span((*first.keys, "mem"))
            problem, help = f"two mounts are named {quote(mount.name)}", "rename or remove one of them"
            yield LoadError(file.document, span, problem, help, "DUPLICATE_MEM", mount.name.encode(), first_span)


def _too_many_patterns(settings: DataFile, mounts: Sequence[Mount]) -> list[LoadError]:
    """Every mem's name is matched against the patterns, so the work grows with their product."""
    rules = settings.value.get("mem_management", {}).get("create", [])
    steps = sum(len(rule["pattern"]) + 1 for rule in rules) * sum(len(mount.name) + 1 for mount in mounts)
    if steps <= limits.GRANT_STEPS:
        return []
    problem = "these create rules are too many for memlint to match against the name of every mem"
    span = settings.span(("mem_management", "create"))
    help = "use fewer or shorter patterns"
    return [LoadError(settings.document, span, problem, help, None, settings.content, over_limit=True)]
