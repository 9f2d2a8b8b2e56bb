"""A team's settings, and finding the file that holds them. Reading that file is `file`'s job."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from memlint.config.globs import Globs
from memlint.core.findings import Place, Severity
from memlint.core.paths import relative, upward
from memlint.sources.disk import Disk

FailOn = Literal["error", "warning", "never"]

# In order of precedence within one folder.
FILE_NAMES = ("memlint.toml", "pyproject.toml")

_ALWAYS_EXCLUDED = frozenset({".git", ".venv", "node_modules"})


class Settings(NamedTuple):
    """Rules are named by selectors (see `hints.selector`), and paths are absolute."""

    # The file that these came from; empty for the defaults.
    path: str = ""
    # None selects every rule.
    select: frozenset[str] | None = None
    ignore: frozenset[str] = frozenset()
    severity: Mapping[str, Severity] = {}
    # The selectors for each pattern, and those patterns.
    per_file_ignores: Mapping[str, frozenset[str]] = {}
    per_file_patterns: Globs | None = None
    exclude: Globs | None = None
    fail_on: FailOn = "error"
    baseline: str | None = None
    # Where the file names the baseline. None if an option does.
    baseline_place: Place | None = None
    mem_name: str | None = None
    skip_mems: tuple[str, ...] = ()
    schema_paths: tuple[str, ...] = ()

    def excluded(self, root: str, path: str) -> bool:
        """Whether a file or folder is left unread. The built-in names count only below `root`."""
        if not _ALWAYS_EXCLUDED.isdisjoint(path.removeprefix(root).split(os.sep)):
            return True
        return self.exclude is not None and any(self._matching(self.exclude, path))

    def included(self, root: str, paths: Sequence[str]) -> Sequence[str]:
        """Those of some paths below `root`, written with `/`, that are not excluded."""
        # With no pattern, only a file in a sub-folder can be.
        suspects = paths if self.exclude else [path for path in paths if "/" in path]
        left_out = {path for path in suspects if self.excluded(root, os.path.join(root, path.replace("/", os.sep)))}
        return [path for path in paths if path not in left_out] if left_out else paths

    def ignored_in(self, path: str) -> frozenset[str]:
        """The selectors that are ignored in one file."""
        if not self.per_file_patterns:
            return self.ignore
        patterns = self._matching(self.per_file_patterns, path)
        return self.ignore.union(*(self.per_file_ignores[pattern] for pattern in patterns))

    def _matching(self, globs: Globs, path: str) -> Iterator[str]:
        names = relative(path, os.path.dirname(self.path)).split("/")
        return globs.matching(names, lambda: os.path.isdir(path))


class SettingsFinder:
    """Finds the nearest settings at or above a path, and reads each file once."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._by_folder: dict[str, Settings | None] = {}

    def nearest(self, path: str) -> Settings:
        """Raises SettingsError if the nearest file is faulty."""
        for folder in upward(path):
            if folder not in self._by_folder:
                self._by_folder[folder] = self._in_folder(folder)
            if settings := self._by_folder[folder]:
                return settings
        return Settings()

    def _in_folder(self, folder: str) -> Settings | None:
        for name in FILE_NAMES:
            if self._disk.is_file(path := os.path.join(folder, name)):
                from memlint.config.file import read

                if settings := read(path, self._disk):
                    return settings
        return None
