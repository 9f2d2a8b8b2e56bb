"""The file system, as one run sees it."""

import errno
import os
import stat
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from memlint.sources.spelling import as_stored

# A FIFO must not block the open, and Windows must not translate line ends.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class BlobStore(Protocol):
    def read(self, name: str, blob: str, limit: int | None) -> bytes: ...

    def prefetch(self, blobs: Iterable[str]) -> None: ...


class StoredFile(NamedTuple):
    """A file whose content only git has. It is not read until it is needed."""

    store: BlobStore
    # The path from the top of the repository.
    name: str
    blob: str


class Disk:
    """Files by absolute, resolved path. Of the three things that can stand in for the disk, the first one wins."""

    def __init__(self, overlay: Mapping[str, bytes | None] | None = None) -> None:
        # An editor's unsaved text, standard input, and repairs that are not yet written. None hides a file.
        self.overlay = dict(overlay or {})
        # The files of an older revision, and those that a sparse checkout leaves off the disk.
        self.stored: dict[str, StoredFile] = {}
        # Tells which files and folders count as absent.
        self.hides: Callable[[str], bool] | None = None
        self._opened: set[str] | None = None

    def read(self, path: str, limit: int | None = None) -> bytes:
        """A regular file's bytes, at most `limit + 1` of them, or OSError."""
        if self.is_absent(path):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
        if (content := self.overlay.get(path)) is not None:
            return content
        if file := self.stored.get(path):
            return file.store.read(file.name, file.blob, limit)
        if self._opened is not None:
            self._opened.add(path)
        descriptor = os.open(path, _READ_FLAGS)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise OSError(errno.EINVAL, "Not a regular file", path)
            size = status.st_size if limit is None else min(status.st_size, limit + 1)
            content = os.read(descriptor, size)
            while len(content) < size and (more := os.read(descriptor, size - len(content))):
                content += more
            return content
        finally:
            os.close(descriptor)

    def read_or_error(self, path: str, limit: int) -> bytes | OSError:
        try:
            return self.read(path, limit)
        except OSError as error:
            return error

    @contextmanager
    def recording_reads(self) -> Iterator[set[str]]:
        """Collects the path of each file that is read from the disk itself."""
        self._opened = set()
        try:
            yield self._opened
        finally:
            self._opened = None

    def prefetch(self, paths: Iterable[str]) -> None:
        """Say which files are about to be read, so that a partial clone can fetch them together."""
        blobs: dict[BlobStore, list[str]] = {}
        for file in filter(None, map(self.stored.get, paths)):
            blobs.setdefault(file.store, []).append(file.blob)
        for store, wanted in blobs.items():
            store.prefetch(wanted)

    def is_absent(self, path: str) -> bool:
        """Whether a path counts as absent, whatever is on disk."""
        if path in self.overlay:
            return self.overlay[path] is None
        return self.hides is not None and path not in self.stored and self.hides(path)

    def is_file(self, path: str) -> bool:
        return not self.is_absent(path) and (path in self.overlay or path in self.stored or os.path.isfile(path))

    def is_folder(self, path: str) -> bool:
        if os.path.isdir(path) and not self.is_absent(path):
            return True
        return any(content is not None for content in self.overlaid(path).values())

    def names(self, folder: str) -> list[str]:
        """The sorted names in a folder; none if it cannot be listed."""
        try:
            names = {name for name in os.listdir(folder) if not self.is_absent(os.path.join(folder, name))}
        except OSError:
            names = set()
        names.update(path.partition("/")[0] for path, content in self.overlaid(folder).items() if content is not None)
        return sorted(names)

    def overlaid(self, folder: str) -> dict[str, bytes | StoredFile | None]:
        """What stands in for each file below a folder, by relative path with `/`. None hides the file."""
        prefix = os.path.join(folder, "")
        return {
            path.removeprefix(prefix).replace(os.sep, "/"): content
            for files in (self.stored, self.overlay)
            for path, content in files.items()
            if path.startswith(prefix)
        }


def resolve(path: str) -> str:
    """The one name that memlint knows a path by: absolute, with every symlink resolved."""
    return as_stored(os.path.realpath(path))
