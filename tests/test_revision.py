"""`--since`, `--tracked` and sparse checkouts."""

import hashlib
import shutil
import subprocess

import pytest

from memlint.history.worktree import WorkTree
from memlint.schema.builtin import MEMORY_KINDS_FOLDER
from tests.command import CUP, DANGLING, FIXABLE, FIXED, check, commit, found, git, memlint, posix_only, refusal
from tests.support import memo, mount, workspace, write
from tests.test_storage import mem_repo

SINCE = ("--since", "HEAD")
ROT13 = "tr a-zA-Z n-za-mN-ZA-M"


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
    assert found(root, *SINCE) == [(".memstead/state/mounts.json", "dangling-link")]
    assert found(root, ".", "../outside", *SINCE) == [("../outside/pot.md", "dangling-link")]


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
    assert "Passed over `cup.md`, `old.md`, which git does not track" in check(kb, "--tracked").out


def test_a_file_that_is_only_intended_to_be_added_is_absent(root, kb):
    git(root, "rm", "--cached", "docs/kb/cup.md")
    git(root, "add", "--intent-to-add", "docs/kb/cup.md")
    assert found(kb, "pot.md", "--tracked") == [("pot.md", "dangling-link")]
    git(root, "add", "docs/kb/cup.md")
    assert found(kb, "pot.md", "--tracked") == []


@posix_only
@pytest.mark.parametrize("name", [".memstead/state/mounts.json", ".memstead/state"])
def test_a_tracked_symlink_to_an_untracked_target_leads_nowhere(root, kb, name):
    (kb / "old.md").unlink()
    (kb / name).rename(root / "target")
    (kb / name).symlink_to(root / "target")
    git(root, "add", "docs")
    assert check(root, "--tracked").code == 1
    git(root, "add", "target")
    assert check(root, "--tracked").code == 0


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
    git(tmp_path / "worktree", "add", "docs/kb/pot.md", "docs/kb/.memstead")
    assert found(tmp_path / "worktree/docs/kb", "--tracked") == [("pot.md", "dangling-link")]


def test_an_untracked_schema_is_absent(tmp_path):
    root = commit(workspace(tmp_path, {"cup.md": CUP}, [mount("kb", pin="own@1.0.0")]))
    package = shutil.copytree(MEMORY_KINDS_FOLDER, root / ".memstead/schemas/own@1.0.0")
    manifest = (package / "schema.yaml").read_text(encoding="utf-8")
    write(package, {"schema.yaml": manifest.replace("name: memory-kinds", "name: own")})
    unloadable = (".memstead/state/mounts.json", "unloadable-mem")
    assert unloadable not in found(root)
    assert unloadable in found(root, "--tracked")
    git(root, "add", ".")
    assert unloadable not in found(root, "--tracked")


def test_untracked_settings_hide_nothing(root):
    write(root, {"memlint.toml": 'ignore = ["dangling-link"]'})
    assert found(root) == found(root, "--tracked", "--config=memlint.toml") == []
    assert found(root, "--tracked") == [("docs/kb/old.md", "dangling-link")]


@pytest.fixture
def two_mems(tmp_path):
    files = {"kb/pot.md": memo(rows="- **USES**: [[private--cup]]")}
    return commit(workspace(tmp_path, files, [mount("kb", "kb"), mount("private", "my/private")], 'kb = ["private"]'))


def test_a_mem_that_was_never_added_is_missing(two_mems):
    write(two_mems, {"my/private/cup.md": CUP})
    assert found(two_mems) == []
    assert found(two_mems, "--tracked") == [(".memstead/state/mounts.json", "unloadable-mem")]


