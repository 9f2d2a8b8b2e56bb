"""Anchors that stayed behind when their entity was renamed."""

from collections.abc import Iterator, Mapping

from memlint.checks.conflicts import rewrite
from memlint.checks.renaming import rename_command
from memlint.core.findings import Fault, quote
from memlint.data.file import DataFile
from memlint.entity import ids
from memlint.merge.sidecars import with_present_ids


def stranded_anchor(anchors: DataFile, new_ids: Mapping[str, str]) -> Iterator[Fault]:
    """`new_ids` has the present id for each id of the file that git knows to be renamed."""
    # Each mem has a file of its own, so an entity that left the mem needs the command.
    within_the_mem = {old: new for old, new in new_ids.items() if ids.mem_of(old) == ids.mem_of(new)}
    try:
        text, _ = with_present_ids(anchors.document.text, within_the_mem)
    except ValueError:
        # A key is repeated, and writing the file anew would lose one of its values.
        text, within_the_mem = anchors.document.text, {}
    fix = rewrite(anchors.document, "move the anchors to the new id", text, None, safe=True)
    fix = fix._replace(renamed=tuple(within_the_mem.items()))
    for old, new in new_ids.items():
        yield anchors.document.fault(
            anchors.span(("entities", old)),
            f"these anchors are filed under {quote(old, 200)}, which was renamed to {quote(new, 200)}, "
            "so the engine finds none for that entity",
            help=fix.title if old in within_the_mem else f"run {rename_command('entity', old, new)}",
            fix=fix if old in within_the_mem else None,
            stake=old,
        )
