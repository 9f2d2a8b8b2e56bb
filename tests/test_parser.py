"""The parser against answers recorded from the engine, and properties that hold for any text."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memlint.entity import ids
from memlint.entity.parse import parse
from memlint.markdown import code
from memlint.schema import builtin
from tests import invariants
from tests.command import REPOSITORY
from tests.support import PIN, memo


def parsed(text):
    return parse(text, "kb", builtin.load(PIN))


@pytest.mark.parametrize(
    ("link", "id"),
    [
        ("a", "kb--a"),
        (" [[../../a.md .md#b|c ", "kb--a"),
        ("a\\|b", "kb--a\\"),
        ("shed:a:b", "shed--a:b"),
        ("shed::a", "kb--shed::a"),
        ("shed--a", "shed--a"),
        ("shed--A", "kb--shed--A"),
        ("kb--A", "kb--A"),
        ("a/b--c", "kb--a/b--c"),
        ("cafe\u0301", "kb--caf\xe9"),
        ("\x1ca", "kb--\x1ca"),
    ],
)
def test_links_resolve(link, id):
    assert ids.resolve(link, "kb") == id


@pytest.mark.parametrize(("title", "slug"), [("ΟΔΟΣ", "οδοσ"), ("  Tea's -- cosy! ", "teas-cosy"), ("हिंदी", "हिंदी")])
def test_slugs(title, slug):
    assert ids.slug(title) == slug


@pytest.mark.parametrize(
    ("written", "value"),
    [
        *(("007", "7"), ("-0", "0"), ("1.10", "1.1"), ("1.0", "1"), ("-0.0", "-0"), ("0.000000123", "0.000000123")),
        *(
            ("9" * 20, "9" * 20),
            ("0" * 5000 + "7", "7"),
            ('"a \\" \\n" # b', 'a " \\n'),
            ("'a' #b", "a"),
            ("#a #b", "#a"),
        ),
    ],
)
def test_values_are_printed_as_the_engine_prints_them(written, value):
    assert parsed(memo(fields=f"tags: {written}")).values["tags"] == value


@pytest.mark.parametrize(
    ("claim", "is_link"),
    [
        ("| a |\n|---|\n    [[x]]", True),
        ("[r]: url\n    [[x]]", True),
        ("[r]: url\n<b>\n```\n[[x]]\n```", False),
        ("text\n`a | [[x]]` | b\n---|---|---", False),
        ("text\n| `a | [[x]]` |\n|---|---|", True),
        ("`a | [[x]]`\n---", False),
        ("~~~ a|b\n-|-\n[[x]]\n~~~", False),
        ("| a |\n|---|\n| b | `[[x]]` |", True),
        ("<details>\n`[[x]]`", True),
        ("[a](`) [[x]] `", True),
        ("```\n```\t\n[[x]]\n```", False),
    ],
)
def test_code_is_where_the_engines_markdown_parser_finds_it(claim, is_link):
    assert bool(parsed(memo(claim=claim)).links) == is_link


def test_a_section_that_starts_inside_html_is_read_again_by_itself():
    text = memo(claim="<div>\n## Outcome\n```\n\n```\n## Substance\nText.", rows="- **USES**: [[kettle]]")
    keys = [section.key for section in parsed(text).sections]
    assert keys == ["claim", "outcome", "substance", "context", "relationships"]


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as in Debian 12, Python's `re` matches those wrongly."""
    sources = REPOSITORY.glob("memlint/**/*.py")
    assert [path.name for path in sources if re.search(r"\)[*+?]\+", path.read_text(encoding="utf-8"))] == []


def texts(pieces, most):
    return st.lists(st.sampled_from(pieces), max_size=most).map("".join)


@settings(max_examples=1500)
@given(texts(invariants.MARKDOWN, 12))
def test_the_gate_never_differs_from_the_full_parse(text):
    invariants.gate_agrees(text)


def test_the_gate_spares_the_parser_plain_fences_and_tables(monkeypatch):
    monkeypatch.delattr(code, "parsed_without_code")
    text = "`a` [[b]]\n\n| a | b |\n|---|---|\n| `[[x]]` | b |\n\n```sh\n[[y]]\n```\n"
    assert code.without_code(text).count("[[") == 1


@settings(max_examples=500)
@given(st.tuples(*[texts(invariants.ENTITY, 6) | st.text(max_size=6)] * 4))
def test_any_entity_is_checked_with_every_span_inside_it(parts):
    fields, claim, rows, start = parts
    for text in (memo(fields=fields, claim=claim, rows=rows), start + memo(rows=rows), "".join(parts)):
        invariants.entity_is_accounted_for(text.encode())
