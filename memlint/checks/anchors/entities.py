"""Anchors that stayed behind when their entity was renamed."""

from collections.abc import Iterator, Mapping

from memlint.checks.conflicts import rewrite
from memlint.core.findings import Fault, Fix, quote
from memlint.data.file import DataFile
from memlint.entity import ids
from memlint.merge.sidecars import with_present_ids


def stranded_anchor(anchors: DataFile, new_ids: Mapping[str, str]) -> Iterator[Fault]:
    """`new_ids` has the present id for each id of the file that git knows to be renamed."""
    # Anchors that are under the new id already may be those of an entity that had this name before.
    free = {old: new for old, new in new_ids.items() if new not in anchors.value["entities"]}
    movable = {old: new for old, new in free.items() if ids.mem_of(old) == ids.mem_of(new)}
    fix = _move(anchors, movable) if movable else None
    for old, new in new_ids.items():
        help = f"move them under {quote(new, 200)}"
        if ids.mem_of(old) != ids.mem_of(new):
            help += f", in the `.memstead/anchors.json` of the mem {quote(ids.mem_of(new))}"
        elif old not in free:
            help += ", after checking that the anchors there are that entity's too"
        yield anchors.document.fault(
            anchors.span(("entities", old)),
            f"these anchors are filed under {quote(old, 200)}, which was renamed to {quote(new, 200)}, "
            "so the engine does not find them",
            help=help,
            fix=fix if old in movable else None,
            stake=old,
        )


def _move(anchors: DataFile, new_ids: Mapping[str, str]) -> Fix | None:
    try:
        text, _ = with_present_ids(anchors.document.text, new_ids)
    except ValueError:
        # A key is repeated, and writing the file anew would lose one of its values.
        return None
    fix = rewrite(anchors.document, "move the anchors to the new id", text, None, safe=True)
    return fix._replace(renamed=tuple(new_ids.items()))
