"""The findings that a cause stands for."""

from memlint.entity.tree import Tree


def held_back(tree: Tree, cause: object) -> list[str]:
    """The rules that would report what follows from the cause, if it were not known."""
    damage = tree.damage_of(cause)
    rules = []
    uses = (tree.references.get(target) for _, target in damage.rows)
    if any(use and not use[1] for use in uses):
        rules.append("unrelated-link")
    if tree.typed and any(one.key in damage.sections for one in tree.layout.required_sections):
        rules.append("missing-section")
    if tree.typed and any(one.key in damage.fields for one in tree.layout.required_fields):
        rules.append("missing-field")
    return rules
