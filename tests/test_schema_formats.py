"""What a schema demands of one value or one section."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlint.schema import content, formats, patterns
from memlint.schema.model import Field, Section, Table
from memlint.schema.values import value_fault
from tests.support import recorded


def section(table=None, **keys):
    return Section(**{"key": "s", "heading": "S", **keys}, table=table and Table(**table))


def canonical(details):
    return sorted(json.dumps(keys, sort_keys=True) for keys in details)


def test_violations_are_the_engines():
    for case in recorded("schema-formats"):
        found = formats.violations(section(**case["section"]), case["body"])
        assert canonical(violation.details for violation in found) == canonical(case["engine"]), case["body"]


def test_a_violation_is_at_the_offending_line():
    steps = section(content="paragraph? list table")
    [too_soon] = formats.violations(steps, "Intro.\r\n\r\n- a")
    assert (too_soon.line, too_soon.details["failed_at"], too_soon.help) == (3, 4, "add `table`")
    items = section(content="list", item_pattern="[a-z]+")
    assert [violation.line for violation in formats.violations(items, "- a\n- 1\n\n- b\n  c")] == [2, 4]


def test_a_faulty_declaration_demands_nothing():
    faulty = section(content="table", item_pattern="a")
    assert [defect.path for defect in formats.defects(faulty)] == [("item_pattern",)]
    assert formats.violations(faulty, "text") == []


@pytest.mark.parametrize(
    ("expression", "blocks", "fits"),
    [
        ("list* table*", "table list(bullet)", True),
        ("list+ table*", "list(bullet) table list(ordered)", True),
        ("list table*", "list(bullet) table list(ordered)", False),
        ("(heading(3) paragraph)+", "heading(3) paragraph heading(3)", False),
        ("heading(+03)", "heading(3)", True),
        ("code(lang=sh)", "code", False),
        ("code", "code(lang=sh)", True),
    ],
)
def test_expressions_match_as_the_engine_does(expression, blocks, fits):
    assert (content.parse(expression).mismatch(blocks.split()) is None) == fits


LETTERS = {"list": "l", "table": "t", "html": "h"}
NAMES = st.sampled_from(list(LETTERS))
UNITS = NAMES | st.builds("({}{}{})".format, NAMES, st.sampled_from([" ", " | "]), NAMES)
TERMS = st.builds(str.__add__, UNITS, st.sampled_from(["", "?"]))


@given(st.lists(TERMS, max_size=3), UNITS, st.sampled_from(["", "+", "?"]), st.lists(NAMES, max_size=5))
def test_expressions_that_loop_only_at_the_end_are_regular(terms, unit, repeat, blocks):
    expression = " ".join([*terms, unit + repeat])
    pattern = re.sub(r"\w+| ", lambda match: LETTERS.get(match[0], ""), expression)
    fits = re.fullmatch(pattern, "".join(map(LETTERS.get, blocks))) is not None
    assert (content.parse(expression).mismatch(blocks) is None) == fits


EXPRESSION_PIECES = [*"()|+*? \n3é", "list", "table", "paragraph", "heading", "code", "(bullet)", "(lang=", "(3)"]
BODY_PIECES = [*"\n\r\t -*>|#=`[]\\<\0\x1ca", "\n", "1. ", "---", "```", "| a |\n|-|\n", "[r]: u", "\x85"]


def joined(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


@given(joined(EXPRESSION_PIECES, 8))
def test_any_expression_parses_or_is_a_defect(expression):
    declared = section(content=expression)
    assert not (formats.defects(declared) and formats.violations(declared, ""))


@given(joined(BODY_PIECES, 25), st.sampled_from(["list table", "paragraph table"]))
def test_any_text_has_its_violations_on_its_own_lines(body, expression):
    declared = section(content=expression, item_pattern="z", table={"columns": ["a"], "column_patterns": {"a": "z"}})
    assert all(1 <= violation.line <= body.count("\n") + 1 for violation in formats.violations(declared, body))


@pytest.mark.parametrize(
    ("keys", "valid", "invalid"),
    [
        ({"field_type": "number"}, ["1e3", "+4", ".5", "5.", "inf", "NaN"], ["1_000", "0x1F", " 1", "", "٢", "."]),
        ({"field_type": "date"}, ["2026-13-45", "2026-03-01T09:00:00Z", "٢٠٢٦-٠٣-٠١"], ["2026-3-1", "2026-03-01\n"]),
        ({"field_type": "string", "value_pattern": r"\p{Lu}+|b"}, ["É", "b"], ["Ab", "A\n", "A,B"]),
    ],
)
def test_values_are_read_as_rust_reads_them(keys, valid, invalid):
    field = Field(key="f", **keys)
    assert [
        value for value in valid + invalid if value_fault(field, value) == ("INVALID_FIELD_VALUE", value)
    ] == invalid


def test_a_list_meets_its_pattern_by_member_and_its_enum_whole():
    by_member = Field(key="f", field_type="string", serialization="csv_array", value_pattern="[a-z]+")
    assert value_fault(by_member, "a, b") is None
    assert value_fault(by_member, "a, B, C") == ("INVALID_FIELD_VALUE", "B")
    whole = Field(key="f", field_type="string", serialization="csv_array", enum_values=("a", "b"))
    assert value_fault(whole, "a, b") == ("INVALID_ENUM_VALUE", "a, b")


def test_group_names_skip_escapes_and_classes():
    assert patterns.group_names(r"(?P<a>x)\(?<no>[(?<no>](?<b>y)") == ["a", "b"]
