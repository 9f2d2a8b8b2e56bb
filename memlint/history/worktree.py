"""A git work tree: what its index holds, and the content of files that only git has."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from memlint.core.findings import quote
from memlint.core.paths import repository_root
from memlint.sources.disk import Disk, StoredFile, resolve
from memlint.sources.git import Blobs, GitError, git

# What memlint can read: entities, schemas, archives, and the files of a `.memstead` folder.
READABLE = (".md", ".yaml", ".mem", ".json", ".jsonl", ".toml", ".gitignore")

# The settings by which a repository can name a program for a fetch to run.
_FETCH_PROGRAM = (
    r"core\.(sshcommand|askpass|gitproxy|alternaterefscommand)|credential\.(.*\.)?helper|remote\..*\.(uploadpack|vcs)"
)
_LFS_POINTER = rb"version https://git-lfs\S+\r?\noid sha256:([0-9a-f]{64})\s"


class WorkTree:
    def __init__(self, top: str) -> None:
        self.top = top
        # A hook's GIT_DIR describes the repository that runs it, and no other.
        self.is_current = top == repository_root(resolve(os.curdir))

    def run(self, *arguments: str, input: bytes = b"", may_fetch: bool = False) -> str:
        """With `may_fetch`, a partial clone may ask its remote for the objects that it lacks."""
        fetching = may_fetch and self._can_fetch
        return os.fsdecode(git(arguments, self.top, own_repository=self.is_current, input=input, fetching=fetching))

    def list_files(self, *options: str) -> list[str]:
        """The entries that `git ls-files` gives, with paths from the top."""
        return [entry for entry in self.run("ls-files", "-z", *options).split("\0") if entry]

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
        """A blob as git would check it out under this name. Raises GitError if the repository cannot get it."""
        content = self._blobs.read_converted(blob, name, limit)
        if isinstance(content, OSError):
            self.prefetch([blob])
            content = self._blobs.read_converted(blob, name, limit)
        if isinstance(content, OSError):
            cure = "check the connection to its remote, or clone it without a --filter"
            raise GitError(f"the repository lacks the content of {quote(name, 200)}; {cure}")
        return self._from_lfs(content, limit)

    def prefetch(self, blobs: Iterable[str]) -> None:
        """Get, in one request, those of the blobs that a partial clone lacks. Reading one then tells of a failure."""
        if self._can_fetch:
            # Packing fetches just what is missing. The pack itself is of no use.
            with suppress(GitError):
                wanted = "".join(f"{blob}\n" for blob in blobs).encode()
                self.run("pack-objects", "--stdout", "--quiet", "--window=0", input=wanted, may_fetch=True)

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
        """git converts line ends and encodings by itself. A filter is a program, perhaps one of the checkout's."""
        options = []
        for name in {key.rpartition(".")[0] for _, key in self._settings if key.startswith("filter.")}:
            if "=" in name:
                raise GitError(f"git's setting {quote(name)} cannot be switched off; give that filter another name")
            options += ["-c", f"{name}.smudge=", "-c", f"{name}.process=", "-c", f"{name}.required=false"]
        return Blobs(self.top, options, self.is_current)

    @cached_property
    def _can_fetch(self) -> bool:
        is_partial = any(key.endswith(".promisor") or key == "extensions.partialclone" for _, key in self._settings)
        own_keys = [key for scope, key in self._settings if scope in ("local", "worktree")]
        return is_partial and not any(re.fullmatch(_FETCH_PROGRAM, key) for key in own_keys)

    @cached_property
    def _settings(self) -> Sequence[tuple[str, str]]:
        """The scope and the key of each of git's settings."""
        fields = self.run("config", "-z", "--list", "--name-only", "--show-scope").split("\0")[:-1]
        return list(zip(fields[::2], fields[1::2], strict=True))
