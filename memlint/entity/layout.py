"""A type's sections and fields, indexed for the parser and the checks."""

from functools import lru_cache

from memlint.schema import builtin
from memlint.schema.model import EntityType, Schema, must_be_given, section_key

# The engine reads an entity of no known type as the first default schema would.
FALLBACK_PIN = "default@1.0.0"
FALLBACK_TYPE = "spec"


class Layout:
    def __init__(self, entity_type: EntityType) -> None:
        self.type = entity_type
        self.name = entity_type.name
        # A schema may repeat a key, and then the first counts.
        self.sections = {s.key: s for s in [*entity_type.sections, *reversed(entity_type.sections)]}
        self.fields = {f.key: f for f in [*entity_type.metadata_fields, *reversed(entity_type.metadata_fields)]}
        self.catch_all = next(section for section in entity_type.sections if section.catch_all)
        self.required_sections = [section for section in entity_type.sections if section.required]
        self.formatted_sections = [section for section in entity_type.sections if section.content is not None]
        # A faulty schema declares a heading that does not lead back to its section's key.
        self.stranded_keys = {section_key(section.heading) for section in entity_type.sections} - self.sections.keys()
        self.required_fields = [field for field in entity_type.metadata_fields if must_be_given(field)]


@lru_cache(maxsize=1024)
def layout_for(schema: Schema, type_name: str) -> Layout:
    """The layout that the engine parses an entity by, whether or not the schema declares its type."""
    if type_name in schema.types:
        return Layout(schema.types[type_name])
    fallback = builtin.load(FALLBACK_PIN)
    assert fallback
    return Layout(fallback.types.get(type_name) or schema.types.get(FALLBACK_TYPE) or fallback.types[FALLBACK_TYPE])
