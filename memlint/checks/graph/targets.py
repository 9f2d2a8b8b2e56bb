"""Which entity a broken link was meant to name, and the edit that makes it do so."""

import posixpath
import re
from bisect import bisect_left
from functools import cached_property
from typing import Literal, NamedTuple

from memlint.checks.wording import did_you_mean, to_type
from memlint.core.findings import Fix, Span
from memlint.core.names import canonical, similar
from memlint.entity import ids
from memlint.entity.tree import Tree
from memlint.graph.graph import Graph, Node
from memlint.graph.relinking import is_table_row

# A typo leaves either the start or the end of a name whole, so the name sorts near the right one, forwards or
# backwards. Comparing it with these neighbours only keeps many suggestions in a large mem linear.
_NEIGHBOURS = 40

_LONGEST_URL = 300


class Meant(NamedTuple):
    id: str
    # The link spells the same name another way, gives that name without its folder or mem, or is merely like it.
    evidence: Literal["spelling", "place", "likeness"]


class Remedy(NamedTuple):
    help: str
    fix: Fix | None = None
    suggestions: tuple[Fix, ...] = ()


class Names:
    """An index of the ids, built when the first broken link needs it."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def meant(self, node: Node, link: str) -> Meant | None:
        """`link` is the text between the brackets."""
        name, target = ids.undecorated(link), ids.resolve(link, node.mem.name)
        mem, path = canonical(ids.mem_of(target)), _canonical_path(ids.path_of(target))
        folder = posixpath.dirname(ids.path_of(node.id))
        beside = posixpath.normpath(posixpath.join(folder, _canonical_path(ids.unlabelled(link)).removesuffix(".md")))
        # In `[[C#]]` the hash is a part of the name.
        spelling: Literal["likeness", "spelling"] = "likeness" if link.partition("|")[0].endswith("#") else "spelling"
        candidates = [
            Meant(f"{mem}--{path}", spelling),
            # A title may hold what reads as a mem's prefix.
            Meant(f"{node.mem.name}--{_canonical_path(name)}", spelling),
            Meant(f"{node.mem.name}--{beside}", "place" if folder else spelling),
            *self._namesakes(mem, path, is_prefixed=mem != node.mem.name),
            Meant(f"{node.mem.name}--{ids.slug(name)}", "likeness"),
        ]
        found = next((one for one in candidates if self.may_link(node, one.id)), None)
        return found or self._similar(node, mem, path)

    def may_link(self, node: Node, id: str) -> bool:
        """Whether the entity is one to offer: a row can point at it, and it is no stray file or copy."""
        other = self._graph.nodes.get(id)
        if not other or other.summary.state == "stray" or not ids.is_linkable(ids.path_of(id)):
            return False
        return self._graph.is_granted(node, id) and not self._graph.copy_at(other)

    def _namesakes(self, mem: str, path: str, *, is_prefixed: bool) -> list[Meant]:
        found = self._by_last_part.get(posixpath.basename(path), [])[:_NEIGHBOURS]
        found = [id for id in found if ids.mem_of(id) == mem] or found
        # A folder or a mem that the link does name is not replaced without asking.
        is_sure = len(found) == 1 and f"/{ids.path_of(found[0])}".endswith(f"/{path}")
        is_sure = is_sure and (not is_prefixed or f"-{ids.mem_of(found[0])}".endswith(f"-{mem}"))
        return [Meant(id, "place" if is_sure else "likeness") for id in found]

    def _similar(self, node: Node, mem: str, path: str) -> Meant | None:
        if mem not in self._sorted:
            return None
        forwards, backwards = self._sorted[mem]
        near = {*_around(forwards, path), *[name[::-1] for name in _around(backwards, path[::-1])]}
        best = similar(path, near - {ids.path_of(node.id)})
        return Meant(f"{mem}--{best}", "likeness") if best and self.may_link(node, f"{mem}--{best}") else None

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for id in sorted(self._graph.nodes):
            if "." not in id:
                found.setdefault(id.partition("--")[2].rpartition("/")[2], []).append(id)
        return found

    @cached_property
    def _sorted(self) -> dict[str, tuple[list[str], list[str]]]:
        paths: dict[str, list[str]] = {}
        for id in self._graph.nodes:
            mem, _, path = id.partition("--")
            paths.setdefault(mem, []).append(path)
        return {mem: (sorted(names), sorted(name[::-1] for name in names)) for mem, names in paths.items()}


def retarget(tree: Tree, meant: Meant, links: list[Span], row_links: list[Span], otherwise: str) -> Remedy:
    """Point body links and rows at the entity that was meant. `otherwise` is the help if it was not."""
    name = ids.link_to(meant.id, tree.mem)
    edits = [_body_link(tree, span, name, meant) for span in links]
    edits += [(span, f"[[{name}{_decoration(tree, span)}]]") for span in row_links]
    fix = tree.fix(f"link to `{name}`", *edits, safe=meant.evidence == "spelling")
    first = edits[0][1]
    if any("\\|" in tree.source(span) for span in links):
        return Remedy(
            f"a label has no place in a table's cell: write {to_type(first)}", None, (fix._replace(safe=False),)
        )
    if any(_is_in_a_url(tree, start) for start, _ in links):
        return Remedy("the engine takes this part of a URL for a link: write `%5B%5B` and `%5D%5D` for its brackets")
    if meant.evidence == "likeness":
        return Remedy(did_you_mean(first, otherwise), None, (fix,))
    return Remedy(f"change it to {to_type(first)}" + ("" if fix.safe else f", or {otherwise}"), fix)


def _is_in_a_url(tree: Tree, offset: int) -> bool:
    _, scheme_end, rest = tree.text[max(offset - _LONGEST_URL, 0) : offset].rpartition("://")
    return bool(scheme_end) and not re.search(r"[\s)>]", rest)


def _body_link(tree: Tree, span: Span, name: str, meant: Meant) -> tuple[Span, str]:
    text, decoration = tree.source(span)[2:-2], _decoration(tree, span)
    in_table = is_table_row(tree.lines[tree.place(span).line - 1])
    if in_table and "\\|" in text:
        # The engine takes the backslash for part of the name, and a bare pipe would split the cell.
        return span, f"{text.partition('|')[2]} ([[{name}]])"
    title = ids.undecorated(text).rpartition(f"{ids.mem_of(meant.id)}:")[2].rstrip("\\").lstrip("./")
    keeps_title = meant.evidence == "spelling" and not in_table and "|" not in decoration
    label = f"|{title}" if keeps_title and title != ids.path_of(meant.id) else ""
    return span, f"[[{name}{decoration}{label}]]"


def _decoration(tree: Tree, span: Span) -> str:
    """A link's anchor and label."""
    text = tree.source(span)[2:-2]
    return text[len(ids.unlabelled(text)) :]


def _canonical_path(path: str) -> str:
    return "/".join(map(canonical, path.removesuffix("\\").split("/")))


def _around(names: list[str], name: str) -> list[str]:
    index = bisect_left(names, name)
    return names[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
