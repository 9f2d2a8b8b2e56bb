"""`memlint explain TYPE`."""

import re
import shutil

import pytest

from memlint.schema import builtin
from tests.command import check, commit, memlint, posix_only
from tests.support import FIXTURES, memo, mount, workspace

KITCHEN = FIXTURES / "schema-full"


def test_a_type_has_its_fields_sections_relations_and_obligations(tmp_path):
    lines = memlint(tmp_path, "explain", "recipe", "--schema", KITCHEN).out.splitlines()
    assert "- `stage: idea | tested | dropped` (required): How far the dish has come." in lines
    assert "- `retry_on: YYYY-MM-DD` (optional): When to try again." in lines
    assert any(line.startswith("- `## Method` (required; its blocks must be `list(ordered) code?`") for line in lines)
    assert any(line.startswith("- `NEEDS` (to `utensil`;") for line in lines)
    assert "- `USES` (to `jar` in a mem of the schema `pantry`): An ingredient." in lines
    obligations = lines[lines.index("## Obligations") + 2 : lines.index("## Skeleton") - 1]
    assert (len(obligations), obligations[0]) == (9, "- With `stage: tested`, it needs at least one row of `NEEDS`.")


def test_a_relation_that_the_type_may_not_write_is_left_out(tmp_path):
    page = memlint(tmp_path, "explain", "utensil", "--schema", KITCHEN).out
    assert re.findall(r"(?m)^- `([A-Z_]+|_default)`", page) == ["PART_OF", "VARIES", "REPLACES", "MENTIONS", "MENTIONS"]


def test_the_schema_is_that_of_the_nearest_mem(tmp_path):
    mounts = [mount("kb", "kb"), mount("code", "code", "software@0.5.0")]
    workspace(tmp_path, {"kb/pot.md": memo(), "code/shelf/pot.md": memo(), "other/notes.txt": ""}, mounts)

    def pins(folder, name):
        return re.findall(r"A type of the schema `(.*?)`", memlint(tmp_path / folder, "explain", name).out)

    assert (pins("kb", "spec"), pins("code/shelf", "spec")) == (["default@1.3.0"], ["software@0.5.0"])
    assert pins("", "spec") == pins("other", "spec") == ["default@1.3.0", "software@0.5.0"]
    assert (pins("", "incident"), pins("kb", "incident")) == (["software@0.5.0"], [])


def test_an_unknown_name_gets_the_real_ones(tmp_path):
    done = memlint(tmp_path, "explain", "spec")
    assert (done.code, "`--schema`" in done.err) == (2, True)
    types = "`engineering@0.4.0` has the types `decision`, `memo`, `principle`"
    assert types in memlint(tmp_path, "explain", "spec", "--schema", "engineering@0.4.0").err
    done = memlint(workspace(tmp_path, {"pot.md": ""}, [mount("kb", pin="engineering@0.4.0")]), "explain", "decison")
    assert (done.code, types in done.err) == (2, True)


def test_a_schemas_text_cannot_act_on_the_terminal(tmp_path):
    recipe = shutil.copytree(KITCHEN, tmp_path / "kitchen") / "types/recipe.yaml"
    recipe.write_bytes(recipe.read_bytes().replace(b"One dish.", b'"One \\e[2J dish."'))
    assert "One \\x1b[2J dish." in memlint(tmp_path, "explain", "recipe", "--schema", "kitchen").out


@pytest.mark.parametrize("pin", ["default@1.3.0", "software@0.5.0", "engineering@0.4.0", builtin.MEMORY_KINDS])
def test_a_pasted_skeleton_lacks_only_what_the_author_must_write(tmp_path, pin):
    for name in builtin.load(pin).types:
        page = memlint(tmp_path, "explain", name, "--schema", pin).out
        (tmp_path / f"{name}.md").write_bytes(re.search(r"(?s)```markdown\n(.*)```", page)[1].encode())
    findings = check(tmp_path, "--schema", pin, "--format", "json").json["findings"]
    about_fields = [one for one in findings if one["rule"] != "missing-section"]
    assert len(about_fields) < len(findings)
    for one in about_fields:
        line = (tmp_path / one["path"]).read_text().splitlines()[one["line"] - 1]
        assert line.endswith(": "), one


@posix_only
def test_a_schema_that_a_checkout_leads_outside_to_is_not_quoted(tmp_path):
    outside = shutil.copytree(KITCHEN, tmp_path / "private")
    root = commit(workspace(tmp_path / "checkout", {"pot.md": ""}, [mount("kb", pin="kitchen@0.1.0")]))
    (root / ".memstead/schemas").mkdir()
    (root / ".memstead/schemas/kitchen@0.1.0").symlink_to(outside)
    for options in ([], ["--schema", "kitchen@0.1.0"]):
        done = memlint(root, "explain", "recipe", *options)
        assert (done.code, done.out, "utensil" in done.err) == (2, "", False)
    assert "One dish." in memlint(root, "explain", "recipe", "--schema", outside).out
