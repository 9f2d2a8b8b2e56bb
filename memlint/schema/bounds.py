"""The limits on what a package may ask memlint to compile."""

from memlint.core import limits
from memlint.schema.draft import Draft


def hold(package: Draft) -> bool:
    """Whether the package is within the limits. If not, that is reported, and nothing in it may be compiled."""
    patterns: set[str] = set()
    for file in package.files():
        for mark, value, node, _, _ in file.uses:
            if mark in ("pattern", "format pattern"):
                patterns.add(value)
            if len(patterns) > limits.SCHEMA_PATTERNS:
                message = f"this schema has over {limits.SCHEMA_PATTERNS} different patterns, so it is not checked"
                file.report(node.span, message, "let fields share patterns, or use `enum_values`", rule="over-limit")
                return False
            if mark == "expression" and len(value) > limits.CONTENT_EXPRESSION:
                message = f"this is over {limits.CONTENT_EXPRESSION:,} characters long, so the schema is not checked"
                file.report(node.span, message, "shorten it with `+` or `*`", rule="over-limit")
                return False
    return True
