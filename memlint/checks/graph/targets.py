"""Which entity a broken link was meant to name, and the edit that makes it do so."""

import posixpath
import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from typing import NamedTuple

from memlint.checks.repairs import Replacement
from memlint.core.findings import Fix, Span
from memlint.core.suggest import distance, nearest
from memlint.core.words import keeps_words
from memlint.entity import ids
from memlint.entity.tree import Tree
from memlint.graph.graph import Graph

# A typo leaves either the start or the end of a name whole, so the name sorts near the right one, forwards or
# backwards. Comparing it with these neighbours only keeps many suggestions in a large mem linear.
_NEIGHBOURS = 40


class Meant(NamedTuple):
    id: str
    # `title`: the link spells it another way. `guess`: likely enough for an unsafe fix. `hint`: only for the help.
    basis: str


class Names:
    """An index of the ids, built when the first broken link needs it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def meant(self, tree: Tree, link: str) -> Meant | None:
        """`link` is the text between the brackets."""
        name, target = ids.undecorated(link), ids.resolve(link, tree.mem)
        mem, path = ids.mem_of(target).lower().strip(), _slugs(ids.path_of(target))
        # A title may hold what reads as a mem's prefix or a folder.
        titles = [] if ids.is_linkable(name.replace(":", "/")) and "--" not in name else [_slugs(name), ids.slug(name)]
        for id in (f"{mem}--{path}", *(f"{tree.mem}--{title}" for title in titles)):
            if id in self._graph.nodes:
                return Meant(id, "title")
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(ids.path_of(tree.id)), link.split("|")[0]))
        for id in (ids.resolve(beside, tree.mem), f"{mem}--{_slugs(ids.path_of(target).replace('_', '-'))}"):
            if id in self._graph.nodes:
                return Meant(id, "guess")
        base = posixpath.basename(path)
        at_top = [
            id for other in self._graph.mems if "/" not in other and (id := f"{other}--{base}") in self._graph.nodes
        ]
        namesakes = at_top + self._in_folders.get(base, [])[:_NEIGHBOURS]
        if namesakes := [id for id in namesakes if ids.mem_of(id) == mem] or namesakes:
            return Meant(namesakes[0], "guess" if len(namesakes) == 1 else "hint")
        return self._similar(tree, mem, path)

    def _similar(self, tree: Tree, mem: str, path: str) -> Meant | None:
        forwards, backwards = self._sorted.get(mem, ([], []))
        near = {*_around(forwards, path), *(name[::-1] for name in _around(backwards, path[::-1]))}
        paths = sorted(name for name in near if f"{mem}--{name}" != tree.id)
        if not (best := nearest(path, paths)):
            return None
        steps = distance(path, best)
        rival = nearest(path, [name for name in paths if name != best])
        # Names that differ in a number, as those of a series do, are different entities and no slip.
        is_slip = steps <= (1 if len(path) < 8 else 2) and re.findall(r"\d+", path) == re.findall(r"\d+", best)
        return Meant(
            f"{mem}--{best}", "guess" if is_slip and not (rival and distance(path, rival) == steps) else "hint"
        )

    @cached_property
    def _in_folders(self) -> dict[str, list[str]]:
        """The ids that hold a `/`, by their last part."""
        found: dict[str, list[str]] = {}
        for id in sorted(id for id in self._graph.nodes if "/" in id):
            found.setdefault(id.partition("--")[2].rpartition("/")[2], []).append(id)
        return found

    @cached_property
    def _sorted(self) -> dict[str, tuple[list[str], list[str]]]:
        paths: dict[str, list[str]] = {}
        for id in self._graph.nodes:
            mem, _, path = id.partition("--")
            paths.setdefault(mem, []).append(path)
        return {mem: (sorted(names), sorted(name[::-1] for name in names)) for mem, names in paths.items()}


def retarget(tree: Tree, meant: Meant, links: list[Span], row_links: list[Span]) -> Fix | None:
    """Point body links and rows at the entity that was meant."""
    if meant.basis == "hint" or not ids.is_linkable(ids.path_of(meant.id)):
        return None
    name, changes = ids.link_to(meant.id, tree.mem), _changes(tree, meant, links, row_links)
    is_plain = all(keeps_words(tree.source(span), f"{text} {tree.mem} md") for span, text in changes)
    safe = meant.basis == "title" and is_plain and not any("\\|" in tree.source(span) for span in links)
    return tree.fix(f"link to `{name}`", *changes, safe=safe, spare=f"{tree.mem} md")


def new_link(tree: Tree, meant: Meant, links: list[Span], row_links: list[Span]) -> str:
    """What the first of the links should be."""
    return _changes(tree, meant, links[:1], row_links[:1])[0][1]


def _changes(tree: Tree, meant: Meant, links: list[Span], row_links: list[Span]) -> list[Replacement]:
    name = ids.link_to(meant.id, tree.mem)
    changes = [_body_link(tree, span, name, meant) for span in links]
    return changes + [(span, f"[[{name}{_decoration(tree, span)}]]") for span in row_links]


def _body_link(tree: Tree, span: Span, name: str, meant: Meant) -> Replacement:
    text, decoration = tree.source(span)[2:-2], _decoration(tree, span)
    in_table = _is_table_row(tree.lines[tree.place(span).line - 1])
    if in_table and "\\|" in text:
        # The engine takes the backslash for part of the name, and a bare pipe would split the cell.
        return span, f"{text.partition('|')[2]} ([[{name}]])"
    title = ids.undecorated(text).rpartition(f"{ids.mem_of(meant.id)}:")[2].rstrip("\\").lstrip("./")
    keeps_title = meant.basis == "title" and not in_table and "|" not in decoration and title != ids.path_of(meant.id)
    return span, f"[[{name}{decoration}{f'|{title}' if keeps_title else ''}]]"


@lru_cache(maxsize=1)
def _is_table_row(line: str) -> bool:
    return "|" in re.sub(r"\[\[[^\]]*+", "", line)


def _decoration(tree: Tree, span: Span) -> str:
    """A link's anchor and label."""
    text = tree.source(span)[2:-2]
    return text[len(ids.unlabelled(text)) :]


def _slugs(path: str) -> str:
    return path if ids.is_linkable(path) else "/".join(filter(None, map(ids.slug, path.split("/"))))


def _around(names: list[str], name: str) -> list[str]:
    index = bisect_left(names, name)
    return names[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
