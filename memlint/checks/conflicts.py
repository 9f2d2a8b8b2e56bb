"""How a conflict is reported and settled, in whatever file it stands."""

import os
from collections.abc import Iterator, Sequence

from memlint.core.document import Document, shared_start
from memlint.core.findings import Edit, Fault, Fix, Span
from memlint.entity.conflicts import Conflict
from memlint.merge.blocks import lines_of
from memlint.merge.files import BOM, merge_ledger_file
from memlint.merge.outcome import Clash
from memlint.merge.resolution import Resolution, marked_versions
from memlint.merge.versions import Versions
from memlint.merge.work import fits

REFUSED = "the engine leaves this entity out, as it holds a merge conflict"
MISREAD = "the engine reads both sides of this merge conflict as part of the entity"
BY_HAND = "keep the correct text from each side, and delete the markers"


def conflict_fault(document: Document, span: Span, effect: str, account: str, help: str, fix: Fix | None) -> Fault:
    """`effect` is what the engine makes of the file, and `account` what the sides did."""
    is_refused = effect == REFUSED
    return document.fault(
        span,
        f"{effect}: {account}",
        help=help,
        code="LOAD_ERROR" if is_refused else None,
        details={"file": os.path.basename(document.path)} if is_refused else None,
        fix=fix,
        stake=document.text,
    )


def resolved_faults(
    document: Document, conflicts: Sequence[Conflict], resolution: Resolution, effect: str
) -> Iterator[Fault]:
    """One fault for the file while a merge can settle anything in it, and after that one for each conflict."""
    clashes = resolution.clashes
    if resolution.text is None:
        known = {_words_of(clash): clash for clash in reversed(clashes)}
        for conflict in conflicts:
            clash = known.get(_words_of(as_clash(conflict)), as_clash(conflict))
            yield conflict_fault(document, conflict.span, effect, clash.account(), BY_HAND, None)
        return
    title, account = "merge both sides", "the changes of the two sides do not clash"
    help = "merge both sides, and delete the markers"
    if clashes:
        title, account = "merge all that does not clash", clashes[0].account()
        help = f"{title}; of the rest, {BY_HAND}"
    fix = rewrite(document, title, resolution.text, resolution.versions, safe=True)
    yield conflict_fault(document, (conflicts[0].span[0], conflicts[-1].span[1]), effect, account, help, fix)


def ledger_fix(document: Document, conflicts: Sequence[Conflict]) -> Fix | None:
    if not fits(document.text):
        return None
    # No line counts as removed, whatever the base has.
    versions = marked_versions(document.text, conflicts)._replace(base="")
    text = merge_ledger_file(versions).taking("ours")
    return rewrite(document, "keep both sides, in time order", text, versions, safe=True)


def as_clash(conflict: Conflict) -> Clash:
    return Clash("this text", conflict.base_text, conflict.our_text, conflict.their_text)


def rewrite(document: Document, title: str, text: str, versions: Versions[str] | None, *, safe: bool) -> Fix:
    """A fix that gives a file a new text, such as the merge of `versions`. It touches only the lines that differ."""
    old, new = lines_of(document.text), lines_of(text.removeprefix(BOM))
    above = shared_start(old, new)
    below = shared_start(old[above:][::-1], new[above:][::-1])
    span = len("".join(old[:above])), len("".join(old[: len(old) - below]))
    edit = Edit(document.place(span), "".join(new[above : len(new) - below]))
    return Fix(title, safe, (edit,), versions=versions)


def _words_of(clash: Clash) -> tuple[str, str]:
    return " ".join(clash.ours.split()), " ".join(clash.theirs.split())
