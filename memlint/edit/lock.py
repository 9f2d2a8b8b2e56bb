"""The lock that the engine holds while it writes into a mem's folder.

It models `acquire` in memstead-base's engine/write_lock.rs, and `write_lock_path` in its storage/filesystem.rs. A
checkout of a mem-repo needs none, since the engine writes to the branch and never to the work tree.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memlint.core.paths import within
from memlint.edit.drafts import Refused
from memlint.sources.disk import resolve

_WAIT_SECONDS = 10.0
_RETRY_SECONDS = 0.05


@contextmanager
def write_lock(mem_folder: str) -> Iterator[None]:
    """Hold a mem's lock, or raise OSError."""
    folder = os.path.join(mem_folder, ".memstead", "locks")
    path = os.path.join(folder, "write.lock")
    if resolve(path) != path and not within(resolve(path), os.path.join(mem_folder, ".memstead")):
        raise Refused("a symlink leads its mem's write lock out of the mem")
    os.makedirs(folder, exist_ok=True)
    with suppress(FileExistsError), open(os.path.join(folder, ".gitignore"), "xb") as ignore_file:
        ignore_file.write(b"*\n")
    # The file is never removed: an engine that waited on it would then hold a lock that nobody else can see.
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        deadline = time.monotonic() + _WAIT_SECONDS
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise Refused("an engine holds its mem's write lock; run memlint again when that has finished")
            time.sleep(_RETRY_SECONDS)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    """Rust's `File::lock` is `flock`, and on Windows a lock on every byte, so one on the first excludes it."""
    if sys.platform == "win32":
        import msvcrt

        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except OSError:
            return False
    else:
        import fcntl

        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True
