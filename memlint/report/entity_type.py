"""What a schema wants of its types of entity, as markdown."""

from collections.abc import Iterable, Iterator

from memlint.checks.obligations.breach import either
from memlint.core.findings import backticked
from memlint.core.printable import printable
from memlint.entity.forms import form_of
from memlint.entity.layout import Layout, layout_for
from memlint.entity.skeleton import skeleton
from memlint.graph.graph import fits
from memlint.schema import model
from memlint.schema.model import Schema

_HOW_TO_WRITE = "Each is a row under `## Relationships`, written as `- **NAME**: [[target]]`."


def overview(schema: Schema) -> str:
    """Enough of each type to choose one, and to write an entity of it that lacks nothing."""
    lines = [f"# {schema.pin}", "", "Name a type to see more of it, and a skeleton to paste."]
    for name in schema.types:
        layout = layout_for(schema, name)
        lines += _part(name, _in_brief(layout), _one_line(layout.type.description))
    lines += _part("Relations", _relations(schema, None), _HOW_TO_WRITE)
    return _page(lines)


def describe(schema: Schema, name: str) -> str:
    layout = layout_for(schema, name)
    lines = [f"# {name}", "", f"A type of the schema `{schema.pin}`. {_one_line(layout.type.description)}".rstrip()]
    lines += _part("Fields", (_field(field, layout) for field in layout.fields.values()))
    lines += _part("Sections", map(_section, layout.sections.values()))
    lines += _part("Relations", _relations(schema, name), _HOW_TO_WRITE)
    lines += _part("Obligations", _obligations(layout))
    lines += ["", "## Skeleton", "", "```markdown", *skeleton(layout, "Title").splitlines(), "```"]
    return _page(lines)


def _in_brief(layout: Layout) -> Iterator[str]:
    required = layout.required_fields
    optional = [field for field in layout.fields.values() if field not in required and not model.is_stamped(field)]
    groups = {
        "Required fields": [_field_line(field, layout) for field in required],
        "Required sections": [f"## {section.heading}" for section in layout.required_sections],
        "Optional fields": [_field_line(field, layout) for field in optional],
        "Optional sections": [f"## {section.heading}" for section in layout.sections.values() if not section.required],
    }
    for label, names in groups.items():
        if names:
            yield f"{label}: {backticked(names)}"
    yield from _obligations(layout)


def _page(lines: list[str]) -> str:
    # A schema comes with the checkout, so its text must not act on the terminal.
    return "".join(f"{printable(line)}\n" for line in lines)


def _part(heading: str, items: Iterable[str], introduction: str = "") -> list[str]:
    bullets = [f"- {item}" for item in items]
    if not bullets:
        return []
    lines = ["", f"## {heading}", ""]
    if introduction:
        lines += [introduction, ""]
    return lines + bullets


def _about(facts: list[str], description: str | None) -> str:
    text = f"({'; '.join(facts)})"
    return f"{text}: {_one_line(description)}" if description else text


def _field(field: model.Field, layout: Layout) -> str:
    if model.is_stamped(field):
        facts = ["the engine sets it when it creates the entity; by hand, write it yourself"]
    elif model.must_be_given(field):
        facts = ["required"]
    elif field.default_value is not None:
        facts = [f"`{field.default_value}` by default"]
    else:
        facts = ["optional"]
    return f"`{_field_line(field, layout)}` {_about(facts, field.description)}"


def _field_line(field: model.Field, layout: Layout) -> str:
    return f"{field.key}: {layout.name if field.key == 'type' else form_of(field)}"


def _section(section: model.Section) -> str:
    facts = ["required" if section.required else "optional"]
    if section.content:
        facts.append(f"its blocks must be `{section.content}`")
    if section.item_pattern:
        facts.append(f"each item must match `{section.item_pattern}`")
    if section.table:
        facts.append(f"its table has the columns {backticked(section.table.columns)}")
        facts += [f"`{column}` must match `{pattern}`" for column, pattern in section.table.column_patterns.items()]
    if section.catch_all:
        facts.append("the engine moves any other section into it")
    return f"`## {section.heading}` {_about(facts, section.description)}"


