"""The limits on what a package may ask memlint to read and compile."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from memlint.core import limits
from memlint.core.findings import Span
from memlint.schema import patterns
from memlint.schema.draft import Draft
from memlint.schema.file import SchemaFile, Tally
from memlint.schema.model import Record
from memlint.schema.partial import Unread, readable


def excess(files: int, tally: Tally) -> str | None:
    """The limit that a package is past, in words that follow "this schema package"."""
    if files > limits.SCHEMA_PACKAGE_FILES:
        return f"has more than {limits.SCHEMA_PACKAGE_FILES} files"
    if tally.bytes > limits.SCHEMA_PACKAGE_BYTES:
        return f"is larger than {limits.SCHEMA_PACKAGE_BYTES // 2**20} MiB"
    if tally.nodes > limits.SCHEMA_PACKAGE_NODES:
        return f"has more than {limits.SCHEMA_PACKAGE_NODES:,} YAML nodes once its aliases expand"
    return None


def hold(package: Draft) -> bool:
    """Whether the package is within the limits. If not, that is reported, and nothing in it may be compiled."""
    for file, span, message, help in chain(_long_lists(package), _costly_values(package)):
        # Nothing in the package is checked, so all of it is at stake.
        stake = "\n".join(one.document.text for one in package.files())
        file.report(span, message, help, over_limit=True, stake=stake)
        return False
    return True


def _long_lists(package: Draft) -> Iterator[tuple[SchemaFile, Span, str, str]]:
    for file, records, what, keys in _lists_of_names(package):
        characters = sum(len(file.node(record, key).text) for record in records for key in keys)
        if len(records) > limits.SCHEMA_NAMES or characters > limits.SCHEMA_NAME_CHARACTERS:
            message = (
                f"there are over {limits.SCHEMA_NAMES} {what} here, or their names have over "
                f"{limits.SCHEMA_NAME_CHARACTERS:,} characters, so the schema is not checked"
            )
            yield file, file.node(records[0]).span, message, f"declare fewer {what}, or shorten their names"


def _lists_of_names(package: Draft) -> Iterator[tuple[SchemaFile, Sequence[Record], str, tuple[str, ...]]]:
    """Each list, what it holds, and the keys under which its members have their names."""
    relations: list[Record] = []
    with suppress(Unread):
        relations += readable(package.manifest.relationships, "definitions")
    for entry in readable(package.manifest, "cross_mem_relationships"):
        relations += readable(entry, "definitions")
    yield package.file, relations, "relation types", ("name",)
    for draft in package.types.values():
        yield draft.file, readable(draft.type, "sections"), "sections", ("key", "heading")
        fields = [field for field in readable(draft.type, "metadata_fields") if field in draft.file.origins]
        yield draft.file, fields, "fields", ("key",)


def _costly_values(package: Draft) -> Iterator[tuple[SchemaFile, Span, str, str]]:
    sizes: dict[str, float] = {}
    for file in package.files():
        for mark, value, node, _, _ in file.uses:
            if mark in ("pattern", "format pattern") and value not in sizes:
                sizes[value] = patterns.size(value)
                if excess := _pattern_excess(sizes.values()):
                    help = "let fields share patterns, or use `enum_values`"
                    yield file, node.span, f"this schema {excess}, so it is not checked", help
            if mark == "expression" and len(value) > limits.CONTENT_EXPRESSION:
                message = f"this is over {limits.CONTENT_EXPRESSION:,} characters long, so the schema is not checked"
                yield file, node.span, message, "shorten it with `+` or `*`"


def _pattern_excess(sizes: Collection[float]) -> str | None:
    if len(sizes) > limits.SCHEMA_PATTERNS:
        return f"has over {limits.SCHEMA_PATTERNS} different patterns"
    if sum(sizes) > limits.SCHEMA_LARGE_PATTERNS:
        return f"has over {limits.SCHEMA_LARGE_PATTERNS} patterns with long counted repeats"
    return None
