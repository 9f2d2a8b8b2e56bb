"""The standard streams: colour, progress, and pipes that close."""

import errno
import os
import sys
import time
from contextlib import suppress
from typing import TextIO

from memlint.core.printable import printable
from memlint.errors import UsageError
from memlint.report.escape import for_log

_PROGRESS_AFTER_SECONDS = 1.0
_PROGRESS_EVERY_SECONDS = 0.1
_ENABLE_VIRTUAL_TERMINAL_PROCESSING = 4


def emit(stream: TextIO | None, content: str | bytes) -> None:
    """Write as UTF-8, whatever the locale. A reader that has left is no error."""
    if stream is None:
        return
    data = memoryview(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
    try:
        while data:
            # An unbuffered stream may take only part.
            data = data[stream.buffer.write(data) :]
        stream.flush()
    except OSError as error:
        # Windows reports a closed pipe as EINVAL.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise UsageError(f"cannot write the output: {error.strerror}") from None


def say(message: str) -> None:
    """Tell the user something on standard error."""
    with suppress(UsageError):
        emit(sys.stderr, for_log(f"memlint: {printable(message)}\n"))


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def wants_color(choice: str, stream: TextIO | None) -> bool:
    if choice == "never" or stream is None:
        return choice == "always"
    if choice == "auto" and (not is_terminal(stream) or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"):
        return False
    return _turn_on_ansi(stream) or choice == "always"


def _turn_on_ansi(stream: TextIO) -> bool:
    """The classic Windows console prints escapes as text until it is asked to obey them. False if it will not."""
    if sys.platform == "win32" and is_terminal(stream) and stream in (sys.__stdout__, sys.__stderr__):
        import ctypes
        import msvcrt
        from ctypes import wintypes

        kernel, mode = ctypes.windll.kernel32, wintypes.DWORD()
        console = wintypes.HANDLE(msvcrt.get_osfhandle(stream.fileno()))
        if kernel.GetConsoleMode(console, ctypes.byref(mode)):
            return bool(kernel.SetConsoleMode(console, mode.value | _ENABLE_VIRTUAL_TERMINAL_PROCESSING))
    return True


class Progress:
    """A counter on a terminal's standard error, which appears only once a run has lasted a second."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PROGRESS_AFTER_SECONDS
        self._width = 0

    def show(self, done: int, total: int) -> None:
        if (now := time.monotonic()) >= self._due and is_terminal(sys.stderr):
            self._due = now + _PROGRESS_EVERY_SECONDS
            line = f"Checking {done:,} of {total:,} files".ljust(self._width)
            self._width = len(line)
            emit(sys.stderr, f"\r{line}")

    def clear(self) -> None:
        if self._width:
            emit(sys.stderr, f"\r{' ' * self._width}\r")
