"""`memlint rename` for the schema's names, and the help that leads to it during a migration."""

import hashlib
import json
import random
import re
import shlex

import pytest

from tests.command import check, found
from tests.support import memo, mount, workspace, write
from tests.test_rename import contents, refused, rename

MANIFEST = """\
name: kitchen
version: {version}
description: Dishes.
when_to_use: For a cookbook.
types: [{type}, tool]
relationships:
  mode: strict
  definitions:
    - {{name: PART_OF, description: A course., default_weight: 1}}
    - {{name: {relation}, description: Alike., default_weight: 1, source_types: [{type}], target_types: [{type}]}}
    - {{name: _default, description: Any other edge., default_weight: 1}}
community: {{resolution: 1, seed: 7}}
"""
TYPE = """\
name: {type}
description: One thing.
when_to_use: Always.
sections:
  - {{key: {key}, heading: {section}, required: true, search_weight: 1}}
  - {{key: notes, heading: Notes, catch_all: true, search_weight: 1}}
metadata_fields:
  - {{key: {field}, required: true, enum_values: [{value}, main], field_type: string, description: Its place.}}
hierarchy_relationship: PART_OF
title_weight: 1
text_fields: [notes]
updatable_fields: [title]
health_required_fields: []
staleness_threshold_days: 365
write_rules: []
"""
OLD = {"type": "recipe", "section": "Method", "field": "course", "value": "drink", "relation": "GOES_WITH"}
NEW = {"type": "dish", "section": "The steps", "field": "served_as", "value": "beverage", "relation": "SUITS"}
COMMANDS = [[kind, OLD[kind], NEW[kind], *(["--field", "served_as"] if kind == "value" else [])] for kind in OLD]


def package(version, names):
    folder = f".memstead/schemas/kitchen@{version}"
    files = {f"{folder}/schema.yaml": MANIFEST.format(version=version, **names)}
    for own in (names, OLD | {"type": "tool"}):
        key = own["section"].lower().replace(" ", "_")
        files[f"{folder}/types/{own['type']}.yaml"] = TYPE.format(key=key, **own)
    return files


def entity(names, row=""):
    return (
        "---\ntype: {type}\ncreated_date: 2026-03-01\n{field}: {value}\n---\n# A recipe\n\n## {section}\n"
        "The Method of this course, a drink: GOES_WITH.\n\n```\n## Method\ncourse: drink\n```\n" + row
    ).format(**names)


def entities(names):
    row = "\n## Relationships\n- **{relation}**: [[tea]]\n"
    return {
        "kb/tea.md": entity(names),
        "kb/scone.md": entity(names, row),
        "kb/whisk.md": entity(OLD | {"type": "tool"}),
    }


def cookbook(root, **keys):
    files = package("0.1.0", OLD) | package("0.2.0", NEW) | entities(OLD)
    return workspace(root, files, [mount("kb", "kb", "kitchen@0.1.0", **keys)])


def entities_in(root):
    return {path: text for path, text in contents(root).items() if path.endswith(".md")}


def test_the_commands_of_the_note_finish_a_migration(tmp_path):
    cookbook(tmp_path, migration_target="kitchen@0.2.0")
    [note] = check(tmp_path, "--format", "json", "--notes", "--select", "migration-under-way").json["findings"]
    assert "from `kitchen@0.1.0` to `kitchen@0.2.0`" in note["message"]
    for command in re.findall("`memlint rename (.*?)`", note["help"]):
        rename(tmp_path, *shlex.split(command))
    assert entities_in(tmp_path) == entities(NEW)
    assert found(tmp_path) == []


def test_the_help_of_each_error_leads_through_a_migration(tmp_path):
    cookbook(tmp_path, migration_target="kitchen@0.2.0")
    for _ in COMMANDS:
        check(tmp_path, "--fix", "--unsafe-fixes")
        helps = " ".join(finding["help"] for finding in check(tmp_path, "--format", "json").json["findings"][1:])
        rename(tmp_path, *shlex.split(re.findall("`memlint rename ([^`]*)`", helps)[-1]))
    assert entities_in(tmp_path) == entities(NEW)


@pytest.mark.parametrize("seed", range(8))
def test_the_kinds_can_be_renamed_in_any_order_ahead_of_the_pin(tmp_path, seed):
    cookbook(tmp_path)
    commands = random.Random(seed).sample(COMMANDS, len(COMMANDS))
    # A value is known by its field's new key.
    field, value = sorted(commands.index(command) for command in COMMANDS[2:4])
    commands[field], commands[value] = COMMANDS[2:4]
    for command in commands:
        rename(tmp_path, *command, "--schema", "kitchen@0.2.0")
    assert entities_in(tmp_path) == entities(NEW)


def test_a_type_that_keeps_the_old_name_is_left_and_named(tmp_path):
    cookbook(tmp_path, migration_target="kitchen@0.2.0")
    assert "`Method` stays in `kb--whisk`" in rename(tmp_path, *COMMANDS[1]).err


