"""Nothing else gets worse: the engine reads all that it read before, and takes every update that it took."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping

from memlint.core.names import canonical, same_name
from memlint.edit.proof.version import Objection, Version
from memlint.entity import ids
from memlint.entity.links import LINK
from memlint.entity.model import Link
from memlint.entity.parse import stored_text
from memlint.entity.recovery.hidden import OpenFence
from memlint.entity.tree import Tree
from memlint.graph.graph import fits
from memlint.schema import model
from memlint.schema.values import value_fault

_TYPE_LINE = r"(?m)^[^\S\n]*+type:"


def objections(
    before: Version, after: Version, renamed: Mapping[str, str], *, is_only_renamed: bool
) -> Iterator[Objection]:
    """In a change that is only a rename, all the rest of the text is known to be as it was."""
    old, new = before.tree, after.tree
    if new.state not in ("typed", "untyped") or (old.typed and not new.typed):
        yield Objection("the engine would no longer read the entity as its type")
        return
    if len(list(new.of(OpenFence))) > len(list(old.of(OpenFence))):
        yield Objection("a fence would be left open")
    if new.parsed.title and not old.parsed.title and _hides_a_title(new):
        yield Objection("a title would stand above the one that was written")
    yield from _references_stay(before, after, renamed)
    if renamed and not is_only_renamed:
        yield from _labels_and_code_stay(old, new, renamed)
    if renamed:
        yield from _required_parts_stay(old, new)
    if old.parsed.type != new.parsed.type:
        yield from _referrers_still_fit(after)
    if old.typed:
        yield from _fields_stay(old, new, renamed)
        yield from _formats_hold(old, new)
        yield from () if is_only_renamed else _nothing_is_buried(old, new)
    elif new.parsed.front_matter and not old.parsed.front_matter:
        named = new.parsed.values.get("type", "")
        if not same_name(named, new.schema.types) and f"type: {named}" not in old.text:
            yield Objection("text would become front matter that names no type")
        if re.search(_TYPE_LINE, old.text) and not re.search(_TYPE_LINE, old.parsed.unfenced):
            yield Objection("code would become the front matter")


def _hides_a_title(tree: Tree) -> bool:
    """Whether a line between the title and the first section is a title too, but for a fence, an indent or a quote."""
    assert tree.parsed.title
    return re.compile(r"\n[ \t>]*+# \S").search(tree.text, tree.parsed.title[1], tree.preamble[1]) is not None


def _references_stay(before: Version, after: Version, renamed: Mapping[str, str]) -> Iterator[Objection]:
    """One whose target is missing may be pointed elsewhere."""
    graph = before.graph
    rows = {(row.type, row.target) for row in after.tree.parsed.rows}
    for rel_type, target in before.edges - after.edges:
        renamed_row = renamed.get(rel_type, rel_type), renamed.get(target, target)
        if renamed_row not in after.edges and (target in graph.nodes or renamed_row in rows):
            yield Objection(f"the relation to `{target}` would be lost")
    for target in before.tree.references.keys() - after.tree.references.keys():
        if target in graph.nodes and target not in renamed:
            yield Objection(f"the link to `{target}` would be lost")


def _labels_and_code_stay(old: Tree, new: Tree, renamed: Mapping[str, str]) -> Iterator[Objection]:
    """The words of an old name may go from the text, but only where they named a link's target."""
    for target, (links, _) in old.references.items():
        if target in renamed and renamed[target] in new.references:
            now = Counter(_label(new, link) for link in new.references[renamed[target]][0])
            before = Counter(filter(None, (_label(old, link) for link in links)))
            if before - now:
                yield Objection(f"a label or an anchor of a link to `{target}` would change")
    if _quoted_links(old, renamed) - _quoted_links(new, renamed):
        yield Objection("a link in code would change")


