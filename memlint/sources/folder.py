"""A mem, or a schema package, in a folder."""

import os
import time
from collections.abc import Hashable, Iterator, Sequence

from memlint import limits
from memlint.sources import Source
from memlint.sources.disk import Disk

# File systems keep times in ticks as coarse as two seconds, so a file this young can change again unseen.
_SETTLE_NANOSECONDS = 2_000_000_000


class Folder(Source):
    def __init__(self, root: str, disk: Disk) -> None:
        self.root = root
        self.disk = disk
        self._prefix = os.path.join(root, "")
        # The sub-folders that the last listing could not enter.
        self.unlisted: dict[str, OSError] = {}

    def location(self, path: str) -> str:
        return self._prefix + (path if os.sep == "/" else path.replace("/", os.sep))

    def entity_path(self, location: str) -> str | None:
        """The relative path of an absolute one, if a file there is an entity of this folder."""
        if not location.startswith(self._prefix):
            return None
        path = location.removeprefix(self._prefix).replace(os.sep, "/")
        *folders, name = path.split("/")
        return path if _is_entity_name(name) and ".memstead" not in folders else None

    def entity_paths(self) -> list[str]:
        paths = set(self._walk())
        for path, content in self.disk.overlaid(self.root).items():
            if content is None:
                paths.discard(path)
            elif self.entity_path(self.location(path)):
                paths.add(path)
        return sorted(paths)

    def _walk(self) -> Iterator[str]:
        self.unlisted = {}
        folders = [""]
        while folders:
            folder = folders.pop()
            try:
                with os.scandir(self.location(folder)) as entries:
                    for entry in entries:
                        name = entry.name
                        if entry.is_file(follow_symlinks=False):
                            if _is_entity_name(name):
                                yield folder + name
                        elif entry.is_dir(follow_symlinks=False) and name != ".memstead":
                            folders.append(f"{folder}{name}/")
            except FileNotFoundError:
                continue
            except OSError as error:
                self.unlisted[folder] = error

    def read(self, path: str, limit: int | None = None) -> bytes:
        return self.disk.read(self.location(path), limit)

    def stamps(self, paths: Sequence[str]) -> list[Hashable]:
        settled = time.time_ns() - _SETTLE_NANOSECONDS
        return [self._stamp(self.location(path), settled) for path in paths]

    def _stamp(self, location: str, settled: int) -> Hashable:
        try:
            if location not in self.disk.overlay:
                status = os.stat(location)
                if status.st_mtime_ns < settled > status.st_ctime_ns:
                    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
            return self.disk.read(location, limits.ENTITY_BYTES)
        except OSError as error:
            return error.errno


def _is_entity_name(name: str) -> bool:
    return name.endswith(".md") and name != "README.md"