@pytest.mark.parametrize("command", COMMANDS[:3] + COMMANDS[4:] + [["value", "drink", "beverage", "--field", "course"]])
def test_a_name_that_the_schema_lacks_is_refused(tmp_path, command):
    assert "does not allow" in refused(cookbook(tmp_path), *command)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (["section", "Story", "Notes"], "no entity has the section `Story`"),
        (["section", "Method", "Notes"], "has the section `Notes` already"),
        (["field", "course", "created_date"], "has the field `created_date` already"),
        (["field", "type", "tags"], "engine's own"),
        (["field", "course", "tags"], "refused because of kb/"),
        (["section", "Relationships", "Notes"], "kb/scone.md"),
        (["type", "recipe", "tool"], "would"),
        (["value", "drink", "main"], "--field"),
        (["value", "drink", "a\nb", "--field", "course"], "one line"),
        (["value", "drink", "main", "--field", "course", "--type", "pan"], "no entity has"),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, command, reason):
    write(cookbook(tmp_path), {"kb/tea.md": entity(OLD, "\n## Notes\nHot.\n")})
    assert reason in refused(tmp_path, *command)


def test_type_and_path_narrow_a_rename(tmp_path):
    command = ["value", "drink", "main", "--field", "course"]
    rename(cookbook(tmp_path), *command, "--type", "tool")
    rename(tmp_path, *command, "kb/tea.md")
    assert [path for path, text in sorted(entities_in(tmp_path).items()) if "course: main" not in text] == [
        "kb/scone.md"
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("tae", "tea"),
        ("hot, tae, taes", "hot, tea, taes"),
        ("hot,tae", "hot,tea"),
        ("tea, hot, tae", "tea, hot"),
        ('"hot, tae"', "hot, tea"),
    ],
)
def test_a_value_is_renamed_inside_a_list(tmp_path, before, after):
    workspace(tmp_path, {"pot.md": memo(claim="Not tae.", fields=f"tags: {before}")})
    rename(tmp_path, "value", "tae", "tea", "--field", "tags")
    assert contents(tmp_path)["pot.md"] == memo(claim="Not tae.", fields=f"tags: {after}")


@pytest.mark.parametrize("tags", [" [hot, tae]", "\n  - hot\n  - tae"])
def test_a_value_in_a_list_that_the_engine_misreads_is_not_left_in_silence(tmp_path, tags):
    workspace(tmp_path, {"pot.md": memo(fields=f"tags:{tags}"), "cup.md": memo(fields="tags: tae")})
    assert "pot.md has the old name in damaged text" in refused(tmp_path, "value", "tae", "tea", "--field", "tags")


def test_a_relation_is_not_renamed_into_a_cycle(tmp_path):
    workspace(tmp_path, {"pot.md": memo(rows="- **USES**: [[cup]]"), "cup.md": memo(rows="- **USES**: [[pot]]")})
    assert "cycle" in refused(tmp_path, "relation", "USES", "PART_OF")


def test_a_contributors_mark_follows_its_section(tmp_path):
    def record(key):
        text = entity(OLD).partition("## Method\n")[2].strip()
        marks = {key: hashlib.sha256(f"## {key}\n\n{text}".encode()).hexdigest()[:16]}
        proposal = {"id": "one", "entities": {"tea": {"disposition": "adopt", "landed_sections": marks}}}
        return json.dumps({"version": 1, "proposals": [proposal]})

    write(cookbook(tmp_path, migration_target="kitchen@0.2.0"), {"kb/.memstead/proposals.json": record("method")})
    rename(tmp_path, *COMMANDS[0])
    rename(tmp_path, *COMMANDS[1])
    assert contents(tmp_path)["kb/.memstead/proposals.json"] == record("the_steps")


@pytest.mark.parametrize(
    ("damaged", "command"),
    [
        (memo(rows="* **USES**: [[pot]]"), ["relation", "USES", "DEPENDS_ON"]),
        (memo().replace("## Context", "##Context"), ["section", "Context", "Substance"]),
        (memo().replace("status: active", "Status: active"), ["field", "status", "tags"]),
    ],
)
def test_a_use_in_damaged_text_is_not_left_in_silence(tmp_path, damaged, command):
    workspace(tmp_path, {"pot.md": memo(rows="- **USES**: [[urn]]"), "urn.md": damaged})
    assert "urn.md has the old name in damaged text" in refused(tmp_path, *command)


def test_a_comma_makes_no_two_values_of_one(tmp_path):
    workspace(tmp_path, {"pot.md": memo(fields="tags: tea, clay")})
    assert "comma" in refused(tmp_path, "value", "tea", "tea, green", "--field", "tags")


def test_fields_that_the_new_type_lacks_are_named(tmp_path):
    assert "has no field `status`" in rename(workspace(tmp_path, {"pot.md": memo()}), "type", "memo", "spec").err


def test_excluded_files_are_counted(tmp_path):
    files = {name: memo(fields="tags: tea") for name in ("pot.md", "urn.md")}
    workspace(tmp_path, files | {"memlint.toml": 'exclude = ["urn.md"]'})
    assert "may still have the old name: 1" in rename(tmp_path, "value", "tea", "chai", "--field", "tags").err
