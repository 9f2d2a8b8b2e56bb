"""The help says what the schema wants, and offers a mere likeness only as a question."""

import re

import pytest

from memlint.core.names import same_name, similar
from tests.command import memlint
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
        (memo(rows="- affects: [[kettle]]"), "a row has the form `- **NAME**: [[kettle]]`"),
        (memo(rows="- relates to [[kettle]]"), "write `- **NAME**: [[kettle]]` with a name that"),
        (memo(rows="- [[kettle]] - heats it"), "write `- **NAME**: [[kettle]]` with a name that"),
        (memo(rows="- **IMPLEMENTS**: [[kettle]], [[teapot]]"), "a row of the type `IMPLEMENTS`"),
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


@pytest.mark.parametrize("first_line", ["type: service\n", ""])
@pytest.mark.parametrize(
    ("fields", "headings"),
    [
        ("", ["Summary"]),
        ("status: beta\n", ["Summary"]),
        ("version: 1\nowner: ann\n", ["Summary", "Members", "Endpoints"]),
    ],
)
def test_no_type_is_said_to_fit_by_chance(first_line, fields, headings, tmp_path):
    body = "".join(f"\n## {heading}\nText.\n" for heading in headings)
    words = said(tmp_path, f"---\n{first_line}{fields}tags: tea\n---\n# Pot\n{body}", "software@0.5.0")
    assert "fits" not in words
    assert "`memlint explain --schema software@0.5.0` shows the fields and sections" in words


@pytest.mark.parametrize("type_name", ["memo", "service"])
@pytest.mark.parametrize("row", ["- affects: [[kettle]]", "- **AFFECTS**: [[kettle]]", "- [[kettle]]"])
def test_a_command_in_the_help_runs_outside_the_mem(type_name, row, tmp_path):
    text = memo(rows=row).replace("type: memo", f"type: {type_name}")
    commands = re.findall(r"`memlint (explain .*?)`", said(tmp_path / "mem", text, "software@0.5.0"))
    assert commands
    for command in commands:
        assert "`DEPENDS_ON`" in memlint(tmp_path, *command.split()).out


def test_the_overview_of_a_schema_says_what_each_type_needs(tmp_path):
    page = memlint(tmp_path, "explain", "--schema", "software@0.5.0").out
    assert "## actor\n\n- Required fields: `type: actor`, `handle: text`\n- Required sections: `## Role`\n" in page
    assert "`OWNS`, `MAINTAINS` (from `actor` to any type)" in page


@pytest.mark.parametrize(("name", "title"), [("Actor", "# actor"), ("unknown-type", "# unknown-type")])
def test_explain_with_a_schema_takes_another_case_and_a_rule(name, title, tmp_path):
    assert memlint(tmp_path, "explain", name, "--schema", "software@0.5.0").out.splitlines()[0] == title


def test_the_relations_of_a_small_schema_are_listed_in_place(tmp_path):
    assert "`CONTRADICTS`" in said(tmp_path, memo(rows="- **CLASHES**: [[kettle]]"), "engineering@0.4.0")


@pytest.mark.parametrize(("type_name", "is_told"), [("memo", True), ("service", True), ("actor", False)])
def test_a_malformed_row_tells_of_a_relation_that_may_not_start_here(type_name, is_told, tmp_path):
    text = memo(rows="- owns: [[kettle]]").replace("type: memo", f"type: {type_name}")
    assert ("only an entity of the type `actor`" in said(tmp_path, text, "software@0.5.0")) == is_told


def test_no_inverse_is_advised_that_may_not_point_here(tmp_path):
    assert "**REALIZES**" not in said(tmp_path, memo(rows="- **REALIZED_BY**: [[kettle]]"), "software@0.5.0")


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        (HEALTHY.replace("## Claim", "## Aside\nText.\n\n## Claim"), False),
        (HEALTHY.replace("## Context", "## Aside\nText.\n\n## Context"), True),
        (HEALTHY + "\n## Aside\nText.\n", False),
    ],
)
def test_a_sub_heading_is_advised_only_where_the_engine_keeps_it(text, is_kept, tmp_path):
    assert ("`###`" in said(tmp_path / "before", text)) == is_kept
    assert (said(tmp_path / "after", text.replace("## Aside", "### Aside")) == "") == is_kept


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