@pytest.mark.parametrize("pattern", ["my/", "/my/private/", "private"])
def test_an_ignored_mem_is_a_link_target_if_present_and_blocks_nothing_if_absent(two_mems, pattern):
    commit(write(two_mems, {".gitignore": pattern}))
    done = check(two_mems, "--tracked")
    assert done.code == 0
    assert "Passed over the mem `private`: it is stored in `my/private`" in done.out
    write(two_mems, {"my/private/jug.md": DANGLING, "my/private/.memstead/config.json": "{"})
    assert found(two_mems, "--tracked") == [("kb/pot.md", "dangling-relation")]
    write(two_mems, {"my/private/cup.md": CUP})
    assert found(two_mems, "--tracked") == []


@pytest.mark.parametrize("options", [[], ["--tracked"], SINCE, ["--fix"]])
@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_what_a_sparse_checkout_leaves_out_is_read_from_the_index(tmp_path, options, index):
    files = {"near/pot.md": FIXED.replace("[[cup]]", "[[far/cup]]"), "far/cup.md": CUP}
    root = commit(workspace(tmp_path, {**files, "far/jug.md": memo(rows="* **USES**: [[far/cup]]")}))
    git(root, "sparse-checkout", "set", "--cone", index, "near")
    assert not (root / ".memstead").exists()
    assert found(root, *options) == ([] if options == SINCE else [("far/jug.md", "malformed-row")])
    assert not (root / "far").exists()


@pytest.fixture
def partial(root, kb, tmp_path):
    """A clone that has no blob of the first commit that the second one changed."""
    commit(write(root, {"package.json": "1", "docs/kb/old.md": DANGLING + "\nOne.\n"}))
    commit(write(root, {"package.json": "2", "docs/kb/old.md": DANGLING + "\nTwo.\n", "docs/kb/new.md": DANGLING}))
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "--filter=blob:none", root.as_uri(), "partial")
    return tmp_path / "partial"


def test_since_fetches_just_what_it_needs_in_a_partial_clone(partial):
    assert found(partial, "--since=HEAD~1") == [("docs/kb/new.md", "dangling-link")]
    objects = git(partial, "rev-list", "--objects", "--missing=print", "--no-walk", "HEAD~1").stdout
    assert [line for line in objects.split() if line[0] == "?"] == [
        "?" + git(partial, "rev-parse", "HEAD~1:package.json").stdout.strip()
    ]


@posix_only
def test_it_fetches_nothing_through_a_program_that_the_repository_names(partial):
    git(partial, "config", "remote.origin.uploadpack", f"touch {partial}/ran; git-upload-pack")
    line = refusal(check(partial, "--since=HEAD~1"))
    assert "lacks the content of `docs/kb/old.md`" in line
    assert "move `remote.origin.uploadpack`" in line
    assert not (partial / "ran").exists()


def test_a_blob_is_read_as_git_would_check_it_out(root):
    commit(write(root, {".gitattributes": "*.md text eol=crlf", "a b.md": "one\ntwo", "empty.md": ""}))
    tree = WorkTree(str(root))

    def read(name, limit=None):
        return tree.read(name, git(root, "rev-parse", f"HEAD:{name}").stdout.strip(), limit)

    assert [read("a b.md"), read("empty.md"), read("a b.md", 2), read("a b.md", 8)] == [
        b"one\r\ntwo",
        b"",
        b"one",
        b"one\r\ntwo",
    ]


@posix_only
@pytest.mark.parametrize("key", ["smudge", "process"])
def test_since_reads_lfs_objects_and_runs_no_filter(root, kb, key):
    id = hashlib.sha256(DANGLING.encode()).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize {len(DANGLING)}\n"
    commit(write(root, {"docs/kb/old.md": pointer, ".gitattributes": "*.md filter=lfs"}))
    write(root, {f".git/lfs/objects/{id[:2]}/{id[2:4]}/{id}": DANGLING, "docs/kb/old.md": DANGLING + "\nMore.\n"})
    for name in (key, "clean"):
        git(root, "config", f"filter.lfs.{name}", f"touch {root}/ran")
    git(root, "config", "filter.lfs.required", "true")
    assert found(root, *SINCE) == []
    assert not (root / "ran").exists()


