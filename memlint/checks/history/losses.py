"""What a side of a merge did, that clashed with nothing, and that the result has undone."""

import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from typing import NamedTuple

from memlint.checks.conflicts import rewrite
from memlint.checks.renaming import rename_command
from memlint.core.document import Document
from memlint.core.findings import Fault, Fix, Span, quote
from memlint.entity.conflicts import SIDES, Side
from memlint.history.lines import merged_by_lines
from memlint.merge.files import FileKind
from memlint.merge.knowledge import Context, Fact
from memlint.merge.ledgers import lost_lines
from memlint.merge.losses import Loss, losses
from memlint.merge.outcome import Merged, UnmergeableError
from memlint.merge.outline import title_of
from memlint.merge.resolution import Merge
from memlint.merge.sidecars import (
    Listed,
    lost_entries,
    revived_entries,
    stray_entries,
    unremoved_entries,
    with_present_ids,
    without_entries,
)
from memlint.merge.versions import Versions
from memlint.merge.work import fits
from memlint.workspace.model import Mem


class Outcome(NamedTuple):
    """One file before and after one merge. A version that lacks the file is empty."""

    # The file as it is now.
    document: Document
    kind: FileKind
    # None for a file that is no entity.
    mem: Mem | None
    versions: Versions[str]
    # The base as git has it. That of `versions` is later if a squash or a cherry-pick has copied a change.
    gits_base: str
    # As the merge left it. While it is in progress, that is as it is now.
    result: str
    merge: Merge
    # The ids of the entities that a side renamed, and of those that one deleted.
    renames: Mapping[str, str]
    deleted: Container[str]
    # Questions about the mems as they are now. The second takes the type and target of a row of this entity.
    has_entity: Callable[[str], bool]
    closes_cycle: Callable[[str, str], bool]
    # In words: the merge, and the commit in which a side last changed the file.
    name: str
    author: Callable[[Side], str]


class UndoneRename(NamedTuple):
    """An entity that a merge has under another name than the one that a side gave it."""

    document: Document
    new_id: str
    # Whether it stands under the new name as well.
    is_doubled: bool
    # In words: the merge, and the commit that renamed it.
    name: str
    author: str


def lost_in_merge(outcome: Outcome | UndoneRename) -> Iterator[Fault]:
    """Raises UnmergeableError if nothing can tell what the merge should have given."""
    if isinstance(outcome, UndoneRename):
        yield _undone_rename(outcome)
        return
    # A file that a later commit removed was not lost here.
    if outcome.result and not outcome.document.text:
        return
    if outcome.kind == "ledger":
        yield from _ledger_lines(outcome)
    elif outcome.kind == "json":
        yield from _entries(outcome)
        yield from _stranded_entries(outcome)
        yield from _revived_entries(outcome)
    elif outcome.versions.base and not all(outcome.versions):
        yield from _revived_entity(outcome)
    elif outcome.mem and outcome.result:
        merged = outcome.merge(outcome.versions)
        yield from _unseen_clashes(outcome, merged)
        yield from _facts(outcome, merged, Context(outcome.mem.name, outcome.mem.schema, outcome.renames))
    elif not outcome.document.text:
        yield _entity(outcome)


def is_merge_by_lines(text: str, versions: Versions[str]) -> bool:
    """Whether a text is what git makes of the versions without stopping."""
    by_lines = merged_by_lines(versions)
    return by_lines is not None and by_lines.split() == text.split()


def _undone_rename(rename: UndoneRename) -> Fault:
    document, new_name = rename.document, quote(rename.new_id, 200)
    if rename.is_doubled:
        message = f"{rename.name} kept this entity twice, although {rename.author} renamed it to {new_name}"
        help = f"delete this file, once {new_name} has all that it says"
    else:
        message = f"{rename.name} lost this entity's rename to {new_name}, which came from {rename.author}"
        command = rename_command("entity", document.entity or "", rename.new_id)
        help = f"run {command}; if the old name is meant to stay, go back to it in a commit of its own after the merge"
    return document.fault(document.line_span(0), message, help=help, stake=rename.new_id)


def _entity(outcome: Outcome) -> Fault:
    versions, merged = outcome.versions, outcome.merge(outcome.versions)
    side: Side = "ours" if versions.theirs == versions.base else "theirs"
    text = merged.taking(side)
    fix = rewrite(outcome.document, "put the entity back", text, Versions("", "", text), safe=False)
    what = f"the entity {quote(title_of(text))}" if title_of(text) else "this entity"
    return _fault(outcome, (0, 0), what, side, fix, stake=text)