def test_a_near_heading_is_not_told_to_repeat_a_section(tmp_path):
    [finding] = findings(workspace(tmp_path, {"pot.md": memo(end="##Claim\nIt drips.")}))
    assert finding["help"].startswith("move the text below it into `## Claim`")


SOFTWARE, ENGINEERING = "software@0.5.0", "engineering@0.4.0"


@pytest.mark.parametrize(
    "row", ["- **OWNED_BY**: [[kettle]]", "* **OWNED_BY**: [[kettle]]", "- **CAUSED_BY**: [[nothing]]"]
)
def test_an_inverse_is_not_advised_where_the_target_could_not_write_it(tmp_path, row):
    help = said(tmp_path, memo(rows=row), SOFTWARE)
    assert ("unless it is there" in help, "did you mean" in help) == (False, False)


def test_an_inverse_leaves_a_row_for_a_link_in_the_text(tmp_path):
    text = memo(claim="See [[kettle]].", rows="- **USED_BY**: [[kettle]]")
    assert "change this row's type to `REFERENCES`, and add `- **USES**: [[pot]]`" in said(tmp_path, text)


def test_a_dash_is_not_advised_where_no_row_may_have_a_description(tmp_path):
    help = said(tmp_path, memo(rows="- **CAUSED_BY**: [[kettle]] - a retry loop"), SOFTWARE)
    assert ("move it into `## Substance`" in help, "replace `-`" in help) == (True, False)


@pytest.mark.parametrize(
    ("line", "meant"), [("created", "created_date"), ("decided", "decided_on"), ("date", "decided_on")]
)
def test_a_short_key_is_matched_to_the_field_that_takes_its_value(tmp_path, line, meant):
    text = f"---\ntype: decision\n{line}: 2026-03-01\n---\n# Pot\n"
    assert f"did you mean `{meant}`?" in said(tmp_path, text, ENGINEERING)


def test_a_date_under_a_short_key_is_not_moved_into_prose(tmp_path):
    text = re.sub("created_date: .*", "created: 2026-03-01", HEALTHY)
    workspace(tmp_path, NEIGHBOURS | {"pot.md": text})
    assert memlint(tmp_path, "check", "--fix", "--unsafe-fixes").code == 1
    assert (tmp_path / "pot.md").read_text("utf-8") == text


@pytest.mark.parametrize("line", ["type: adr\n", "type: decison\n", ""])
def test_a_suggested_type_comes_with_all_that_it_needs(tmp_path, line):
    text = f"---\n{line}deciders: ann\n---\n# Pot\n\n## Decision\nTea.\n\n## Context\nThirst.\n"
    assert "also needs `decided_on: YYYY-MM-DD`, `## Consequences`" in said(tmp_path, text, ENGINEERING)


def test_a_row_that_only_one_type_may_have_points_to_that_type(tmp_path):
    text = memo(rows="- **OWNS**: [[kettle]]").replace("type: memo", "type: team")
    assert "give the entity the type `actor`" in said(tmp_path, text, SOFTWARE)


def test_an_unknown_section_is_sent_to_a_missing_one_and_not_to_the_exceptions(tmp_path):
    help = said(tmp_path, "---\ntype: principle\n---\n# Pot\n\n## Rule\nNo Friday deploys.\n", ENGINEERING)
    assert "if its text belongs under `## Statement` or `## Scope`" in help
    assert "into `## Exceptions`" not in help


def test_the_rename_in_a_help_works_from_above_several_workspaces(tmp_path):
    workspace(tmp_path / "one", {"tea_pot.md": memo()})
    workspace(tmp_path / "two", {"cup.md": memo()})
    [finding] = findings(tmp_path)
    assert memlint(tmp_path, *finding["help"].split("`")[1].split()[1:]).code == 0
    assert (tmp_path / "one/tea-pot.md").exists()
