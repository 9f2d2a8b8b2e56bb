"""Mems on git branches, and in checkouts of them."""

import json
import os
import pickle
import shutil
import subprocess
import threading

import pytest

import memlint
from memlint.core import limits
from memlint.errors import UsageError
from memlint.sources.git import GitError, Repository, git
from tests.support import PIN, memo, mount, workspace, write
from tests.test_workspace import JOT, faults, found, load

TWICE = memo(end="## Claim\nIt leaks.")


def run(folder, *arguments, stdin=None):
    command = ["git", "-C", str(folder), "-c", "user.name=T", "-c", "user.email=t@example.invalid", *arguments]
    return subprocess.run(command, input=stdin, check=True, capture_output=True).stdout.decode().strip()


def commit(repository, branch, files, mode="100644"):
    """Make an orphan branch of these files, with no checkout."""
    if not repository.exists():
        repository.mkdir(parents=True)
        run(repository, "init", "-q", "-b", "main")
    stream = f"commit refs/heads/{branch}\ncommitter T <t@example.invalid> 7 +0000\ndata <<.\nAdd {branch}\n.\n"
    for name, text in files.items():
        stream += f"M {mode} inline {name}\ndata {len(text.encode())}\n{text}\n"
    run(repository, "fast-import", "--quiet", "--force", stdin=stream.encode())


def on_branch(name, branch=None, **keys):
    return mount(name, storage={"type": "git-branch", "gitdir": "mem-repo/.git", "branch": branch or name}, **keys)


def mem_repo(root, files=None, pin=PIN, registry=None):
    repository = root / "mem-repo"
    commit(repository, "main", {"README.md": "A mem-repo."})
    commit(repository, "garden", files or {"pot.md": TWICE, "cup.md": memo("Cup")})
    commit(repository, "__MEMSTEAD", {"mems/garden/config.json": json.dumps({"schema": pin}), **(registry or {})})
    workspace(root, {}, [on_branch("garden", pin=None)])
    return repository


def places(path):
    return [(one.rule, one.place.path, one.place.line) for one in memlint.check(path) if one.severity != "note"]


def test_a_branch_is_checked_at_its_tip_and_nothing_is_written(tmp_path):
    repository = mem_repo(tmp_path)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    expected = [("duplicate-heading", f"{repository}!garden/pot.md", 16)]
    assert places(tmp_path) == places(repository) == expected
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


@pytest.mark.parametrize("kind", ["switched", "worktree", "clone", "topic", "detached"])
def test_a_checkout_takes_its_pin_from_the_registry(tmp_path, kind):
    repository, top = mem_repo(tmp_path / "space"), tmp_path / "work"
    if kind == "switched":
        run(top := repository, "switch", "-qf", "garden")
    elif kind == "worktree":
        run(repository, "worktree", "add", "-q", str(top), "garden")
    else:
        run(tmp_path, "clone", "-q", "-b", "garden", str(repository), str(top))
        if kind != "clone":
            run(top, "switch", "-q", *(["-c", "topic"] if kind == "topic" else ["--detach"]))
    write(top, {"README.md": "Left behind.", "new.md": TWICE})
    assert places(top) == [("duplicate-heading", str(top / name), 16) for name in ("new.md", "pot.md")]
    assert places(top / "cup.md") == []
    assert load(top).bare == (kind not in ("switched", "worktree"))


def test_a_readme_is_an_entity_once_it_is_committed(tmp_path):
    files = {"README.md": "", "a/.memstead/b.md": "", ".memstead/c.md": "", "d.MD": ""}
    repository = mem_repo(tmp_path / "space", files)
    run(repository, "worktree", "add", "-q", str(tmp_path / "work"), "garden")
    for place in ("space", "work"):
        assert load(tmp_path / place).mems[0].paths == ["README.md", "a/.memstead/b.md"]


def test_an_ordinary_repository_is_no_mem(tmp_path):
    commit(tmp_path / "code", "main", {"a.md": ""})
    with pytest.raises(UsageError, match="no mem"):
        load(tmp_path / "code")