def _revived_entity(outcome: Outcome) -> Iterator[Fault]:
    """One side deleted the entity, and the other neither changed it nor linked to it."""
    if outcome.result:
        side: Side = "theirs" if outcome.versions.ours else "ours"
        yield _removal_fault(outcome, outcome.document.line_span(0), "this entity", side, None, outcome.result)


def _unseen_clashes(outcome: Outcome, merged: Merged) -> Iterator[Fault]:
    """git stops only where changes touch. If the file is still just as it merged, nobody has seen the clash."""
    if not merged.clashes or not outcome.versions.base:
        return
    versions = outcome.versions._replace(base=outcome.gits_base)
    by_driver = outcome.merge(versions)
    is_by_driver = not by_driver.clashes and by_driver.taking("ours").split() == outcome.document.text.split()
    if not is_by_driver and not is_merge_by_lines(outcome.document.text, versions):
        return
    for clash in merged.clashes:
        first_line = (clash.ours or clash.theirs).partition("\n")[0]
        yield outcome.document.fault(
            outcome.document.line_span(outcome.document.text.find(f"\n{first_line}") + 1),
            f"{outcome.name} joined two changes, although they clash: {clash.account()}",
            help="make the text say what is right; if it does already, update `last_modified`",
            stake=f"{clash.ours}\n{clash.theirs}",
        )


def _facts(outcome: Outcome, merged: Merged, context: Context) -> Iterator[Fault]:
    if outcome.result in (merged.taking("ours"), merged.taking("theirs")):
        return
    lost = losses(outcome.versions, merged, _results(outcome), context, outcome.deleted)
    lost = [loss for loss in lost if not _closes_cycle(loss, outcome)]
    fix = _restoration(outcome, merged.taking("base")) if lost else None
    landmarks = _landmarks(outcome.document.text)
    for change, fact, side in lost:
        span = outcome.document.line_span(landmarks.get(_landmark_of(fact), 0))
        stake = f"{fact.name}\n{fact.text}"
        if change == "removal":
            yield _removal_fault(outcome, span, fact.in_words(), side, fix, stake)
        elif change == "move":
            yield _fault(outcome, span, f"a move of passages of {fact.in_words()}", side, fix, stake)
        else:
            yield _fault(outcome, span, fact.in_words(), side, fix, stake)


def _closes_cycle(loss: Loss, outcome: Outcome) -> bool:
    """Rows that are each sound may form a forbidden cycle together, and then one of them has to go."""
    return loss.change == "addition" and loss.fact.kind == "relation" and outcome.closes_cycle(*loss.fact.key[1:3])


def _ledger_lines(outcome: Outcome) -> Iterator[Fault]:
    base, ours, theirs = outcome.versions
    document = outcome.document
    for side, text in zip(SIDES, (ours, theirs), strict=True):
        if lines := lost_lines(base, text, _results(outcome)):
            fix = _with_lines(outcome, "".join(lines))
            what = f"the ledger's line {quote(lines[0], 120)}" + (f" and {len(lines) - 1} more" if lines[1:] else "")
            yield _fault(outcome, document.line_span(0), what, side, fix, stake="".join(lines))


def _with_lines(outcome: Outcome, lines: str) -> Fix | None:
    if not fits(outcome.document.text + lines):
        return None
    versions = Versions("", outcome.document.text, lines)
    return rewrite(outcome.document, "put the lines back", outcome.merge(versions).taking("ours"), versions, safe=False)


def _entries(outcome: Outcome) -> Iterator[Fault]:
    base, ours, _ = outcome.versions
    settled, renames = outcome.merge(outcome.versions).taking("base"), outcome.renames
    try:
        lost = lost_entries(base, settled, _results(outcome), renames)
        revived = unremoved_entries(base, settled, _results(outcome), renames)
        from_theirs = {
            *lost_entries(base, settled, [ours], renames),
            *unremoved_entries(base, settled, [ours], renames),
        }
        strays = stray_entries(outcome.versions, outcome.result, renames)
    except (ValueError, RecursionError):
        # JSON that does not parse has a finding of its own, or is no file of the engine's.
        return
    # `_revived_entries` tells of those of a renamed entity.
    revived = [keys for keys in revived if set(renames.values()).isdisjoint(keys)]
    # The values of one anchor are one loss.
    entries = {keys[:3]: keys for keys in (*revived, *lost) if not any(key in outcome.deleted for key in keys)}
    fix = _restoration(outcome, settled, strays) if entries else None
    lost_keys = set(lost)
    for entry, keys in entries.items():
        fault = _fault if keys in lost_keys else _removal_fault
        what, side = f"the entry {quote(' > '.join(entry), 200)}", SIDES[keys in from_theirs]
        yield fault(outcome, outcome.document.line_span(0), what, side, fix, "\n".join(entry))


