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
        self._shown_places = self._places.union(quotable)
        self._folders: dict[tuple[str, frozenset[str]], tuple[str, bool]] = {}

    def holds(self, location: str) -> bool:
        """Whether a file may be quoted and named."""
        return self._leads_into(container_of(location), self._shown_places)

    def is_writable(self, path: str) -> bool:
        return self._leads_into(path, self._places)

    def allows_writing(self, path: str) -> bool:
        """As `is_writable`, for the moment of writing: it trusts nothing that it has seen earlier."""
        return _lies_in(resolve(path), self._places)

    def _leads_into(self, path: str, places: frozenset[str]) -> bool:
        """Many files share a folder, so each folder is resolved and judged once."""
        folder, name = os.path.split(path)
        if os.path.islink(path) or name == os.pardir:
            return _lies_in(resolve(path), places)
        if (folder, places) not in self._folders:
            resolved = resolve(folder)
            self._folders[folder, places] = resolved, _lies_in(resolved, places)
        resolved, is_inside = self._folders[folder, places]
        return (is_inside and not is_gits_own(name)) or os.path.join(resolved, name) in places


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
