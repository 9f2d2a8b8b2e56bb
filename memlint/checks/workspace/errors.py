"""Makes a fault of the reason why the engine cannot use one of its files."""

from functools import lru_cache
from typing import Any

from memlint.core import limits
from memlint.core.findings import Fault
from memlint.workspace.store import LoadError


def refusal(error: LoadError, consequence: str, **rest: Any) -> Fault:
    """The engine uses none of the file, so all of it is at stake."""
    document = error.document
    return document.fault(
        error.span,
        error.problem if error.over_limit else f"{consequence}: {error.problem}",
        help=error.help,
        related=[document.related(error.first, "the first is here")] if error.first else (),
        stake=_stake(error.content),
        **{"code": error.code, **rest},
    )


@lru_cache(maxsize=1)
def _stake(content: bytes) -> str:
    """The errors of one file share it. A digest stands for a large file, whatever its line ends."""
    if len(content) <= limits.WORKSPACE_FILE_BYTES:
        return content.decode("utf-8-sig", "backslashreplace")
    from hashlib import sha256

    return sha256(content.replace(b"\r\n", b"\n")).hexdigest()