def _stranded_entries(outcome: Outcome) -> Iterator[Fault]:
    """One side gave an entity an anchor, and the other renamed the entity. No entity has that anchor now."""
    document = outcome.document
    renames = {old: new for old, new in outcome.renames.items() if not outcome.has_entity(old)}
    try:
        text, followed = with_present_ids(document.text, renames)
    except (ValueError, RecursionError):
        return
    fix = rewrite(document, "move the entries to the new id", text, None, safe=True)
    for old, new in followed.items():
        yield document.fault(
            document.line_span(max(document.text.find(f'"{old}"'), 0)),
            f"{outcome.name} left these entries under {quote(old, 200)}, which a side renamed to {quote(new, 200)}",
            help=fix.title,
            fix=fix._replace(renamed=tuple(followed.items())),
            stake=old,
        )


def _revived_entries(outcome: Outcome) -> Iterator[Fault]:
    """One side removed an entity's anchor, and the other's rename of the entity wrote it again under the new id."""
    document = outcome.document
    if not outcome.renames:
        return
    try:
        entries = revived_entries(outcome.versions, outcome.result, outcome.renames)
        text, revived = without_entries(document.text, entries)
    except (ValueError, RecursionError):
        return
    fix = rewrite(document, "remove the entry again", text, Versions(document.text, document.text, text), safe=True)
    for _, id, identity, _ in revived:
        yield document.fault(
            document.line_span(max(document.text.find(f'"{id}"'), 0)),
            f"{outcome.name} brought back the entry {quote(identity, 200)}, which one side removed "
            f"while the other renamed its entity to {quote(id, 200)}",
            help=f"{fix.title}; if it is meant to stay, add it in a commit of its own after the merge",
            fix=fix,
            stake=f"{id}\n{identity}",
        )


def _results(outcome: Outcome) -> list[str]:
    """What a later commit has put back is no longer lost."""
    return list(dict.fromkeys([outcome.result, outcome.document.text]))


def _restoration(outcome: Outcome, settled: str, strays: Collection[Listed] = ()) -> Fix | None:
    """Merge what clashed with nothing into the result, and that into what later commits made of the result."""
    versions = Versions(outcome.versions.base, outcome.result, settled)
    try:
        restored = outcome.merge(versions)
        if not restored.clashes and outcome.result != outcome.document.text:
            versions = Versions(outcome.result, outcome.document.text, restored.taking("ours"))
            restored = outcome.merge(versions)
    except UnmergeableError:
        return None
    if restored.clashes:
        return None
    text = restored.taking("ours")
    if text == settled and outcome.document.text in outcome.versions:
        # This is the merge itself. Its own sides show the proof a removal that an addition of like lines would mask.
        versions = outcome.versions
    if strays:
        text, _ = without_entries(text, strays)
    return rewrite(outcome.document, "make the changes that the merge lost", text, versions, safe=False)


def _landmarks(text: str) -> dict[str, int]:
    """Where the title, each heading and each field's key first stands."""
    offsets: dict[str, int] = {}
    for match in re.finditer(r"(?m)^(?:# |## .*|[^:\n]+:)", text):
        offsets.setdefault(match[0].rstrip(), match.start())
    return offsets


def _landmark_of(fact: Fact) -> str:
    """What stands nearest to where the fact belongs."""
    landmarks = {"field": f"{fact.name}:", "tag": f"{fact.name}:", "relation": "## Relationships", "title": "#"}
    return landmarks.get(fact.kind, f"## {fact.name}")


def _fault(outcome: Outcome, span: Span, what: str, side: Side, fix: Fix | None, stake: str) -> Fault:
    return outcome.document.fault(
        span,
        f"{outcome.name} lost {what}, which came from {outcome.author(side)} and clashed with nothing",
        help="put it back; if it is meant to go, remove it in a commit of its own after the merge",
        fix=fix,
        stake=stake,
    )


def _removal_fault(outcome: Outcome, span: Span, what: str, side: Side, fix: Fix | None, stake: str) -> Fault:
    return outcome.document.fault(
        span,
        f"{outcome.name} brought back {what}, whose removal came from {outcome.author(side)} and clashed with nothing",
        help="remove it again; if it is meant to stay, add it in a commit of its own after the merge",
        fix=fix,
        stake=stake,
    )
