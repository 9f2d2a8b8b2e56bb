"""The proof refuses a harmful repair whichever rule proposes it. These propose one by hand."""

import pytest

from memlint.core.document import Document
from memlint.core.findings import Fix
from memlint.edit.edits import apply
from memlint.edit.proof import moves
from memlint.edit.proof.proof import Proof
from memlint.edit.proof.unwrapping import takes_only_the_wrapper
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
        (
            memo(claim="[[teapot]] and \\[[kettle]\\] / \\[[kettle]\\]-level", rows="* **USES**: [[kettle]]"),
            memo(claim="[[teapot]] and [[kettle]] / [[kettle]]-level", rows=KETTLE),
        ),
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


BLOCKS = "**BLOCKS**: [[teapot]]"


@pytest.mark.parametrize(
    "frame",
    [
        *("### Rejected\n{}", "**Rejected**\n{}", "No longer true:\n\n{}", "These are wrong.\n\n{}", "- Once\n  {}"),
        *("<del>\n{}\n</del>", "%%\n{}\n%%", "<details>\n\n{}", "<!--\n{}\n-->"),
    ],
)
def test_a_row_in_a_frame_neither_wakes_nor_leaves_it(frame, tmp_path):
    dead, live = (f"{KETTLE}\n{frame.format(f'{bullet} {BLOCKS}')}" for bullet in "*-")
    assert objections(tmp_path, memo(rows=dead), memo(rows=live))
    lifted = memo(rows=f"{KETTLE}- {BLOCKS}", end=f"## Substance\n{frame.format('')}")
    for before in (dead, live):
        assert any(not one.is_about_grade for one in objections(tmp_path, memo(rows=before), lifted))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"2019. {BLOCKS}", f"- {BLOCKS}"),
        ("Blocks [[teapot]]? No.", f"- {BLOCKS}? No."),
        ("- **BLOCKS**: [not yet](teapot.md)", "- **BLOCKS**: [[teapot|not yet]]"),
        (f"- {BLOCKS} -> 5 bar", f"- {BLOCKS} — 5 bar"),
        (f"- {BLOCKS} → 5 bar", f"- {BLOCKS} — 5 bar"),
        ("No longer:\n- **BLOCKS**: \\[\\[teapot\\]\\]", f"No longer:\n- {BLOCKS}"),
    ],
)
def test_a_row_keeps_what_qualifies_it(old, new, tmp_path):
    assert objections(tmp_path, memo(rows=old), memo(rows=new))


@pytest.mark.parametrize(
    "form", ["<details>\n\n{}\n</details>", "### Superseded\n\n{}", "**Old**\n{}", "It used to say:\n\n{}"]
)
def test_another_version_of_a_section_does_not_join_it(form, tmp_path):
    before, after = (
        memo(end=form.format("## Claim\nIt leaks.")),
        memo(claim="It pours.\n\nIt leaks.", end=form.format("")),
    )
    assert any("would be lost" in one.reason for one in objections(tmp_path, before, after))


def test_moved_text_does_not_join_a_list_under_a_lead_in(tmp_path):
    never = "## Substance\nNever:\n- thaw\n"
    before, after = memo(rows=f"{KETTLE}- wear gloves", end=never), memo(rows=KETTLE, end=f"{never}\n- wear gloves")
    assert any("`wear` would be lost" in one.reason for one in objections(tmp_path, before, after))


def test_front_matter_does_not_leave_a_fence_and_no_title_hides_another(tmp_path):
    head, body = memo().split("\n# Pot")
    found = objections(
        tmp_path, f"# Answer\n```md\n{head}\n# Pot{body}```\n", f"{head}# Answer\n```md\n\n# Pot{body}```\n"
    )
    assert "code would become the front matter" in [one.reason for one in found]
    found = objections(tmp_path, f"{head}\n    # Pot{body}", f"{head}\n# pot\n\n    # Pot{body}")
    assert "a title would stand above the one that was written" in [one.reason for one in found]


@pytest.mark.parametrize(
    ("wrapper", "old", "right", "wrong"),
    [
        ("line numbers", "1:---\n2:never: thaw\n", "---\nnever: thaw\n", "---\n thaw\n"),
        ("line numbers", "1: ---\n2: a\n3:45 door\n", None, "---\na\n45 door\n"),
        ("line numbers", "1\t---\n2\ta\n40\tvials\n", None, "---\na\nvials\n"),
        ("line numbers", "1:---\n2:!\n", "---\n!\n", "---\n\n"),
        ("indent", "  ---\n      code\n", "---\n    code\n", "---\ncode\n"),
        ("code fence", '```md title="a.md"\n---\na\n```\n', "---\na\n", "---\n"),
        ("code fence", "```md do not use\n---\na\n```\n", None, "---\na\n"),
        ("empty block", "---\n{}\n---\n---\na: b\n", "---\na: b\n", "b\n"),
        ("UTF-16", "a\nb\0\n\0", "a\nb\n", "a\nc\n"),
    ],
)
def test_the_proof_checks_for_itself_what_is_taken_for_a_wrapper(wrapper, old, right, wrong):
    assert right is None or takes_only_the_wrapper(wrapper, old.encode(), right)
    assert not takes_only_the_wrapper(wrapper, old.encode(), wrong)


@pytest.mark.parametrize(
    ("old", "new", "reasons"),
    [("C++", "c", 2), ("C", "c", 1), ("-5", "5", 1), ("v1.5", "v1-5", 1), ("Ann's Pot (red)", "anns-pot-red", 0)],
)
def test_a_move_loses_no_sign_and_wakes_no_link(old, new, reasons, tmp_path):
    kernel = memo(rows=f"- **USES**: [[c]]\n- **USES**: [[{old}]]")
    root = workspace(tmp_path.resolve(), {f"{old}.md": memo(), "kernel.md": kernel})
    [target] = discover([str(root)], Disk(), LoadOptions())
    fix = Fix("a move", False, (), ((f"{old}.md", f"{new}.md"),), ((f"kb--{old}", f"kb--{new}"),))
    assert len(list(moves.objections(Project(target.workspace, cache=False).graph, fix))) == reasons
    findings(root, "--fix", "--unsafe-fixes")
    assert (root / f"{old}.md").exists() == bool(reasons)


def test_only_the_backslashes_of_brackets_may_go_unproved(tmp_path):
    before = memo(claim="See \\[\\[kettle\\]\\] in D:\\repo.", rows=KETTLE)
    assert objections(tmp_path, before, before.replace("\\[", "[").replace("\\]", "]")) == []
    assert objections(tmp_path, before, before.replace("\\", ""))


def test_a_change_too_large_to_prove_is_refused(tmp_path):
    words = "a " * 80_000
    [found] = objections(tmp_path, memo(rows=f"- {BLOCKS}: {words}"), memo(rows=f"- {BLOCKS} — {words}"))
    assert "too much text" in found.reason


def test_no_repair_writes_the_mark_for_an_undecoded_byte(tmp_path):
    [found] = objections(tmp_path, memo(), memo(claim="It pours\ufffd"))
    assert "not UTF-8" in found.reason
