"""The gates: what `schema validate` and `schema install` refuse in a package that a workspace would load.

In the engine's loader.rs they are `check_reserved_metadata_keys`, `check_section_formats` and
`check_system_message_markers`. The gate on headings has a rule of its own.
"""

import re
from contextlib import suppress

from memlint.core.findings import quote
from memlint.schema import formats, model, shapes
from memlint.schema.draft import Draft
from memlint.schema.file import choose
from memlint.schema.partial import Unread, each, readable
from memlint.schema.values import RESERVED_KEYS

_IDENTIFIERS = r"([a-z][a-z0-9_]*)(?:=([a-z][a-z0-9_]*))?"
_MARKER = r"[A-Z][A-Za-z ]*: <[a-z_ -]+>"


def check_gates(package: Draft) -> None:
    for gate in (_reserved_fields, _section_formats, _system_message, _exemplars):
        with suppress(Unread):
            gate(package)


def _reserved_fields(package: Draft) -> None:
    for draft in package.types.values():
        for field in readable(draft.type, "metadata_fields"):
            if field in draft.file.origins and vars(field)["key"] in RESERVED_KEYS:
                node, subject = draft.file.node(field, "key"), f"the field {quote(field.key)}"
                draft.file.refuse(node, subject, "that key is reserved", "rename or remove the field")


def _section_formats(package: Draft) -> None:
    for draft, section in package.sections():
        with suppress(Unread):
            for path, reason, help in formats.defects(section):
                subject = "this column pattern" if "column_patterns" in path else f"this {quote(path[-1])}"
                draft.file.refuse(draft.file.node(section, *path), subject, reason, help)


def _system_message(package: Draft) -> None:
    """Backticks in the message promise a name of the schema, or a marker that its write rules use."""
    spans = dict.fromkeys(_code_spans(package.manifest.system_message or ""))
    if not spans:
        return
    file, vocabulary = package.file, _vocabulary(package)
    rules = [rule for _, section in package.sections() for rule in section.write_rules]
    markers = {span: None for rule in rules for span in _code_spans(rule) if re.fullmatch(_MARKER, span)}
    node = file.node(package.manifest, "system_message")
    for span in spans:
        if file.is_full:
            return
        if match := re.fullmatch(_IDENTIFIERS, span):
            for word in match.groups():
                if word and word not in vocabulary:
                    reason = "a word in backticks must be a type, section, field, enum value or relationship"
                    help = f"{choose(word, vocabulary)}, or remove the backticks"
                    file.refuse(file.within(node, f"`{span}`"), quote(word), reason, help)
        elif re.fullmatch(_MARKER, span) and span not in markers:
            reason = "no section's `write_rules` has that marker in backticks"
            help = "add it to the `write_rules` of the section that uses it, or remove the backticks"
            file.refuse(file.within(node, f"`{span}`"), quote(span), reason, help)


def _code_spans(text: str) -> list[str]:
    return text.split("`")[1:-1:2]


def _vocabulary(package: Draft) -> dict[str, None]:
    # The engine lowers ASCII only, and other words are never looked up.
    words = [name.lower() for name in package.relations() if name.isascii()]
    for draft in package.all_types():
        words += [draft.stem, *draft.all_keys()]
    words += [value for values in package.enums().values() for value in values]
    words += [field.key for field in (*model.LEADING_FIELDS, *model.TRAILING_FIELDS)]
    records = [record for record in vars(model).values() if isinstance(record, type)]
    words += [key for record in records if issubclass(record, model.Record) for key in shapes.current_keys(record)]
    return dict.fromkeys(words)


def _exemplars(package: Draft) -> None:
    drafts = [draft for draft in package.types.values() if vars(draft.type).get("exemplar")]
    if drafts:
        from memlint.checks.schema import exemplar
        from memlint.markdown.budget import OneFile

        with OneFile():
            each(exemplar.check, drafts)
