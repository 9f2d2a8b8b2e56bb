"""The process around the commands: how it starts, fails and exits."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from memlint.errors import UsageError

# Keeps what a command made alive until the process ends, since freeing it would only delay the exit.
_kept: list[object] = []


def main() -> NoReturn:
    if sys.getfilesystemencoding() != "utf-8" and not _has_restarted():
        # File names are ids, which the engine reads as UTF-8 in any locale. Python can be told so only as it starts.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    # A check makes millions of objects and next to no cycles, so collecting only costs time.
    gc.disable()
    code = 2
    # As the first exit handler it runs last, and skips the interpreter's teardown. All output is flushed by then.
    atexit.register(lambda: os._exit(code))
    code = run(sys.argv[1:], keep=_kept.append)
    sys.exit(code)


def _has_restarted() -> bool:
    """Windows's legacy encoding outranks the option, and then another start would not help."""
    return sys.orig_argv[1:3] == ["-X", "utf8"]


def run(arguments: Sequence[str], keep: Callable[[object], None] = lambda value: None) -> int:
    """Run a command line, and return its exit code."""
    return guarded(lambda: _dispatch(arguments, keep))


def guarded(command: Callable[[], int]) -> int:
    """A command's exit code, with any failure as one line and never a traceback."""
    try:
        return command()
    except KeyboardInterrupt:
        return 130
    except UsageError as error:
        message = str(error)
    except MemoryError:
        message = "out of memory, so not every file was checked; the `exclude` setting can leave out a huge file"
    except Exception as error:
        if os.environ.get("MEMLINT_DEBUG"):
            raise
        message = f"internal error, a bug in memlint (MEMLINT_DEBUG=1 shows where): {error!r}"
    from memlint.cli.streams import say

    say(message)
    return 2


def _dispatch(arguments: Sequence[str], keep: Callable[[object], None]) -> int:
    if arguments and arguments[0] == "check":
        from memlint.cli import checking, shortcut

        if plain := shortcut.read(arguments[1:]):
            return checking.check(*plain, keep)
    if arguments and arguments[0] == "merge":
        from memlint.cli import merging

        if call := merging.read(arguments[1:]):
            return merging.merge(*call)
    from memlint.cli.commands import invoke, memlint

    return invoke(memlint, arguments, keep)
