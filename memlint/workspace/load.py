"""Loads a workspace: every mount, its schema, and the findings that concern the workspace as a whole."""

import os
from collections.abc import Container, Iterator, Sequence

from memlint.core import limits
from memlint.core.findings import Finding, Place, Related, quote
from memlint.core.paths import relative, repository_root
from memlint.sources.folder import Folder
from memlint.workspace.catalogue import Catalogue
from memlint.workspace.mems import Loading
from memlint.workspace.model import SKIPPED, UNLOADABLE, LoadOptions, Mem, Workspace
from memlint.workspace.storage import Storage
from memlint.workspace.store import Mount, Store, archive_cache, locate


def load(store: Store, storage: Storage, options: LoadOptions, asked: Container[str] = ()) -> Workspace:
    """`options.schema` replaces the pins of the writable mems that are named in `asked`."""
    source = Folder(store.root, storage.disk)
    if store.refused:
        return Workspace(store.root, (), {}, False, store.findings, source)
    catalogue = Catalogue(store, storage, options.schema_paths)
    chosen = catalogue.choose(options.schema) if options.schema else None
    loadings = [Loading(mount, catalogue) for mount in store.mounts if mount.name not in options.skip_mems]
    legacy_mounts, notes = _legacy_read_mems(loadings, store)
    loadings += [Loading(mount, catalogue) for mount in legacy_mounts if mount.name not in options.skip_mems]
    absent = {mount.name: SKIPPED for mount in (*store.mounts, *legacy_mounts) if mount.name in options.skip_mems}
    mems = []
    for loading in loadings:
        mount, opened = loading.mount, loading.opened
        loading.load(chosen if mount.name in asked and not mount.read_only else None)
        if loading.resolved and opened.source:
            grants = store.grants.of(mount.name)
            mems.append(Mem(mount.name, opened.source, opened.paths, loading.resolved.schema, mount.read_only, grants))
        else:
            absent[mount.name] = UNLOADABLE
    findings = [*store.findings, *notes, *(finding for loading in loadings for finding in loading.findings)]
    findings += _unignored_mem_repo(store, storage)
    covered: frozenset[str] = frozenset()
    if catalogue.installed or catalogue.registry or any(map(_has_package, loadings)):
        from memlint.workspace.schemas import review

        about_schemas, covered = review(catalogue, loadings)
        findings += about_schemas
    return Workspace(store.root, mems, absent, store.bare, findings, source, packages=covered)


def _has_package(loading: Loading) -> bool:
    return bool(loading.blamed or (loading.resolved and loading.resolved.located))


def _legacy_read_mems(loadings: Sequence[Loading], store: Store) -> tuple[list[Mount], list[Finding]]:
    """The mounts that the engine adds for the `readMems` of old configs, and the note that says so."""
    mounts = {mount.name: mount for mount in store.mounts}
    added: list[Mount] = []
    seen: set[str] = set()
    migrated: dict[str, None] = {}
    hosts: dict[str, Loading] = {}
    for loading in loadings:
        config = loading.opened.config
        if not config or store.bare:
            continue
        for name, entry in sorted(loading.config.get("readMems", {}).items()):
            stem = name if entry.get("cacheKey") is None else f"{name}-{entry['cacheKey']}"
            if name not in mounts and os.path.isfile(path := locate(archive_cache(), f"{stem}.mem")):
                mounts[name] = Mount(name, "cached-archive", path, config, ("readMems", name), read_only=True)
                added.append(mounts[name])
            # The engine takes a name that an earlier config gave for migrated, even if its archive is missing.
            if name in mounts or name in seen:
                hosts[loading.mount.name] = loading
                if name not in mounts or mounts[name].read_only:
                    migrated[name] = None
            seen.add(name)
    config = next((loading.opened.config for loading in hosts.values()), None)
    if not config or not migrated:
        return added, []
    note = config.finding(
        "legacy-read-mems",
        ("readMems",),
        "the engine's next start moves `readMems` into mounts.json, and rewrites both files",
        help="run `memstead health` once, and commit what it changes",
        code="READ_MEMS_MIGRATED_TO_MOUNTS",
        details={"mems": list(migrated), "from_host_mems": list(hosts)},
    )
    return added, [note]


def _unignored_mem_repo(store: Store, storage: Storage) -> Iterator[Finding]:
    if store.bare or not store.mounts or not os.path.isdir(os.path.join(store.root, "mem-repo", ".git")):
        return
    outer = repository_root(os.path.dirname(store.root))
    if outer is None:
        return
    line = relative(os.path.join(store.root, "mem-repo"), outer)
    ignore_file = os.path.join(outer, ".gitignore")
    try:
        lines = storage.disk.read(ignore_file, limits.WORKSPACE_FILE_BYTES).decode().split("\n")
    except (OSError, UnicodeDecodeError):
        lines = []
    matches = [rule for rule in map(str.strip, lines) if rule.removeprefix("!").strip("/ ") in ("mem-repo", line)]
    if not matches or matches[-1].startswith("!"):
        mount = next((mount for mount in store.mounts if mount.storage == "git-branch"), store.mounts[0])
        yield mount.file.finding(
            "unignored-mem-repo",
            (*mount.keys, "storage", "gitdir"),
            "the repository around this workspace does not ignore `mem-repo`, so `git add` records it as a submodule",
            help=f"add the line {quote(line + '/', 200)} to the `.gitignore` at the top of that repository",
            code="OUTER_REPO_NOT_IGNORING_MEM_REPO",
            details={"outer_repo_root": outer, "workspace_root": store.root},
            related=[Related(Place(ignore_file, 1, 1, 1, 1), "add it here")] if lines else [],
        )
