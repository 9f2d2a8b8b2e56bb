"""What a change does to the knowledge. Layout, line ends, stamps and the order of rows and tags are no change."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from functools import cache
from textwrap import dedent
from typing import TYPE_CHECKING, Literal, NamedTuple

from memlint.markdown.budget import OneFile
from memlint.merge.alignment import align
from memlint.merge.blocks import Block, passages
from memlint.merge.knowledge import (
    Context,
    Fact,
    FactKind,
    field_facts,
    passage_fact,
    relation_facts,
    with_present_links,
)
from memlint.merge.outline import ROWS, Outline, Part
from memlint.merge.scopes import placed
from memlint.merge.sections import by_origin
from memlint.merge.work import spend, spend_on

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Action = Literal["removed", "renamed", "changed", "added"]
# In the order in which a reviewer sees them.
ACTIONS: tuple[Action, ...] = ("removed", "renamed", "changed", "added")

# A longer passage is compared as it is written, since rendering can be slow.
_LONGEST_RENDERED = 10_000
_STEPS_PER_RENDERING = 60
_STEPS_PER_SIGN = 10


class Difference(NamedTuple):
    action: Action
    kind: FactKind | Literal["entity"]
    # The entity's id after the change, or before it if it is removed.
    entity: str
    # The field's key, the relation's type or the section's heading.
    name: str
    old: str | None
    new: str | None


def differences(id: str, old: Outline, new: Outline, contexts: tuple[Context, Context]) -> list[Difference]:
    """Between two versions of one entity, each with the context to read it in. May raise TooDeepError."""
    with OneFile():
        for part in (*old.parts.values(), *new.parts.values()):
            spend_on(part.text)
        return list(_between(id, old, new, contexts))


def _between(id: str, old: Outline, new: Outline, contexts: tuple[Context, Context]) -> Iterator[Difference]:
    old_context, new_context = contexts
    yield from _keyed(id, field_facts(old), field_facts(new))
    yield from _keyed(id, relation_facts(old, old_context), relation_facts(new, new_context))
    old_parts, new_parts = by_origin(old, old), by_origin(old, new)
    for origin in old_parts | new_parts:
        before, after = old_parts.get(origin), new_parts.get(origin)
        if origin[0] == ROWS:
            continue
        if before and after:
            if before.heading.lower() != after.heading.lower():
                yield Difference("renamed", "section", id, after.heading, before.heading, after.heading)
            yield from _passages(id, before, after, contexts)
        elif before:
            yield Difference("removed", "section", id, before.heading, before.prose.text.strip(), None)
        elif after:
            yield Difference("added", "section", id, after.heading, None, after.prose.text.strip())


def _keyed(id: str, old_facts: Iterable[Fact], new_facts: Iterable[Fact]) -> Iterator[Difference]:
    old, new = ({_subject(fact): fact for fact in found} for found in (old_facts, new_facts))
    for subject in old | new:
        before, after = old.get(subject), new.get(subject)
        if not (before and after and before.key == after.key):
            yield _difference(id, before, after)


def _subject(fact: Fact) -> tuple[str, ...]:
    """The key without what may change: a field's value, or a row's description."""
    return fact.key if fact.kind == "tag" else fact.key[:-1]


def _difference(id: str, before: Fact | None, after: Fact | None) -> Difference:
    fact = after or before
    assert fact
    action: Action = "changed" if before and after else "added" if after else "removed"
    return Difference(action, fact.kind, id, fact.name, before.text if before else None, after.text if after else None)


def _passages(id: str, before: Part, after: Part, contexts: tuple[Context, Context]) -> Iterator[Difference]:
    if before.prose.keys == after.prose.keys:
        return
    old, new = list(passages(before.prose.blocks)), list(passages(after.prose.blocks))
    old_counts, new_counts = Counter(block.text for block in old), Counter(block.text for block in new)
    untouched = {text for text, count in old_counts.items() if new_counts[text] == count}
    old, new = _as_read(old, untouched, contexts[0]), _as_read(new, untouched, contexts[1])
    old_keys, new_keys = [block.key for block in old], [block.key for block in new]
    has_same_passages = sorted(old_keys) == sorted(new_keys)
    if (has_same_passages and old_keys != new_keys) or _is_nested_anew(before, after):
        yield Difference("changed", "section", id, after.heading, before.prose.text.strip(), after.prose.text.strip())
    if has_same_passages:
        return

    def fact(block: Block) -> Fact:
        return passage_fact(block._replace(key=" ".join(block.text.split())), after, contexts[1])

    alignment = align(old, new)
    added = [block for blocks in alignment.added for block in blocks]
    for block, kept in zip(old, alignment.kept, strict=True):
        if not kept or kept[0].key != block.key:
            yield _difference(id, fact(block), fact(kept[0]) if kept else None)
        added += kept[1:]
    yield from (_difference(id, None, fact(block)) for block in added)


def _is_nested_anew(before: Part, after: Part) -> bool:
    """Whether a passage that stayed is now within more list items, or fewer."""
    old, new = _depths(before), _depths(after)
    return any(old[key].isdisjoint(new[key]) for key in old.keys() & new.keys())


def _depths(part: Part) -> dict[str, set[int]]:
    depths: dict[str, set[int]] = {}
    for scope, passage in placed(part.prose.blocks):
        depths.setdefault(passage.key, set()).add(sum(key.startswith("- ") for key in scope))
    return depths


def _as_read(blocks: list[Block], untouched: Container[str], context: Context) -> list[Block]:
    """The passages, each with a key that is the same however its markdown is spelt."""
    return [block if block.text in untouched else block._replace(key=_rendered(block, context)) for block in blocks]


def _rendered(block: Block, context: Context) -> str:
    if len(block.text) > _LONGEST_RENDERED:
        return block.key
    spend(_STEPS_PER_RENDERING + _STEPS_PER_SIGN * len(re.findall(r"[^\w ]|_", block.text)))
    if block.kind == "code":
        return str(_renderer().render(block.text))
    if block.kind in ("paragraph", "heading"):
        return " ".join(_renderer().render(with_present_links(dedent(block.text), context)).split())
    return str(_renderer().renderInline(with_present_links(block.key, context)))


@cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("strikethrough")
