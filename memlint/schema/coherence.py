"""The refusals that rest on several entries at once, which no mark on one key can express.

The engine's side is `load_with_context` and `validate_type` in its loader.rs.
"""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from memlint.core.findings import quote
from memlint.core.suggest import nearest
from memlint.data.yaml_nodes import Node
from memlint.schema import model
from memlint.schema.draft import Draft, TypeDraft
from memlint.schema.file import choose, show
from memlint.schema.partial import Unread, each, readable, repeats

# Declaring `type` is left to a gate, so it does not stop a package from loading.
_INJECTED = ("created_date", "last_modified", "tags")


def check(package: Draft) -> None:
    each(lambda check: check(package), _PACKAGE_CHECKS)
    for draft in package.types.values():
        for type_check in _TYPE_CHECKS:
            with suppress(Unread):
                type_check(draft)


def _relations_are_distinct(package: Draft) -> None:
    file, relationships = package.file, package.manifest.relationships
    for relation, first in repeats(relationships.definitions, "name"):
        subject, help = f"a second {quote(relation.name)}", "rename or remove one of the two"
        at, earlier = file.node(relation, "name"), file.node(first, "name")
        file.refuse(at, subject, "a relationship may be defined only once", help, first=earlier)
    if "_default" not in package.relations():
        reason = "none is named `_default`, which gives other edges their weight"
        help = "add `{name: _default, description: Any other edge., default_weight: 1.0}`"
        file.refuse(file.node(relationships, "definitions"), "these definitions", reason, help)


def _acyclic_sets_are_disjoint(package: Draft) -> None:
    file, relationships = package.file, package.manifest.relationships
    firsts: dict[str, Node] = {}
    for members in file.node(relationships, "acyclic_sets").children if relationships.acyclic_sets else ():
        if len(members.children) < 2:
            help = "add a member, or remove the set and write `acyclic: true` on the relationship"
            file.refuse(members, "this acyclic set", "it needs at least two relationships", help)
        for member in members.children:
            if firsts.setdefault(member.text, member) is not member:
                reason = "a relationship may appear only once in `acyclic_sets`"
                help = "remove it, or merge the sets"
                file.refuse(member, show(member.text), reason, help, first=firsts[member.text])


def _cross_mem_entries_are_sound(package: Draft) -> None:
    file, manifest = package.file, package.manifest
    for entry, first in repeats(manifest.cross_mem_relationships, "to_schema"):
        subject = f"a second entry for {show(entry.to_schema)}"
        at, earlier = file.node(entry, "to_schema"), file.node(first, "to_schema")
        file.refuse(at, subject, "a schema may have only one", "merge their definitions", first=earlier)

    def check_wildcard(entry: model.CrossMemEntry) -> None:
        if entry.to_schema != "*":
            return
        alias = manifest.alias_target_rel_type
        if alias is None:
            help = "set `alias_target_rel_type`, or name a schema here"
            file.refuse(file.node(entry, "to_schema"), "`*`", "it needs an `alias_target_rel_type`", help)
        elif alias in package.relations():
            for relation in entry.definitions:
                if relation.name != alias:
                    reason = f"the `*` entry may define only the alias target, {quote(alias)}"
                    help = "move it to an entry that names a schema"
                    file.refuse(file.node(relation, "name"), show(relation.name), reason, help)

    each(check_wildcard, manifest.cross_mem_relationships)


def _types_match_files(package: Draft) -> None:
    file, listed = package.file, package.listed_types()
    unlisted = {stem: draft for stem, draft in package.types.items() if stem not in listed}
    firsts: dict[str, Node] = {}
    for node in file.node(package.manifest, "types").children:
        subject = show(node.text)
        if firsts.setdefault(node.text, node) is not node:
            file.refuse(node, subject, "it is listed twice", "remove one of them", first=firsts[node.text])
        elif node.text not in package.types and not file.is_full:
            # A misspelt entry or a renamed file also leaves a file unlisted, which is the same fault.
            near = next(iter(unlisted)) if len(unlisted) == 1 else nearest(node.text, unlisted)
            help = "add the file, or remove the entry"
            if near is not None:
                help = f"change it to {quote(unlisted.pop(near).stem)}, or rename that file"
            file.refuse(node, subject, f"there is no file {quote(f'types/{node.text}.yaml')}", help)
    for stem in unlisted:
        reason = f"it leaves out the file {quote(f'types/{stem}.yaml')}"
        file.refuse(
            file.node(package.manifest, "types"),
            "this list",
            reason,
            f"add {quote(stem)}, or remove the file",
            missing=[stem],
        )


