"""markdown-it, set up to read tables and link definitions as the engine's parser, pulldown-cmark, does."""

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock

from memlint.core import limits


def new_parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark", {"maxNesting": limits.MARKDOWN_NESTING})
    markdown.validateLink = lambda url: True  # type: ignore[method-assign]
    rules = markdown.block.ruler
    rules.at("reference", _reference)
    # A table's header is a line that would otherwise be a paragraph, so every other block comes first.
    rules.before("lheading", "late_table", _table, {"alt": ["paragraph", "reference"]})
    return markdown


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`silent` asks whether a table starts here and so ends a paragraph, which only a leading pipe lets it do."""
    if start + 2 > end or "|" not in _line(state, start + 1) or (silent and not _line(state, start).startswith("|")):
        return False
    if not (found := rules_block.table(state, start, end, True)) or silent:
        return found
    # An indented line carries the table on.
    state.is_code_block = lambda line: False  # type: ignore[method-assign]
    try:
        return rules_block.table(state, start, end, False)
    finally:
        del state.is_code_block


def _reference(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A definition is the start of a paragraph, so what could not interrupt one does not start a block after it."""
    if not (found := rules_block.reference(state, start, end, silent)) or silent:
        return found
    line = state.line
    if line < end and not state.isEmpty(line):
        is_lone_tag = _line(state, line).startswith("<") and not rules_block.html_block(state, line, end, True)
        if is_lone_tag or state.is_code_block(line):
            rules_block.paragraph(state, line, end, False)
    return True


def _line(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]
