"""What comes to life was written: each new row and link is spelt in the text, and valid."""

import re
from collections.abc import Container, Iterator, Mapping
from functools import cached_property
from unicodedata import normalize

from memlint.core.words import keeps_words
from memlint.edit.proof.version import Objection, Version
from memlint.entity import ids
from memlint.entity.escapes import unescaped
from memlint.entity.model import Link, Row
from memlint.entity.recovery.frames import has_elements, is_set_apart
from memlint.entity.tree import Tree
from memlint.graph.fates import Edge

_SHORT_LINE = 100


def objections(
    before: Version, after: Version, renamed: Mapping[str, str], barred: Container[Edge]
) -> Iterator[Objection]:
    """`barred` are the edges that would close a cycle."""
    written = _Written(before, renamed)
    old = before.tree
    rows = {(row.type, row.target) for row in old.parsed.rows}
    # A row under a new name is the same row. `reading` objects if the engine kept it and would not any more.
    rows |= {(renamed.get(rel_type, rel_type), renamed.get(target, target)) for rel_type, target in rows}
    for row in after.tree.parsed.rows:
        if (after.node.id, row.type, row.target) in barred:
            yield Objection("the row would close a cycle", row.start)
        elif (row.type, row.target) not in rows and (reason := _against_row(row, after, written)):
            yield Objection(reason, row.start)
        elif _loses_its_grant(row.target, after, renamed):
            yield Objection(f"the mem `{after.tree.mem}` may not link to `{ids.mem_of(row.target)}`", row.start)
    # With no more rows than before, each is one that the engine read already and that is at most respelt.
    if len(after.tree.parsed.rows) > len(old.parsed.rows):
        new_rows = [row for row in after.tree.parsed.rows if (row.type, row.target) not in rows]
        for row in _qualified_rows(new_rows, after.tree):
            yield Objection("the engine would read the row without the words that qualify it", row.start)
    links = {link.target for link in old.parsed.links}
    for link in after.tree.parsed.links:
        if link.target not in links and (reason := _against_link(link, after, written)):
            yield Objection(reason, link.start)


def _loses_its_grant(target: str, after: Version, renamed: Mapping[str, str]) -> bool:
    if after.graph.is_granted(after.node, target):
        return False
    return any(new == target and after.graph.is_granted(after.node, old) for old, new in renamed.items())


class _Written:
    """What the text before the repair spells."""

    def __init__(self, before: Version, renamed: Mapping[str, str]) -> None:
        self._tree = before.tree
        self._graph = before.graph
        self._new_names = set(renamed.values())
        # The targets that count as relations already, or that a link named before they were renamed.
        self.related = {row.target for row in before.tree.parsed.rows} | {
            target for _, target in before.tree.meant_rows if _
        }
        self.related.update(renamed[link.target] for link in before.tree.parsed.links if link.target in renamed)

    def spells(self, name: str) -> bool:
        words = _words(name)
        # Splitting the whole text is slow, and a row's words are nearly always on a short line.
        return name in self._new_names or words <= self._words_of_short_lines or words <= self._words

    def names(self, target: str) -> bool:
        """A word that was not written as a link becomes a target only if that entity exists."""
        if target in self._links or target in self._new_names:
            return True
        return self._graph.loaded(target) is not None and self.spells(ids.path_of(target).rpartition("/")[2])

    def links_to(self, target: str) -> bool:
        return target in self._tree.references

    @cached_property
    def _words_of_short_lines(self) -> set[str]:
        lines = [line for line in self._tree.lines if len(line) < _SHORT_LINE]
        return _words(" ".join(lines).replace("%20", " "))

    @cached_property
    def _words(self) -> set[str]:
        return _words(self._tree.text.replace("%20", " "))

    @cached_property
    def _links(self) -> set[str]:
        links = re.findall(r"\[\\?\[([^\[\]\n]++)", self._tree.text)
        return {ids.resolve(unescaped(link), self._tree.mem) for link in links}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", normalize("NFC", text).lower()))


def _against_row(row: Row, after: Version, written: _Written) -> str | None:
    # The engine itself gives each link a row of this type.
    is_for_a_link = row.type == after.tree.schema.manifest.alias_target_rel_type and written.links_to(row.target)
    if not (is_for_a_link or written.spells(row.type)) or not written.names(row.target):
        return "the row was not written"
    if (row.type, row.target) not in after.edges or not after.graph.is_granted(after.node, row.target):
        return "the engine would not take the row"
    return None


def _qualified_rows(rows: list[Row], tree: Tree) -> Iterator[Row]:
    """The engine reads a row under `### Rejected`, or with the label `not yet`, as it reads any other."""
    # With no damage, Relationships holds nothing but rows, and only an element from outside can set one apart.
    may_be_apart = bool(tree.damage) or has_elements(tree.text)
    for row in rows:
        label = tree.source(row.link_span).partition("|")[2]
        is_qualified = row.tail.lstrip().startswith(("?", "？")) or (label and not keeps_words(label, row.target))
        if is_qualified or (may_be_apart and is_set_apart(tree, row.start)):
            yield row


def _against_link(link: Link, after: Version, written: _Written) -> str | None:
    if not written.names(link.target):
        return "the link was not written"
    if not ids.is_linkable(ids.path_of(link.target)) or not after.graph.is_granted(after.node, link.target):
        return "the engine would refuse to update an entity with this link"
    line = after.tree.line_span(link.start)
    head = after.tree.text[max(line[0], link.start - 200) : link.start]
    is_set_aside = head.count("~~") % 2 or head.count("%%") % 2 or head.count("<!--") > head.count("-->")
    is_set_aside = is_set_aside or len(re.findall(r"</?(?:del|s|strike)>", head)) % 2
    if is_set_aside and link.target not in written.related:
        return "a link that was put aside would make a relation"
    return None