def _one_last_resort(package: Draft) -> None:
    listed = [draft for draft in package.types.values() if draft.is_listed()]
    drafts = [draft for draft in listed if vars(draft.type).get("last_resort") is True]
    for draft in drafts[1:]:
        node, reason = (
            draft.file.node(draft.type, "last_resort"),
            f"there may be only one, and it is {quote(drafts[0].stem)}",
        )
        draft.file.refuse(node, "a second `last_resort` type", reason, "remove `last_resort` from all types but one")


def _name_matches_file(draft: TypeDraft) -> None:
    if draft.type.name != draft.stem and draft.is_listed():
        subject, help = show(draft.type.name), f"change it to {quote(draft.stem)}, or rename the file"
        draft.file.refuse(
            draft.file.node(draft.type, "name"), subject, "a type must have the same name as its file", help
        )


def _keys_are_free(draft: TypeDraft) -> None:
    file = draft.file
    for section in readable(draft.type, "sections"):
        if vars(section)["key"] == "relationships":
            reason = "it writes that section itself"
            file.refuse(file.node(section, "key"), "the key `relationships`", reason, "rename or remove the section")
    for field in draft.type.metadata_fields:
        if field in file.origins and vars(field)["key"] in _INJECTED:
            subject = f"the field {quote(field.key)}"
            file.refuse(file.node(field, "key"), subject, "it adds that field to every type", "remove the field")


def _one_catch_all(draft: TypeDraft) -> None:
    file = draft.file
    nodes = [file.node(section, "catch_all") for section in draft.type.sections if section.catch_all]
    if not nodes:
        help = "write `catch_all: true` on the section that should take undeclared headings"
        file.refuse(file.node(draft.type, "sections"), "these sections", "exactly one must be the catch-all", help)
    for node in nodes[1:]:
        help = "remove `catch_all: true` from all sections but one"
        file.refuse(node, "a second catch-all section", "a type may have only one", help, first=nodes[0])


def _signals_are_sound(draft: TypeDraft) -> None:
    file = draft.file
    for signal, first in repeats(draft.type.signals, "name"):
        at, earlier = file.node(signal, "name"), file.node(first, "name")
        file.refuse(at, f"a second signal {show(signal.name)}", "names must be unique", "rename it", first=earlier)

    def check_thresholds(signal: model.Signal) -> None:
        for lower, upper in pairwise(signal.thresholds):
            if upper.at_least <= lower.at_least:
                reason = f"each threshold must be above the one before, which is {lower.at_least}"
                file.refuse(file.node(upper, "at_least"), f"`{upper.at_least}`", reason, "list them in rising order")

    def check_neighbour(signal: model.Signal) -> None:
        key, value = signal.neighbour_field, signal.neighbour_value
        if key is None or value is None or file.is_full:
            return
        enums = draft.package.enums()
        if key not in enums:
            reason = "no type has a field with that key and `enum_values`"
            file.refuse_name(file.node(signal, "neighbour_field"), key, reason, enums)
        elif value not in enums[key]:
            reason = f"no type has it among the `enum_values` of {quote(key)}"
            file.refuse(file.node(signal, "neighbour_value"), show(value), reason, choose(value, enums[key]))

    each(check_thresholds, draft.type.signals)
    each(check_neighbour, draft.type.signals)


def _propagations_name_one_relation_key(draft: TypeDraft) -> None:
    for constraint in draft.type.constraints:
        if isinstance(constraint, model.StatusPropagation):
            given = vars(constraint).keys() & {"rel_type", "rel_types"}
            if len(given) != 1:
                with suppress(Unread):
                    help = "remove `rel_type`" if constraint.rel_type or constraint.rel_types else "add `rel_type`"
                    reason = "it takes exactly one of `rel_type` and `rel_types`"
                    draft.file.refuse(draft.file.node(constraint, "rel_type"), "this constraint", reason, help)


def _exemplar_relations_are_whole(draft: TypeDraft) -> None:
    def check_relation(relation: model.ExemplarRelation) -> None:
        for key in ("target", "rel_type"):
            if getattr(relation, key) is None:
                draft.file.refuse(
                    draft.file.node(relation), "this relation", f"it lacks `{key}`", f"add `{key}`", missing=[key]
                )

    each(check_relation, draft.type.exemplar.relations if draft.type.exemplar else ())


_PACKAGE_CHECKS: tuple[Callable[[Draft], None], ...] = (
    _relations_are_distinct,
    _acyclic_sets_are_disjoint,
    _cross_mem_entries_are_sound,
    _types_match_files,
    _one_last_resort,
)
_TYPE_CHECKS: tuple[Callable[[TypeDraft], None], ...] = (
    _name_matches_file,
    _keys_are_free,
    _one_catch_all,
    _signals_are_sound,
    _propagations_name_one_relation_key,
    _exemplar_relations_are_whole,
)
