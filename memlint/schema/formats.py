"""A section's declared format: whether the declaration is sound, and where a text breaks it.

The engine's side is `compile_section_formats` in loader.rs, and section_format.rs.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from memlint.core.findings import quote
from memlint.schema import content, patterns
from memlint.schema.model import Section, Table

if TYPE_CHECKING:
    from memlint.schema.blocks import Body, Row


class Defect(NamedTuple):
    """A fault in the declaration, which makes the engine ignore all of it."""

    # The keys that lead from the section to the faulty value.
    path: tuple[str, ...]
    reason: str
    help: str


class Violation(NamedTuple):
    # From 1, and always a line of the body.
    line: int
    details: dict[str, Any]
    message: str
    help: str


def violations(section: Section, body: str) -> list[Violation]:
    """Where a section's stored text breaks its format, by line. Raises TooDeepError."""
    if section.content is None or defects(section):
        return []
    from memlint.schema.blocks import Body

    parsed = Body(body)
    expression = content.parse(section.content)
    found = [*_underlined_headings(section, parsed), *_content(section, expression, parsed)]
    if section.item_pattern is not None:
        items = parsed.items() if "list" in expression.names else parsed.paragraph_lines()
        found += _items(section, section.item_pattern, items)
    if section.table:
        for rows in parsed.tables():
            found += _table(section, section.table, rows)
    return sorted(found, key=lambda violation: violation.line)


@lru_cache(maxsize=256)
def defects(section: Section) -> list[Defect]:
    return [*_content_defects(section), *_pattern_defects(section)]


def _content_defects(section: Section) -> Iterator[Defect]:
    if section.content is None:
        given = [key for key in ("item_pattern", "table", "example") if getattr(section, key) is not None]
        if section.format_severity == "warn":
            given.append("format_severity")
        if given:
            yield Defect((given[0],), "it needs a `content` expression", "add one, such as `content: list`")
        return
    try:
        names = content.parse(section.content).names
    except content.ContentError as error:
        yield Defect(("content",), str(error), "write blocks and flat groups, such as `paragraph+ (list | table)?`")
        return
    if section.item_pattern is not None and ("list" in names) == ("paragraph" in names):
        reason = "`content` must name exactly one of `list` and `paragraph`"
        yield Defect(("item_pattern",), reason, "change `content`, or remove the pattern")
    if section.table and "table" not in names:
        yield Defect(("table",), "`content` does not allow a `table`", "add `table` to `content`, or remove this block")


def _pattern_defects(section: Section) -> Iterator[Defect]:
    if section.item_pattern is not None and (fault := patterns.fault(section.item_pattern)):
        yield Defect(("item_pattern",), fault, patterns.HELP)
    if not section.table:
        return
    columns = set(section.table.columns)
    if not columns:
        yield Defect(("table", "columns"), "a table needs a column", "list the header's cells")
    for column, pattern in section.table.column_patterns.items():
        path = ("table", "column_patterns", column)
        if columns and column not in columns:
            yield Defect(path, "`columns` has no such column", "add it to `columns`, or remove its pattern")
        if fault := patterns.fault(pattern):
            yield Defect(path, fault, patterns.HELP)


def _underlined_headings(section: Section, body: "Body") -> Iterator[Violation]:
    for line, depth in body.underlined_headings():
        yield Violation(
            line,
            _details("setext_reserved", section, line=line, depth=depth),
            f"the underline makes this a level {depth} heading, which {quote(section.heading)} may not contain",
            "write it as a `###` heading, or put a blank line above the underline",
        )


def _content(section: Section, expression: content.Expression, body: "Body") -> Iterator[Violation]:
    found = [block.name for block in body.blocks]
    if (mismatch := expression.mismatch(found)) is None:
        return
    due = " or ".join(map(quote, mismatch.expected))
    if mismatch.block < len(found):
        line = failed_at = body.blocks[mismatch.block].line
        fault = f"this {quote(found[mismatch.block])} does not fit"
        help = f"write {due} here instead" if due else "move it to another section"
    else:
        line = body.blocks[-1].line if found else 1
        failed_at = line + bool(found)
        fault, help = "it ends too soon" if found else "it is empty", f"add {due}"
    keys = {"expected": section.content, "found": found, "failed_at": failed_at, "expected_next": mismatch.expected}
    message = f"{quote(section.heading)} must have the form {quote(section.content or '')}, but {fault}"
    yield Violation(line, _details("content_mismatch", section, **keys), message, help)


def _items(section: Section, pattern: str, items: Iterator[tuple[int, str]]) -> Iterator[Violation]:
    groups = patterns.group_names(pattern)
    help = f"write it like {quote(section.example)}" if section.example else f"make it match {quote(pattern, 120)}"
    for index, (line, text) in enumerate(items):
        if not patterns.matches(pattern, text):
            keys = {"item_index": index, "line": line, "text": text, "pattern": pattern, "groups": groups}
            item = quote(text) if text else "an item with no text"
            message = f"{item} does not match the item pattern of {quote(section.heading)}"
            yield Violation(line, _details("item_pattern_mismatch", section, **keys), message, help)


def _table(section: Section, table: Table, rows: list["Row"]) -> Iterator[Violation]:
    header, *body = rows
    columns = list(table.columns)

    def details(reason: str, **keys: Any) -> dict[str, Any]:
        return _details("table_columns", section, reason=reason, expected_columns=columns, **keys)

    if header.cells != columns:
        message = f"the header {quote(' | '.join(header.cells))} is not the one that {quote(section.heading)} declares"
        help = f"change it to {quote('| ' + ' | '.join(columns) + ' |', 120)}"
        yield Violation(header.line, details("header", found_columns=header.cells), message, help)
        return
    checked = [(column, columns.index(column), pattern) for column, pattern in table.column_patterns.items()]
    for line, cells, width in body:
        if width != len(columns):
            yield Violation(
                line,
                details("cell_count", row_line=line, expected_cells=len(columns), found_cells=width),
                f"the engine counts {width} cell{'s' * (width != 1)} in this row, but the table has {len(columns)}",
                "give it one cell per column, start and end it with `|`, and write a pipe in a cell as `\\|`",
            )
            continue
        for column, index, pattern in checked:
            cell = cells[index] if index < len(cells) else ""
            if not patterns.matches(pattern, cell):
                yield Violation(
                    line,
                    details("cell_pattern", row_line=line, column=column, pattern=pattern, cell=cell),
                    f"{quote(cell) if cell else 'an empty cell'} does not match the pattern of column {quote(column)}",
                    f"make it match {quote(pattern, 120)}",
                )


def _details(kind: str, section: Section, **keys: Any) -> dict[str, Any]:
    return {"kind": kind, "section": section.key, **keys}
