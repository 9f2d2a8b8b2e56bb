"""A work tree of a mem's branch, listed as the engine will list it once its files are committed."""

import os

from memlint.sources.disk import Disk
from memlint.sources.folder import Folder
from memlint.sources.git import Repository, git
from memlint.sources.source import is_entity_member


class Checkout(Folder):
    """On a branch a `README.md` is an entity. Here it counts only if tracked, as a switch can leave one behind."""

    def __init__(self, root: str, disk: Disk) -> None:
        super().__init__(root, disk)
        command = ["--git-dir=.git", "ls-files", "-z", "--stage"]
        entries = (line.partition("\t") for line in os.fsdecode(git(command, root)).split("\0"))
        self._extra = {
            self.location(path): path
            for header, _, path in entries
            if header.startswith("100") and is_entity_member(path)
            if not Folder.entity_path(self, self.location(path))
        }

    def entity_path(self, location: str) -> str | None:
        return self._extra.get(location) or super().entity_path(location)

    def history(self) -> list[tuple[int, str]]:
        return Repository(os.path.join(self.root, ".git")).history("HEAD")

    def entity_paths(self) -> list[str]:
        listed = (path for path in super().entity_paths() if not path.startswith(".git/"))
        return sorted({*listed, *(path for location, path in self._extra.items() if self.disk.is_file(location))})
