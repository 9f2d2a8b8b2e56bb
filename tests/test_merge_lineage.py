"""Merges in which git's three versions do not tell which entity is which, or where the sides started."""

import json

import pytest

from memlint.session.session import open_sessions
from tests.command import check, commit, found, git, memlint
from tests.support import memo, workspace, write
from tests.test_merge import rows, stamped
from tests.test_merge_history import ANCHORS, BASE, NEIGHBOURS, OURS, change, diverged, text_of

CUP = memo("Cup", claim="It holds tea, and came from Leeds.").replace("03-01T", "02-01T")
TROPHY = memo("Cup", claim="We won it.").replace("A kitchen note.", "Football.").replace("03-01T", "04-01T")


def anchors(**pages):
    anchor = {"grain": "url", "class": "informed-by", "hash_stability": "stable"}
    entities = {f"kb--{name}": [{"artifact": page, **anchor} for page in listed] for name, listed in pages.items()}
    return json.dumps({"version": 2, "entities": entities}, indent=2) + "\n"


def limit(number):
    return memo(claim=f"It pours.\n\nThe limit is {number}.")


def copied_then_corrected(root, copy, on_main=None, before=None):
    """`topic` adds a limit, `main` takes a copy of that, and `topic` corrects it."""
    diverged(root, memo(), {"jug.md": memo("Jug", claim="It is full.")}, before or limit(10))
    if before:
        git(root, "switch", "topic")
        git(change(root, before.replace("It pours.", "It pours.\n\nThe limit is 10.")), "switch", "main")
    git(root, *copy, "topic")
    commit(root)
    if on_main:
        change(root, on_main)
    git(root, "switch", "topic")
    git(change(root, text_of(root).replace("is 10", "is 20")), "switch", "main")
    assert git(root, "merge", "--no-commit", "topic", check=False).returncode == 1
    return root


@pytest.mark.parametrize("copy", [("merge", "--squash"), ("cherry-pick", "--no-commit")])
def test_a_passage_that_was_copied_and_then_corrected_does_not_come_back(tmp_path, copy):
    assert found(copied_then_corrected(tmp_path, copy), "--fix") == []
    assert text_of(tmp_path) == limit(20)


def test_the_copy_may_be_of_one_commit_among_several(tmp_path):
    copied_then_corrected(tmp_path, ("cherry-pick", "--no-commit"), before=memo(fields="tags: tea"))
    assert found(tmp_path, "--fix") == []
    assert text_of(tmp_path) == memo(claim="It pours.\n\nThe limit is 20.", fields="tags: tea")


def test_two_corrections_of_a_copied_passage_clash(tmp_path):
    copied_then_corrected(tmp_path, ("merge", "--squash"), limit(15))
    assert found(tmp_path, "--fix") == [("pot.md", "merge-conflict")]


@pytest.mark.parametrize("ours", [10, 15])
def test_keeping_both_as_the_driver_does_is_reported(tmp_path, ours):
    copied_then_corrected(tmp_path, ("merge", "--squash"), limit(ours) if ours != 10 else None)
    change(tmp_path, limit(f"{ours}.\n\nThe limit is 20"))
    assert found(tmp_path, "--since", "HEAD~1") == [("pot.md", "lost-in-merge")]


def test_a_link_and_an_anchor_do_not_pass_to_the_entity_that_took_the_name(tmp_path):
    ours = {"cup.md": TROPHY, "mug.md": CUP.replace("# Cup", "# Mug")}
    theirs = {"pot.md": memo(claim="See [[cup]].", rows=rows("cup")), ANCHORS: anchors(cup=["a"])}
    git(diverged(tmp_path, {"pot.md": memo(), "cup.md": CUP}, ours, theirs), "merge", "--no-commit", "topic")
    wanted = [(ANCHORS, "lost-in-merge"), ("pot.md", "rebound-link")]
    assert found(tmp_path) == found(commit(tmp_path), "--since", "HEAD~1") == wanted
    write(tmp_path, {"pot.md": memo(claim="See [[mug]].", rows=rows("mug"))})
    assert found(tmp_path, "--since", "HEAD~1", "--fix", "--unsafe-fixes") == []
    assert json.loads(text_of(tmp_path, ANCHORS)) == json.loads(anchors(mug=["a"]))


