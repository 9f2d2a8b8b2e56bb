"""Which workspaces a path leads to, and which of their files it asks about."""

import json
import os
import subprocess
import sys
import unicodedata
from collections import Counter

import pytest

from memlint.checks import loading
from memlint.errors import UsageError
from memlint.sources.disk import Disk
from memlint.workspace.discovery import LoadOptions, discover
from tests.support import PIN, memo, mount, workspace, write
from tests.test_workspace import CONFIG, MOUNTS, POT, SETTINGS, jot, posix

BARE = {**POT, CONFIG: json.dumps({"schema": PIN})}


def find(*paths, overlay=None, **options):
    return discover([str(path) for path in paths], Disk(overlay), LoadOptions(**options))


def asked(*paths, **options):
    """The entities that the paths ask about."""
    return sorted(
        f"{mem.name}:{path}"
        for target in find(*paths, **options)
        for mem in target.workspace.mems
        for path in mem.paths
        if target.includes(mem.source.location(path))
    )


@pytest.fixture
def space(tmp_path):
    files = dict.fromkeys(["a/pot.md", "a/deep/cup.md", "../beside/jug.md", "notes/loose.md", "a/README.md"], memo())
    write(tmp_path / "beside", {CONFIG: BARE[CONFIG]})
    return workspace(tmp_path / "space", files, [mount("one", "a"), mount("two", "../beside")])


def test_a_root_asks_for_all_its_mounts(space):
    assert asked(space) == asked(space.parent) == ["one:deep/cup.md", "one:pot.md", "two:jug.md"]


def test_a_file_or_folder_asks_for_itself_and_the_workspace_files(space):
    assert asked(space / "a/deep") == ["one:deep/cup.md"]
    [target] = find(space / "a/pot.md", space / "a/deep/../pot.md")
    assert [mem.name for mem in target.workspace.mems] == ["one", "two"]
    assert all(target.includes(str(space / name)) for name in ("a/pot.md", MOUNTS, f"a/{CONFIG}"))
    assert not target.includes(str(space / "a/deep/cup.md"))


def test_a_mount_outside_the_root_is_found_through_the_current_folder(space, monkeypatch):
    assert asked(space.parent / "beside") == ["beside:jug.md"]
    assert asked(space.parent / "beside/jug.md", space / "a/pot.md") == ["one:pot.md", "two:jug.md"]
    monkeypatch.chdir(space)
    assert asked("../beside") == ["two:jug.md"]


@posix
def test_a_mount_through_a_symlink(tmp_path):
    write(tmp_path / "real", POT)
    (workspace(tmp_path / "space", {}, [mount("kb", "link")]) / "link").symlink_to(tmp_path / "real")
    assert asked(tmp_path / "space/link/pot.md") == asked(tmp_path / "space") == ["kb:pot.md"]


def test_a_named_file_of_no_mem_is_skipped(space):
    write(space, {"a/logo.png": "", "schema.yaml": "models: []"})
    assert find(*(space / name for name in ("notes/loose.md", "a/README.md", "a/logo.png", "schema.yaml"))) == []


@pytest.mark.parametrize(("name", "message"), [("notes", "no mem"), ("gone.md", "no such"), ("a\0", "no such")])
def test_a_path_with_no_work_is_refused(space, name, message):
    with pytest.raises(UsageError, match=message):
        find(space / name)


def test_a_workspace_with_no_mounts_is_refused(tmp_path):
    with pytest.raises(UsageError, match="mounts no mems"):
        find(workspace(tmp_path, POT, []))


def test_no_path_hides_a_refusal(space):
    [target] = find(write(space, {SETTINGS: "["}) / "a/pot.md")
    assert [finding.rule for finding in loading.findings(target.workspace)] == ["invalid-workspace"]


def test_a_bare_mem_is_named_by_the_setting_or_its_folder(tmp_path):
    write(tmp_path / "docs/kb", BARE)
    assert asked(tmp_path) == ["kb:pot.md"]
    assert asked(tmp_path / "docs/kb/pot.md", mem_name="notes") == ["notes:pot.md"]


def test_the_nearest_mem_wins_its_files(tmp_path):
    write(tmp_path / "outer", BARE)
    write(tmp_path / "outer/a/inner", BARE)
    workspace(tmp_path / "outer/space", POT)
    assert asked(tmp_path) == ["inner:pot.md", "kb:pot.md", "outer:pot.md"]