@pytest.fixture
def filtered(tmp_path, monkeypatch):
    """A repository that stores its entities in ROT13, by a filter in the user's own settings."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    for kind in ("clean", "smudge"):
        git(tmp_path, "config", "--global", f"filter.rot.{kind}", ROT13)
    files = {".gitattributes": "*.md filter=rot", "old.md": DANGLING, "far/cup.md": CUP}
    root = commit(workspace(tmp_path / "repository", {**files, "pot.md": FIXED.replace("[[cup]]", "[[far/cup]]")}))
    assert "Cup" not in git(root, "show", "HEAD:far/cup.md").stdout
    return write(root, {"old.md": DANGLING + "\nMore.\n"})


@posix_only
def test_blobs_go_through_the_users_own_filters(filtered):
    assert found(filtered, *SINCE) == []
    assert memlint(filtered, "diff").out.endswith("\nAdded 1 passage.\n")
    git(filtered, "sparse-checkout", "set", ".memstead")
    assert not (filtered / "far").exists()
    assert found(filtered) == [("old.md", "dangling-link")]


@posix_only
def test_a_repository_cannot_replace_a_users_filter(filtered):
    git(filtered, "config", "filter.rot.smudge", f"touch {filtered}/ran; cat")
    assert found(filtered, *SINCE) == []
    git(filtered, "config", "filter.rot.process", f"touch {filtered}/ran")
    assert "filter.rot.process" in refusal(check(filtered, *SINCE))
    assert not (filtered / "ran").exists()


@posix_only
def test_a_filter_that_only_the_repository_names_runs_once_the_user_trusts_it(filtered):
    git(filtered, "config", "--global", "--remove-section", "filter.rot")
    git(filtered, "config", "filter.rot.smudge", f"touch {filtered}/ran; {ROT13}")
    line = refusal(check(filtered, *SINCE))
    assert not (filtered / "ran").exists()
    subprocess.run(line.split("`")[-2], shell=True, cwd=filtered, check=True)
    assert found(filtered, *SINCE) == []


@posix_only
def test_a_filter_that_fails_is_an_error(filtered):
    git(filtered, "config", "--global", "filter.rot.smudge", "false")
    assert "git's filter `rot` failed" in refusal(check(filtered, *SINCE))


@pytest.mark.parametrize(("files", "program"), [("*.md", "cat"), ("*.png", "false")])
def test_a_repositorys_filter_that_changes_no_entity_is_no_obstacle(root, kb, files, program):
    commit(write(root, {".gitattributes": f"{files} filter=own"}))
    git(root, "config", "filter.own.smudge", program)
    write(kb, {"old.md": DANGLING + "\nMore.\n"})
    assert found(root, *SINCE) == []


def test_a_mem_on_a_branch_is_named_as_passed_over_and_blocks_no_worktree(tmp_path):
    root = tmp_path / "repository"
    mem_repo(root)
    commit(write(root, {".gitignore": "mem-repo/"}))
    git(root, "worktree", "add", tmp_path / "second")
    for folder in (root, tmp_path / "second"):
        done = check(folder, "--tracked")
        assert (check(folder).code, done.code) == (1, 0)
        assert "Passed over the mem `garden`: it is stored in `mem-repo`" in done.out


def test_a_mem_on_a_branch_is_repaired_in_a_checkout(tmp_path):
    repository = mem_repo(tmp_path / "space", {"pot.md": FIXABLE, "cup.md": CUP})
    assert "`git -C mem-repo worktree add FOLDER garden`" in check(repository.parent, "--fix").out
    git(repository, "worktree", "add", tmp_path / "work", "garden")
    assert found(tmp_path / "work", *SINCE) == []
    done = check(tmp_path / "work", "--fix")
    assert (done.code, "Commit these changes" in done.out, "reload" in done.out) == (0, True, False)
    assert git(tmp_path / "work", "status", "--porcelain", "--ignored").stdout == " M pot.md\n"
