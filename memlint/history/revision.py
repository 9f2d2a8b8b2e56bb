"""A repository's files as a git revision had them."""

import os
import re
from contextlib import suppress

from memlint.core.findings import quote
from memlint.core.paths import repository_root
from memlint.errors import UsageError
from memlint.history.worktree import READABLE, WorkTree
from memlint.sources.boundary import container_of
from memlint.sources.disk import Disk, StoredFile
from memlint.sources.git import GitError, parse_tree

# An entry of `git ls-files -z --stage --debug`: its blob and name, then what git saw of the file when it last read it.
_INDEX_ENTRY = r"\d+ (\w+) 0\t([^\0]*)\0 +ctime: (\d+):(\d+)\n +mtime: (\d+):(\d+)\n.*\n.*\n +size: (\d+)"


class Revision:
    def __init__(self, name: str, root: str) -> None:
        """`root` is a folder of the repository."""
        top = repository_root(root)
        if not top:
            raise UsageError(f"the revision {quote(name)} needs a git repository, and {root} is not in one")
        self._tree = WorkTree(top)
        command = ("ls-tree", "-r", "-z", "--full-tree", self._commit(name))
        blobs = parse_tree(self._tree.run(*command, may_fetch=True))
        self._files = {
            self._tree.path(name): StoredFile(self._tree, name, blob)
            for name, blob in blobs.items()
            if name.endswith(READABLE)
        }

    def disk(self) -> Disk:
        """The work tree, less the files added since. A file that differs is read from git when it is needed."""
        listed = self._tree.list_files("--cached", "--others", "--exclude-standard")
        present = (self._tree.path(name) for name in listed if name.endswith(READABLE))
        disk = Disk({path: None for path in present if path not in self._files})
        on_disk = self._blobs_on_disk()
        disk.stored = {path: file for path, file in self._files.items() if on_disk.get(file.name) != file.blob}
        return disk

    def holds(self, location: str) -> bool:
        """Whether a finding's file is the revision's own. It cannot vouch for a mem that is stored elsewhere."""
        return location in self._files or container_of(location) in self._files

    def _commit(self, name: str) -> str:
        with suppress(GitError):
            commit = self._tree.run("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
            # For `^NAME`, which is a range, git prints the id after a `^`.
            if commit.isalnum():
                return commit
        cure = "check the name, or fetch it with `git fetch`"
        if self._tree.run("rev-parse", "--is-shallow-repository").strip() == "true":
            cure = "the clone is shallow, so run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
        raise UsageError(f"the repository has no revision {quote(name)}; {cure}")

    def _blobs_on_disk(self) -> dict[str, str]:
        """By name, the blob of each file that is as git last saw it. Asking git to compare would run its filters."""
        index = self._tree.path(self._tree.run("rev-parse", "--git-path", "index").removesuffix("\n"))
        written = os.stat(index).st_mtime_ns if os.path.exists(index) else 0
        blobs = {}
        for blob, name, *numbers in re.findall(_INDEX_ENTRY, self._tree.run("ls-files", "-z", "--stage", "--debug")):
            if not name.endswith(READABLE):
                continue
            changed, changed_ns, modified, modified_ns, size = map(int, numbers)
            seen = changed * 10**9 + changed_ns, modified * 10**9 + modified_ns, size
            with suppress(OSError):
                status = os.lstat(self._tree.path(name))
                # A file as young as the index may have changed again within the same tick.
                if seen == (status.st_ctime_ns, status.st_mtime_ns, status.st_size) and status.st_mtime_ns < written:
                    blobs[name] = blob
        return blobs
