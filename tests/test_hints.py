import json
import re

import pytest

from memlint.checks.hints import HINTS, rules_of, selector
from memlint.checks.table import RULES
from memlint.errors import UsageError
from tests.command import REPOSITORY
from tests.support import FIXTURES


def test_the_table_holds_each_variant_of_the_engine_once():
    recorded = json.loads((FIXTURES / "warning-hints.json").read_bytes())
    assert sorted((hint.variant, list(hint.codes)) for hint in HINTS) == sorted(recorded.items())


def test_the_table_is_true_to_the_registry():
    for hint in HINTS:
        assert bool(hint.reason) != (hint.rule in RULES), hint
        carriers = [rule.name for rule in RULES.values() if set(hint.codes) & set(rule.codes)]
        # A query's bad filter value shares its code with a stored bad value.
        if carriers and hint.variant != "FilterValueNotInEnum":
            assert carriers == [hint.rule]


def test_the_docs_show_the_table():
    text = (REPOSITORY / "docs/engine-warnings.md").read_text(encoding="utf-8")
    expected = [
        (
            hint.variant,
            ", ".join(f"`{code}`" for code in hint.codes),
            f"[{hint.rule}](../rules/{hint.rule}.md)" if hint.rule else hint.reason.capitalize(),
        )
        for hint in HINTS
    ]
    assert re.findall(r"^\| `(\w+)` \| (.*) \| (.*) \|$", text, re.MULTILINE) == expected


@pytest.mark.parametrize(
    ("name", "selected"),
    [
        ("dangling-link", "dangling-link"),
        ("UNRESOLVED_STUB", "UNRESOLVED_STUB"),
        ("INVALID_ENUM_VALUE", "INVALID_ENUM_VALUE"),
        ("DuplicateSectionHeading", "DUPLICATE_SECTION_HEADING"),
        ("MissingRequiredField", "missing-field"),
        ("MISSING_REQUIRED_FIELD", "missing-field"),
    ],
)
def test_selector(name, selected):
    assert selector(name) == selected


def test_a_code_can_belong_to_several_rules():
    assert {"merge-conflict", "unreadable-file"} <= set(rules_of("LOAD_ERROR"))


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("dangling-lnk", "did you mean `dangling-link`"),
        ("unresolved_stub", "did you mean `UNRESOLVED_STUB`"),
        ("zzz", "`memlint explain` lists them"),
        ("LimitClamped", "arguments of a query"),
    ],
)
def test_a_name_that_selects_nothing_is_refused(name, advice):
    with pytest.raises(UsageError, match=advice):
        selector(name)