def test_a_new_title_alone_rebinds_no_link(tmp_path):
    ours = {"cup.md": CUP.replace("# Cup", "# Mug"), "trophy.md": TROPHY}
    diverged(tmp_path, {"pot.md": memo(), "cup.md": CUP}, ours, memo(rows=rows("cup")))
    git(tmp_path, "merge", "--no-commit", "topic")
    assert found(tmp_path) == []


def test_an_edit_follows_an_entity_that_was_renamed_and_then_grew(tmp_path):
    edited = CUP.replace("A kitchen note.", "It is chipped.")
    diverged(tmp_path, {"cup.md": CUP}, {"cup.md": None, "mug.md": CUP}, {"cup.md": edited})
    story = "\n## Substance\n" + "".join(f"It was washed on day {day}.\n" for day in range(40))
    git(change(tmp_path, {"mug.md": CUP + story}), "merge", "topic", check=False)
    assert "renamed it to `kb--mug`" in check(tmp_path, "--fix", "--unsafe-fixes").out
    git(tmp_path, "rm", "cup.md")
    assert (found(tmp_path), text_of(tmp_path, "mug.md")) == ([], edited + story)


def test_fix_picks_neither_of_two_new_names(tmp_path):
    def renamed(name):
        return {"cup.md": None, f"{name}.md": CUP, "pot.md": memo(claim=f"See [[{name}]].", rows=rows(name))}

    base = {"cup.md": CUP, "pot.md": memo(claim="See [[cup]].", rows=rows("cup"))}
    git(diverged(tmp_path, base, renamed("mug"), renamed("beaker")), "merge", "topic", check=False)
    check(tmp_path, "--fix")
    assert "See [[mug]].\n=======\nSee [[beaker]]." in text_of(tmp_path)


@pytest.mark.parametrize("rename", [("entity", "jug", "pitcher"), ("relation", "USES", "REQUIRES")])
def test_a_rename_during_the_merge_loses_nothing(tmp_path, rename):
    theirs = {"pot.md": stamped(BASE.replace(rows("cup"), rows("cup", "jug")), 12), ANCHORS: anchors(jug=["a"])}
    git(diverged(tmp_path, BASE, OURS, theirs), "merge", "topic", check=False)
    check(tmp_path, "--fix")
    git(tmp_path, "add", ".")
    assert memlint(tmp_path, "rename", *rename).code == 0
    assert found(tmp_path) == []
    assert found(commit(tmp_path), "--since", "HEAD~1") == []


def anchored(root):
    return commit(workspace(root, {**NEIGHBOURS, "cup.md": CUP, ANCHORS: anchors(cup=["a"])}))


@pytest.mark.parametrize("is_committed", [False, True])
def test_anchors_follow_a_rename_that_git_knows(tmp_path, is_committed):
    git(anchored(tmp_path), "mv", "cup.md", "mug.md")
    if is_committed:
        commit(tmp_path)
    assert found(tmp_path) == found(tmp_path) == [(ANCHORS, "stranded-anchor")]
    assert found(tmp_path, "--fix") == []
    assert json.loads(text_of(tmp_path, ANCHORS)) == json.loads(anchors(mug=["a"]))


def test_the_anchors_of_a_deleted_entity_are_left_alone(tmp_path):
    git(anchored(tmp_path), "rm", "cup.md")
    assert found(tmp_path, "--fix") == []


def test_anchors_do_not_join_those_under_the_new_id(tmp_path):
    git(change(anchored(tmp_path), {ANCHORS: anchors(cup=["a"], mug=["b"])}), "mv", "cup.md", "mug.md")
    assert found(tmp_path, "--fix", "--unsafe-fixes") == [(ANCHORS, "stranded-anchor")]


def test_a_patch_that_moves_anchors_leaves_no_warning(tmp_path):
    git(anchored(tmp_path), "mv", "cup.md", "mug.md")
    done = check(tmp_path, "--diff")
    assert ('+    "kb--mug"' in done.out, "stranded-anchor" in done.out + done.err) == (True, False)


