"""The rule for an installed schema that has parted from the package that it was installed from."""

from collections.abc import Iterator

from memlint.checks.schema.packages import fault_of
from memlint.core.findings import Fault, Related, quote
from memlint.data.file import DataFile
from memlint.workspace.packages import Located
from memlint.workspace.schemas import Installation, Schemas


def schema_drift(schemas: Schemas) -> Iterator[Fault]:
    for installation in schemas.installations:
        if installation.rotten:
            yield _rotten(installation, installation.rotten)
        elif installation.stamp and installation.can_reach_source and not installation.is_faithful:
            yield _parted(installation, installation.stamp)


def _parted(installation: Installation, stamp: DataFile) -> Fault:
    name, path, source = quote(installation.pin), quote(installation.stamped_path), installation.source
    if source:
        code = "SCHEMA_AUTHORING_SOURCE_DIVERGED"
        change = "has changed" if source.package.schema else "no longer loads"
        message = f"{path} {change}, but the engine still uses the installed copy, {name}"
        help = "undo the change, or give it a new version, run `memstead schema install` and update the mem's pin"
    else:
        code = "SCHEMA_AUTHORING_SOURCE_MISSING"
        message = f"{name} was installed from {path}, which is no longer a folder"
        help = "restore the folder, or run `memstead schema install` on the folder that it was moved to"
    return stamp.document.fault(
        stamp.span(("authoring_path",)),
        message,
        help=help,
        code=code,
        details={"schema_ref": installation.pin, "stamped_path": installation.stamped_path, "mems": installation.mems},
        # The stamp may hold an absolute path. What the engine does not see is the source's text.
        stake="\n".join([installation.pin, *(source.package.texts if source else ())]),
    )


def _rotten(installation: Installation, copy: Located) -> Fault:
    first, *others = copy.package.errors
    message = f"the installed copy of {quote(installation.pin)} could not be installed again: {first.message}"
    return fault_of(
        first._replace(message=message),
        code="SCHEMA_UNSTAMPED_SOURCE_ROT",
        details={"schema_ref": installation.pin, "mems": installation.mems},
        related=[Related(error.place, error.message) for error in others],
        stake="\n".join(copy.package.texts),
    )