def test_a_workspace_outranks_a_nearer_bare_mem(tmp_path):
    write(workspace(tmp_path, {}) / "inner", BARE)
    assert asked(tmp_path / "inner") == asked(tmp_path) == ["kb:inner/pot.md"]


def test_the_search_passes_excluded_and_ignored_folders(tmp_path):
    for folder in ("docs/kb", "build/a/copy", "vendor/theirs"):
        write(tmp_path / folder, BARE)
    write(tmp_path, {".gitignore": "build/\n"})
    subprocess.run(["git", "init", "-q", str(tmp_path)], check=True)
    assert asked(tmp_path, excluded=lambda root, path: os.path.basename(path) == "vendor") == ["kb:pot.md"]
    assert asked(tmp_path / "build") == ["copy:pot.md"]


def test_schema_packages_are_found_and_other_tools_files_are_not(tmp_path):
    workspace(tmp_path, {**POT, **jot("drafts/jot", "types:", "colour: red\ntypes:"), "dbt/schema.yaml": "models: []"})
    for path in (tmp_path, tmp_path / "drafts/jot/types/note.yaml"):
        findings = [finding for target in find(path) for finding in loading.findings(target.workspace)]
        assert [finding.place.path for finding in findings] == [str(tmp_path / "drafts/jot/schema.yaml")]


def test_files_that_exist_only_in_the_overlay(tmp_path):
    overlay = {str(tmp_path / "new/kb" / name): text.encode() for name, text in BARE.items()}
    for path in (tmp_path, tmp_path / "new/kb", tmp_path / "new/kb/pot.md"):
        assert asked(path, overlay=overlay) == ["kb:pot.md"]


def test_a_chosen_schema_applies_to_the_mems_asked_for(space):
    [target] = find(space / "a", schema="software@0.5.0")
    assert [mem.schema.pin for mem in target.workspace.mems] == ["software@0.5.0", PIN]


def test_a_chosen_schema_makes_a_plain_folder_a_mem(tmp_path):
    write(tmp_path, {**jot("jot"), "notes/pot.md": memo(), "notes/cup.md": memo()})
    assert asked(tmp_path / "notes", schema=str(tmp_path / "jot")) == ["notes:cup.md", "notes:pot.md"]
    assert asked(tmp_path / "notes/pot.md", schema=PIN) == ["notes:pot.md"]


def test_a_chosen_schema_must_load(space):
    write(space, jot("broken", "types:", "colour: red\ntypes:"))
    for schema, message in [("default@1.9.0", PIN), ("nowhere", "neither"), (str(space / "broken"), "schema.yaml:5")]:
        with pytest.raises(UsageError, match=message):
            find(space / "a", schema=schema)


def test_each_folder_is_listed_once_however_it_is_named(space, monkeypatch):
    listings, scandir = Counter(), os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listings.update([os.path.normpath(path)]) or scandir(path))
    find(space, space / "a", space / "a/deep", space / "a/pot.md")
    assert listings[str(space / "a")] == listings[str(space / "a/deep")] == 1


def test_the_ordinary_path_starts_no_git_and_reads_no_yaml(space):
    (space / ".git").mkdir()
    script = (
        "import sys; from memlint.workspace.discovery import *; from memlint.sources.disk import Disk\n"
        "discover(sys.argv[1:], Disk(), LoadOptions()); print(*{'yaml', 'subprocess', 'zipfile'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", script, space], capture_output=True, check=True).stdout.strip() == b""


def errors(*paths, **options):
    """Each error of loading, and whether it says that a mem was not read."""
    return [
        (finding, finding in loading.unread(target.workspace))
        for target in find(*paths, **options)
        for finding in loading.findings(target.workspace)
        if finding.severity == "error"
    ]


@pytest.mark.parametrize("named", ["", "kb/in", "kb/in/kb/pot.md"])
def test_a_workspace_inside_a_mem_is_an_error_however_it_is_reached(tmp_path, named):
    workspace(tmp_path, {"kb/cup.md": memo()}, [mount("outer", "kb")])
    workspace(tmp_path / "kb/in", {"kb/pot.md": memo()}, [mount("inner", "kb")])
    [(finding, _)] = errors(tmp_path / named)
    assert finding.place.path == str(tmp_path / "kb/in" / MOUNTS)
    assert "`inner` lies inside another mem" in finding.message


