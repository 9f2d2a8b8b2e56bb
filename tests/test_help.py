"""The help says what the schema wants, and offers a mere likeness only as a question."""

import pytest

from memlint.core.names import same_name, similar
from tests.entities import HEALTHY, NEIGHBOURS, findings
from tests.support import memo, mount, workspace


def said(tmp_path, text, pin="default@1.3.0"):
    workspace(tmp_path, NEIGHBOURS | {"pot.md": text}, [mount("kb", pin=pin)])
    return "\n".join(f"{one['message']}\n{one['help']}" for one in findings(tmp_path) if one["path"] == "pot.md")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEALTHY.replace("active", "archived"), "use one of `active`, `closed`"),
        (memo(fields="owner: ann"), "`tags`"),
        (memo(fields='tags:\n  - tea\n  - "#soil"'), '`tags: "tea, #soil"`'),
        (HEALTHY.replace("type: memo", "type: note"), "write `type: memo`, which fits"),
        (HEALTHY.replace("type: memo\n", ""), "add the line `type: memo`"),
        (HEALTHY.replace("## Context", "## Background"), "did you mean `## Context`?"),
        (memo(rows="- **SUPERSEDED_BY**: [[kettle]]"), "add `- **SUPERSEDES**: [[pot]]` to `kettle.md`"),
        (memo(rows="* **USED_BY**: [[kettle]]"), "add `- **USES**: [[pot]]` to `kettle.md`"),
        (memo(rows="\t- **USES**: [[kettle]]"), "indented with a tab"),
        (HEALTHY.replace("## Claim", "##\xa0Claim"), "U+00A0 (no-break space)"),
        (HEALTHY.replace("pours", "gießt").encode("cp1252"), "first reopen the file in its own encoding"),
        (memo(claim="[[ketle]]"), "did you mean `[[kettle]]`?"),
    ],
)
def test_the_help_says_what_to_type(text, words, tmp_path):
    assert words in said(tmp_path, text)


def test_each_missing_field_is_given_with_its_form(tmp_path):
    text = "---\ntype: decision\n---\n# Pot\n"
    assert "`decided_on: YYYY-MM-DD`, `deciders: " in said(tmp_path, text, "engineering@0.4.0")


def test_one_unknown_field_beside_one_missing_is_suggested_as_a_pair(tmp_path):
    text = "---\ntype: decision\nwhen: 2026-03-01\ndeciders: ann\n---\n# Pot\n"
    assert "did you mean `decided_on`?" in said(tmp_path, text, "engineering@0.4.0")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        *(("disable-cache", "enable-cache"), ("async-writer", "sync-writer"), ("inactive", "active")),
        *(("parser-v1", "parser-v2"), ("cache-not-used", "cache-used"), ("include-list", "exclude-list")),
    ],
)
def test_no_likeness_is_offered_across_a_negation_or_a_number(one, other):
    assert (similar(one, [other]), similar(other, [one])) == (None, None)


@pytest.mark.parametrize(
    ("text", "name", "is_same"),
    [
        *(("Tea_Cosy", "tea-cosy", True), ("cafe\u0301", "Café", True), ("C++", "C", False), ("A-", "A", False)),
        *(("-5", "5", False), ("_id", "id", False), ("1.5", "1-5", False), ("re-sign", "resign", False)),
    ],
)
def test_names_are_the_same_only_in_case_form_and_separators(text, name, is_same):
    assert (same_name(text, [name]) == name) == is_same
