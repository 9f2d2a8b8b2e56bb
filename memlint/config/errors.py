"""A fault in one of memlint's own files, the settings or a baseline."""

import os
from typing import TYPE_CHECKING

from memlint.core.findings import Place
from memlint.core.paths import relative
from memlint.errors import UsageError
from memlint.sources.disk import resolve

if TYPE_CHECKING:
    from memlint.data.file import DataError, DataFile


class SettingsError(UsageError):
    """The command line prints the place and the reason on one line, and an editor shows the reason at the place."""

    def __init__(self, reason: str, place: Place) -> None:
        super().__init__(reason, place)
        self.reason = reason
        self.place = place

    def __str__(self) -> str:
        return f"{relative(self.place.path, resolve(os.curdir))}:{self.place.line}: {self.reason}"


def error_in(file: "DataFile", error: "DataError") -> SettingsError:
    return SettingsError(f"{error.problem}; {error.help}", file.document.place(error.span))


def first_line(path: str) -> Place:
    return Place(path, 1, 1, 1, 1)
