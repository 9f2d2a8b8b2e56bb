"""What the result of a merge lacks, of all that a side added or changed and that clashed with nothing."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple

from memlint.core.words import words
from memlint.entity import ids
from memlint.entity.links import LINK
from memlint.merge.alignment import ALIKE, likeness
from memlint.merge.knowledge import Context, Fact, facts, read
from memlint.merge.outcome import Merged
from memlint.merge.versions import Versions

# The share of a side's new words that a reworded passage must hold.
_REWORDED = 2 / 3


class Loss(NamedTuple):
    fact: Fact
    side: Literal["ours", "theirs"]


def losses(
    texts: Versions[str], merged: Merged, results: Sequence[str], context: Context, deleted: Container[str] = ()
) -> list[Loss]:
    """What `merged` has and each of the results lacks. A link to a `deleted` id clashes with that deletion."""
    if merged.clashes and not texts.base:
        return []
    outlines = texts.map(lambda text: read(text, context))
    known = outlines.map(lambda version: facts(version, context))
    settled = read(merged.taking("base"), context)
    wanted = facts(settled, context)

    lacking = [_lacking(wanted, known, facts(read(result, context), context)) for result in results]
    in_all = set(lacking[0]).intersection(*lacking[1:])
    lost = [fact for fact in lacking[0] if fact in in_all]
    lost = [fact for fact in lost if not any(target in deleted for target in _targets(fact, context))]
    # The row of a body link comes and goes with its passage.
    linked = {context.target(link.target) for link in settled.entity.links}
    link_rows = {("relation", context.schema.manifest.alias_target_rel_type, target, "") for target in linked}
    lost = [fact for fact in lost if fact.key not in link_rows]
    if outlines.map(lambda version: version.entity.type).differ:
        # Each type brought its own fields and headings, so these are part of the clash.
        lost = [fact for fact in lost if fact.kind not in ("field", "section")]

    ours = {fact.key for fact in known.ours}
    return [Loss(fact, "ours" if fact.key in ours else "theirs") for fact in _causes(lost, wanted)]


def _lacking(wanted: list[Fact], known: Versions[list[Fact]], result: list[Fact]) -> list[Fact]:
    in_base, in_wanted, in_result = (Counter(fact.key for fact in found) for found in (known.base, wanted, result))
    seen = {fact.key for version in known for fact in version}
    by_hand = [words(fact.text) for fact in result if fact.kind == "passage" and fact.key not in seen]
    replaced = [words(fact.text) for fact in known.base if fact.kind == "passage" and fact.key not in in_wanted]
    return [
        fact
        for fact in dict.fromkeys(wanted)
        if in_wanted[fact.key] > max(in_base[fact.key], in_result[fact.key])
        and not (fact.kind == "passage" and _is_reworded(words(fact.text), replaced, by_hand))
    ]


def _is_reworded(passage: set[str], replaced: list[set[str]], by_hand: list[set[str]]) -> bool:
    """Whether a passage that a person wrote during the merge still holds what the side brought."""
    versions = [written for written in by_hand if len(passage & written) >= ALIKE * len(passage)]
    if not versions:
        return False
    before = max(replaced, key=lambda old: likeness(old, passage), default=set())
    brought = passage - before if likeness(before, passage) >= ALIKE else passage
    return any(len(brought & written) >= _REWORDED * len(brought) for written in versions)


def _targets(fact: Fact, context: Context) -> list[str]:
    return [ids.resolve(link[1], context.mem) for link in LINK.finditer(fact.text) if link[2]]


def _causes(lost: list[Fact], wanted: list[Fact]) -> Iterator[Fact]:
    """A section that went with all its passages is one loss. One whose passages found another place is none."""
    passages = Counter(fact.name for fact in wanted if fact.kind == "passage")
    lost_passages = Counter(fact.name for fact in lost if fact.kind == "passage")
    whole = {fact.name for fact in lost if fact.kind == "section" and lost_passages[fact.name] == passages[fact.name]}
    for fact in lost:
        if fact.kind not in ("section", "passage") or (fact.name in whole) == (fact.kind == "section"):
            yield fact
