"""Recognises a checkout, worktree or clone of a mem's branch, which holds no config of its own."""

import os
from contextlib import suppress

from memlint.data.file import DataFile
from memlint.sources.disk import resolve
from memlint.sources.git import GitError, Repository
from memlint.workspace.model import LoadOptions
from memlint.workspace.storage import Storage, tracking_refs
from memlint.workspace.store import SETTINGS, Mount, Store, read_store


def checkout_store(top: str, storage: Storage, options: LoadOptions) -> Store | None:
    """The store in which the work tree at `top` stands in for its branch, if that is a mem's."""
    checkout = Repository(os.path.join(top, ".git"))
    try:
        gitdir = resolve(os.path.join(top, checkout.run("rev-parse", "--git-common-dir").rstrip("\n")))
        registry = storage.registry(gitdir, remote=True)
    except GitError:
        return None
    if not registry:
        return None
    configs = (path for path in registry.blobs if path.startswith("mems/") and path.endswith("/config.json"))
    mems = [path.removeprefix("mems/").removesuffix("/config.json") for path in configs]
    branch = _branch(checkout, storage.repository(gitdir), mems, options.mem_name)
    if branch is None:
        return None
    if store := _mounting_store(gitdir, branch, top, storage):
        return store
    config = DataFile.read(registry, f"mems/{branch}/config.json", untyped=True)
    mount = Mount(options.mem_name or branch, "git-branch", gitdir, config, branch=branch, checkout=top)
    return Store(top, [mount], bare=True)


def _branch(checkout: Repository, repository: Repository, mems: list[str], named: str | None) -> str | None:
    """The mem whose branch is checked out. A topic branch or a detached head belongs to the mem it grew from."""
    with suppress(GitError):
        head = checkout.run("symbolic-ref", "--quiet", "HEAD").strip().removeprefix("refs/heads/")
        if head in mems:
            return head
    if named in mems:
        return named
    # Each mem's branch is an orphan, so only a mem and its forks share history with the head.
    distances = {}
    for mem in mems:
        for ref in [f"refs/heads/{mem}", *tracking_refs(repository, mem)]:
            with suppress(GitError, KeyError):
                base = checkout.run("merge-base", repository.refs[ref], "HEAD").strip()
                distances[mem] = int(checkout.run("rev-list", "--count", f"{base}..HEAD"))
                break
    return min(distances, key=distances.__getitem__, default=None)


def _mounting_store(gitdir: str, branch: str, top: str, storage: Storage) -> Store | None:
    root = os.path.dirname(os.path.dirname(gitdir))
    if not storage.disk.is_file(os.path.join(root, *SETTINGS.split("/"))):
        return None
    store = read_store(root, storage.disk)
    mounts = [
        mount._replace(checkout=top) if (mount.path, mount.ref) == (gitdir, f"refs/heads/{branch}") else mount
        for mount in store.mounts
    ]
    if store.errors or any(mount.checkout for mount in mounts):
        return store._replace(mounts=mounts)
    return None
