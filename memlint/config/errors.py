"""A fault in one of memlint's own files."""

from memlint.core.findings import Place
from memlint.errors import UsageError


class SettingsError(UsageError):
    """The settings or the baseline cannot be used. An editor shows the message at `place`."""

    def __init__(self, message: str, place: Place) -> None:
        super().__init__(message)
        self.place = place

    def __reduce__(self) -> tuple[object, ...]:
        # A process pool hands an exception back by pickling it.
        return SettingsError, (str(self), self.place)
