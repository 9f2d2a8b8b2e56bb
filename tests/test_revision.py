"""`--since` and `--tracked`."""

import shutil

import pytest

from tests.command import CUP, DANGLING, FIXED, check, commit, found, git, refusal
from tests.support import mount, workspace, write

SINCE = ("--since", "HEAD")


@pytest.fixture
def root(tmp_path):
    workspace(tmp_path / "repository/docs/kb", {"old.md": DANGLING, "pot.md": FIXED, "sub/keep.md": CUP, "cup.md": CUP})
    return commit(tmp_path / "repository")


@pytest.fixture
def kb(root):
    return root / "docs/kb"


def test_since_shows_only_what_is_new(root, kb):
    assert found(root, *SINCE) == []
    write(
        kb,
        {
            "old.md": DANGLING.replace("# Pot", "# Pot, renamed").replace("## Claim\n", "## Claim\nMoved.\n"),
            "new.md": DANGLING,
        },
    )
    assert found(kb, *SINCE) == found(kb, "new.md", *SINCE) == [("new.md", "dangling-link")]
    commit(root)
    assert found(kb, *SINCE) == []
    assert found(kb, "--since", "HEAD~1") == [("new.md", "dangling-link")]


def test_since_shows_breakage_in_an_untouched_file(kb):
    (kb / "cup.md").unlink()
    assert found(kb, *SINCE) == [("pot.md", "dangling-link")]


def test_since_reads_a_folder_that_is_gone(root, kb):
    commit(write(kb, {"jug.md": FIXED.replace("[[cup]]", "[[sub/keep]]")}).parent.parent)
    shutil.rmtree(kb / "sub")
    assert found(kb, *SINCE) == [("jug.md", "dangling-link")]


def test_since_sees_a_changed_pin(kb):
    workspace(kb, {}, [mount("kb", pin="memory-kinds@1.0.0")])
    assert ("cup.md", "unknown-type") in found(kb, *SINCE)


def test_a_mem_that_the_revision_lacks_is_all_new(root):
    workspace(root / "second", {"pot.md": DANGLING})
    assert found(root, *SINCE) == [("second/pot.md", "dangling-link")]


def test_since_hides_nothing_in_a_mem_stored_elsewhere(tmp_path):
    write(tmp_path, {"outside/pot.md": DANGLING})
    root = commit(workspace(tmp_path / "repository", {}, [mount("kb", "../outside")]))
    assert found(root, *SINCE) == [("../outside/pot.md", "dangling-link")]


def test_a_cached_run_after_since_equals_a_cold_one(root, kb):
    write(kb, {"old.md": CUP})
    check(root, *SINCE)
    assert check(root).out == check(root, "--no-cache").out


def test_a_shallow_clone_gets_the_cure(root, tmp_path):
    commit(root)
    git(tmp_path, "clone", "--depth=1", root.as_uri(), "shallow")
    assert "fetch-depth: 0" in refusal(check(tmp_path / "shallow", "--since", "HEAD~1"))


@pytest.mark.parametrize("name", ["nowhere", "--output=written", "--all", "HEAD..HEAD", "^HEAD"])
def test_a_bad_revision_is_refused(root, name):
    assert "has no revision" in refusal(check(root, f"--since={name}"))
    assert git(root, "status", "--porcelain").stdout == ""


@pytest.mark.parametrize("arguments", [SINCE, ["--tracked"]])
def test_both_need_a_repository(tmp_path, arguments):
    assert "needs a git repository" in refusal(check(workspace(tmp_path, {"cup.md": CUP}), *arguments))


def test_an_untracked_file_is_absent(root, kb):
    git(root, "rm", "--cached", "docs/kb/cup.md", "docs/kb/old.md")
    write(root, {".gitignore": "cup.md"})
    assert found(kb) == [("old.md", "dangling-link")]
    assert found(kb, "--tracked") == [("pot.md", "dangling-link")]


def test_a_hook_may_name_an_untracked_file(kb):
    assert found(write(kb, {"new.md": DANGLING}), "--tracked", "new.md") == []


def test_mems_stored_elsewhere_are_only_link_targets(tmp_path):
    write(tmp_path, {"outside/cup.md": DANGLING})
    root = tmp_path / "repository"
    commit(write(root / "nested", {"jug.md": DANGLING}))
    mounts = [mount("kb", "kb"), mount("far", "../outside"), mount("near", "nested")]
    workspace(
        root, {"kb/pot.md": FIXED.replace("[[cup]]", "[[far--cup]]"), ".gitignore": "nested"}, mounts, 'kb = ["far"]'
    )
    assert len(found(commit(root))) >= 2
    assert [one for one in found(root, "--tracked") if one[1] == "dangling-link"] == []


def test_tracked_honours_a_hooks_environment(root, tmp_path, monkeypatch):
    git(root, "worktree", "add", tmp_path / "worktree")
    monkeypatch.setenv("GIT_DIR", str(root / ".git/worktrees/worktree"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "index"))
    git(tmp_path / "worktree", "add", "docs/kb/pot.md")
    assert found(tmp_path / "worktree/docs/kb", "--tracked") == [("pot.md", "dangling-link")]
