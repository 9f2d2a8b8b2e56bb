"""The rules' pages are true: their examples run, and the table and the snapshot follow them.

After changing a page or a message, write docs/rules.md and tests/snapshots/rules.txt anew, and read their diff:

    UPDATE_SNAPSHOTS=1 pytest tests/test_rule_pages.py
"""

import os
import re

import pytest

from memlint.checks.pages import page
from memlint.checks.table import RULES, rules_in
from tests.command import REPOSITORY, check, linux_only
from tests.entities import with_edits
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
        pytest.param(example, id=f"{rule}{''.join(example.options or ()) or f'-{number}'}", marks=marks(rule))
        for rule in DOCUMENTED
        for number, example in enumerate(examples(rule))
        # These need a repository with a history, and have tests of their own.
        if RULES[rule] not in rules_in("history") + rules_in("anchors") or len(RULES[rule].modules) > 1
    ],
)


def run(example, root, *options):
    done = check(root, example.target, "--no-cache", *options)
    assert done.code in (0, 1), done.err
    return done


def rules_found(example, root):
    """To keep them short, most examples have no dates."""
    own = {fence.path for fence in example.fences if example.rule == "missing-date"}
    findings = run(example, root, "--format=json").json["findings"]
    return {one["rule"] for one in findings if one["rule"] != "missing-date" or one["path"] in own}


def contents(root):
    files = (path for path in root.rglob("*") if path.is_file() and {".git", "locks"}.isdisjoint(path.parts))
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


@every_example
def test_the_help_shows_what_the_repair_writes(tmp_path, example):
    root = example.build(tmp_path / "fault", FAULT)
    findings = [one for one in run(example, root, "--format=json").json["findings"] if one["rule"] == example.rule]
    before = contents(root)
    repaired = contents(example.build(tmp_path / "repair", REPAIR))
    changed = b"".join(text for name, text in repaired.items() if text != before.get(name)).decode(errors="replace")
    for finding in findings if example.options != () else ():
        to_type = r"(?:write|add|change (?:it|the key) to|did you mean|one line:) `([^`]+)`"
        for shown in re.findall(to_type, finding["help"]):
            assert shown in changed
    if example.options is None:
        [edits] = [suggestion["edits"] for suggestion in findings[0]["suggestions"]]
        assert with_edits(root, edits) == repaired[edits[0]["path"]]


@linux_only
def test_the_snapshot_shows_the_first_example_of_each_page(tmp_path):
    blocks = []
    for rule in RULES:
        example = examples(rule)[0]
        report = run(example, example.build(tmp_path / rule, FAULT), "--notes", "--select", rule).out
        findings, _, _summary = report.rpartition("\n\n")
        blocks.append(f"==== {rule}\n{findings}\n")
    assert_holds(SNAPSHOT, "\n".join(blocks))


def grade(example):
    if example.options is None:
        return "suggestion"
    return "unsafe" if "--unsafe-fixes" in example.options else "safe"


def test_the_table_follows_the_registry_and_the_pages():
    rows = ["| Rule | Severity | Engine codes | Fix | Finds |", "|---|---|---|---|---|"]
    for name, severity, _, codes, *_ in RULES.values():
        grades = [grade(one) for one in examples(name) if one.options != ()]
        listed = ", ".join(f"`{code}`" for code in codes)
        cells = [f"[{name}](../rules/{name}.md)", severity, listed, ", ".join(grades), page(name).summary]
        rows.append(f"| {' | '.join(cells)} |")
    introduction = TABLE.read_text(encoding="utf-8").partition(rows[0])[0]
    assert_holds(TABLE, introduction + "\n".join(rows) + "\n")
