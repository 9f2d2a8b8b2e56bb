"""A workspace's own files, workspace.toml and mounts.json, read into mounts or into the reasons for a refusal."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from memlint.core.findings import Finding, quote
from memlint.data.file import DataFile
from memlint.data.shapes import Keys, Shape
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder
from memlint.workspace import formats
from memlint.workspace.grants import Grants

SETTINGS = ".memstead/workspace.toml"
MOUNTS = ".memstead/state/mounts.json"
CONFIG = ".memstead/config.json"
_REFUSED = "the engine refuses the whole workspace"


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


class Store(NamedTuple):
    """What is known of a workspace before any mem is opened."""

    root: str
    mounts: Sequence[Mount]
    # Whether the one mount is made up, for a mem that has no workspace.
    bare: bool = False
    grants: Grants = Grants({})
    refused: bool = False
    findings: Sequence[Finding] = ()


def read_store(root: str, disk: Disk) -> Store:
    source = Folder(root, disk)
    settings, roster = DataFile.read(source, SETTINGS), DataFile.read(source, MOUNTS)
    refusals = _refusals(settings, formats.WORKSPACE, ["memstead-git-branch-2"], ["memstead-git-branch-1"])
    mounts: list[Mount] = []
    if roster.exists:
        current, legacy = ["memstead-mounts-4", "memstead-mounts-3"], ["memstead-mounts-1", "memstead-mounts-2"]
        if faults := _refusals(roster, formats.MOUNTS, current, legacy):
            refusals += faults
        else:
            mounts = [_mount(root, roster, index, entry) for index, entry in enumerate(roster.value["mounts"])]
            refusals += _duplicates(mounts)
    if refusals:
        return Store(root, (), refused=True, findings=refusals)
    grants = Grants(settings.value)
    return Store(root, mounts, grants=grants, findings=[_invalid_rule(settings, at) for at in grants.invalid_rules])


def bare_store(folder: str, name: str | None, disk: Disk) -> Store:
    config = DataFile.read(Folder(folder, disk), CONFIG, untyped=True)
    return Store(folder, [Mount(name or os.path.basename(folder), "folder", folder, config)], bare=True)


def locate(root: str, path: str) -> str:
    """The absolute form of a path that a workspace file gives. No file's name holds a NUL."""
    return resolve(os.path.join(root, path.replace("\0", "\ufffd")))


def archive_cache() -> str:
    """The folder in which `memstead install` keeps archives."""
    if chosen := os.environ.get("MEMSTEAD_MEM_CACHE"):
        return os.path.abspath(chosen)
    if sys.platform == "win32":
        data = os.environ.get("APPDATA", "")
    elif sys.platform == "darwin":
        data = os.path.expanduser("~/Library/Application Support")
    else:
        data = os.environ.get("XDG_DATA_HOME", "")
    return os.path.join(data if os.path.isabs(data) else os.path.expanduser("~/.local/share"), "memstead", "mems")


def _refusals(file: DataFile, shape: Shape, current: list[str], legacy: list[str]) -> list[Finding]:
    found = file.value.get("format") if isinstance(file.value, dict) else None
    code = "WORKSPACE_STORE_PARSE" if file.is_utf8 else "WORKSPACE_STORE_IO"
    faults = file.refusals(shape, "invalid-workspace", _REFUSED, code=code)
    if not isinstance(found, str) or found in current:
        return faults
    if found in legacy:
        code, problem = "LEGACY_WORKSPACE_LAYOUT", "is retired"
        help = f"create the workspace anew, or bring this file to the format `{current[0]}`"
    else:
        code, problem = "WORKSPACE_STORE_FORMAT_MISMATCH", "is unknown"
        help = f"change it to `{current[0]}`; if a newer engine wrote it, upgrade memlint"
    message = f"{_REFUSED}: the format {quote(found)} {problem}"
    wrong_format = file.finding("invalid-workspace", ("format",), message, help=help, code=code)
    # The engine reads the format of the mounts before their keys, and that of the settings after.
    return [wrong_format] if shape is formats.MOUNTS else [wrong_format, *faults]


def _mount(root: str, file: DataFile, index: int, entry: Mapping[str, Any]) -> Mount:
    name, storage = entry["mem"], entry["storage"]
    kind = storage["type"]
    if kind == "cached-archive":
        path = locate(archive_cache(), storage["file"])
    else:
        path = "" if kind == "in-memory" else locate(root, storage["gitdir" if kind == "git-branch" else "path"])
    if kind == "archive" and not os.path.exists(path):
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


def _duplicates(mounts: Sequence[Mount]) -> Iterator[Finding]:
    firsts: dict[str, Mount] = {}
    for mount in mounts:
        first = firsts.setdefault(mount.name, mount)
        if first is not mount:
            yield mount.file.finding(
                "invalid-workspace",
                (*mount.keys, "mem"),
                f"{_REFUSED}: two mounts are named {quote(mount.name)}",
                help="rename or remove one",
                code="DUPLICATE_MEM",
                related=[first.file.document.related(first.file.span((*first.keys, "mem")), "the first is here")],
            )


def _invalid_rule(settings: DataFile, index: int) -> Finding:
    pattern = settings.value["mem_management"]["create"][index]["pattern"]
    return settings.finding(
        "invalid-workspace",
        ("mem_management", "create", index, "pattern"),
        f"the engine ignores every create rule and the links they grant: {quote(pattern)} is not a glob",
        help="close each `[` and `{`, or escape it with `\\`",
        severity="warning",
    )
