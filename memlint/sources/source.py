"""What every kind of storage offers."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator, Sequence


class Source(ABC):
    """A tree of files, named by paths relative to its top, with `/`. It pickles, so that workers can read from it."""

    @abstractmethod
    def location(self, path: str) -> str:
        """The absolute name that findings give the file."""

    @abstractmethod
    def entity_paths(self) -> list[str]:
        """The files that the engine loads as entities from this kind of storage, sorted."""

    @abstractmethod
    def read(self, path: str, limit: int | None = None) -> bytes:
        """A file's bytes, or OSError. Of a file longer than `limit`, only `limit + 1` bytes need be returned."""

    def read_many(self, paths: Sequence[str], limit: int | None = None) -> Iterator[bytes | OSError]:
        """Each file's bytes in turn, or the error that reading it gave."""
        for path in paths:
            try:
                yield self.read(path, limit)
            except OSError as error:
                yield error

    @abstractmethod
    def stamps(self, paths: Sequence[str]) -> list[Hashable]:
        """For each file, a value of built-in types that changes whenever its content does."""

    def history(self) -> list[tuple[int, str]]:
        """The time and message of each commit that led to these files, newest first. Only a branch has any."""
        return []


def is_entity_name(name: str) -> bool:
    """Whether the engine loads a file of this name from a folder."""
    return name.endswith(".md") and name != "README.md"


def is_entity_member(path: str) -> bool:
    """Whether it loads a file at this path from a branch or an archive."""
    return path.endswith(".md") and not path.startswith(".memstead/")
