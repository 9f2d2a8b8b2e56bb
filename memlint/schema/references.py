"""What each mark in `model` demands of the values that carry it (`validate_type` in the engine's loader.rs)."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from typing import Any

from memlint.core.findings import quote
from memlint.core.whitespace import SPACE
from memlint.schema import model, patterns
from memlint.schema.draft import Draft, TypeDraft
from memlint.schema.file import SchemaFile, Use, show
from memlint.schema.partial import Unread
from memlint.schema.versions import is_version

# Marks on names: what the name must be among, and what is wrong if it is not.
_PACKAGE_NAMES: dict[object, tuple[Callable[[Draft], Collection[str]], str]] = {
    "relation": (Draft.relations, "the schema defines no relationship of that name"),
    "type": (Draft.type_names, "the schema has no type of that name"),
    "section of any type": (Draft.section_keys, "no type has a section with that key"),
}
_TYPE_NAMES: dict[object, tuple[Callable[[TypeDraft], Collection[str]], str]] = {
    "section": (TypeDraft.section_keys, "this type has no section with that key"),
    "field": (TypeDraft.fields, "this type has no field with that key"),
    "enum field": (TypeDraft.enum_keys, "this type has no field with that key and `enum_values`"),
    "date field": (TypeDraft.date_keys, "this type has no date field with that key"),
    "section or field": (TypeDraft.all_keys, "this type has no section or field with that key"),
    "section, field or title": (TypeDraft.updatable_keys, "this type has no section or field with that key"),
}

_NAME = "[a-z][a-z0-9-]*"


def _spelt(pattern: str) -> Callable[[str], object]:
    return lambda text: re.fullmatch(pattern, text)


# Marks on values that stand alone: the test, what the key takes, and the help.
_FORMS: dict[object, tuple[Callable[[Any], object], str, str]] = {
    model.FILLED: (len, "at least one member", "add one, or remove the whole block"),
    "schema name": (
        _spelt(_NAME),
        "lower-case letters, digits and hyphens, with a letter first",
        "write a name such as `field-notes`",
    ),
    "schema name or *": (
        _spelt(rf"{_NAME}|\*"),
        "`*` or a schema's name, with no version",
        "write a name such as `default`",
    ),
    "version": (is_version, "a semantic version of three numbers", "write a version such as `1.0.0`"),
    "signal name": (
        _spelt("[a-z][a-z0-9_]*"),
        "lower-case letters, digits and underscores, with a letter first",
        "write a name such as `open_load`",
    ),
    "check kind": (
        _spelt(model.CHECK_KIND_PATTERN),
        "`verification`, `conformance`, or `x-` and a lower-case name",
        "write `verification`, or a kind of your own such as `x-review`",
    ),
    "depth": (bool, "at least 1", "raise it, or remove the key for no limit"),
    "warn only": ("warn".__eq__, "only `warn` here, since a change to another entity can break it", "write `warn`"),
    "not blank": (lambda text: text.strip(SPACE), "the key of a field", "name the neighbour's status field"),
}


def check(package: Draft) -> None:
    scopes: list[tuple[SchemaFile, TypeDraft | None]] = [(package.file, None)]
    for file, draft in [*scopes, *((draft.file, draft) for draft in package.types.values())]:
        for use in sorted(file.uses, key=lambda use: use.node.span):
            with suppress(Unread):
                if not file.is_full:
                    _check_use(use, file, package, draft)


def _check_use(use: Use, file: SchemaFile, package: Draft, draft: TypeDraft | None) -> None:
    mark, value, node = use.mark, use.value, use.node
    if mark in _PACKAGE_NAMES:
        package_names, reason = _PACKAGE_NAMES[mark]
        if value not in package_names(package):
            file.refuse_name(node, value, reason, package_names(package))
    elif mark in _TYPE_NAMES:
        type_names, reason = _TYPE_NAMES[mark]
        if draft and value not in type_names(draft):
            draft.refuse_key(node, value, reason, type_names(draft))
    elif mark in _FORMS:
        test, expected, help = _FORMS[mark]
        if not test(value):
            subject = "an empty list" if value == () else show(str(value))
            file.refuse(node, subject, f"{quote(use.key)} takes {expected}", help)
    elif isinstance(mark, model.Needs):
        if value != () and getattr(use.owner, mark.key) in (None, ()):
            help = f"add {quote(mark.key)}, or remove {quote(use.key)}"
            file.refuse(node, f"{quote(use.key)} alone", f"it needs {quote(mark.key)}", help)
    elif isinstance(mark, model.ValueOf):
        if draft and (field := draft.fields().get(getattr(use.owner, mark.key))):
            _check_member(use, file, field)
    elif isinstance(use.owner, model.Field) and mark == "in own enum":
        _check_member(use, file, use.owner)
    elif mark == "pattern" and (fault := patterns.fault(patterns.anchored(value))):
        file.refuse(node, f"the pattern {quote(value)}", fault, patterns.HELP)


def _check_member(use: Use, file: SchemaFile, field: model.Field) -> None:
    if field.enum_values is not None and use.value not in _enum(field):
        reason = f"it is not among the `enum_values` of {quote(field.key)}"
        file.refuse_name(use.node, use.value, reason, field.enum_values)


@lru_cache(maxsize=16)
def _enum(field: model.Field) -> frozenset[str]:
    return frozenset(field.enum_values or ())
