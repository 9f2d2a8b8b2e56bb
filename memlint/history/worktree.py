"""A git work tree: what its index holds, and the content of files that only git has."""

import os
import re
import zlib
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cached_property

from memlint.core import limits
from memlint.core.findings import quote
from memlint.core.paths import repository_root
from memlint.history.operations import in_progress
from memlint.history.programs import Programs
from memlint.sources.disk import Disk, StoredFile, resolve
from memlint.sources.git import Blobs, GitError, git

# What memlint can read: entities, schemas, archives, and the files of a `.memstead` folder.
READABLE = (".md", ".yaml", ".mem", ".json", ".jsonl", ".toml", ".gitignore")

# The last two say where the history is cut off.
_STATE_FILES = ("index", "shallow", "info/grafts")

_LFS_POINTER = rb"version https://git-lfs\S+\r?\noid sha256:([0-9a-f]{64})\s"


class WorkTree:
    def __init__(self, top: str) -> None:
        self.top = top
        # A hook's GIT_DIR describes the repository that runs it, and no other.
        self.is_current = top == repository_root(resolve(os.curdir))

    def run(self, *arguments: str, input: bytes = b"", may_fetch: bool = False) -> str:
        """With `may_fetch`, a partial clone may ask its remote for the objects that it lacks."""
        fetching = may_fetch and self._programs.can_fetch
        return os.fsdecode(git(arguments, self.top, own_repository=self.is_current, input=input, fetching=fetching))

    def list_files(self, *options: str) -> list[str]:
        """The entries that `git ls-files` gives, with paths from the top."""
        return [entry for entry in self.run("ls-files", "-z", *options).split("\0") if entry]

    def state(self) -> Hashable:
        """Differs once the history, the index or a merge in progress does. Raises GitError before the first commit."""
        options = (word for name in _STATE_FILES for word in ("--git-path", name))
        *paths, head = self.run("rev-parse", *options, "--verify", "HEAD").removesuffix("\n").split("\n")
        operation = in_progress(self.top, runs_hook=self.is_current)
        return head, operation and (operation.name, *operation.commits), *(_checksum(self.path(one)) for one in paths)

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.top, name))

    def left_off_disk(self) -> dict[str, StoredFile]:
        """The files that the index holds and a sparse checkout does not, by path."""
        files = {}
        for entry in self.list_files("-t", "--stage"):
            header, _, name = entry.partition("\t")
            if header.startswith("S 100") and name.endswith(READABLE) and not os.path.lexists(self.path(name)):
                files[self.path(name)] = StoredFile(self, name, header.split()[2])
        return files

    def read(self, name: str, blob: str, limit: int | None) -> bytes:
        """A blob as git would check it out under this name. Raises GitError if it cannot be had."""
        content = self._blobs.read_converted(blob, name, limit)
        if isinstance(content, OSError):
            self.prefetch([blob])
            content = self._blobs.read_converted(blob, name, limit)
        if isinstance(content, OSError):
            raise GitError(self._why_unread(name, blob))
        return self._from_lfs(content, limit)

    def has_blob(self, content: bytes) -> bool:
        """Whether a file with just this content was ever committed or staged."""
        # git fails if it lacks the object.
        with suppress(GitError):
            self.run("cat-file", "-e", self.run("hash-object", "--no-filters", "--stdin", input=content).strip())
            return True
        return False

    def prefetch(self, blobs: Iterable[str]) -> None:
        """Get, in one request, those of the blobs that a partial clone lacks. Reading one then tells of a failure."""
        if self._programs.can_fetch:
            # Packing fetches just what is missing. The pack itself is of no use.
            with suppress(GitError):
                wanted = "".join(f"{blob}\n" for blob in blobs).encode()
                self.run("pack-objects", "--stdout", "--quiet", "--window=0", input=wanted, may_fetch=True)

    def _why_unread(self, name: str, blob: str) -> str:
        try:
            self.run("cat-file", "-e", blob)
        except GitError:
            return f"the repository lacks the content of {quote(name, 200)}; {self._programs.how_to_fetch()}"
        # The answer is the path, the attribute's name and its value.
        filter_name = self.run("check-attr", "-z", "filter", "--", name).split("\0")[2]
        return f"cannot read git's copy of {quote(name, 200)}: {self._programs.why_not_filtered(filter_name)}"

    def _from_lfs(self, content: bytes, limit: int | None) -> bytes:
        """The file that a Git LFS pointer stands for, if it has been downloaded."""
        if pointer := re.match(_LFS_POINTER, content):
            id = pointer[1].decode()
            with suppress(OSError):
                return Disk().read(os.path.join(self._common_folder, "lfs", "objects", id[:2], id[2:4], id), limit)
        return content

    @cached_property
    def _common_folder(self) -> str:
        return self.path(self.run("rev-parse", "--git-common-dir").removesuffix("\n"))

    @cached_property
    def _blobs(self) -> Blobs:
        return Blobs(self.top, self._programs.filter_options(), self.is_current)

    @cached_property
    def _programs(self) -> Programs:
        return Programs(self.run("config", "-z", "--list", "--show-scope"))


def _checksum(path: str) -> int | None:
    with suppress(OSError):
        return zlib.crc32(Disk().read(path, limits.GIT_OUTPUT_BYTES))
    return None
