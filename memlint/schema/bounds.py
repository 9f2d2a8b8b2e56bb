"""The limits on what a package may ask memlint to read and compile."""

from collections.abc import Collection

from memlint.core import limits
from memlint.schema import patterns
from memlint.schema.draft import Draft
from memlint.schema.file import Tally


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
    sizes: dict[str, float] = {}
    for file in package.files():
        for mark, value, node, _, _ in file.uses:
            if mark in ("pattern", "format pattern") and value not in sizes:
                sizes[value] = patterns.size(value)
                if excess := _pattern_excess(sizes.values()):
                    help = "let fields share patterns, or use `enum_values`"
                    file.report(node.span, f"this schema {excess}, so it is not checked", help, over_limit=True)
                    return False
            if mark == "expression" and len(value) > limits.CONTENT_EXPRESSION:
                message = f"this is over {limits.CONTENT_EXPRESSION:,} characters long, so the schema is not checked"
                file.report(node.span, message, "shorten it with `+` or `*`", over_limit=True)
                return False
    return True


def _pattern_excess(sizes: Collection[float]) -> str | None:
    if len(sizes) > limits.SCHEMA_PATTERNS:
        return f"has over {limits.SCHEMA_PATTERNS} different patterns"
    if sum(sizes) > limits.SCHEMA_LARGE_PATTERNS:
        return f"has over {limits.SCHEMA_LARGE_PATTERNS} patterns with long counted repeats"
    return None
