"""Makes a fault of the reason why the engine cannot use one of its files."""

from typing import Any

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
        stake=error.content.decode("utf-8-sig", "backslashreplace"),
        **{"code": error.code, **rest},
    )
