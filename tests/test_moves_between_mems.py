"""A file that git moved to another mem, where its links name other entities."""

import subprocess

import pytest

from tests.command import check, commit, found, git
from tests.support import memo, mount, workspace, write

POT = memo(claim="It fills [[cup|a cup]].", rows="- **REFERENCES**: [[cup]]")
FILES = {
    "kb/pot.md": POT,
    "kb/cup.md": memo("Cup", claim="It holds tea.").replace("03-01T", "02-01T"),
    "kb/urn.md": memo("Urn", claim="It stays here."),
    "shed/cup.md": memo("Cup", claim="It was won at golf.").replace("03-01T", "01-01T"),
    "shed/saw.md": memo("Saw", claim="It cuts."),
}
REBOUND = [("shed/pot.md", "rebound-link")]


def repository(root, grants='kb = ["shed"]\nshed = ["kb"]'):
    return commit(workspace(root, FILES, [mount("kb", "kb"), mount("shed", "shed")], grants))


def suggested(root):
    [finding] = check(root, "--tracked", "--format=json").json["findings"]
    return [suggestion["title"] for suggestion in finding["suggestions"]]


def test_a_staged_move_is_reported_and_only_a_person_changes_its_links(tmp_path):
    git(repository(tmp_path), "mv", "kb/pot.md", "shed/")
    assert found(tmp_path, "--tracked", "--fix", "--unsafe-fixes") == REBOUND
    assert (tmp_path / "shed/pot.md").read_text("utf-8") == POT
    assert suggested(tmp_path) == ["link to `kb--cup` again"]


def test_after_the_commit_a_link_may_have_been_written_for_the_new_mem(tmp_path):
    git(repository(tmp_path), "mv", "kb/pot.md", "shed/")
    assert found(commit(tmp_path), "--tracked", "--since", "HEAD~1") == []


def test_a_file_that_is_renamed_and_edited_as_it_moves_is_followed(tmp_path):
    git(repository(tmp_path), "mv", "kb/pot.md", "shed/teapot.md")
    git(write(tmp_path, {"shed/teapot.md": POT.replace("note.", "note. It is red.")}), "add", ".")
    assert found(tmp_path, "--tracked") == [("shed/teapot.md", "rebound-link")]


def test_links_to_a_moved_entity_do_not_pass_to_a_namesake(tmp_path):
    git(write(repository(tmp_path), {"kb/cup.md": FILES["shed/cup.md"], "shed/cup.md": FILES["kb/cup.md"]}), "add", ".")
    assert found(tmp_path, "--tracked") == [("kb/pot.md", "rebound-link")]
    assert suggested(tmp_path) == ["link to `shed--cup` again"]


def test_naming_the_new_mem_says_that_its_entity_is_meant(tmp_path):
    git(repository(tmp_path), "mv", "kb/pot.md", "shed/")
    assert found(write(tmp_path, {"shed/pot.md": POT.replace("[[cup", "[[shed:cup")}), "--tracked") == []


def test_a_target_that_moves_along_is_still_the_same(tmp_path):
    git(repository(tmp_path), "mv", "--force", "kb/pot.md", "kb/cup.md", "shed/")
    assert found(tmp_path, "--tracked") == []


def test_without_a_grant_the_help_asks_for_one(tmp_path):
    git(repository(tmp_path, grants=""), "mv", "kb/pot.md", "shed/")
    done = check(tmp_path, "--tracked", "--fix", "--unsafe-fixes")
    assert (done.code, "[cross_mem_links]" in done.out) == (1, True)


def test_a_plain_check_of_two_mems_starts_no_process(tmp_path, monkeypatch):
    repository(tmp_path)
    monkeypatch.setattr(subprocess, "Popen", None)
    assert found(tmp_path) == []


def merged_with_a_move(root, added, moves_on="main"):
    """One branch moves `urn` to `shed`, and the other adds a row to it."""
    git(repository(root), "branch", "topic")
    git(root, "switch", moves_on)
    git(root, "mv", "kb/urn.md", "shed/")
    git(commit(root), "switch", "topic" if moves_on == "main" else "main")
    commit(write(root, {"kb/urn.md": memo("Urn", claim="It stays here.", rows=f"- **USES**: [[{added}]]")}))
    git(root, "switch", "main")
    git(root, "merge", "--no-commit", "topic")
    return root


@pytest.mark.parametrize("moves_on", ["main", "topic"])
def test_a_link_added_to_a_file_that_the_other_branch_moved_is_reported(tmp_path, moves_on):
    merged_with_a_move(tmp_path, "cup", moves_on)
    assert found(tmp_path, "--fix", "--unsafe-fixes") == [("shed/urn.md", "rebound-link")]
    assert suggested(tmp_path) == ["link to `kb--cup` again"]
    assert found(commit(tmp_path), "--since", "HEAD~1") == [("shed/urn.md", "rebound-link")]


def test_an_added_link_that_names_its_mem_is_not_changed_by_the_move(tmp_path):
    assert found(merged_with_a_move(tmp_path, "shed:cup")) == []


def test_merging_a_branch_that_moved_a_file_is_no_staged_move(tmp_path):
    git(repository(tmp_path), "switch", "--create", "topic")
    git(tmp_path, "mv", "kb/pot.md", "shed/")
    git(commit(tmp_path), "switch", "main")
    git(tmp_path, "merge", "--no-ff", "--no-commit", "topic")
    assert found(tmp_path, "--tracked") == []
