"""Help for a row whose type the schema does not declare."""

import re
from collections.abc import Collection

from memlint.checks.wording import did_you_mean, explain_command, to_type, use_one_of
from memlint.core.findings import quote
from memlint.core.names import similar
from memlint.entity import ids
from memlint.entity.tree import Tree
from memlint.entity.writing import row_text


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


def _stem(rel_type: str) -> str:
    verb, _, rest = rel_type.removesuffix("_BY").removeprefix("IS_").partition("_")
    return re.sub(r"(?:IES|IED|ES|ED|[SEY])$", "", verb) + rest
