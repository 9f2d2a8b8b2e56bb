"""Sections against the format that their type declares."""

from collections.abc import Iterator

from memlint.core.findings import Fault, Span
from memlint.entity.model import Section
from memlint.entity.parse import stored_parts, stored_text
from memlint.entity.tree import Tree


def section_format(tree: Tree) -> Iterator[Fault]:
    if not tree.typed:
        return
    for declared in tree.layout.formatted_sections:
        text = stored_text(tree.text, tree.parsed, declared.key)
        if text is None or declared.key in tree.meant_sections:
            continue
        # Only a schema that declares a format needs the markdown parser.
        from memlint.schema.formats import violations

        if not (found := violations(declared, text)):
            continue
        lines = _stored_lines(tree, stored_parts(tree.parsed.sections, declared.key))
        for violation in found:
            yield tree.fault(
                lines[min(violation.line, len(lines)) - 1],
                violation.message,
                help=violation.help,
                code="SECTION_FORMAT_VIOLATION",
                details=violation.details,
                severity="error" if declared.format_severity == "block" else "warning",
            )


def _stored_lines(tree: Tree, parts: list[Section]) -> list[Span]:
    """Where in the file each line of the stored text is. An empty section has only its heading to point at."""
    lines: list[Span] = []
    for part in parts:
        heading = part.heading_span
        if part.kept_as != part.key:
            lines += [heading, heading] if lines else [heading]
        if part.content_end > part.content_start:
            lines += [span for span, _ in tree.lines_in((part.content_start, part.content_end))]
    return lines or [parts[0].heading_span]
