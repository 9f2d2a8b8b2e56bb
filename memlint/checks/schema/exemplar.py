"""The last gate: the engine must be able to create each type's exemplar in an empty mem.

The engine's side is `validate_schema_exemplars` in lifecycle/schema.rs.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from unicodedata import normalize

from memlint.checks.schema import exemplar_text
from memlint.checks.schema.exemplar_text import MEM
from memlint.core.findings import Span, quote
from memlint.core.suggest import nearest
from memlint.core.whitespace import SPACE
from memlint.data.yaml_nodes import Node
from memlint.entity import ids
from memlint.markdown.model import TooDeepError
from memlint.schema import formats, model
from memlint.schema.draft import TypeDraft
from memlint.schema.file import choose, listed, show
from memlint.schema.model import Exemplar, ExemplarRelation, Field, Section
from memlint.schema.partial import Unread, each
from memlint.schema.values import RESERVED_KEYS, printed, value_fault


def check(draft: TypeDraft) -> None:
    exemplar = draft.type.exemplar
    if not exemplar or not draft.is_listed():
        return
    trial = _Trial(draft, exemplar)
    try:
        for step in (trial.title, trial.sections, trial.fields, trial.relations, trial.links, trial.obligations):
            with suppress(Unread):
                step()
    except TooDeepError as error:
        message = f"this exemplar is not checked, as {error.reason}"
        draft.file.report(draft.file.node(exemplar, "sections").span, message, error.help, over_limit=True)


class _Trial:
    def __init__(self, draft: TypeDraft, exemplar: Exemplar) -> None:
        self.draft = draft
        self.file = draft.file
        self.type = draft.type
        self.exemplar = exemplar
        self.manifest = draft.package.manifest
        # Once a key, value or relation has been refused, whatever seems missing may follow from that.
        self.is_sound = True

    def refuse(self, at: Node | Span, reason: str, help: str, *missing: str) -> None:
        self.is_sound = False
        self.file.refuse(at, "this exemplar", reason, help, missing=missing)

    def unknown(self, at: Node, name: str, reason: str, known: Collection[str]) -> str | None:
        """Report a key, and return the one that was probably meant."""
        self.is_sound = False
        self.draft.refuse_key(at, name, reason, known)
        return None if self.file.is_full else nearest(name, known)

    @cached_property
    def id(self) -> str:
        return normalize("NFC", f"{MEM}--{ids.slug(self.exemplar.title)}")

    def title(self) -> None:
        if fault := exemplar_text.title_flaw(self.exemplar.title):
            self.refuse(self.file.node(self.exemplar, "title"), fault.reason, fault.help)

    def sections(self) -> None:
        texts, nodes = self.exemplar.sections, self.file.keys(self.exemplar, "sections")
        known = self.draft.section_keys()
        meant = {
            self.unknown(nodes[key][0], key, "this type has no section with that key", known)
            for key in texts
            if key not in known and key != "relationships"
        }
        catch_alls = {section.key for section in self.type.sections if section.catch_all}
        headings = {section.heading for section in self.type.sections}
        for key, text in texts.items():
            may_hold_headings = key in catch_alls or not catch_alls
            for fault in exemplar_text.section_flaws(text, headings if may_hold_headings else None):
                self.refuse(self.file.within(nodes[key][1], fault.piece), fault.reason, fault.help)
                meant.add(key)
        for section in self.type.sections:
            if section.key not in meant and not self.draft.lacks(model.section_key(section.heading)):
                with suppress(Unread):
                    self.section(section, nodes[section.key][1] if section.key in texts else None)

    def section(self, section: Section, node: Node | None) -> None:
        text = self.exemplar.sections.get(section.key, "")
        at = node or self.file.node(self.exemplar, "sections")
        if section.required and not text.strip(SPACE):
            help = f"give {quote(section.key)} some text in `sections`"
            self.refuse(at, f"it is missing the required section {quote(section.key)}", help, section.key)
        elif section.format_severity == "block":
            # The engine holds even a section that is left out to its format.
            lines = text.split("\n")
            for violation in formats.violations(section, text):
                piece = lines[violation.line - 1].strip()
                self.refuse(self.file.within(at, piece), violation.message, violation.help)

    def fields(self) -> None:
        values, nodes, fields = self.exemplar.metadata, self.file.keys(self.exemplar, "metadata"), self.draft.fields()
        meant = set()
        for key, value in values.items():
            key_node, value_node = nodes[key]
            if key in RESERVED_KEYS or key.startswith("_"):
                self.refuse(key_node, f"the field {quote(key)} cannot be set", "remove it")
            elif key not in fields:
                meant.add(self.unknown(key_node, key, "this type has no field with that key", fields))
            else:
                with suppress(Unread):
                    self.value(fields[key], value, value_node)
        missing = [
            field.key
            for field in self.type.metadata_fields
            if model.must_be_given(field)
            if field.key not in values and field.key not in meant and field.key not in RESERVED_KEYS
        ]
        if missing:
            reason = f"it is missing the required {listed(missing, 'and')}"
            self.refuse(self.file.node(self.exemplar, "metadata"), reason, "add a value in `metadata`", *missing)

    def value(self, field: Field, value: str, node: Node) -> None:
        if (fault := value_fault(field, value)) is None:
            return
        if fault.code == "INVALID_ENUM_VALUE":
            help = choose(value, field.enum_values or ())
        elif field.value_pattern is not None:
            help = f"write a {field.field_type} that matches {quote(field.value_pattern)}"
        else:
            help = "write a date such as `2026-03-01`" if field.field_type == "date" else "write a number"
        self.refuse(node, f"{show(fault.value)} is not a valid {quote(field.key)}", help)

    def relations(self) -> None:
        each(self.relation, self.exemplar.relations)

    def relation(self, relation: ExemplarRelation) -> None:
        name, target = _edge(relation)
        if "--" in ids.path_of(target) or not ids.is_linkable(ids.path_of(target)):
            reason = f"the target {show(relation.target or '')} is not a bare lower-case slug"
            self.refuse(self.file.node(relation, "target"), reason, "write a slug such as `tea-pot`, with no `--`")
        at, definitions = self.file.node(relation, "rel_type"), self.draft.package.relations()
        if (definition := definitions.get(name)) is None:
            if self.manifest.relationships.mode == "strict":
                self.is_sound = False
                self.file.refuse_name(at, name, "the schema defines no relationship of that name", definitions)
            return
        description = (relation.description or "").strip(SPACE)
        if definition.manual_authoring == "forbidden":
            self.refuse(at, f"{quote(name)} may not be written by hand", "use a link in the text, or another relation")
        elif definition.source_types and self.draft.stem not in definition.source_types:
            if all(source in self.draft.package.type_names() for source in definition.source_types):
                help = f"add {quote(self.draft.stem)} to its `source_types`, or use another relation"
                self.refuse(at, f"{quote(name)} is not allowed from this type", help)
        elif definition.per_edge_description == "required" and not description:
            self.refuse(at, f"{quote(name)} needs a description", "add `description`")
        elif definition.per_edge_description == "forbidden" and description:
            self.refuse(
                self.file.node(relation, "description"), f"{quote(name)} does not allow a description", "remove it"
            )
        elif target == self.id and (definition.acyclic or name in self.loopless):
            self.refuse(
                self.file.node(relation, "target"),
                f"{quote(name)} points at the exemplar itself",
                "name another target",
            )

    @cached_property
    def loopless(self) -> set[str]:
        return set(self.type.no_self_loop_relationships).union(*self.manifest.relationships.acyclic_sets)

    def links(self) -> None:
        nodes, targets = self.file.keys(self.exemplar, "sections"), {target for _, target in self.edges()}
        for key, link, target in self.body_links():
            if target is None:
                reason, help = "is not a link to a slug", "link to a lower-case slug such as `[[tea-pot]]`"
            elif ids.mem_of(target) != MEM:
                reason, help = "links into another mem", "link to a bare slug, with no `:` or `--`"
            elif target != self.id and target not in targets and self.is_sound:
                reason, help = "has no relation to its target", "add one to `relations`, or remove the link"
            else:
                continue
            self.file.refuse(self.file.within(nodes[key][1], link), "this exemplar", f"{quote(link)} {reason}", help)

    def body_links(self) -> Iterator[tuple[str, str, str | None]]:
        return ((key, *link) for key, text in self.exemplar.sections.items() for link in exemplar_text.links(text))

    def edges(self) -> list[tuple[str, str]]:
        """Its relations, and those that the engine adds for its links."""
        edges = list(map(_edge, self.exemplar.relations))
        if (alias := self.manifest.alias_target_rel_type) is not None:
            edges += [(alias, target) for _, _, target in self.body_links() if target and target != self.id]
        return edges

    def obligations(self) -> None:
        if not self.is_sound or self.file.unknown:
            return
        fields, names = self.draft.fields(), {name for name, _ in self.edges()}
        values = {key: printed(fields[key], value) for key, value in self.exemplar.metadata.items()}
        values |= {"type": self.draft.stem} | {key: "now" for key, field in fields.items() if model.is_stamped(field)}
        filled = {key for key, text in [*values.items(), *self.exemplar.sections.items()] if text.strip(SPACE)}
        at = self.file.node(self.exemplar)
        for block in self.type.required_outgoing:
            applies = block.when_field is None or values.get(block.when_field, False) == block.when_value
            if block.severity == "block" and applies and names.isdisjoint(block.relationships):
                due = listed(block.relationships) if block.relationships else "a relation, but lists none"
                self.refuse(at, f"`required_outgoing` requires {due}", "add it to `relations`", *block.relationships)
        for constraint in self.type.constraints:
            if constraint.severity == "block" and (unmet := _unmet(constraint, values, filled)):
                self.refuse(at, f"it breaks a blocking `{constraint.kind}` constraint", unmet)


def _edge(relation: ExemplarRelation) -> tuple[str, str]:
    """The relation's type and target id."""
    if relation.rel_type is None or relation.target is None:
        raise Unread
    name = relation.rel_type.upper()
    if not re.fullmatch("[A-Z_]+", name):
        name = relation.rel_type
    return name, normalize("NFC", f"{MEM}--{relation.target}")


def _unmet(constraint: model.Constraint, values: dict[str, str], filled: set[str]) -> str | None:
    """How to meet a constraint that the exemplar breaks. It has no neighbours, and has never been checked."""
    match constraint:
        case model.RequiresWhen() if values.get(constraint.when_field) == constraint.when_value:
            return None if constraint.field in filled else f"give it {quote(constraint.field)}"
        case model.EnumFromNeighbour() if values.get(constraint.field, "").strip(SPACE):
            return f"leave out {quote(constraint.field)}, as an exemplar has no neighbour to list the value"
        case model.TransitionRequiresChecks(min_related=0):
            return None
        case model.TransitionRequiresChecks() | model.TransitionRequiresSelfCheck():
            if values.get(constraint.field) == constraint.to_value:
                return f"give {quote(constraint.field)} a value other than {quote(constraint.to_value)}"
    return None
