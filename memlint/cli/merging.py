"""A call of the merge driver. git makes one for each file, so that call is read without click, whose import is slow."""

from collections.abc import Sequence

from memlint.cli.streams import say
from memlint.merge.versions import Versions
from memlint.session.merges.driver import merge_for_git


def read(arguments: Sequence[str]) -> tuple[Sequence[str], int] | None:
    """The files and the markers' size, if they come as `--install` registers them. Anything else is left to click."""
    match arguments:
        case ["--marker-size", size, "--", *files] if len(files) == 4 and size.isdecimal() and int(size) > 0:
            return files, int(size)
    return None


def merge(files: Sequence[str], marker_size: int) -> int:
    """`files` are BASE, OURS, THEIRS and PATH."""
    is_clean, messages = merge_for_git(Versions(*files[:3]), files[3], marker_size)
    for message in messages:
        say(message)
    return 0 if is_clean else 1