def test_a_mem_inside_a_bare_mem_is_an_error(tmp_path):
    write(write(tmp_path, BARE) / "inner", BARE)
    assert [finding.place.path for finding, _ in errors(tmp_path)] == [str(tmp_path / "inner" / CONFIG)]


@pytest.mark.parametrize("outer", [mount("outer", "kb"), mount("outer", capability="read-only"), mount("same", "in")])
def test_a_workspace_inside_another_is_sound_if_no_other_mem_rewrites_it(tmp_path, outer):
    workspace(tmp_path, {"kb/cup.md": memo()}, [outer])
    workspace(tmp_path / "in", POT)
    assert errors(tmp_path) == []


@pytest.mark.parametrize("named", ["", "empty/pot.md", f"empty/{SETTINGS}"])
def test_a_workspace_with_no_mounts_is_an_error_from_above_and_from_inside(tmp_path, named):
    workspace(tmp_path / "sound", POT)
    (workspace(tmp_path / "empty", POT) / MOUNTS).unlink()
    [(finding, is_unread)] = errors(tmp_path / named)
    assert ("mounts no mems" in finding.message, is_unread) == (True, True)


@pytest.mark.skipif(os.name == "nt", reason="there `os.path` does not go through `os.stat`, which the test replaces")
@pytest.mark.parametrize("locked", ["team", "team/.memstead"])
def test_a_folder_that_cannot_be_searched_is_an_error_unless_it_is_excluded(tmp_path, monkeypatch, locked):
    write(tmp_path / "kb", BARE)
    write(tmp_path / "team", BARE)

    def refusing(call):
        def refuse(path, **keywords):
            if str(path).startswith(os.path.join(tmp_path / locked, "")):
                raise PermissionError(13, "Permission denied")
            return call(path, **keywords)

        return refuse

    monkeypatch.setattr(os, "stat", refusing(os.stat))
    monkeypatch.setattr(os, "lstat", refusing(os.lstat))
    [(finding, is_unread)] = errors(tmp_path)
    assert (finding.place.path, is_unread) == (str(tmp_path / "team"), True)
    assert errors(tmp_path, excluded=lambda root, path: os.path.basename(path) == "team") == []


@pytest.fixture
def ignoring_case(tmp_path, monkeypatch):
    """Make the file system ignore case and Unicode form below `tmp_path`, where all names are lower case and NFC."""

    def folding(call):
        def fold(path, *arguments, **keywords):
            if isinstance(path, str) and path.startswith(str(tmp_path)):
                path = str(tmp_path) + unicodedata.normalize("NFC", path.removeprefix(str(tmp_path))).lower()
            return call(path, *arguments, **keywords)

        return fold

    for name in ("stat", "lstat", "open", "scandir", "listdir"):
        monkeypatch.setattr(os, name, folding(getattr(os, name)))


@posix
@pytest.mark.parametrize("mounted", ["kb", "KB"])
@pytest.mark.parametrize("typed", ["KB", "kb/CAF\xc9", "kb/cafe\u0301/pot.md", "Kb/caf\xe9/Pot.MD"])
def test_a_path_in_another_case_or_form_names_the_same_files(tmp_path, ignoring_case, mounted, typed):
    workspace(tmp_path, {"kb/caf\xe9/pot.md": memo()}, [mount("one", mounted)])
    assert asked(tmp_path / typed) == ["one:caf\xe9/pot.md"]


def test_a_healthy_workspace_imports_no_rule_of_loading(space):
    script = (
        "import sys; from memlint.workspace.discovery import *; from memlint.sources.disk import Disk\n"
        "from memlint.checks import loading\n"
        "[target] = discover(sys.argv[1:], Disk(), LoadOptions()); assert not loading.findings(target.workspace)\n"
        "print(*(name for name in sys.modules if name.startswith('memlint.checks.') and name.count('.') > 2))"
    )
    assert subprocess.run([sys.executable, "-c", script, space], capture_output=True, check=True).stdout.strip() == b""
