"""The line around an untrusted checkout. Outside it nothing is written, quoted or named."""

import os
from collections.abc import Iterable, Sequence

from memlint.core.paths import relative, repository_root, within
from memlint.sources.disk import resolve


class Boundary:
    """Some folders and files, with symlinks resolved, less git's own folders within them."""

    def __init__(self, places: Iterable[str], quotable: Iterable[str] = ()) -> None:
        """What lies in the `quotable` folders may be shown, and yet never written."""
        self._places = frozenset(places)
        self._quotable = frozenset(quotable)
        self._resolved_folders: dict[str, str] = {}

    def holds(self, location: str) -> bool:
        """Whether a file may be quoted and named."""
        return _lies_in(self._resolve(container_of(location)), self._places | self._quotable)

    def is_writable(self, path: str) -> bool:
        return _lies_in(self._resolve(path), self._places)

    def allows_writing(self, path: str) -> bool:
        """As `is_writable`, for the moment of writing: it trusts nothing that it has seen earlier."""
        return _lies_in(resolve(path), self._places)

    def _resolve(self, path: str) -> str:
        folder, name = os.path.split(path)
        if os.path.islink(path) or name == os.pardir:
            return resolve(path)
        if folder not in self._resolved_folders:
            self._resolved_folders[folder] = resolve(folder)
        return os.path.join(self._resolved_folders[folder], name)


def around(folder: str) -> Boundary:
    """The repository that holds a folder, or else the folder alone."""
    return Boundary([repository_root(folder) or folder])


def places_given(paths: Sequence[str], root: str) -> set[str]:
    """What the user opens to the workspace at `root` by naming some paths. Mounts and symlinks add nothing."""
    here = repository_root(resolve(os.curdir))
    places = set()
    for path in paths:
        if here and within(os.path.abspath(path), here):
            places.add(here)
            continue
        place = resolve(path)
        repository = repository_root(place)
        if repository and (within(root, repository) or within(repository, root)):
            places.add(repository)
        elif within(place, root):
            places.add(root)
        else:
            places.add(place)
    return places


def leaves_repository(path: str) -> bool:
    """Whether a path lies in the current repository as it is spelt, and a symlink leads it out."""
    here = repository_root(resolve(os.curdir))
    return here is not None and within(os.path.abspath(path), here) and not within(resolve(path), here)


def container_of(location: str) -> str:
    """The path on disk that holds a finding's location: the file itself, or the archive or mem-repo around it."""
    if "!" not in location or os.path.lexists(location):
        return location
    container = location
    while "!" in container:
        container = container.rpartition("!")[0]
        if os.path.lexists(container):
            return container
    return location


def is_gits_own(path: str) -> bool:
    """Whether a path with `/` leads into a `.git`, as any file system may spell it."""
    return any(name.lower().rstrip(". ") == ".git" for name in path.split("/"))


def _lies_in(path: str, places: Iterable[str]) -> bool:
    return any(within(path, place) and not is_gits_own(relative(path, place)) for place in places)
