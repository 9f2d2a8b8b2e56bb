"""A link whose target git knows to be renamed or deleted."""

import json
import random
import subprocess

import pytest

from memlint.history import renames, timeline
from memlint.session.session import open_sessions
from tests.command import check, commit, found, git
from tests.support import memo, workspace, write

STORY = " ".join(f"The cup held its tea on day {day}." for day in range(6))
CUP = memo("Cup", claim=STORY)


def pot(name):
    return memo(claim=f"It fills [[{name}#rim|the cup]].", rows=f"- **REFERENCES**: [[{name}]]")


@pytest.fixture
def root(tmp_path):
    return commit(workspace(tmp_path, {"cup.md": CUP, "cups.md": memo("Cups"), "pot.md": pot("cup")}))


def move(root, old, new, text=None):
    write(root, {f"{new}.md": text or (root / f"{old}.md").read_bytes()})
    (root / f"{old}.md").unlink()
    return root


def head(root):
    return git(root, "rev-parse", "HEAD").stdout[:10]


def the_finding(root):
    [finding] = check(root, "--format", "json", "--select", "dangling-link").json["findings"]
    return finding


def assert_follows(root, name):
    assert f"it was renamed to `kb--{name}`" in the_finding(root)["message"]
    check(root, "--fix")
    assert (root / "pot.md").read_text() == pot(name)


def assert_deleted(root):
    finding = the_finding(root)
    assert "it was deleted" in finding["message"]
    assert "cups" not in finding["help"]
    check(root, "--fix", "--unsafe-fixes")
    assert (root / "pot.md").read_text() == pot("cup")
    return finding


@pytest.mark.parametrize("staging", [None, "--all", "--update", "--intent-to-add"])
def test_a_rename_that_is_not_committed(root, staging):
    move(root, "cup", "ware/mug")
    if staging:
        git(root, "add", staging, ".")
    assert_follows(root, "ware/mug")


def test_a_chain_of_renames_through_the_history_the_index_and_the_work_tree(root):
    commit(move(root, "cup", "a"))
    commit(move(root, "a", "b", CUP.replace("day 1", "day one")))
    git(root, "mv", "b.md", "c.md")
    move(root, "c", "mug", CUP.replace("\n", "\r\n"))
    assert_follows(root, "mug")


def test_a_name_that_was_used_again_does_not_mislead(root):
    commit(move(root, "cup", "a"))
    commit(move(root, "a", "mug"))
    commit(write(root, {"a.md": memo("Another")}))
    assert_follows(root, "mug")


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize("moves_on", [False, True])
def test_a_new_name_that_another_entity_has_taken_since_is_not_followed(root, is_committed, moves_on):
    commit(move(root, "cup", "mug"))
    move(move(root, "mug", "jar"), "cups", "mug")
    if moves_on:
        move(commit(root), "mug", "bowl")
    assert_deleted(commit(root) if is_committed else root)


def test_a_rename_that_a_merge_discarded_is_not_followed(root):
    git(root, "checkout", "-b", "side")
    commit(move(root, "cup", "mug"))
    git(root, "checkout", "main")
    commit(move(root, "cup", "mug", memo("Rival", claim="Another thing.").replace("2026-03", "2026-04")))
    git(root, "merge", "--strategy=ours", "side")
    assert_deleted(root)


@pytest.mark.parametrize("text", [memo("Mug", claim=STORY + " It broke."), memo("Cup", claim="All new.")])
def test_an_entity_is_followed_although_it_was_edited_after_its_rename(root, text):
    commit(move(root, "cup", "mug"))
    assert_follows(write(root, {"mug.md": text}), "mug")


def test_a_template_that_the_sample_misses_makes_no_rename(root, monkeypatch):
    monkeypatch.setattr(renames, "_SAMPLE", 1)
    commit(write(root, {"urn.md": memo("Urn", claim=STORY)}))
    assert_deleted(commit(move(root, "cup", "mug", memo("Mug", claim=STORY))))


def test_the_same_words_about_another_entity_make_no_rename(root):
    commit(write(root, {"cup.md": memo("For the pot", claim=STORY + " So we chose [[pot]].")}))
    assert_deleted(commit(move(root, "cup", "mug", memo("For the cups", claim=STORY + " So we chose [[cups]]."))))


def test_a_new_title_with_the_same_text(root):
    assert_follows(commit(move(root, "cup", "mug", memo("Mug", claim=STORY))), "mug")


def test_a_short_entity_with_a_new_title_needs_the_engines_ledger(root):
    commit(write(root, {"cup.md": memo("Cup")}))
    assert_deleted(commit(move(root, "cup", "mug", memo("Mug"))))
    record = {"ts": "2026-03-03T09:00:00.000Z", "kind": "rename", "entity": "kb--mug", "actor": "cli"}
    assert_follows(write(root, {".memstead/changes.jsonl": json.dumps(record) + "\n"}), "mug")


@pytest.mark.parametrize("title", ["Cup", "Mug"])
def test_two_entities_from_one_template_are_not_a_rename(root, title):
    commit(write(root, {"cup.md": memo("Cup", f"{STORY} It is blue."), "cups.md": memo("Cups", STORY)}))
    finding = assert_deleted(commit(move(root, "cup", "mug", memo(title, f"{STORY} It is red."))))
    assert not finding["suggestions"]


