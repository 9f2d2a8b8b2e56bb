"""A mem, or a schema package, in a folder."""

import os
import time
from collections.abc import Hashable, Iterator, Sequence

from memlint.core import limits
from memlint.sources.disk import Disk
from memlint.sources.source import Source, is_entity_name

# A file can change twice in one tick of its file system's clock, so a younger one is known by its content.
# A system that keeps whole seconds may tick only every two.
_SECOND = 10**9
_FINE_TICK, _COARSE_TICK = _SECOND // 10, 2 * _SECOND


class Folder(Source):
    def __init__(self, root: str, disk: Disk) -> None:
        self.root = root
        self.disk = disk
        self._prefix = os.path.join(root, "")
        # The sub-folders that the last listing could not enter.
        self.unlisted: dict[str, OSError] = {}
        # Those in which it saw a `.memstead` or a `schema.yaml`, so that discovery need not walk the mem again.
        self.landmarks: set[str] = set()

    def location(self, path: str) -> str:
        return self._prefix + (path if os.sep == "/" else path.replace("/", os.sep))

    def entity_path(self, location: str) -> str | None:
        """The relative path of an absolute one, if a file there is an entity of this folder."""
        if not location.startswith(self._prefix):
            return None
        path = location.removeprefix(self._prefix).replace(os.sep, "/")
        *folders, name = path.split("/")
        return path if is_entity_name(name) and ".memstead" not in folders else None

    def entity_paths(self) -> list[str]:
        paths = set(self._walk())
        if self.disk.hides:
            paths = {path for path in paths if not self.disk.hides(self.location(path))}
        for path, content in self.disk.overlaid(self.root).items():
            if content is None:
                paths.discard(path)
            elif self.entity_path(self.location(path)):
                paths.add(path)
        return sorted(paths)

    def _walk(self) -> Iterator[str]:
        self.unlisted, self.landmarks = {}, set()
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(self.location(folder)) as entries:
                    for entry in entries:
                        name = entry.name
                        if is_entity_name(name) and entry.is_file(follow_symlinks=False):
                            yield folder + name
                        elif name in (".memstead", "schema.yaml") and (name == ".memstead") == entry.is_dir():
                            self.landmarks.add(folder)
                        elif entry.is_dir(follow_symlinks=False):
                            folders.append(f"{folder}{name}/")
            except FileNotFoundError:
                continue
            except OSError as error:
                self.unlisted[folder] = error

    def read(self, path: str, limit: int | None = None) -> bytes:
        return self.disk.read(self.location(path), limit)

    def stamps(self, paths: Sequence[str]) -> list[Hashable]:
        now = time.time_ns()
        return [self._stamp(self._prefix + path.replace("/", os.sep), now) for path in paths]

    def _stamp(self, location: str, now: int) -> Hashable:
        try:
            if location not in self.disk.overlay:
                if file := self.disk.stored.get(location):
                    return file.blob
                status = os.stat(location)
                # On Windows the ctime is that of the file's creation.
                changed = status.st_mtime_ns if os.name == "nt" else status.st_ctime_ns
                if changed < now - (_FINE_TICK if changed % _SECOND else _COARSE_TICK):
                    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))
            return self.disk.read(location, limits.ENTITY_BYTES)
        except OSError as error:
            return error.errno
