"""Front matter: its fences, and YAML that the engine reads another way."""

import pytest

from tests.entities import HEALTHY, KETTLE, crlf, findings, lint, repair
from tests.support import memo, workspace


@pytest.mark.parametrize("ends", [str, crlf])
@pytest.mark.parametrize(
    ("written", "right"),
    [
        ('tags: "a", "b"', "tags: a, b"),
        ("tags: []", "tags:"),
        ("tags: [\n  a,\n  b\n]", "tags: a, b"),
        ("tags: |2\n  a\n  b", "tags: a b"),
        ('tags:\n- a\n- "b c"', "tags: a, b c"),
        ('tags: "a,\n  b"', "tags: a, b"),
        ("tags:\n  - 007", 'tags: "007"'),
        ("tags:\n  - 'a: b #c'", 'tags: "a: b #c"'),
        ("tags: 1.10", 'tags: "1.10"'),
        ("tags: 'it''s'", "tags: it's"),
        ('tags: "caf\\u00e9"', "tags: café"),
        ("tags: a\ntags: a", "tags: a"),
    ],
)
def test_yaml_is_put_in_the_engines_form(written, right, ends, tmp_path):
    text = ends(memo(fields=written))
    assert lint(tmp_path, text) == [("misread-field", 6)]
    assert repair(tmp_path, text) == ("safe", ends(memo(fields=right)))


@pytest.mark.parametrize(
    "field",
    [
        "tags: a: b",
        "tags: [x] y",
        "tags:a",
        "\ttags: a",
        "tags: no",
        "tags: 12:30",
        'tags: "a \\" #b"',
        "tags: 7",
        "tags:",
    ],
)
def test_what_the_engine_reads_whole_is_healthy(field, tmp_path):
    assert lint(tmp_path, memo(fields=field)) == []


def test_a_list_with_a_comment_is_not_flattened_at_its_cost(tmp_path):
    text = memo(fields="tags:\n  - a # why\n  - b")
    assert repair(tmp_path, text) == (None, text)


def test_text_below_a_good_value_is_not_joined_to_it(tmp_path):
    assert lint(tmp_path, HEALTHY.replace("active\n", "active\n  for now\n")) == [("dropped-text", 6)]


def test_the_latest_of_three_modification_times_stays(tmp_path):
    text = memo(fields="last_modified: 2026-05-01T09:00:00Z\nlast_modified: 2026-03-02T09:00:00Z")
    grade, fixed = repair(tmp_path, text)
    assert (grade, fixed.count("last_modified"), "2026-05-01" in fixed) == ("safe", 1, True)


@pytest.mark.parametrize("fields", ["tags: [a, b]\ntags: c", "tags: c\ntags: [a, b]", "tags: c\ntags:\n  - a"])
def test_another_fault_of_a_field_does_not_hide_its_repeat(fields, tmp_path):
    workspace(tmp_path, {"pot.md": memo(fields=fields)})
    assert [one["line"] for one in findings(tmp_path) if one["related"] and one["severity"] == "error"] == [6]


def test_two_values_are_never_chosen_between(tmp_path):
    text = memo(fields="status: closed")
    assert repair(tmp_path, text) == (None, text)


@pytest.mark.parametrize(
    ("old", "new", "rule", "grade"),
    [
        *(
            ("active\n---", f"active\n{fence}", "malformed-front-matter", "safe")
            for fence in ("...", "--", " ---", "----")
        ),
        *(
            ("---\ntype", f"{fence}type", "malformed-front-matter", "safe")
            for fence in ("", " ---\n", "---yaml\n", "***\n")
        ),
        ("active\n---", "active", "malformed-front-matter", "unsafe"),
        ("type: memo", "Type: memo", "malformed-front-matter", "safe"),
        ("type: memo", "type = memo", "malformed-front-matter", "safe"),
        ("type: memo", "type:\n  memo", "misread-field", "safe"),
        ("type: memo", "type: Memo", "unknown-type", "safe"),
        ("type: memo", "type: mmeo", "unknown-type", "suggestion"),
        ("created_date", "created-date", "unknown-field", "safe"),
        ("status: active", "status: Active", "invalid-value", "safe"),
        ("status: active", "status: activ", "invalid-value", "suggestion"),
    ],
)
def test_one_slip_is_one_finding_and_its_repair_restores_the_file(old, new, rule, grade, tmp_path):
    text = HEALTHY.replace(old, new)
    assert [found for found, _ in lint(tmp_path, text)] == [rule]
    assert repair(tmp_path, text) == (grade, HEALTHY)


