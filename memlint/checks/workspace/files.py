"""The rules for a workspace's own files, and for the configs and anchors of its mems."""

import os
from collections.abc import Iterator

from memlint.checks.workspace.errors import refusal
from memlint.core.document import Document
from memlint.core.findings import Fault, Place, Related, quote
from memlint.core.paths import relative
from memlint.sources.folder import Folder
from memlint.workspace.mems import LoadedMount
from memlint.workspace.model import Workspace
from memlint.workspace.store import MEM_REPO, MOUNTS, Store


def invalid_workspace(workspace: Workspace) -> Iterator[Fault]:
    for error in workspace.store.errors:
        yield refusal(error, "the engine refuses the whole workspace")
    yield from _invalid_patterns(workspace.store)
    yield from _misplaced(workspace)
    for loaded in workspace.loaded:
        yield from _in_mem(loaded)


def legacy_read_mems(workspace: Workspace) -> Iterator[Fault]:
    hosts = workspace.anomalies.read_mem_hosts
    if hosts and (config := hosts[0].opened.config):
        yield config.document.fault(
            config.span(("readMems",)),
            "when the engine next starts, it will move `readMems` into mounts.json and rewrite both files",
            help="run `memstead health` once, and commit what it changes",
            code="READ_MEMS_MIGRATED_TO_MOUNTS",
            details={"mems": workspace.anomalies.read_mems, "from_host_mems": [host.mount.name for host in hosts]},
            stake="\n".join(workspace.anomalies.read_mems),
        )


def unignored_mem_repo(workspace: Workspace) -> Iterator[Fault]:
    if not (outer := workspace.anomalies.unignoring_repository):
        return
    assert isinstance(workspace.source, Folder)
    mount = next((mount for mount in workspace.mounts if mount.storage == "git-branch"), workspace.mounts[0])
    line = relative(os.path.join(workspace.root, MEM_REPO), outer) + "/"
    ignore_file = os.path.join(outer, ".gitignore")
    where = Related(Place(ignore_file, 1, 1, 1, 1), "add it here")
    yield mount.file.document.fault(
        mount.file.span((*mount.keys, "storage", "gitdir")),
        "the repository around this workspace does not ignore `mem-repo`, so `git add` records it as a submodule",
        help=f"add the line {quote(line, 200)} to the `.gitignore` at the top of that repository",
        code="OUTER_REPO_NOT_IGNORING_MEM_REPO",
        details={"outer_repo_root": outer, "workspace_root": workspace.root},
        related=[where] if workspace.source.disk.is_file(ignore_file) else [],
        stake=MEM_REPO,
    )


def _invalid_patterns(store: Store) -> Iterator[Fault]:
    for index in store.grants.invalid_rules:
        assert store.settings
        pattern = store.settings.value["mem_management"]["create"][index]["pattern"]
        yield store.settings.document.fault(
            store.settings.span(("mem_management", "create", index, "pattern")),
            f"{quote(pattern)} is not a valid glob, so the engine ignores all create rules and the links they grant",
            help="close each `[` and `{`, or escape it with `\\`",
            severity="warning",
        )


def _misplaced(workspace: Workspace) -> Iterator[Fault]:
    """The faults of a workspace whose files are sound, but whose mems cannot be found or are not its own."""
    anomalies, settings = workspace.anomalies, workspace.store.settings
    if anomalies.unentered:
        yield Document(workspace.root, "").fault(
            (0, 0),
            f"memlint cannot look for mems in this folder ({(anomalies.unentered.strerror or '').lower()})",
            help="make the folder readable, or list it in `.gitignore` or in the `exclude` setting",
        )
    if anomalies.has_no_mounts and settings:
        yield settings.document.fault(
            settings.span(("format",)),
            f"this workspace mounts no mems, so the engine reads nothing: `{MOUNTS}` is missing or lists none",
            help="restore that file, or add a mem with `memstead mem init`",
        )
    for mount in anomalies.nested:
        yield mount.fault(
            f"the mem {quote(mount.name)} lies inside another mem, which loads these files as its own, "
            "and may drop their text when it rewrites them",
            help="move this folder out of the other mem's folder",
        )


def _in_mem(loaded: LoadedMount) -> Iterator[Fault]:
    mount, anomalies = loaded.mount, loaded.anomalies
    # A discarded config that held the only pin keeps the mem from loading, which `unloadable-mem` reports.
    if not anomalies.unpinned:
        severity = "warning" if mount.read_only else None
        for error in anomalies.config_errors:
            yield refusal(error, "the engine silently ignores this whole config", severity=severity)
    for error in anomalies.anchors_errors:
        yield refusal(error, "the engine cannot read any of this mem's anchors", details={"mem": mount.name})
    for key in anomalies.retired_keys:
        yield mount.file.document.fault(
            mount.file.span((key,)),
            f"the key `{key}` is no longer supported, so the engine can open this mem only through a workspace",
            help=f"remove `{key}`",
            severity="warning",
        )
