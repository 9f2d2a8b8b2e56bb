"""Completion, through the real server process."""

import pytest

from tests.command import CUP
from tests.lsp_client import Client
from tests.support import memo, mount, workspace

CURSOR = "¦"
MANIFEST = """\
name: kitchen
version: 0.1.0
description: Dishes and tools.
when_to_use: For a cookbook.
types: [dish, tool]
relationships:
  mode: strict
  definitions:
    - {name: PART_OF, description: A part., default_weight: 1}
    - {name: NEEDS, description: A need., default_weight: 1, source_types: [dish], target_types: [tool]}
    - {name: CLEANS, description: A chore., default_weight: 1, source_types: [tool]}
    - {name: _default, description: Any other edge., default_weight: 1}
community: {resolution: 1, seed: 7}
"""
TYPE = """\
name: NAME
description: One thing.
when_to_use: In a kitchen.
sections:
  - {key: method, heading: Method, required: true, search_weight: 1}
  - {key: notes, heading: Notes, catch_all: true, search_weight: 1}
metadata_fields:
  - {key: course, field_type: string, description: Its place in a meal., enum_values: [drink, main]}
  - {key: hot, field_type: boolean, description: Whether it is hot.}
title_weight: 1
text_fields: [method]
hierarchy_relationship: PART_OF
updatable_fields: [title, method]
health_required_fields: [method]
staleness_threshold_days: 365
write_rules: []
"""


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve()


def accepted(client, name, text):
    """By label, the whole text after each completion."""
    offset = text.index(CURSOR)
    client.change(name, text := text.replace(CURSOR, ""))
    answer = client.ask("completion", name, offset)
    assert answer["isIncomplete"]
    return {
        item["label"]: client.edited(text, [item["textEdit"], *item.get("additionalTextEdits", ())])
        for item in sorted(answer["items"], key=lambda item: item["sortText"])
    }


def completed(client, name, text):
    """By label, the cursor's line after each completion."""
    line = text.count("\n", 0, text.index(CURSOR))
    return {label: after.splitlines()[line] for label, after in accepted(client, name, text).items()}


def test_completion_of_links(root):
    files = {
        f"kb/{name}.md": CUP
        for name in ("cup", "tea-cup", "shelf/jug", "Not Linkable", "AGENTS", ".trash/cup", "cup 2")
    }
    files |= {"other/cup.md": CUP, "closed/cup.md": CUP} | {f"kb/note-{number}.md": CUP for number in range(120)}
    mounts = [mount(name, name) for name in ("kb", "other", "closed")]
    with Client(workspace(root, files, mounts, 'kb = ["other"]')) as client:

        def lines(claim):
            return list(completed(client, "kb/pot.md", memo(claim=claim)).values())

        assert lines("😀 [[cu¦ now") == ["😀 [[cup]] now", "😀 [[tea-cup]] now", "😀 [[other:cup]] now"]
        assert lines("[[cup]] [[ju¦nk|a jug]]") == ["[[cup]] [[shelf/jug|a jug]]"]
        assert lines("[[other:¦]]") == ["[[other:cup]]"]
        assert lines("[[kb:te¦]]") == ["[[tea-cup]]"]
        for claim in ("[[po¦", "[[link¦", "[[cup]] ¦", "[[cup|¦", "```\n[[cu¦\n```", "- ¦"):
            assert lines(claim) == [], claim
        assert len(lines("[[¦")) == 100


def test_completion_from_the_schema(root):
    package = ".memstead/schemas/kitchen@0.1.0"
    schema = {f"{package}/schema.yaml": MANIFEST} | {
        f"{package}/types/{name}.yaml": TYPE.replace("NAME", name) for name in ("dish", "tool")
    }
    dish = "---\ntype: dish\n{}\n---\n# Tea\n\n## Method\nSteep.\n\n{}\n"
    files = {"pot.md": dish.format("", "").replace("dish", "tool"), "cake.md": dish.format("", "")}
    with Client(workspace(root, schema | files, [mount("kb", pin="kitchen@0.1.0")])) as client:

        def lines(field="", end=""):
            return list(completed(client, "tea.md", dish.format(field, end)).values())

        assert lines("¦") == [f"{key}: " for key in ("created_date", "last_modified", "course", "hot", "tags")]
        assert "course: main" in lines("cou¦: main")
        assert lines("course:¦") == ["course: drink", "course: main"]
        assert lines("course: d¦") == lines("course: DK¦") == ["course: drink"]
        assert lines("hot: ¦") == ["hot: true", "hot: false"]
        assert lines("tags: ¦") == []
        assert lines(end="## ¦") == lines(end="##¦") == ["## Notes", "## Relationships"]
        assert lines(end="## No¦") == ["## Notes"]
        assert lines(end="### ¦") == []

        def rows(row):
            return lines(end=f"## Relationships\n{row}")

        assert rows("- **¦") == rows("- ¦") == ["- **NEEDS**: ", "- **PART_OF**: "]
        assert rows("- **N¦**") == ["- **NEEDS**: "]
        assert rows("- **P¦X**: [[cake]]") == ["- **PART_OF**: [[cake]]"]
        assert rows("- **NEEDS**: [[¦") == ["- **NEEDS**: [[pot]]"]
        assert len(rows("- **NEDS**: [[¦")) == 2
        assert completed(client, "new.md", "---\nt¦\n---\n") == {"type": "type: "}
        assert list(completed(client, "new.md", "---\ntype: ¦\n---\n")) == ["dish", "tool"]

        client.change("tea.md", dish.format("", "## Relationships\n- **NEEDS**: [[kettle]]"))
        assert [action["title"] for action in client.actions("tea.md")] == ["Create the tool `kettle`"]