def squashed(root, theirs):
    git(diverged(root, memo(), {"jug.md": memo("Jug", claim="It is full.")}, theirs), "merge", "--squash", "topic")
    return commit(root)


def merged_again(root, theirs):
    git(root, "switch", "topic")
    git(change(root, theirs), "switch", "main")
    git(root, "merge", "--no-commit", "topic", check=False)
    return root


def test_a_copy_that_was_reverted_may_be_merged_again(tmp_path):
    git(squashed(tmp_path, limit(10)), "revert", "--no-edit", "HEAD")
    merged_again(
        change(tmp_path, memo(claim="It pours.\n\nIt has a lid.")), {"urn.md": memo("Urn", claim="It is new.")}
    )
    assert found(tmp_path, "--fix") == []
    assert text_of(tmp_path) == memo(claim="It pours.\n\nIt has a lid.\n\nThe limit is 10.")


def test_a_copied_row_that_was_retyped_does_not_come_back(tmp_path):
    retyped = memo(rows=rows("cup", type="REQUIRES"))
    assert found(merged_again(squashed(tmp_path, memo(rows=rows("cup"))), retyped), "--fix") == []
    assert text_of(tmp_path) == retyped


def test_a_copied_entity_that_was_renamed_does_not_stay_twice(tmp_path):
    merged_again(squashed(tmp_path, {"tray.md": CUP}), {"tray.md": None, "salver.md": CUP})
    assert found(tmp_path) == found(commit(tmp_path), "--since", "HEAD~1") == [("tray.md", "lost-in-merge")]


def test_one_of_two_new_names_has_to_go_and_the_anchors_follow_the_other(tmp_path):
    theirs = {"cup.md": None, "mug.md": CUP, ANCHORS: anchors(mug=["a"])}
    diverged(tmp_path, {"cup.md": CUP}, {"cup.md": None, "beaker.md": CUP}, theirs)
    git(tmp_path, "merge", "topic", check=False)
    git(tmp_path, "add", "--all")
    assert found(tmp_path) == [("mug.md", "lost-in-merge")]
    git(tmp_path, "rm", "--force", "mug.md")
    assert found(tmp_path, "--fix") == []
    assert json.loads(text_of(tmp_path, ANCHORS)) == json.loads(anchors(beaker=["a"]))


def test_a_short_entity_that_both_sides_changed_may_be_renamed_during_the_merge(tmp_path):
    ours, theirs = (
        stamped(memo().replace("A kitchen note.", "Glass."), 11),
        stamped(memo(claim="It is on the top shelf."), 12),
    )
    git(diverged(tmp_path, memo(), ours, theirs), "merge", "topic", check=False)
    check(tmp_path, "--fix")
    git(tmp_path, "add", ".")
    git(tmp_path, "mv", "pot.md", "teapot.md")
    assert found(tmp_path) == []


@pytest.mark.parametrize("days", [1, 40])
def test_a_link_may_follow_an_entity_that_was_renamed_and_then_rewritten(tmp_path, days):
    linking = memo(claim="Into [[cup]].", rows=rows("cup"))
    diverged(tmp_path, {"pot.md": memo(), "cup.md": CUP}, {"cup.md": None, "mug.md": CUP}, linking)
    story = "".join(f"It was washed on day {day}.\n" for day in range(days))
    rewritten = CUP.replace("It holds tea, and came from Leeds.\n", story)
    git(change(tmp_path, {"mug.md": rewritten}), "merge", "--no-commit", "topic")
    assert (found(tmp_path, "--fix"), "[[mug]]" in text_of(tmp_path)) == ([], True)


def test_an_open_session_sees_a_rename_during_the_merge(tmp_path):
    git(diverged(tmp_path, BASE, OURS, {"tray.md": CUP}), "merge", "--no-commit", "topic")
    [session] = open_sessions([str(tmp_path)])
    assert session.findings() == []
    session.update(str(tmp_path / "tray.md"), None)
    assert [finding.rule for finding in session.findings()] == ["lost-in-merge"]
    session.update(str(tmp_path / "salver.md"), CUP.encode())
    assert session.findings() == []