def _required_parts_stay(old: Tree, new: Tree) -> Iterator[Objection]:
    if not new.names_its_type:
        return
    for section in new.layout.required_sections:
        if section.key in old.first_sections and section.key not in new.first_sections:
            yield Objection(f"the required section `{section.heading}` would be missing")
    for field in new.layout.required_fields:
        if field.key in old.parsed.values and field.key not in new.parsed.values:
            yield Objection(f"the required field `{field.key}` would be missing")


def _label(tree: Tree, link: Link) -> str:
    """With the anchor."""
    text = tree.source(link.span)[2:-2]
    return text[len(ids.unlabelled(text)) :]


def _quoted_links(tree: Tree, targets: Container[str]) -> Counter[str]:
    """What is written as a link to one of the targets in prose, and is none to the engine."""
    live = {link.start for link in tree.parsed.links}
    quoted = (match for match in LINK.finditer(tree.text) if match.start() not in live)
    in_prose = (match for match in quoted if tree.is_prose(match.start()) and not tree.is_damaged(match.start()))
    return Counter(match[0] for match in in_prose if ids.resolve(match[1], tree.mem) in targets)


def _referrers_still_fit(after: Version) -> Iterator[Objection]:
    graph, id = after.graph, after.node.id
    for source in graph.referrers({id}) - {id}:
        node = graph.nodes[source]
        for rel_type, target in graph.edges(node):
            relation = graph.verdict(node, rel_type, target).relation
            if target == id and relation and not fits(relation, node.summary.type, after.tree.parsed.type):
                yield Objection(f"the engine would drop a row of `{source}`")


def _fields_stay(old: Tree, new: Tree, renamed: Mapping[str, str]) -> Iterator[Objection]:
    for key in old.parsed.values.keys() & old.layout.fields.keys() - new.parsed.values.keys():
        if key not in renamed:
            yield Objection(f"the field `{key}` would be lost")
    earlier = dict(old.parsed.values)
    for key in old.parsed.values.keys() & renamed.keys() - old.layout.fields.keys():
        # A field that the schema has renamed takes its value along, and that may be the next thing to be renamed.
        earlier[renamed[key]] = old.parsed.values[key]
    for key, value in new.parsed.values.items():
        declared = new.layout.fields.get(key)
        if value != earlier.get(key) and (not declared or value_fault(declared, value)):
            yield Objection(f"the field `{key}` would not be valid")


def _formats_hold(old: Tree, new: Tree) -> Iterator[Objection]:
    for declared in new.layout.formatted_sections:
        if _breaks_its_format(new, declared) and not _breaks_its_format(old, declared):
            yield Objection(f"`## {declared.heading}` would no longer have its format")


def _breaks_its_format(tree: Tree, declared: model.Section) -> bool:
    from memlint.schema.formats import violations

    text = stored_text(tree.text, tree.parsed, declared.key)
    return text is not None and bool(violations(declared, text))


def _nothing_is_buried(old: Tree, new: Tree) -> Iterator[Objection]:
    """A repair is whole: what was meant as a row or a field does not become prose, where nothing reports it."""
    rows = [*new.meant_rows, *((row.type, row.target) for row in new.parsed.rows)]
    types = {canonical(rel_type) for rel_type, _ in rows}
    for rel_type, target in old.meant_rows:
        if rel_type and canonical(rel_type) not in types:
            yield Objection(f"the row to `{ids.path_of(target)}` would become prose")
    if old.meant_fields - new.meant_fields - new.parsed.values.keys():
        yield Objection("a misspelt field would become prose")
    if _fields_in_prose(new) > _fields_in_prose(old):
        yield Objection("a field would become prose")


def _fields_in_prose(tree: Tree) -> int:
    labels = re.compile(r"\n *+([\w-]++): ").finditer(tree.parsed.unfenced, tree.preamble[1])
    in_prose = [label[1] for label in labels if tree.is_prose(label.start(1))]
    keys = set(map(canonical, tree.layout.fields)) if in_prose else set()
    return sum(canonical(name) in keys for name in in_prose)
