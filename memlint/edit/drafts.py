"""Replacing a file whole: its new content goes into a draft beside it, which then takes its name in one step."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


class Refused(OSError):
    """memlint leaves a file as it is. As for any OSError, `strerror` says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(None, reason)


def require_writable(path: str) -> os.stat_result:
    status = os.stat(path)
    # The mode counts even for root, whom `access` lets write anything.
    if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH) or not os.access(path, os.W_OK):
        raise Refused("it is read-only")
    return status


def require_replaceable(path: str) -> None:
    if require_writable(path).st_nlink > 1:
        raise Refused("it has other hard links, which would keep the old text")


@contextmanager
def draft_of(path: str, content: bytes, *, synced: bool = True) -> Iterator[str]:
    """The name of a file that is ready to replace `path`. It is removed on leaving, unless it has done so."""
    folder, exists = os.path.dirname(path), os.path.exists(path)
    os.makedirs(folder, exist_ok=True)
    # The engine loads only `.md` files, so a draft that a kill leaves behind does no harm. On Windows `mkstemp` would
    # try new names without end in a folder that denies writing (CPython issue 66305).
    draft = os.path.join(folder, f".memlint-{os.urandom(8).hex()}.tmp")
    descriptor = os.open(draft, _NEW_FILE, 0o600 if exists else 0o666)
    try:
        with open(descriptor, "wb") as file:
            if exists:
                _copy_attributes(path, draft)
            file.write(content)
        if synced:
            sync(draft)
        yield draft
    finally:
        with suppress(OSError):
            os.unlink(draft)


def sync(draft: str) -> None:
    """Wait until a draft is on the disk, so that a power cut cannot leave an empty file in the old one's place."""
    with open(draft, "ab") as file:
        os.fsync(file.fileno())


def _copy_attributes(path: str, draft: str) -> None:
    import shutil

    old, new = os.stat(path), os.stat(draft)
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        try:
            shutil.chown(draft, old.st_uid, old.st_gid)
        except PermissionError:
            raise Refused("its owner could not be kept") from None
    # This takes the mode and the access lists. It takes the times too, which must be new.
    shutil.copystat(path, draft)
    os.utime(draft)