def _relations(schema: Schema, type_name: str | None) -> Iterator[str]:
    """Those that the type may write, or all. Those of which the same is to be said share a line."""
    names_by_text: dict[str, list[str]] = {}
    for relation, where in _vocabulary(schema):
        if _may_write(relation, type_name):
            sources = f"from {either(relation.source_types)} " if relation.source_types and not type_name else ""
            ends = f"{sources}to {either(relation.target_types) or 'any type'}{where}"
            names_by_text.setdefault(_about_relation(relation, schema, ends), []).append(relation.name)
    for text, names in names_by_text.items():
        yield f"{backticked(names)} {text}"
    if schema.manifest.relationships.mode == "open":
        yield "The schema is open, so any other name is allowed too."


def _vocabulary(schema: Schema) -> Iterator[tuple[model.Relation, str]]:
    """Each relation, and where its targets lie if that is under another schema."""
    for relation in schema.relations.values():
        yield relation, ""
    for entry in schema.manifest.cross_mem_relationships:
        other = "any other schema" if entry.to_schema == "*" else f"the schema `{entry.to_schema}`"
        for relation in entry.definitions:
            yield relation, f" in a mem of {other}"


def _may_write(relation: model.Relation, type_name: str | None) -> bool:
    # `_default` only gives the weight of the relations that are not declared.
    return relation.name != "_default" and (type_name is None or fits(relation, type_name, ""))


def _about_relation(relation: model.Relation, schema: Schema, ends: str) -> str:
    facts = [ends]
    if relation.name == schema.manifest.alias_target_rel_type:
        facts.append("the row for a link in the text")
    if relation.acyclic or any(relation.name in names for names in schema.manifest.relationships.acyclic_sets):
        facts.append("must close no cycle")
    if relation.per_edge_description != "forbidden":
        facts.append(f"a description after ` — ` is {relation.per_edge_description}")
    return _about(facts, relation.description)


def _obligations(layout: Layout) -> Iterator[str]:
    entity_type = layout.type
    for outgoing in entity_type.required_outgoing:
        subject = f"With `{outgoing.when_field}: {outgoing.when_value}`, it" if outgoing.when_field else "It"
        yield f"{subject} needs at least one row of {either(outgoing.relationships)}."
    for reach in entity_type.must_reach:
        ends = f"an entity of the type {either(reach.terminal_types)}"
        way = f"from it to {ends}" if reach.direction == "out" else f"to it from {ends}"
        length = f", and be no longer than {reach.max_depth}" if reach.max_depth else ""
        yield f"A chain of {either(reach.relationships)} rows must lead {way}{length}."
    for signal in entity_type.signals:
        if limits := [threshold.at_least for threshold in signal.thresholds if threshold.level == "warn"]:
            direction = "outgoing" if signal.direction == "out" else "incoming"
            rows = f"{direction} {either(signal.relationships)} rows"
            if signal.neighbour_field:
                rows += f" whose other end has `{signal.neighbour_field}: {signal.neighbour_value}`"
            yield f"The signal `{signal.name}` counts its {rows}, and warns at {min(limits)} or more."
    for constraint in entity_type.constraints:
        yield _constraint(constraint, layout)


def _constraint(constraint: model.Constraint, layout: Layout) -> str:
    match constraint:
        case model.RequiresWhen():
            section = layout.sections.get(constraint.field)
            needed = f"## {section.heading}" if section else constraint.field
            return f"With `{constraint.when_field}: {constraint.when_value}`, `{needed}` must be filled in."
        case model.Unique():
            return f"No other `{layout.name}` of the mem may have the same {backticked(constraint.fields)}."
        case model.EnumFromNeighbour():
            source = f"the section `{constraint.section}` of an entity that its `{constraint.rel_type}` row points at"
            return f"The value of `{constraint.field}` must be a bullet in {source}."
        case model.StatusPropagation():
            rows = f"{constraint.direction} {either(constraint.rel_types or [str(constraint.rel_type)])} rows"
            return f"`{constraint.field}: {constraint.value}` carries over to other entities along its {rows}."
        case model.TransitionRequiresChecks():
            rows = f"{constraint.direction} {either(constraint.relationships)} rows"
            count = f", and at least {constraint.min_related} of those" if constraint.min_related else ""
            return f"`{constraint.field}: {constraint.to_value}` needs a check of each entity along its {rows}{count}."
        case model.TransitionRequiresSelfCheck():
            return f"`{constraint.field}: {constraint.to_value}` needs a check of the kind `{constraint.check_kind}`."


def _one_line(text: str) -> str:
    return " ".join(text.split())
