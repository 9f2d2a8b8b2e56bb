"""Which facts the workspace's obligations read, and gathering them from a file."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from memlint.core.whitespace import SPACE
from memlint.graph.summary import Facts
from memlint.schema.model import EntityType, Schema

if TYPE_CHECKING:
    from memlint.entity.tree import Tree

# The keys under which an obligation names a field.
_FIELD_KEYS = ("field", "when_field", "neighbour_field")


class Needs(NamedTuple):
    """These hold for a whole workspace, as an entity's neighbours may have other schemas."""

    anything: bool
    fields: tuple[str, ...]
    bullet_sections: tuple[str, ...]
    digest: bool


def has_obligations(entity_type: EntityType) -> bool:
    return bool(
        entity_type.required_outgoing or entity_type.must_reach or entity_type.signals or entity_type.constraints
    )


def needs_of(schemas: Iterable[Schema]) -> Needs:
    types = [declared for schema in schemas for declared in schema.types.values() if has_obligations(declared)]
    constraints = [constraint for declared in types for constraint in declared.constraints]
    obligations = [
        *constraints,
        *(one for declared in types for one in (*declared.required_outgoing, *declared.signals)),
    ]
    fields = {name for one in obligations for key in _FIELD_KEYS if (name := getattr(one, key, None))}
    fields.update(name for one in constraints if one.kind == "unique" for name in one.fields)
    sections = {one.section for one in constraints if one.kind == "enum_from_neighbour"}
    digest = any(one.kind.startswith("transition_") for one in constraints)
    return Needs(bool(types), tuple(sorted(fields)), tuple(sorted(sections)), digest)


def collect(tree: "Tree", needs: Needs) -> Facts:
    parsed = tree.parsed
    values = parsed.values | {"type": parsed.type}
    filled = {one.kept_as for one in parsed.sections if one.content_end > one.content_start} | tree.meant_sections
    return Facts(
        values={key: values[key] for key in needs.fields if key in values},
        # A field that a reported fault hides counts as given, so that the fault is reported once.
        filled=tuple(key for key in needs.fields if key in filled or key in tree.meant_fields),
        bullets={key: _bullets(tree, key) for key in needs.bullet_sections if key in filled},
        digest=digest(tree.content) if needs.digest else "",
    )


def _bullets(tree: "Tree", key: str) -> tuple[str, ...]:
    from memlint.entity.parse import stored_text
    from memlint.markdown.code import without_code

    text = stored_text(tree.text, tree.parsed, key) or ""
    lines = zip(text.split("\n"), without_code(text).split("\n"), strict=True)
    starts = ((line.lstrip(SPACE), blanked.lstrip(SPACE)) for line, blanked in lines)
    return tuple(line[2:].strip(SPACE) for line, blanked in starts if blanked[:2] == line[:2] in ("- ", "* "))


def digest(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()[:16]
