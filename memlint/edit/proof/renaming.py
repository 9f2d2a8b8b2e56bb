"""A change that is nothing but a rename: some names are replaced as the evidence says, and all else is as it was."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

from memlint.core.findings import Span
from memlint.entity import ids
from memlint.entity.tree import Tree


class _Slot(NamedTuple):
    """A place for a name, and what the engine reads there. Only a field's value can hold several."""

    span: Span
    names: list[str]


def is_only_renamed(old: Tree, new: Tree, renamed: Mapping[str, str]) -> bool:
    """This asks more than the proof of the text does, character for character, and so stands in for it."""
    if not renamed or len(new.parsed.dropped) > len(old.parsed.dropped):
        return False
    old_slots, new_slots = sorted(_slots(old)), sorted(_slots(new))
    if _between(old, old_slots) != _between(new, new_slots):
        return False
    for before, after in zip(old_slots, new_slots, strict=True):
        expected = list(dict.fromkeys(renamed.get(name, name) for name in before.names))
        if old.source(before.span) != new.source(after.span) and after.names != expected:
            return False
    return True


def _slots(tree: Tree) -> Iterator[_Slot]:
    parsed = tree.parsed
    for field in parsed.front_matter.fields if parsed.front_matter else ():
        yield _Slot(field.key_span, [field.key])
        yield _Slot(field.value_span, [member.strip() for member in field.value.split(",")])
    for section in parsed.sections:
        yield _Slot(section.heading_span, [section.heading])
    for row in parsed.rows:
        yield _Slot(row.type_span, [row.type])
        yield _Slot(_name_in(tree, row.link_span), [row.target])
    for link in parsed.links:
        yield _Slot(_name_in(tree, link.span), [link.target])


def _name_in(tree: Tree, link: Span) -> Span:
    """A link less its brackets, anchor and label."""
    start = link[0] + len("[[")
    return start, start + len(ids.unlabelled(tree.source(link)[2:-2]))


def _between(tree: Tree, slots: list[_Slot]) -> list[str]:
    spans = [(0, 0), *(slot.span for slot in slots), (len(tree.text), len(tree.text))]
    return [tree.text[first[1] : second[0]] for first, second in pairwise(spans)]
