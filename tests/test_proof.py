"""The proof refuses a harmful repair whichever rule proposes it. These propose one by hand."""

import pytest

from memlint.core.document import Document
from memlint.core.findings import Fix
from memlint.edit.edits import apply
from memlint.edit.proof.proof import Proof
from memlint.project.project import Project
from memlint.sources.disk import Disk
from memlint.workspace.discovery import discover
from memlint.workspace.model import LoadOptions
from tests.entities import KETTLE, NEIGHBOURS, findings
from tests.support import memo, mount, workspace

NO_EVIDENCE = Fix("a repair", True, ())


def objections(tmp_path, before, after, **others):
    files = {f"kb/{name}": text for name, text in (NEIGHBOURS | others | {"pot.md": before}).items()}
    root = workspace(tmp_path.resolve(), files | {"shed/rake.md": memo()}, [mount("kb", "kb"), mount("shed", "shed")])
    [target] = discover([str(root)], Disk(), LoadOptions())
    proof = Proof(Project(target.workspace, cache=False), str(root / "kb/pot.md"), before.encode())
    return proof.judge(after.encode(), [NO_EVIDENCE]).objections


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("C++ only", "C only", "`+` would be lost"),
        ("-5 °C", "5 °C", "`-` would be lost"),
        ("grade A-", "grade A", "`-` would be lost"),
        ("5 °C", "5 C", "`°` would be lost"),
        ("1.5 litres", "15 litres", "would be lost"),
        ("#tea time", "tea time", "`#` would be lost"),
        ("very very hot", "very hot", "`very` would be lost"),
        ("once", "once once", "`once` would be added"),
        ("hot", "not hot", "`not` would be added"),
        ("dog bites man", "man bites dog", "change its place"),
        ("~~hot~~", "hot", "`hot` would be lost"),
        ("<!-- hot -->", "hot", "would be lost"),
        ("> hot", "hot", "`hot` would be lost"),
        ("run `brew`", "run brew", "`brew` would be lost"),
        ("    brew", "brew", "`brew` would be lost"),
        ("- [ ] brew", "- brew", "would be lost"),
        ("Eat, Grandma", "eat Grandma", "the prose"),
        ("hot\n\n### Never\nold", "### Never\nhot\n\nold", "`hot` would be lost"),
        ("see teapot", "see [[saucer]]", "the link was not written"),
        ("see `[[shed:rake]]`", "see [[shed:rake]]", "refuse to update"),
        ("see [[teapot]]", "see teapot", "the link to `kb--teapot` would be lost"),
        ("hot", "hot\n```", "a fence would be left open"),
    ],
)
def test_what_prose_says_may_not_change(old, new, reason, tmp_path):
    found = objections(tmp_path, memo(claim=old), memo(claim=new))
    assert any(reason in one.reason and not one.is_about_grade for one in found), found


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("- USES: none", "- **USES**: [[none]]", "the row was not written"),
        ("* **USES**: [[kettel]]", KETTLE, "the row was not written"),
        ("* **USED_BY**: [[kettle]]", KETTLE, "the row was not written"),
        ("* **BREWS**: [[kettle]]", "- **BREWS**: [[kettle]]", "would not take the row"),
        ("* **USES**: [[shed:rake]]", "- **USES**: [[shed:rake]]", "would not take the row"),
        ("- ~~**USES**: [[kettle]]~~", KETTLE, "would be lost"),
        (KETTLE + "- **SUPPORTS**: [[kettle]]", KETTLE, "the relation to `kb--kettle` would be lost"),
        ("- **USES**: [[kettle]] -5 °C", "- **USES**: [[kettle]] — 5 °C", "`-` would be lost"),
    ],
)
def test_a_row_must_be_written_and_valid(old, new, reason, tmp_path):
    found = objections(tmp_path, memo(rows=old), memo(rows=new))
    assert any(reason in one.reason for one in found), found


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        (memo(rows="* **USES**: [[kettle]]"), memo(end="## Substance\nIt USES [[kettle]]."), "would become prose"),
        (memo(fields="tgas: tea"), memo(end="## Substance\ntgas: tea"), "would become prose"),
        (memo(fields="tags: tea"), memo(end="## Substance\ntags: tea"), "`tags` would be lost"),
        (memo(end="## Outcome\nGood."), memo(end="## Outcome").replace("pours.", "pours.\nGood."), "would be lost"),
        (memo(end="##Claim\nGood."), memo(end="## Claim\nGood."), "which it keeps now"),
        (memo(), memo().replace("type: memo", "type memo"), "no longer read the entity"),
    ],
)
def test_nothing_else_may_get_worse(before, after, reason, tmp_path):
    assert any(reason in one.reason for one in objections(tmp_path, before, after))


def test_moving_text_is_never_safe(tmp_path):
    found = objections(tmp_path, memo(rows=f"{KETTLE}A note."), memo(rows=KETTLE, end="## Substance\nA note."))
    assert [one.is_about_grade for one in found] == [True]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (memo(rows="1. USES: [Kettle](kettle.md)"), memo(rows=KETTLE)),
        (memo(rows=KETTLE * 2), memo(rows=KETTLE)),
        (memo(fields="last_modified: 2026-01-01"), memo()),
        (memo().replace("03-01T09:00:00Z", "03-01 10:00:00+01:00"), memo()),
    ],
)
def test_markup_and_the_closed_list_may_go(before, after, tmp_path):
    assert objections(tmp_path, before, after) == []


def test_a_fix_whose_own_edits_overlap_is_not_made():
    document = Document("pot.md", "one\ntwo\n")
    fix = document.fix("a repair", ((0, 5), "a\n"), ((4, 8), "b\n"))
    assert apply(document, [fix])[:2] == (document.text, [])


def test_two_repairs_that_would_close_a_cycle_together_are_both_withheld(tmp_path):
    workspace(tmp_path, {"a.md": memo(rows="* **PART_OF**: [[b]]"), "b.md": memo(rows="* **PART_OF**: [[a]]")})
    assert [one["fix"] for one in findings(tmp_path, "--fix", "--unsafe-fixes")] == [None, None]