def test_a_template_that_no_third_entity_shows_makes_no_rename_either(root):
    commit(write(root, {"cup.md": memo("Cup", f"{STORY} It is blue.")}))
    assert_deleted(move(root, "cup", "mug", memo("Mug", f"{STORY} It is red.")))


def test_a_file_that_became_two_or_two_that_became_one_are_not_followed(root):
    assert_deleted(write(move(root, "cup", "mug"), {"beaker.md": CUP}))
    commit(move(root, "mug", "cup"))
    (root / "beaker.md").unlink()
    assert_deleted(move(root, "cup", "mug"))


def test_text_that_went_into_another_entity_is_only_suggested(root):
    move(root, "cup", "mug", memo("Mug", claim=STORY).replace("2026-03-01", "2026-04-01"))
    assert "did you mean `[[mug#rim|the cup]]`" in assert_deleted(root)["help"]


def test_a_deletion_names_its_commit_even_after_a_rename(root):
    commit(move(root, "cup", "mug"))
    (root / "mug.md").unlink()
    deletion = head(commit(root))
    assert f"deleted in commit {deletion}" in assert_deleted(commit(root))["message"]


def test_old_changes_are_narrowed_down_to_their_commits(root, monkeypatch):
    monkeypatch.setattr(timeline, "_BUDGET", 0)
    monkeypatch.setattr(timeline, "_LEAST_FINENESS", 1)
    monkeypatch.setattr(timeline, "_LEAST_LINES_EACH", 1)
    (root / "cups.md").unlink()
    deletion = head(commit(root))
    commit(move(root, "cup", "a"))
    commit(move(root, "a", "mug"))
    commit(write(root, {"mug.md": memo("Rewritten")}))
    for _ in range(16):
        git(root, "commit", "--allow-empty", "--message=Change")
    assert_follows(root, "mug")
    assert deletion in the_finding(write(root, {"pot.md": pot("cups")}))["message"]


@pytest.mark.parametrize("seed", range(4))
def test_in_a_large_folder_each_deletion_is_found_whether_or_not_the_folder_shrank(root, monkeypatch, seed):
    monkeypatch.setattr(timeline, "_BUDGET", 0)
    monkeypatch.setattr(timeline, "_LEAST_FINENESS", 1)
    rng = random.Random(seed)
    names = [f"note-{number}" for number in range(40)]
    commit(write(root, {f"{name}.md": memo(name, claim=f"All about {name}.") for name in names}))
    deletions = {}
    for name in rng.sample(names, 16):
        (root / f"{name}.md").unlink()
        if rng.random() < 0.3:
            write(root, {f"longer-than-{name}.txt": "A note."})
        deletions[name] = head(commit(root))
    linked = rng.sample(sorted(deletions), [2, 5, 9, 16][seed])
    write(root, {"pot.md": memo(rows="".join(f"- **USES**: [[{name}]]\n" for name in linked))})
    findings = check(root, "--format", "json").json["findings"]
    assert [finding["message"].rpartition(" ")[2] for finding in findings] == [deletions[name] for name in linked]


@pytest.mark.parametrize("operation", ["merge --no-commit", "merge --no-edit", "rebase", "cherry-pick"])
@pytest.mark.parametrize(("ours", "theirs"), [("renames", "links"), ("links", "renames")])
def test_a_rename_on_one_side_and_a_link_on_the_other(root, operation, ours, theirs):
    commit(write(root, {"pot.md": memo()}))
    stops = operation in ("rebase", "cherry-pick")
    git(root, "switch", "--create", "links")
    commit(write(root, {"pot.md": pot("cup"), "clash.txt": "one"}))
    git(root, "switch", "--create", "renames", "main")
    commit(write(move(root, "cup", "mug"), {"clash.txt": "other" if stops else "one"}))
    if operation != "cherry-pick":
        commit(write(root, {"mug.md": memo("Rewritten")}))
    git(root, "switch", ours)
    assert git(root, *operation.split(), theirs, check=False).returncode == stops
    assert_follows(root, "mug")


def test_among_very_many_files_one_of_the_same_name_is_found(root, monkeypatch):
    monkeypatch.setattr(renames, "_MOST_CANDIDATES", 1)
    assert_follows(move(move(root, "cups", "ware/cups"), "cup", "ware/cup"), "ware/cup")


def test_a_rename_that_only_an_editor_holds(root):
    [session] = open_sessions([str(root)])
    session.findings()
    session.update(str(root / "cup.md"), None)
    session.update(str(root / "mug.md"), CUP.encode())
    [finding] = [finding for finding in session.findings() if finding.severity == "error"]
    assert finding.fix.renamed == (("kb--cup", "kb--mug"),)


def test_known_findings_follow_their_file_and_new_ones_show(root):
    commit(write(root, {"pot.md": pot("nowhere")}))
    move(root, "pot", "jug")
    assert found(root, "--since", "HEAD") == found(root, "--since", "HEAD", "jug.md") == []
    write(commit(root), {"jug.md": pot("nowhere").replace("A kitchen note.", "See [[elsewhere]].")})
    assert found(root, "--since", "HEAD~") == [("jug.md", "dangling-link")]


def test_without_a_history_the_link_simply_dangles(tmp_path):
    git(workspace(tmp_path, {"pot.md": pot("cup")}), "init")
    assert the_finding(tmp_path)["message"] == "no entity has the id `kb--cup`"


def test_git_is_not_started_while_nothing_dangles(root, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", None)
    write(root, {"cups.md": memo(claim="They include the [[cup]].")})
    assert found(root) == [("cups.md", "unrelated-link")]
