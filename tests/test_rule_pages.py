"""The rules' pages are true: their examples run, and the table and the snapshot follow them.

After changing a page or a message, write docs/rules.md and tests/snapshots/rules.txt anew, and read their diff:

    UPDATE_SNAPSHOTS=1 pytest tests/test_rule_pages.py
"""

import os
import re

import pytest

from memlint.checks.pages import page
from memlint.checks.table import RULES
from tests.command import REPOSITORY, check, linux_only
from tests.rule_pages import FAULT, PAGES, REPAIR, REPAIRS, examples, sections

TABLE = REPOSITORY / "docs" / "rules.md"
SNAPSHOT = REPOSITORY / "tests" / "snapshots" / "rules.txt"
EVERY_FIX = ("--fix", "--unsafe-fixes", "--notes")

DOCUMENTED = [rule for rule in RULES if (PAGES / f"{rule}.md").exists()]


def marks(rule):
    # The file system of macOS takes this example's two names for one.
    return [linux_only] if rule == "duplicate-id" else []


every_rule = pytest.mark.parametrize("rule", DOCUMENTED)
every_example = pytest.mark.parametrize(
    "example",
    [
        pytest.param(example, id=f"{rule}{''.join(example.options) or '--by-hand'}", marks=marks(rule))
        for rule in DOCUMENTED
        for example in examples(rule)
    ],
)


def run(example, root, *options):
    done = check(root, example.target, "--no-cache", *options)
    assert done.code in (0, 1), done.err
    return done


def rules_found(example, root):
    return {finding["rule"] for finding in run(example, root, "--format=json").json["findings"]}


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in files}


def assert_holds(path, text):
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_bytes(text.encode())
    assert path.read_text(encoding="utf-8") == text, "if that is right, run this test with UPDATE_SNAPSHOTS=1"


def test_every_rule_has_a_page_and_every_page_a_rule():
    assert sorted(path.name for path in PAGES.iterdir()) == sorted(f"{rule}.md" for rule in RULES)


@every_rule
def test_a_page_answers_the_same_questions_in_the_same_order(rule):
    parts = sections(rule)
    repairs = [heading for heading in REPAIRS if heading in parts]
    assert repairs
    assert list(parts) == ["", "What the engine does", "Not reported", *repairs]
    assert re.fullmatch(rf"# {rule}\n\n[^\n]+\.\n\n", parts[""])
    assert ". " not in page(rule).summary


@every_rule
def test_every_fence_of_a_page_is_run(rule):
    fence_lines = re.findall(r"(?m)^```", page(rule).body)
    assert len(fence_lines) == 2 * sum(len(example.fences) for example in examples(rule))


@every_example
def test_the_fault_gives_its_rule_and_no_other(tmp_path, example):
    assert rules_found(example, example.build(tmp_path, FAULT)) == {example.rule}


@every_example
def test_the_repair_is_clean(tmp_path, example):
    assert rules_found(example, example.build(tmp_path, REPAIR)) == set()


@every_example
def test_the_options_that_the_page_names_make_the_repair_and_fewer_do_not(tmp_path, example):
    root = example.build(tmp_path / "fault", FAULT)
    before = contents(root)
    run(example, root, *(example.options[:-1] if example.options else EVERY_FIX))
    assert contents(root) == before
    if example.options:
        repaired = contents(example.build(tmp_path / "repair", REPAIR))
        run(example, root, *example.options)
        assert contents(root) == repaired
        run(example, root, *EVERY_FIX)
        assert contents(root) == repaired


@linux_only
def test_the_snapshot_shows_the_first_example_of_each_page(tmp_path):
    blocks = []
    for rule in RULES:
        example = examples(rule)[0]
        report = run(example, example.build(tmp_path / rule, FAULT), "--notes").out
        findings, _, _summary = report.rpartition("\n\n")
        blocks.append(f"==== {rule}\n{findings}\n")
    assert_holds(SNAPSHOT, "\n".join(blocks))


def test_the_table_follows_the_registry_and_the_pages():
    rows = ["| Rule | Severity | Engine codes | Fix | Finds |", "|---|---|---|---|---|"]
    for name, severity, _, codes, *_ in RULES.values():
        grades = ["unsafe" if "--unsafe-fixes" in one.options else "safe" for one in examples(name) if one.options]
        listed = ", ".join(f"`{code}`" for code in codes)
        cells = [f"[{name}](../rules/{name}.md)", severity, listed, ", ".join(grades), page(name).summary]
        rows.append(f"| {' | '.join(cells)} |")
    introduction = TABLE.read_text(encoding="utf-8").partition(rows[0])[0]
    assert_holds(TABLE, introduction + "\n".join(rows) + "\n")