def spec(field="", end=""):
    return f"---\ntype: spec\n{field}\n---\n\n# Pot\n\n{end}\n"


def test_completion_never_deletes_what_follows_the_cursor(root):
    with Client(workspace(root, {"cup.md": CUP})) as client:
        for field, end in [
            ("", "## Ratio¦The pot pours, and [[cup]] holds."),
            ("", "## ¦ The pot pours."),
            ("level: M¦stability: stable", ""),
            ("lev¦stability: stable", ""),
            ("¦stability: stable", ""),
            ("level: ¦ # to be decided", ""),
            ("", "## Identity\nIt fills [[cu¦and pours]] tea."),
            ("", "## Identity\nIt fills [[cu¦slowly, as [[cup]] says."),
            ("", "## Identity\n| [[cu¦\\|a cup]] | full |"),
            ("", "## Identity\n[[cu¦,then-pour!]]"),
            ("", "## Relationships\n- US¦Loose words: here"),
            ("", "## Relationships\n- **US¦- **USES**: [[cup]]"),
        ]:
            text = spec(field, end)
            results = accepted(client, "pot.md", text).values()
            assert results, text
            assert all(result.endswith(text.partition(CURSOR)[2]) for result in results), text


def test_no_item_would_replace_words_that_it_does_not_complete(root):
    with Client(workspace(root, {"cup.md": CUP})) as client:
        for text in [
            spec(end="## My own heading ¦"),
            spec("level: M1 # ask Ann ¦"),
            spec('level: "M¦"'),
            spec("owner¦"),
            spec(end="## Relationships\n- Remember¦"),
            spec(end="## Identity\nIt needs [[¦Symbols]]."),
            "Hello¦",
        ]:
            assert accepted(client, "pot.md", text) == {}, text


def test_the_list_closes_once_a_choice_is_typed_in_full(root):
    with Client(workspace(root, {"cup.md": CUP, "cup-holder.md": CUP})) as client:
        for field, end in [
            ("", "## Rationale¦The pot pours."),
            ("", "## Rationale¦"),
            ("level: M1¦stability: stable", ""),
            ("level¦", ""),
            ("", "## Identity\n[[cup¦]]"),
            ("", "## Relationships\n- **USES¦**"),
            ("", "## Rati¦onale"),
            ("level: M¦1", ""),
            ("le¦vel: M1", ""),
            ("", "## Relationships\n- **US¦ES**"),
        ]:
            assert accepted(client, "pot.md", spec(field, end)) == {}, (field, end)


@pytest.mark.parametrize("text", ["¦", "\n\n¦\n", "sp¦", "---\n¦", "---\r\nsp¦\r\n"])
def test_an_empty_file_is_offered_a_skeleton_of_each_type(root, text):
    with Client(workspace(root, {"cup.md": CUP, "shelf/tea-pot.md": ""})) as client:
        offered = accepted(client, "shelf/tea-pot.md", text)
        assert ({"memo", "assertion"} <= offered.keys()) == ("sp" not in text)
        assert offered["spec"].startswith("---\ntype: spec\n")
        assert "\n---\n\n# Tea pot\n\n## Identity\n\n## Purpose\n" in offered["spec"]
        client.change("shelf/tea-pot.md", offered["spec"])
        assert set(client.rules()) == {("shelf/tea-pot.md", "missing-section")}


def test_front_matter_that_is_not_closed_gets_keys_and_values(root):
    with Client(workspace(root, {"cup.md": CUP})) as client:
        assert completed(client, "pot.md", "---\nt¦")["type"] == "type: "
        assert completed(client, "pot.md", "---\ntype: s¦")["spec"] == "type: spec"
        keys = completed(client, "pot.md", "---\n¦\nlevel: M1\ntype: spec\n\n# Pot\n")
        assert ("tags" in keys, "level" in keys) == (True, False)
        assert completed(client, "pot.md", "---\r\ntype: spec\r\nlevel: ¦\r\n")["M1"] == "level: M1"
        assert completed(client, "pot.md", "---\ntype: spec\n\n# Pot\nle¦") == {}
