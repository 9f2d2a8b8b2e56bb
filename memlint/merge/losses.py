"""What the result of a merge has undone, of all that a side did and that clashed with nothing."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from memlint.core.words import words
from memlint.entity import ids
from memlint.entity.links import LINK
from memlint.merge.alignment import ALIKE, likeness
from memlint.merge.knowledge import Context, Fact, facts, read, with_present_links
from memlint.merge.outcome import Merged
from memlint.merge.outline import ROWS, Key, Outline
from memlint.merge.scopes import placed
from memlint.merge.versions import Versions
from memlint.merge.work import bounded, spend

# The share of a side's new words that a reworded passage must hold.
_REWORDED = 2 / 3


class Loss(NamedTuple):
    # What the side did. An addition may be the new version of something. A move is among a section's passages.
    change: Literal["addition", "removal", "move"]
    fact: Fact
    side: Literal["ours", "theirs"]


def losses(
    texts: Versions[str], merged: Merged, results: Sequence[str], context: Context, deleted: Container[str] = ()
) -> list[Loss]:
    """What `merged` has settled and each of the results has not. A link to a `deleted` id clashes with the deletion."""
    if merged.clashes and not texts.base:
        return []
    with bounded([*texts, *results]):
        comparison = _Comparison(texts, merged, context)
        first, *others = (comparison.losses_in(read(result, context)) for result in results)
    in_others = [{(loss.change, loss.fact.key) for loss in found} for found in others]
    lost = [loss for loss in first if all((loss.change, loss.fact.key) in found for found in in_others)]
    return [loss for loss in lost if loss.change != "addition" or not _links_to(deleted, loss.fact, context)]


class _Comparison:
    def __init__(self, texts: Versions[str], merged: Merged, context: Context) -> None:
        self._context = context
        self._outlines = texts.map(lambda text: read(text, context))
        self._known = self._outlines.map(lambda version: facts(version, context))
        self._counts = self._known.map(_counted)
        # With all that clashed with nothing, and each clash as the base has it.
        self._settled = read(merged.taking("base"), context)
        self._wanted = facts(self._settled, context)
        # How often a fact may stand in the result, whichever way the clashes are settled.
        self._allowed = _counted(self._wanted)
        if merged.clashes:
            for text in (merged.taking("ours"), merged.taking("theirs")):
                self._allowed |= _counted(facts(read(text, context), context))
        # If so, each type brought its own fields and headings, and these are part of the clash.
        self._types_clash = self._outlines.map(lambda version: version.entity.type).differ

    def losses_in(self, result: Outline) -> list[Loss]:
        present = facts(result, self._context)
        lacking = self._causes(_lacking(self._wanted, self._known, present), self._settled, self._wanted)
        revived = self._causes(self._revived(present), result, self._known.base)
        ours, base = self._counts.ours, self._counts.base
        found = [Loss("addition", fact, "ours" if ours[fact.key] > base[fact.key] else "theirs") for fact in lacking]
        # A change that is undone is one loss.
        for fact in _without_old_versions(revived, lacking):
            found.append(Loss("removal", fact, "ours" if ours[fact.key] < base[fact.key] else "theirs"))
        if not self._types_clash:
            found += self._undone_move(result)
        return found

    def _revived(self, result: list[Fact]) -> list[Fact]:
        """What a side removed, and the result has."""
        base, ours, theirs = self._counts
        in_result = _counted(result)
        revived = []
        for fact in dict.fromkeys(self._known.base):
            is_removed = base[fact.key] > min(ours[fact.key], theirs[fact.key])
            if is_removed and min(base[fact.key], in_result[fact.key]) > self._allowed[fact.key]:
                revived.append(fact)
        return revived

    def _causes(self, found: list[Fact], holder: Outline, source: list[Fact]) -> list[Fact]:
        """Without what only follows from the rest. `holder` is a version that has them, and `source` lists them."""
        # The row of a body link comes and goes with its passage.
        link_type = self._context.schema.manifest.alias_target_rel_type
        link_rows = {("relation", link_type, self._context.target(link.target), "") for link in holder.entity.links}
        found = [fact for fact in found if fact.key not in link_rows]
        if self._types_clash:
            found = [fact for fact in found if fact.kind not in ("field", "section")]
        return list(_with_whole_sections(found, source))

    def _undone_move(self, result: Outline) -> list[Loss]:
        """The first section whose passages stand as in the base, although a side moved some. Others follow from it."""
        compared = [_places(version, self._context) for version in (self._outlines.base, self._settled, result)]
        base, *others = (Counter(place.passage for place in places) for places in compared)
        common = {key for key, count in base.items() if all(other[key] == count for other in others)}
        before, wanted, present = (_by_section(places, common) for places in compared)
        for key, part in self._outlines.base.parts.items():
            if present.get(key) == before.get(key) != wanted.get(key):
                ours = _by_section(_places(self._outlines.ours, self._context), common)
                section = Fact("section", part.heading, "", ("section", key[0]))
                return [Loss("move", section, "ours" if ours.get(key) == wanted.get(key) else "theirs")]
        return []


class _Place(NamedTuple):
    section: Key
    scope: list[str]
    passage: str


def _places(version: Outline, context: Context) -> list[_Place]:
    return [
        _Place(section, [with_present_links(key, context) for key in scope], with_present_links(passage.key, context))
        for section, part in version.parts.items()
        if section != ROWS
        for scope, passage in placed(part.prose.blocks)
    ]


def _by_section(places: list[_Place], common: set[str]) -> dict[Key, list[list[str]]]:
    """How the common passages stand to each other: each in its order, after those that it stands under."""
    sections: dict[Key, list[list[str]]] = {}
    for section, scope, passage in places:
        if passage in common:
            sections.setdefault(section, []).append([key for key in (*scope, passage) if key in common])
    return sections


def _counted(found: Iterable[Fact]) -> Counter[tuple[str, ...]]:
    return Counter(fact.key for fact in found)


def _without_old_versions(old: list[Fact], new: list[Fact]) -> Iterator[Fact]:
    """The old facts of which no new one is a version."""
    subjects = {fact.key[:-1] for fact in new if fact.kind in ("title", "field", "relation")}
    new_passages = [words(fact.text) for fact in new if fact.kind == "passage"]
    for fact in old:
        if fact.kind == "passage":
            old_words = words(fact.text)
            if all(likeness(old_words, new_words) < ALIKE for new_words in new_passages):
                yield fact
        elif fact.key[:-1] not in subjects:
            yield fact


def _lacking(wanted: list[Fact], known: Versions[list[Fact]], result: list[Fact]) -> list[Fact]:
    in_base, in_wanted, in_result = map(_counted, (known.base, wanted, result))
    seen = {fact.key for version in known for fact in version}
    by_hand = [words(fact.text) for fact in result if fact.kind == "passage" and fact.key not in seen]
    replaced = [words(fact.text) for fact in known.base if fact.kind == "passage" and fact.key not in in_wanted]
    # The targets of the rows that a person gave another type during the merge.
    retyped = {fact.key[2:] for fact in result if fact.kind == "relation" and fact.key not in seen}
    return [
        fact
        for fact in dict.fromkeys(wanted)
        if in_wanted[fact.key] > max(in_base[fact.key], in_result[fact.key])
        and not (fact.kind == "relation" and fact.key[2:] in retyped)
        and not (fact.kind == "passage" and _is_reworded(words(fact.text), replaced, by_hand))
    ]


def _is_reworded(passage: set[str], replaced: list[set[str]], by_hand: list[set[str]]) -> bool:
    """Whether a passage that a person wrote during the merge still holds what the side brought."""
    spend(len(by_hand) * (1 + len(passage) // 16))
    versions = [written for written in by_hand if len(passage & written) >= ALIKE * len(passage)]
    if not versions:
        return False
    before = max(replaced, key=lambda old: likeness(old, passage), default=set())
    brought = passage - before if likeness(before, passage) >= ALIKE else passage
    return any(len(brought & written) >= _REWORDED * len(brought) for written in versions)


def _links_to(targets: Container[str], fact: Fact, context: Context) -> bool:
    return any(ids.resolve(link[1], context.mem) in targets for link in LINK.finditer(fact.text) if link[2])


def _with_whole_sections(lost: list[Fact], source: list[Fact]) -> Iterator[Fact]:
    """A section with all its passages is one loss. One whose passages have another place is none."""
    passages = Counter(fact.name for fact in source if fact.kind == "passage")
    lost_passages = Counter(fact.name for fact in lost if fact.kind == "passage")
    whole = {fact.name for fact in lost if fact.kind == "section" and lost_passages[fact.name] == passages[fact.name]}
    for fact in lost:
        if fact.kind not in ("section", "passage") or (fact.name in whole) == (fact.kind == "section"):
            yield fact
