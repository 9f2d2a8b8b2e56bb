"""markdown-it, set up to read blocks as the engine's parser, pulldown-cmark, does, and to do so in linear time.

The engine sets its parser's options in memstead-base's `markdown.rs`, `parser_options`.
"""

import re
from types import SimpleNamespace
from typing import Any

from markdown_it import MarkdownIt, helpers, rules_block
from markdown_it.rules_block import StateBlock

from memlint.core import limits

# pulldown-cmark ends a table once its short rows lack this many cells (`firstpass.rs`, `parse_table_row_inner`).
_MOST_MISSING_CELLS = 2**18
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_FIRST_QUOTE_WINDOW = 32


def new_parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_NESTING})
    # Any address makes a link. Nothing is rendered, so none needs encoding.
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    markdown.normalizeLink = lambda url: url  # type: ignore[method-assign]
    markdown.normalizeLinkText = lambda link: link  # type: ignore[method-assign]
    markdown.helpers = SimpleNamespace(  # type: ignore[assignment]
        parseLinkLabel=helpers.parseLinkLabel,
        parseLinkDestination=helpers.parseLinkDestination,
        parseLinkTitle=_link_title,
    )
    rules = markdown.block.ruler
    rules.at("reference", _reference)
    rules.at("blockquote", _blockquote, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    # A table's header is a line that would otherwise be a paragraph, so every other block comes first.
    rules.before("lheading", "late_table", _table, {"alt": ["paragraph", "reference"]})
    return markdown


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table, as in pulldown-cmark's `firstpass.rs`, `parse_table`.

    markdown-it judges the header. The rows are read here, since its own rule fills a short row with empty cells, which
    takes rows times columns, and ends the table at an indented line.
    """
    if start + 2 > end or state.src.find("|", state.bMarks[start + 1], state.eMarks[start + 1]) < 0:
        return False
    # `silent` asks whether a table starts here and so ends a paragraph, which only a leading pipe lets it do.
    if silent and not _line(state, start).startswith("|"):
        return False
    if not rules_block.table(state, start, end, True):
        return False
    if not silent:
        _push_table(state, start, end)
    return True


def _push_table(state: StateBlock, start: int, end: int) -> None:
    # Other rules interrupt a table more readily than they do a paragraph.
    parent_type, state.parentType = state.parentType, "table"
    table = state.push("table_open", "table", 1)
    state.push("tbody_open", "tbody", 1)
    header = _cells(state, start)
    _push_row(state, start, header)
    line, missing_cells = start + 2, 0
    while line < end and not _ends_table(state, line, end):
        cells = _cells(state, line)[: len(header)]
        missing_cells += len(header) - len(cells)
        if missing_cells > _MOST_MISSING_CELLS:
            break
        _push_row(state, line, cells)
        line += 1
    state.push("tbody_close", "tbody", -1)
    state.push("table_close", "table", -1)
    table.map = [start, line]
    state.line = line
    state.parentType = parent_type


def _push_row(state: StateBlock, line: int, cells: list[str]) -> None:
    state.push("tr_open", "tr", 1).map = [line, line + 1]
    for cell in cells:
        token = state.push("inline", "", 0)
        token.map = [line, line + 1]
        token.content = cell
    state.push("tr_close", "tr", -1)


def _cells(state: StateBlock, line: int) -> list[str]:
    cells = _CELL_BORDER.split(_line(state, line).rstrip(" \t"))
    if not cells[0]:
        del cells[0]
    if cells and not cells[-1]:
        del cells[-1]
    return [cell.replace("\\|", "|").strip(" \t") for cell in cells]


def _ends_table(state: StateBlock, line: int, end: int) -> bool:
    if state.isEmpty(line) or state.sCount[line] < state.blkIndent:
        return True
    if _line(state, line).startswith("|"):
        return False
    # What ends a quote ends a table, however deeply it is indented.
    indent, state.sCount[line] = state.sCount[line], state.blkIndent
    starts_block = any(rule(state, line, end, True) for rule in state.md.block.ruler.getRules("blockquote"))
    state.sCount[line] = indent
    return starts_block


def _blockquote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """markdown-it's rule, shown a few lines at first and more only if the quote takes them all.

    That rule looks ahead over every line that might carry a paragraph on, before it knows that there is a paragraph.
    Where quoted fences alternate with text, each quote would look at all the rest.
    """
    if not rules_block.blockquote(state, start, end, True):
        return False
    if silent:
        return True
    token_count, line_max = len(state.tokens), state.lineMax
    window = _FIRST_QUOTE_WINDOW
    while start + window < end:
        state.lineMax = start + window
        _read_quote(state, start, start + window)
        state.lineMax = line_max
        if state.line < start + window:
            return True
        del state.tokens[token_count:]
        window *= 8
    return _read_quote(state, start, end)


def _read_quote(state: StateBlock, start: int, end: int) -> bool:
    """An outer quote forgets the indent of a line that carries a paragraph on, so an inner one could end at it."""
    carried_on = [line for line in range(start, end) if state.sCount[line] < 0 and not _starts_quote(state, line)]
    for line in carried_on:
        # No block starts so far in.
        state.sCount[line] = state.blkIndent + 4
    is_quote = rules_block.blockquote(state, start, end, False)
    for line in carried_on:
        state.sCount[line] = -1
    return is_quote


def _starts_quote(state: StateBlock, line: int) -> bool:
    return state.src.startswith(">", state.bMarks[line] + state.tShift[line])


def _reference(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A definition is the start of a paragraph, so what could not interrupt one does not start a block after it.

    See pulldown-cmark's `firstpass.rs`, `parse_block`.
    """
    if not rules_block.reference(state, start, end, silent):
        return False
    line = state.line
    if not silent and line < end and not state.isEmpty(line):
        is_lone_tag = _line(state, line).startswith("<") and not rules_block.html_block(state, line, end, True)
        if is_lone_tag or state.is_code_block(line):
            rules_block.paragraph(state, line, end, False)
    return True


def _link_title(*arguments: Any) -> Any:
    """markdown-it copies a title once for each of its lines. Only whether it is empty matters here."""
    title = helpers.parseLinkTitle(*arguments)
    title.str = title.str[:1]
    return title


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
