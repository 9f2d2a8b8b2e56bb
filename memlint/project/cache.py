"""What earlier runs have left for this one. Whatever is wrong with the cache, it just counts as empty."""

import marshal
import os
import sys
import zlib
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from memlint import __version__

_SUFFIX = ".summaries"
_MOST_FILES = 400
_MOST_BYTES = 512 * 2**20


class Cache:
    """One value of built-in types."""

    def __init__(self, name: str, key: object) -> None:
        """`name` picks the file, and `key` is all else that the value depends on."""
        self._path = os.path.join(folder(), f"{zlib.crc32(os.fsencode(name)):08x}{_SUFFIX}")
        self._key = (name, key, sys.version, _program_stamp())

    def load(self) -> Any:
        """None if there is no value for the key."""
        with suppress(OSError, ValueError, EOFError, TypeError), open(self._path, "rb", buffering=0) as file:
            checksum, content = file.read(4), file.read()
            if checksum == _checksum(content):
                key, value = marshal.loads(content)
                return value if key == self._key else None
        return None

    def save(self, value: object) -> None:
        """Write by renaming, so that a run beside this one sees the old file or the new."""
        content = marshal.dumps((self._key, value))  # type: ignore[arg-type,unused-ignore]
        draft = f"{self._path}.{os.urandom(8).hex()}{_SUFFIX}"
        with suppress(OSError):
            os.makedirs(os.path.dirname(draft), mode=0o700, exist_ok=True)
            try:
                with open(draft, "wb") as file:
                    file.writelines((_checksum(content), content))
                os.replace(draft, self._path)
            finally:
                with suppress(FileNotFoundError):
                    os.remove(draft)
            _prune(os.path.dirname(draft))


def folder() -> str:
    """The user's cache folder. In the checkout, a pull request could forge the cache."""
    if chosen := os.environ.get("MEMLINT_CACHE_DIR"):
        return chosen
    if sys.platform == "darwin":
        chosen, default = "", "~/Library/Caches"
    elif sys.platform == "win32":
        chosen, default = os.environ.get("LOCALAPPDATA", ""), "~/AppData/Local"
    else:
        chosen, default = os.environ.get("XDG_CACHE_HOME", ""), "~/.cache"
    # The XDG specification calls a relative path invalid, and it would lead into the checkout.
    return os.path.join(chosen if os.path.isabs(chosen) else os.path.expanduser(default), "memlint")


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


@cache
def _program_stamp() -> Hashable:
    """An install from a git URL can change the checks and keep the version, so the code's own files count too."""
    package = os.path.dirname(os.path.dirname(__file__))
    return __version__, zlib.crc32(repr([sorted(_code_files(package)), _libraries()]).encode())


def _code_files(path: str) -> Iterator[tuple[str, int, int]]:
    with os.scandir(path) as entries:
        for entry in entries:
            if entry.name.endswith(".py"):
                status = entry.stat()
                yield entry.name, status.st_size, status.st_mtime_ns
            elif entry.name.isidentifier() and entry.name != "__pycache__" and entry.is_dir():
                yield from _code_files(entry.path)


def _libraries() -> list[str]:
    """The name and version of each installed library. Its record's folder spells both, so none need be opened."""
    records: set[str] = set()
    for path in sys.path:
        with suppress(OSError):
            records.update(name for name in os.listdir(path) if name.endswith((".dist-info", ".egg-info")))
    return sorted(records)


def _prune(path: str) -> None:
    """Keep the files that were written last."""
    files = [(entry.stat(), entry.path) for entry in os.scandir(path) if entry.name.endswith(_SUFFIX)]
    size = 0
    for count, (status, file) in enumerate(sorted(files, key=lambda file: -file[0].st_mtime_ns)):
        size += status.st_size
        if count >= _MOST_FILES or (count and size > _MOST_BYTES):
            os.remove(file)
