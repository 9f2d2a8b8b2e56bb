"""The file system, as one run sees it."""

import errno
import os
import stat
from collections.abc import Mapping

# A FIFO must not block the open, and Windows must not translate line ends.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class Disk:
    """Files by absolute, resolved path, under an overlay of other contents. None in the overlay hides a file.

    The overlay carries an editor's unsaved text, standard input, an older git revision, and untracked files.
    """

    def __init__(self, overlay: Mapping[str, bytes | None] | None = None) -> None:
        self.overlay = dict(overlay or {})

    def read(self, path: str, limit: int | None = None) -> bytes:
        """A regular file's bytes, at most `limit + 1` of them, or OSError."""
        if path in self.overlay:
            content = self.overlay[path]
            if content is None:
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
            return content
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

    def is_file(self, path: str) -> bool:
        return self.overlay[path] is not None if path in self.overlay else os.path.isfile(path)

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path) or any(content is not None for content in self.overlaid(path).values())

    def names(self, folder: str) -> list[str]:
        """The sorted names in a folder; none if it cannot be listed."""
        try:
            names = set(os.listdir(folder))
        except OSError:
            names = set()
        for path, content in self.overlaid(folder).items():
            if content is None:
                names.discard(path)
            else:
                names.add(path.partition("/")[0])
        return sorted(names)

    def overlaid(self, folder: str) -> dict[str, bytes | None]:
        """The overlay's entries below a folder, by relative path with `/`."""
        prefix = os.path.join(folder, "")
        return {
            path.removeprefix(prefix).replace(os.sep, "/"): content
            for path, content in self.overlay.items()
            if path.startswith(prefix)
        }


def resolve(path: str) -> str:
    """The one name that memlint knows a path by: absolute, with every symlink resolved."""
    return os.path.realpath(path)
