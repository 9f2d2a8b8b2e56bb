"""The bounds on the markdown parser's work, and the rules that replace markdown-it's slow ones."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlint.core import limits
from memlint.markdown import budget, code, dialect, parser
from memlint.markdown.model import TooDeepError
from memlint.markdown.size import refuse_if_too_long, refuse_if_too_much_markup
from tests.command import CUP, found
from tests.support import memo, workspace

# Each is a text of about that many lines or pieces, on which markdown-it may do more than linear work.
AWKWARD = {
    "short rows": lambda n: "|a" * n + "|\n" + "|-" * n + "|\n" + "x\n" * n,
    "quoted fences": lambda n: "> ```\nx\n" * n,
    "quoted headings": lambda n: "> # a\nx\n" * n,
    "lazy lines": lambda n: "> > a\n" + "x\n" * n,
    "list items": lambda n: "- `a`\n" * n,
    "a long title": lambda n: '[a]: b "' + "x\n" * n,
    "unclosed links": lambda n: "`" + "[a](" * n,
    "unclosed tags": lambda n: "a `" + "<a " * n + ">",
}


def steps(*texts):
    with budget.OneFile():
        for text in texts:
            parser.all_code(text)
        return budget.current().steps


@pytest.mark.parametrize("shape", AWKWARD)
def test_work_grows_in_step_with_the_text(shape):
    assert steps(AWKWARD[shape](400)) < 6 * steps(AWKWARD[shape](100))


@pytest.mark.parametrize("shape", AWKWARD)
def test_work_past_the_limit_is_refused(shape, monkeypatch):
    text = AWKWARD[shape](300)
    monkeypatch.setattr(limits, "MARKDOWN_STEPS", steps(text) - 1)
    for one in (text, text + "\nNever parsed before."):
        with pytest.raises(TooDeepError, match="steps"):
            parser.all_code(one)


def test_a_file_pays_once_for_each_text_whatever_was_parsed_before():
    one, other = "- `paid once`\n", "> `paid too`\n"
    first_time = steps(one)
    assert steps(one, one) == first_time
    assert steps(one, other) == first_time + steps(other)


def test_the_sections_of_a_file_share_one_budget(tmp_path, monkeypatch):
    section = "- `a`\n" * 100 + "\n      [[code]]"
    monkeypatch.setattr(limits, "MARKDOWN_STEPS", steps(section) * 3 // 2)
    files = {"one.md": memo(claim=section), "two.md": memo(claim=section, end=f"## Substance\nMore.\n{section}")}
    assert found(workspace(tmp_path, files)) == [("two.md", "over-limit")]


def test_a_long_table_is_checked(tmp_path):
    claim = "| a | b |\n|---|---|\n" + "| `a` | b |\n" * 20_000 + "\n~~~\n~~~\n[[nowhere]]"
    assert found(workspace(tmp_path, {"pot.md": memo(claim=claim), "cup.md": CUP})) == [("pot.md", "dangling-link")]


def test_a_text_too_long_for_the_parser_is_refused():
    with pytest.raises(TooDeepError, match="characters"):
        parser.blocks("a " * limits.MARKDOWN_CHARACTERS)


@pytest.mark.parametrize(("rows", "is_in_the_table"), [(510, True), (512, False)])
def test_a_table_ends_where_the_engine_stops_filling_its_rows(rows, is_in_the_table):
    table = "|a" * 513 + "|\n" + "|-" * 513 + "|\n" + "x\n" * rows
    # In a table, the pipe would cut the span.
    assert ("[[cup]]" in code.parsed_without_code(f"{table}`a|[[cup]]`")) == is_in_the_table


LINES = ["> a", ">", "> > a", "> ```", "> - a", ">     a", "> # a", "> ===", "> a|b", "> -|-", "a", "    a", "- a", ""]


@given(st.lists(st.sampled_from(LINES), max_size=25))
def test_a_quote_reads_the_same_however_few_lines_it_is_first_shown(lines):
    def tokens(window):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(dialect, "_FIRST_QUOTE_WINDOW", window)
            return parser.block_tokens("\n".join(lines), {})

    assert tokens(1) == tokens(100)


@pytest.mark.parametrize(
    "piece", ["- a\n", "1. a\n", "## a\n", "key: a\n", "a [[a]] ", "a \\[\\[a\\]\\] ", "a <!-- -->"]
)
def test_the_limit_on_markup(piece):
    refuse_if_too_much_markup("Prose is free.\n" * 100 + piece * limits.ENTITY_MARKUP)
    with pytest.raises(TooDeepError, match="markup"):
        refuse_if_too_much_markup(piece * (limits.ENTITY_MARKUP + 1))


def test_the_limit_on_lines():
    refuse_if_too_long("a\r\n" * limits.ENTITY_LINES)
    with pytest.raises(TooDeepError, match="lines"):
        refuse_if_too_long("a\n" * (limits.ENTITY_LINES + 1))
