"""The edits that make an entity's links and rows follow targets whose ids have changed."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from unicodedata import normalize

from memlint.core.findings import Edit, Span
from memlint.entity import ids
from memlint.entity.links import LINK
from memlint.entity.tree import Tree


def relinked(tree: Tree, new_ids: Mapping[str, str]) -> list[Edit]:
    """`new_ids` has the new id for each old one. It may hold the entity's own."""
    mem = ids.mem_of(new_ids.get(tree.id, tree.id))
    edits = []
    for span, target, is_prose in _references(tree):
        if target in new_ids or (mem != tree.mem and target):
            link = respelt(tree, span, new_ids.get(target, target), is_prose=is_prose, mem=mem)
            if link != tree.source(span):
                edits.append(tree.edit(span, link))
    return edits


def respelt(tree: Tree, span: Span, new_id: str, *, is_prose: bool, mem: str | None = None) -> str:
    """The link at `span` with another target. Its anchor, its label and its way of naming the mem stay.

    `mem` is the one that the entity is moving to, if it is.
    """
    text = tree.source(span)[2:-2]
    name = ids.undecorated(text)
    before, _, after = text.partition(name)
    old_path = ids.path_of(ids.resolve(text, tree.mem))
    prefix = normalize("NFC", name).removesuffix(old_path)
    spelling = prefix + ids.path_of(new_id)
    if any(ids.resolve(spelling, reader) != new_id for reader in (tree.mem, mem or tree.mem)):
        spelling = ids.link_to(new_id, tree.mem) if mem in (None, tree.mem) else new_id.replace("--", ":", 1)
    # A name such as `Tea Cup` is read as words of its sentence, so it stays as the label.
    keeps_name = is_prose and "|" not in after and not ids.is_linkable(old_path)
    if keeps_name and not is_table_row(tree.lines[tree.place(span).line - 1]):
        after += f"|{old_path}"
    return f"[[{before}{spelling}{after}]]"


@lru_cache(maxsize=1)
def is_table_row(line: str) -> bool:
    return "|" in re.sub(r"\[\[[^\]]*+", "", line)


def _references(tree: Tree) -> Iterator[tuple[Span, str, bool]]:
    """The span and the target of each link, and whether it stands in prose and not in a row."""
    read = {link.span: (link.target, True) for link in tree.parsed.links}
    read |= {row.link_span: (row.target, False) for row in tree.parsed.rows}
    for span, (target, is_prose) in (dict(_links_of_damaged_rows(tree)) | read).items():
        yield span, target, is_prose


def _links_of_damaged_rows(tree: Tree) -> Iterator[tuple[Span, tuple[str, bool]]]:
    """The engine does not read these rows, and they would dangle once they are repaired."""
    for damage in tree.damage:
        targets = {target for _, target in damage.rows}
        if not targets:
            continue
        matches = (match for span in damage.spans for match in LINK.finditer(tree.text, *span))
        for match in matches:
            target = ids.resolve(match[1], tree.mem)
            if match[2] and target in targets:
                yield match.span(), (target, False)
