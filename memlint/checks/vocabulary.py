"""Help for a row whose type the schema does not declare, or does not allow here."""

import re
from collections.abc import Collection
from functools import lru_cache

from memlint.checks.wording import did_you_mean, explain_command, to_type, use_one_of
from memlint.core.findings import backticked, quote
from memlint.core.names import similar
from memlint.entity import ids
from memlint.entity.tree import Tree
from memlint.entity.writing import row_text
from memlint.graph.graph import fits


def unknown_relation_help(tree: Tree, rel_type: str, target: str, allowed: Collection[str]) -> tuple[str, str | None]:
    """The help, and the allowed type to suggest, if there is one."""
    inverse = inverse_of(rel_type, tree.schema.relations)
    if inverse and _may_be_target(tree, inverse):
        row = row_text(inverse, ids.link_to(tree.id, ids.mem_of(target)))
        other = quote(f"{ids.path_of(target)}.md", 200)
        addition = f"add {to_type(row)} to {other} unless it is there"
        return f"a relation is written from one end only: delete this row, and {addition}", None
    command = explain_command(tree.schema, tree.parsed.type)
    listed = use_one_of(sorted(allowed), f"{command} lists") if allowed else "delete the row"
    # A type that the schema knows is no slip, although it may not be used here.
    suggestion = None if rel_type in tree.schema.relations else similar(rel_type, allowed)
    return did_you_mean(suggestion, listed), suggestion


def source_condition(tree: Tree, rel_type: str, target: str) -> str:
    """A clause for help that advises a row which this entity may not be allowed to write, or nothing."""
    relation = tree.schema.relations.get(rel_type)
    # A row into another mem may be judged by another vocabulary.
    if not relation or ids.mem_of(target) != tree.mem or fits(relation, tree.parsed.type, ""):
        return ""
    fact = f"`{rel_type}` may start only at {backticked(relation.source_types)}"
    if not tree.typed:
        return f"; note that {fact}"
    return f", but with another name that {explain_command(tree.schema, tree.parsed.type)} lists, as {fact}"


def inverse_of(rel_type: str, declared: Collection[str]) -> str | None:
    """The declared type that says the same from the other end, as `SUPERSEDES` does for `SUPERSEDED_BY`."""
    if rel_type in declared:
        return None
    is_passive = rel_type.endswith("_BY")
    for name in declared:
        if name.endswith("_BY") != is_passive and _stem(name) == _stem(rel_type):
            return name
    return None


def _may_be_target(tree: Tree, rel_type: str) -> bool:
    types = tree.schema.relations[rel_type].target_types
    return not types or not tree.typed or tree.parsed.type in types


@lru_cache(maxsize=1024)
def _stem(rel_type: str) -> str:
    verb, _, rest = rel_type.removesuffix("_BY").removeprefix("IS_").partition("_")
    return re.sub(r"(?:IES|IED|ES|ED|[SEY])$", "", verb) + rest
