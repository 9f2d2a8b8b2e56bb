"""Help for a row whose type the schema does not declare, or does not allow here."""

import re
from collections.abc import Callable, Collection
from functools import lru_cache

from memlint.checks.wording import did_you_mean, either, explain_command, to_type, use_one_of
from memlint.core.findings import quote
from memlint.core.names import similar
from memlint.entity import ids
from memlint.entity.tree import Tree
from memlint.entity.writing import row_text
from memlint.graph.graph import fits


def unknown_relation_help(
    tree: Tree, rel_type: str, target: str, allowed: Collection[str], may_be_written: Callable[[str], bool]
) -> tuple[str, str | None]:
    """The help, and the allowed type to suggest, if there is one.

    `may_be_written` says whether the target may have a row of some type to this entity.
    """
    inverse = inverse_of(rel_type, tree.schema.relations)
    if inverse and _may_be_target(tree, inverse) and may_be_written(inverse):
        row = row_text(inverse, ids.link_to(tree.id, ids.mem_of(target))) + _tail(tree, rel_type, target, inverse)
        other = quote(f"{ids.path_of(target)}.md", 200)
        addition = f"add {to_type(row)} to {other} unless it is there"
        return f"a relation is written from one end only: {_giving_up(tree, target)}, and {addition}", None
    command = explain_command(tree.schema, tree.parsed.type)
    listed = use_one_of(sorted(allowed), f"{command} lists") if allowed else "delete the row"
    # A type that the schema knows is no slip, although it may not be used here. Nor is its inverse.
    suggestion = None if inverse or rel_type in tree.schema.relations else similar(rel_type, allowed)
    return did_you_mean(suggestion, listed), suggestion


def source_condition(tree: Tree, rel_type: str, target: str) -> str:
    """A clause for help that advises a row which this entity may not be allowed to write, or nothing."""
    relation = tree.schema.relations.get(rel_type)
    # A row into another mem may be judged by another vocabulary.
    if not relation or ids.mem_of(target) != tree.mem or fits(relation, tree.parsed.type, ""):
        return ""
    fact = who_may_write(rel_type, relation.source_types)
    if not tree.typed:
        return f"; note that {fact}"
    return f", but with another name that {explain_command(tree.schema, tree.parsed.type)} lists, as {fact}"


def who_may_write(rel_type: str, types: Collection[str]) -> str:
    return f"only an entity of the type {either(types)} may have a row of the type `{rel_type}`"


def inverse_of(rel_type: str, declared: Collection[str]) -> str | None:
    """The declared type that says the same from the other end, as `SUPERSEDES` does for `SUPERSEDED_BY`."""
    if rel_type in declared:
        return None
    is_passive = rel_type.endswith("_BY")
    for name in declared:
        if name.endswith("_BY") != is_passive and _stem(name) == _stem(rel_type):
            return name
    return None


def _tail(tree: Tree, rel_type: str, target: str, inverse: str) -> str:
    """The description that the inverse row takes over, or must have."""
    policy = tree.schema.relations[inverse].per_edge_description
    _, rows = tree.references.get(target, ([], []))
    description = next((row.description for row in rows if row.type == rel_type), None)
    if policy == "required" or (policy == "optional" and description):
        return f" — {description or 'DESCRIPTION'}"
    return ""


def _giving_up(tree: Tree, target: str) -> str:
    """A link in the text needs a row of some type."""
    plain_type = tree.schema.manifest.alias_target_rel_type
    needs_a_row = plain_type and target in _linked_without_a_declared_row(tree)
    return f"change this row's type to `{plain_type}`" if needs_a_row else "delete this row"


@lru_cache(maxsize=1)
def _linked_without_a_declared_row(tree: Tree) -> set[str]:
    related = {row.target for row in tree.parsed.rows if row.type in tree.schema.relations}
    return {link.target for link in tree.parsed.links} - related


def _may_be_target(tree: Tree, rel_type: str) -> bool:
    types = tree.schema.relations[rel_type].target_types
    return not types or not tree.typed or tree.parsed.type in types


@lru_cache(maxsize=1024)
def _stem(rel_type: str) -> str:
    verb, _, rest = rel_type.removesuffix("_BY").removeprefix("IS_").partition("_")
    return re.sub(r"(?:IES|IED|ES|ED|[SEY])$", "", verb) + rest
