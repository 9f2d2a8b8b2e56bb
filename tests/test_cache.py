"""The cache, and the worker processes that fill it."""

import multiprocessing
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest

import memlint
from memlint.errors import UsageError
from memlint.project import cache, forks, workers
from tests.command import CUP, DANGLING, REPOSITORY, check, found, linux_only, refusal
from tests.support import memo, workspace, write

LINKED = memo(claim="It fills [[cup]].", rows="- **REFERENCES**: [[cup]]")


def cache_files():
    return sorted(Path(os.environ["MEMLINT_CACHE_DIR"]).glob("*"))


@pytest.fixture
def parsed(monkeypatch):
    """The ids of the files that are summarized, in order."""
    ids, summarize = [], workers.summarize
    monkeypatch.setattr(workers, "summarize", lambda *given: ids.append(given[2]) or summarize(*given))
    return ids


@pytest.fixture
def later(monkeypatch):
    """Files look old, so their times are trusted."""
    now = time.time_ns
    monkeypatch.setattr(time, "time_ns", lambda: now() + 60 * 10**9)


def test_only_a_changed_file_is_read_again(tmp_path, parsed, later):
    workspace(tmp_path, {"pot.md": LINKED, "cup.md": CUP})
    assert found(tmp_path) == []
    write(tmp_path, {"pot.md": DANGLING})
    assert found(tmp_path) == [("pot.md", "dangling-link")]
    assert parsed == ["kb--cup", "kb--pot", "kb--pot"]


def test_a_target_that_is_deleted_and_restored_is_noticed(tmp_path):
    workspace(tmp_path, {"pot.md": LINKED, "cup.md": CUP})
    assert found(tmp_path) == []
    (tmp_path / "cup.md").unlink()
    assert found(tmp_path) == [("pot.md", "dangling-link")]
    write(tmp_path, {"cup.md": CUP})
    assert found(tmp_path) == []


def test_an_edit_within_one_tick_at_the_same_size_is_noticed(tmp_path, monkeypatch):
    workspace(tmp_path, {"pot.md": LINKED, "cup.md": CUP})
    frozen, stat = os.stat(tmp_path / "pot.md"), os.stat
    monkeypatch.setattr(os, "stat", lambda path, **rest: frozen if str(path).endswith("pot.md") else stat(path, **rest))
    monkeypatch.setattr(time, "time_ns", lambda: frozen.st_ctime_ns)
    assert found(tmp_path) == []
    write(tmp_path, {"pot.md": LINKED.replace("- **", "* **")})
    assert found(tmp_path) == [("pot.md", "malformed-row")]


@pytest.mark.parametrize(
    "spoil", [lambda old: b"", lambda old: old[:-9], lambda old: old.replace(b"--nowhere", b"--pot\0\0\0\0")]
)
def test_a_corrupt_cache_counts_as_empty(spoil, tmp_path, parsed, later):
    workspace(tmp_path, {"pot.md": DANGLING})
    expected = check(tmp_path)
    for path in cache_files():
        path.write_bytes(spoil(path.read_bytes()))
    assert check(tmp_path) == expected
    assert len(parsed) == 2


def test_a_cache_that_cannot_be_written_is_no_fault(tmp_path, monkeypatch):
    workspace(tmp_path, {"pot.md": DANGLING, "in-the-way": ""})
    monkeypatch.setenv("MEMLINT_CACHE_DIR", str(tmp_path / "in-the-way" / "cache"))
    assert found(tmp_path) == [("pot.md", "dangling-link")]


def test_no_cache_writes_none(tmp_path):
    assert found(workspace(tmp_path, {"cup.md": CUP}), "--no-cache") == []
    assert cache_files() == []


