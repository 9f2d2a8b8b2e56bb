"""The rules for all that `memstead install` refuses or drops in an archive before it reads the entities."""

from collections.abc import Iterator

from memlint.checks.workspace.errors import refusal
from memlint.core.document import Document
from memlint.core.findings import Fault, quote
from memlint.workspace.install import SCHEMA_CODE, LoneArchive

REFUSED = "`memstead install` refuses the archive"


def invalid_archive(archive: LoneArchive) -> Iterator[Fault]:
    yield from (refusal(error, REFUSED) for error in archive.errors)
    yield from _broken_schema(archive)
    yield from _shadowing(archive)


def unloadable_mem(archive: LoneArchive) -> Iterator[Fault]:
    if archive.unresolved:
        yield refusal(archive.unresolved, REFUSED)


def dropped_text(archive: LoneArchive) -> Iterator[Fault]:
    for name in dict.fromkeys(archive.source.overwritten):
        yield Document(archive.source.path, "").fault(
            (0, 0),
            f"the archive contains {quote(name)} more than once, and the engine drops all but the last",
            help="remove or rename the others",
            stake=name,
        )


def _broken_schema(archive: LoneArchive) -> Iterator[Fault]:
    if not archive.broken_package:
        return
    from memlint.checks.schema.packages import fault_of

    reported = {error.document.path for error in archive.errors}
    for error in archive.broken_package.package.errors:
        if error.document.path not in reported:
            yield fault_of(error._replace(message=f"{REFUSED}: {error.message}"), code=SCHEMA_CODE)


def _shadowing(archive: LoneArchive) -> Iterator[Fault]:
    if archive.shadowed_paths is None:
        return
    name = archive.config.value["name"]
    # Checking an archive in the workspace that exported it is the usual way to publish.
    is_own_export = not archive.shadowed_paths.isdisjoint(archive.source.members)
    yield archive.config.document.fault(
        archive.config.span(("name",)),
        f"{REFUSED} in this workspace, which has a writable mem named {quote(name)}",
        help="install it in another workspace, or rename that mem with `memstead mem rename`",
        code="READ_MEM_SHADOWS_WRITABLE",
        details={"archive_name": name, "shadows_writable": name},
        severity="warning" if is_own_export else None,
    )
