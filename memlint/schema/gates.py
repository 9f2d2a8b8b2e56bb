"""The five gates: what `schema validate` and `schema install` refuse in a package that a workspace would load."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from memlint.core.findings import quote
from memlint.schema import formats, model, shapes
from memlint.schema.draft import Draft, TypeDraft
from memlint.schema.file import choose, show
from memlint.schema.model import Section, section_key
from memlint.schema.partial import Unread, each, readable
from memlint.schema.values import RESERVED_KEYS

Gate = Callable[[Draft], None]

_IDENTIFIERS = r"([a-z][a-z0-9_]*)(?:=([a-z][a-z0-9_]*))?"
_MARKER = r"[A-Z][A-Za-z ]*: <[a-z_ -]+>"


def _headings(package: Draft) -> None:
    """Each heading must derive its section's key, or the engine files its text under another."""
    faulty = []
    for draft, section in _sections(package):
        with suppress(Unread):
            # Where the type's other keys use the derived name, the key is the one fault, and it has its finding.
            if (derived := section_key(section.heading)) != section.key and not draft.lacks(derived):
                faulty.append((draft, section))
    violations = [
        {"type_name": draft.stem, "key": s.key, "heading": s.heading, "derived_key": section_key(s.heading)}
        for draft, s in faulty
    ]
    details = {"schema_ref": package.pin, "violations": violations}
    for draft, section in faulty:
        derived, heading = section_key(section.heading), section.key.replace("_", " ").title()
        help = f"change the key to {show(derived)}"
        draft.file.report(
            draft.file.node(section, "heading").span,
            f"the engine files text under {show(section.heading)} as {show(derived)}, never as {show(section.key)}",
            f"change the heading to {quote(heading)}, or {help}" if section_key(heading) == section.key else help,
            rule="heading-roundtrip",
            code="SCHEMA_HEADING_ROUNDTRIP_VIOLATION",
            details=details,
        )


def _reserved_fields(package: Draft) -> None:
    for draft in package.types.values():
        for field in readable(draft.type, "metadata_fields"):
            if field in draft.file.origins and vars(field)["key"] in RESERVED_KEYS:
                node, subject = draft.file.node(field, "key"), f"the field {quote(field.key)}"
                draft.file.refuse(node, subject, "it keeps that key for itself", "rename or remove the field")


def _section_formats(package: Draft) -> None:
    for draft, section in _sections(package):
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
    rules = [rule for _, section in _sections(package) for rule in section.write_rules]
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
    def check(draft: TypeDraft) -> None:
        if draft.type.exemplar and draft.is_listed():
            from memlint.schema import exemplar

            exemplar.check(draft, draft.type.exemplar)

    each(check, package.types.values())


def _sections(package: Draft) -> Iterator[tuple[TypeDraft, Section]]:
    return ((draft, section) for draft in package.types.values() for section in readable(draft.type, "sections"))


GATES: tuple[Gate, ...] = (
    _headings,
    _reserved_fields,
    _section_formats,
    _system_message,
    _exemplars,
)
