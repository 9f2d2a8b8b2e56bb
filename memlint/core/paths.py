"""Questions about absolute paths that the front ends share."""

import os
from collections.abc import Iterator


def within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return path == folder or path.startswith(os.path.join(folder, ""))


def relative(path: str, folder: str) -> str:
    """`path` as seen from `folder`, with `/`."""
    prefix = os.path.join(folder, "")
    if path.startswith(prefix):
        path = path.removeprefix(prefix)
    elif os.path.splitdrive(path)[0] == os.path.splitdrive(folder)[0]:
        path = os.path.relpath(path, folder)
    return path.replace(os.sep, "/")


def upward(path: str) -> Iterator[str]:
    """`path`, then each folder above it."""
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield (path := parent)


def repository_root(path: str) -> str | None:
    """The top of the git work tree that holds `path`. This does not start git, which an ordinary run has no need of."""
    return next((folder for folder in upward(path) if os.path.exists(os.path.join(folder, ".git"))), None)