def test_a_symlink_on_a_branch_is_skipped(tmp_path):
    commit(mem_repo(tmp_path), "garden", {"link.md": "pot.md"}, mode="120000")
    assert load(tmp_path).mems[0].paths == []


def test_a_missing_mem_repo_names_the_setting(tmp_path):
    workspace(tmp_path, {}, [on_branch("garden")])
    [finding] = found(tmp_path)
    assert (finding.code, finding.severity, finding.excerpt.split('"')[1]) == ("MEM_ERROR", "error", "gitdir")
    assert "`skip-mems`" in finding.help


def test_a_branch_that_is_only_remote_says_how_to_fetch_it(tmp_path):
    run(tmp_path, "clone", "-q", str(mem_repo(tmp_path / "origin")), "space/mem-repo")
    [finding] = found(workspace(tmp_path / "space", {}, [on_branch("garden")]))
    assert finding.details == {"mem": "garden", "reason": "missing_ref", "location": "garden"}
    assert "git fetch origin garden:garden" in finding.help


@pytest.mark.parametrize("branch", ["--output=written", "garden^", "garden:pot.md", "garden\n", "\0"])
def test_a_branch_name_is_never_an_option_or_a_revision(tmp_path, branch):
    mem_repo(tmp_path)
    workspace(tmp_path, {}, [on_branch("garden", branch)])
    assert faults(tmp_path) == [("MOUNT_UNBACKED", "error")]


def test_schemas_on_the_registry_resolve_all_or_none(tmp_path):
    schemas = {f"schemas/jot@0.1.0/{name}": text for name, text in JOT.items()}
    mem_repo(tmp_path / "good", pin="jot@0.1.0", registry=schemas)
    assert load(tmp_path / "good").mems[0].schema.pin == "jot@0.1.0"
    mem_repo(tmp_path / "bad", pin="jot@0.1.0", registry={**schemas, "schemas/b@1.0.0/schema.yaml": "["})
    assert faults(tmp_path / "bad") == [("SCHEMA_NOT_FOUND", "error"), ("SCHEMA_VALIDATION_FAILED", "error")]


def test_a_retired_key_on_the_registry_loads_and_has_rotted(tmp_path):
    schemas = {f"schemas/jot@0.1.0/{name}": text for name, text in JOT.items()}
    schemas["schemas/jot@0.1.0/types/note.yaml"] += "propagating_relationships: []\n"
    mem_repo(tmp_path, pin="jot@0.1.0", registry=schemas)
    assert faults(tmp_path) == [("SCHEMA_UNSTAMPED_SOURCE_ROT", "warning")]


@pytest.mark.parametrize(
    ("ignore", "warned"),
    [("", True), ("/docs/mem-repo/", False), ("mem-repo", False), ("mem-repo\n!mem-repo/", True), ("mem-*", True)],
)
def test_the_outer_repository_must_ignore_the_mem_repo(tmp_path, ignore, warned):
    run(write(tmp_path, {".gitignore": ignore}), "init", "-q")
    mem_repo(tmp_path / "docs")
    assert faults(tmp_path / "docs") == [("OUTER_REPO_NOT_IGNORING_MEM_REPO", "warning")] * warned


def test_a_branch_pickles_stamps_by_content_and_cuts_long_files(tmp_path):
    mem_repo(tmp_path, {"a.md": "a" * 300_000, "b.md": "b", "c.md": "b", "d.md": ""})
    source = pickle.loads(pickle.dumps(load(tmp_path).mems[0].source))
    long, missing, *rest = source.read_many(["a.md", "gone.md", "b.md", "d.md"], 4)
    assert (long, type(missing), rest) == (b"aaaaa", FileNotFoundError, [b"b", b""])
    first, second, third = source.stamps(["a.md", "b.md", "c.md"])
    assert first != second == third
    assert source.history() == [(7, "Add garden\n")]