def test_the_cache_drops_its_oldest_files_and_nobody_elses(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_FILES", 2)
    write(os.environ["MEMLINT_CACHE_DIR"], {"notes.txt": "mine"})
    for number in range(4):
        check(workspace(tmp_path / str(number), {"cup.md": CUP}))
    assert sorted(path.suffix for path in cache_files()) == [".summaries", ".summaries", ".txt"]


def test_runs_at_the_same_time_agree(tmp_path):
    workspace(tmp_path, {f"pot{number}.md": DANGLING for number in range(50)})
    command = [sys.executable, "-m", "memlint", "check", "--format", "json", str(tmp_path)]
    runs = [subprocess.Popen(command, cwd=REPOSITORY, stdout=subprocess.PIPE) for _ in range(3)]
    outputs = {run.communicate()[0] for run in runs} | {check(REPOSITORY, "--format", "json", tmp_path).raw}
    assert (len(outputs), len(cache_files())) == (1, 2)


@pytest.fixture
def many(tmp_path, monkeypatch):
    """A workspace that two workers share."""
    for name, value in {"_FILES_TO_FORK": 5, "_FILES_TO_SPAWN": 5, "_BATCH": 4}.items():
        monkeypatch.setattr(workers, name, value)
    monkeypatch.setattr(forks, "cores", lambda: 2)
    monkeypatch.setattr("memlint.project.inspector._ENTITIES_TO_FORK", 5)
    monkeypatch.setattr("memlint.project.inspector._BATCH", 4)
    monkeypatch.setattr("memlint.edit.grouping._FILES_TO_FORK", 5)
    return workspace(tmp_path, {f"pot{number}.md": DANGLING + "\n## Claim\nAgain.\n" for number in range(20)})


@pytest.mark.parametrize("method", ["spawn", pytest.param("fork", marks=linux_only)])
def test_workers_find_what_one_process_does(method, many, parsed, monkeypatch):
    monkeypatch.setattr(forks, "can_fork", lambda: method == "fork")
    shared = check(many, "--no-cache", "--format", "json")
    assert len(parsed) == (12 if method == "fork" else 0)
    patch = check(many, "--no-cache", "--diff", "--unsafe-fixes")
    monkeypatch.setattr(forks, "cores", lambda: 1)
    assert check(many, "--no-cache", "--diff", "--unsafe-fixes") == patch
    assert check(many, "--no-cache", "--format", "json") == shared
    assert shared.json["summary"]["errors"] == 40


@linux_only
def test_a_dead_worker_is_an_error(many, monkeypatch):
    monkeypatch.setattr(forks, "can_fork", lambda: True)
    monkeypatch.setattr(forks, "_serve", lambda *given: os.kill(os.getpid(), 9))
    assert "worker" in refusal(check(many))
    assert cache_files() == []


@linux_only
def test_an_exception_in_a_fork_is_raised_in_its_parent():
    with pytest.raises(ZeroDivisionError):
        list(forks.share(lambda number: 1 / number, [1, 0], 2))


@linux_only
def test_the_work_is_done_where_no_process_may_be_started(monkeypatch):
    monkeypatch.setattr(os, "fork", mock.Mock(side_effect=BlockingIOError))
    assert dict(forks.share(abs, [-1, -2, -3], 2)) == {-1: 1, -2: 2, -3: 3}


def test_a_spawned_worker_imports_nothing_from_the_checkout(many, monkeypatch):
    monkeypatch.setattr(forks, "can_fork", lambda: False)
    monkeypatch.setenv("PYTHONSAFEPATH", "")
    write(many, {"selectors.py": "open('ran', 'w')"})
    assert len(found(many)) == 40
    assert not (many / "ran").exists()


def test_nor_does_python_dash_m(tmp_path):
    root = workspace(tmp_path, {"cup.md": CUP, **dict.fromkeys(("click.py", "typing.py"), "open('ran', 'w')")})
    environment = os.environ | {"PYTHONSAFEPATH": "", "PYTHONPATH": str(REPOSITORY)}
    subprocess.run([sys.executable, "-m", "memlint", "check"], cwd=root, env=environment, check=True)
    assert not (root / "ran").exists()


def test_a_python_caller_may_use_threads_and_no_process_is_started(many, monkeypatch):
    monkeypatch.setattr(workers, "_in_spawned_workers", None)
    monkeypatch.setattr(forks, "_Copy", None)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(memlint.check, [many] * 8))
    assert results == [memlint.check(many)] * 8
    assert len(results[0]) >= 40
    assert len(cache_files()) == 2


def test_findings_and_errors_come_back_from_a_process_pool(many):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(memlint.check, [many]) == memlint.check(many)
        write(many, {"memlint.toml": "\nfail-on = 1"})
        with pytest.raises(UsageError, match=r"memlint\.toml:2: "):
            pool.apply_async(memlint.check, [many]).get(60)


def test_any_module_and_any_library_is_part_of_the_key(tmp_path, monkeypatch):
    package = write(tmp_path / "memlint", {"project/cache.py": "", "new/deep/module.py": "1"})
    monkeypatch.setattr(cache, "__file__", str(package / "project/cache.py"))
    monkeypatch.syspath_prepend(tmp_path)
    stamps = set()
    for files in ({}, {"memlint/new/deep/module.py": "22"}, {"markdown_it_py-9.0.dist-info/METADATA": ""}):
        write(tmp_path, files)
        stamps.add(cache._program_stamp.__wrapped__())
    assert len(stamps) == 3


@linux_only
def test_a_relative_cache_home_is_ignored(tmp_path, monkeypatch):
    monkeypatch.delenv("MEMLINT_CACHE_DIR")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    assert cache.folder() == str(tmp_path / ".cache/memlint")
    monkeypatch.setenv("XDG_CACHE_HOME", "/absolute")
    assert cache.folder() == "/absolute/memlint"