def test_a_file_inside_a_fence_is_unwrapped(tmp_path):
    text = f"```markdown\n{HEALTHY}```\n"
    assert lint(tmp_path, text) == [("malformed-front-matter", 1)]
    assert repair(tmp_path, text) == ("unsafe", HEALTHY)


def test_front_matter_that_remark_took_for_a_heading_comes_back(tmp_path):
    text = "***\n\n" + HEALTHY[4:].replace("_", "\\_").replace("active\n---", "active\n--------------")
    assert repair(tmp_path, text) == ("unsafe", HEALTHY)


def test_a_flattened_value_may_hold_another_fields_name(tmp_path):
    head = '## type: memo created_date: 2026-03-01 tags: "a status: b" status: active'
    _, fixed = repair(tmp_path, f"{'_' * 70}\n\n{head}\n{HEALTHY.split('---')[2][1:]}")
    assert fixed.startswith('---\ntype: memo\ncreated_date: 2026-03-01\ntags: "a status: b"\nstatus: active\n---\n')


@pytest.mark.parametrize("lines", [3, 30])
def test_a_repair_in_the_body_is_placed_past_any_front_matter(lines, tmp_path):
    head = "---\ntype: memo\n" + "\n" * (lines - 3) + "---\n"
    body = HEALTHY.split("---\n")[2]
    assert repair(tmp_path, head + body.replace("- **", "* **")) == ("safe", head + body)


def test_a_repair_of_a_key_leaves_a_look_alike_in_the_body(tmp_path):
    right = memo(claim="Above.\n\n---\ntype: Memo\n---\n\nBelow.")
    assert repair(tmp_path, right.replace("type: memo", "type: Memo")) == ("safe", right)


def test_a_repair_of_one_value_changes_one_line(tmp_path):
    right = (
        "\ufeff---\ntags: 'b, a'\nstatus: active\ncreated_date: 2026-03-01\ntype: \"memo\"\n---"
        + memo().split("---")[2]
    )
    assert repair(tmp_path, right.replace("active", "ACTIVE")) == ("safe", right)


def test_an_inserted_line_ends_as_its_neighbour_does(tmp_path):
    text = memo(claim="See [[teapot]].", rows=KETTLE).replace("[[kettle]]\n", "[[kettle]]\r\n")
    assert repair(tmp_path, text) == ("safe", f"{text}- **REFERENCES**: [[teapot]]\r\n")


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (HEALTHY.encode("utf-16"), 1, "UTF-16"),
        (HEALTHY.replace("pours", "gießt").encode("cp1252"), 11, "0xDF"),
        (HEALTHY.encode("utf-16-le"), 1, "NUL"),
        (HEALTHY.replace("\n", "\r").encode(), 1, "carriage return"),
    ],
)
def test_another_encoding_is_one_finding_that_names_it(content, line, cause, tmp_path):
    workspace(tmp_path, {"pot.md": content, "kettle.md": memo(claim="[[pot]]", rows="- **REFERENCES**: [[pot]]")})
    [finding] = findings(tmp_path)
    assert (finding["rule"], finding["line"]) == ("unreadable-file", line)
    assert cause in finding["message"]


def test_a_carriage_return_that_the_engine_keeps_in_prose_is_healthy(tmp_path):
    assert lint(tmp_path, memo(claim="```\n10%\r20%\n```")) == []