def test_reads_may_overlap_or_stop_early(tmp_path):
    mem_repo(tmp_path, {f"{index}.md": str(index) for index in range(200)})
    source = load(tmp_path).mems[0].source
    paths = [f"{index}.md" for index in range(200)]
    assert next(source.read_many(paths)) == b"0"
    pairs = [(content, source.read("7.md")) for content in source.read_many(paths)]
    assert pairs == [(str(index).encode(), b"7") for index in range(200)]


def test_workers_read_a_branch_beside_their_parent(tmp_path):
    mem_repo(tmp_path, {"pot.md": TWICE, **{f"cup-{index}.md": memo(f"Cup {index}") for index in range(900)}})
    assert [rule for rule, *_ in places(tmp_path)] == ["duplicate-heading"]


def test_a_config_on_the_branch_itself_makes_no_second_mem(tmp_path):
    repository = mem_repo(tmp_path, {"pot.md": memo(), ".memstead/config.json": "{"})
    run(repository, "switch", "-qf", "garden")
    assert faults(tmp_path) == []


def test_reading_leaves_no_thread_behind(tmp_path):
    mem_repo(tmp_path)
    before = threading.active_count()
    assert load(tmp_path).mems[0].source.read("cup.md")
    assert threading.active_count() <= before


def test_a_mem_repo_is_read_whatever_repository_a_hook_runs_in(tmp_path, monkeypatch):
    repository = mem_repo(tmp_path / "space")
    commit(tmp_path / "other", "main", {"a.txt": ""})
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(tmp_path / "other/.git/objects"))
    assert load(tmp_path / "space").mems[0].paths == ["cup.md", "pot.md"]
    listing = ["ls-tree", "--name-only", "main"]
    assert git(listing, str(repository), own_repository=True) == b"a.txt\n"
    assert git(listing, str(repository)) == b"README.md\n"


@pytest.mark.skipif(os.name == "nt", reason="the planted commands need a POSIX shell")
def test_a_repository_config_runs_nothing(tmp_path):
    repository, marker = mem_repo(tmp_path), tmp_path / "ran"
    run(repository, "switch", "-qf", "garden")
    blob = run(repository, "rev-parse", "garden:cup.md")
    (repository / ".git/objects" / blob[:2] / blob[2:]).unlink()
    settings = {
        "core.fsmonitor": f"touch {marker}",
        "remote.origin.url": str(tmp_path / "nowhere"),
        "remote.origin.uploadpack": f"touch {marker}",
        "remote.origin.promisor": "true",
    }
    for key, value in settings.items():
        run(repository, "config", key, value)
    assert {rule for rule, *_ in places(tmp_path)} == {"unreadable-file", "duplicate-heading"}
    assert {rule for rule, *_ in places(repository)} == {"duplicate-heading"}
    assert not marker.exists()


def test_a_listing_past_the_limit_is_refused(tmp_path, monkeypatch):
    repository = mem_repo(tmp_path, {f"{index}.md": "" for index in range(100)})
    monkeypatch.setattr(limits, "GIT_OUTPUT_BYTES", 1000)
    with pytest.raises(GitError, match="more than"):
        Repository(str(repository / ".git")).branch("refs/heads/garden")


def test_absent_git_is_named(tmp_path, monkeypatch):
    mem_repo(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert shutil.which("git") is None
    [finding] = found(tmp_path)
    assert "not on the PATH" in finding.message


def test_the_engine_cannot_open_a_sha256_repository(tmp_path):
    run(tmp_path, "init", "-q", "-b", "main", "--object-format=sha256", "mem-repo")
    mem_repo(tmp_path)
    [finding] = found(tmp_path)
    assert (finding.code, finding.severity, "SHA-256" in finding.message) == ("MEM_ERROR", "error", True)


def test_the_engine_cannot_open_a_reftable(tmp_path):
    # An older git cannot make one, so this is only the folder by which it is known.
    (mem_repo(tmp_path) / ".git/reftable").mkdir()
    [finding] = found(tmp_path)
    assert (finding.code, finding.severity, "reftable" in finding.message) == ("MEM_ERROR", "error", True)
