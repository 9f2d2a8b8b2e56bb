import os
import subprocess
import sys

import pytest

import memlint as package
from memlint.checks.table import RULES
from memlint.cli import streams
from memlint.cli.check import command as check_command
from memlint.errors import UsageError
from memlint.schema.builtin import MEMORY_KINDS_FOLDER
from tests.command import (
    CUP,
    DANGLING,
    NOTED,
    REPOSITORY,
    WARNED,
    check,
    found,
    linux_only,
    memlint,
    posix_only,
    refusal,
)
from tests.support import memo, mount, workspace, write

MODULE = [sys.executable, "-m", "memlint"]


@pytest.fixture
def root(tmp_path):
    return workspace(tmp_path, {"pot.md": DANGLING, "warned.md": WARNED, "noted.md": NOTED, "cup.md": CUP})


def test_a_healthy_mem_gives_one_line(tmp_path):
    done = check(workspace(tmp_path, {"cup.md": CUP}))
    assert (done.code, done.out, done.err) == (0, "Checked 1 file in 1 mem: no errors or warnings.\n", "")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ([], 1),
        (["--fail-on=never"], 0),
        (["warned.md"], 0),
        (["warned.md", "--fail-on=warning"], 1),
        (["noted.md", "--fail-on=warning"], 0),
    ],
)
def test_exit_codes(root, arguments, code):
    assert check(root, *arguments).code == code


def test_notes_are_counted_and_listed_on_request(root):
    assert "self-link" not in check(root).out
    assert "1 error, 1 warning, 1 note (list with --notes)." in check(root).out
    assert "self-link" in check(root, "--notes").out
    assert check(root, "--format=json").json["summary"] == {
        "files": 4,
        "errors": 1,
        "warnings": 1,
        "notes": 1,
        "fixed": 0,
    }


@pytest.mark.parametrize("name", ["dangling-link", "DANGLING_LINK_TARGET_MISSING", "InlineWikiLinkAutoStubbed"])
def test_select_and_ignore(root, name):
    assert found(root, "--select", name) == [("pot.md", "dangling-link")]
    assert found(root, "--ignore", f"{name}, self-link") == [("warned.md", "unknown-section")]


def test_statistics(root):
    write(root, {"jug.md": DANGLING})
    lines = check(root, "--statistics").out.splitlines()
    assert [line.split()[:3] for line in lines[:2]] == [
        ["2", "error", "dangling-link"],
        ["1", "warning", "unknown-section"],
    ]


def test_paths_count_from_the_current_folder(root):
    write(root, {"sub/cup.md": CUP})
    assert found(root / "sub", "../pot.md") == [("../pot.md", "dangling-link")]


def test_only_the_mems_asked_for_are_counted(tmp_path):
    workspace(tmp_path, {"a/cup.md": CUP, "b/cup.md": CUP}, [mount("a", "a"), mount("b", "b")])
    assert "2 files in 2 mems" in check(tmp_path).out
    assert "1 file in 1 mem:" in check(tmp_path, "a/cup.md").out


def test_a_schema_package_is_counted(tmp_path):
    assert check(tmp_path, MEMORY_KINDS_FOLDER).out == "Checked 1 schema package: no errors or warnings.\n"


def test_a_file_outside_any_mem_is_skipped(tmp_path):
    assert check(write(tmp_path, {"notes.md": "# Notes"}), "notes.md").code == 0


def test_standard_input_is_checked_inside_its_mem(root):
    assert found(root, "--stdin-filename", "pot.md", stdin=CUP.encode()) == []
    unsaved = memo(claim="It fills [[cup]].").encode()
    assert found(root, "--stdin-filename", "new/jug.md", "-", stdin=unsaved) == [("new/jug.md", "unrelated-link")]


def test_schema_makes_a_plain_folder_a_mem(tmp_path):
    write(tmp_path, {"pot.md": DANGLING})
    refusal(check(tmp_path))
    assert found(tmp_path, "--schema", "default@1.3.0") == [("pot.md", "dangling-link")]


def test_output_file(root):
    done = check(root, "--format=concise", "--output-file", "out/report.txt")
    assert (done.code, done.out) == (1, "")
    assert done.err.startswith("Checked 4 files")
    assert (root / "out/report.txt").read_text(encoding="utf-8") == check(root, "--format=concise").out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nowhere"], "nowhere"),
        (["--nope"], "--nope"),
        (["--format", "yaml"], "yaml"),
        (["--select", "dangling-lnk"], "`dangling-link`"),
        (["--fix", "--schema", "default@1.3.0"], "--fix cannot be used with --schema"),
        (["--diff", "--schema", "default@1.3.0"], "--diff cannot be used with --schema"),
        (["--statistics", "--format", "json"], "--statistics"),
        (["--write-baseline", "b.json", "--since", "HEAD"], "--write-baseline cannot be used with --since"),
        (["-"], "--stdin-filename"),
        (["cup.md", "--stdin-filename", "pot.md"], "one or the other"),
        (["--config", "nowhere.toml"], "nowhere.toml"),
        (["--output-file", "pot.md/report"], "cannot write"),
        (["no\x1b[2Jwhere\n"], "no\\x1b[2Jwhere"),
    ],
)
def test_a_bad_command_line_is_one_line(root, arguments, words):
    assert words in refusal(check(root, *arguments))


def test_help_and_version(root):
    assert "--write-baseline" in check(root, "--help").out
    assert package.__version__ in memlint(root, "--version").out
    assert memlint(root).code == 2


def test_colour_follows_the_terminal_and_no_color(root, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    assert "\x1b" not in check(root).out
    assert "\x1b" in check(root, terminal=True).out
    assert "\x1b" not in check(root, "--color=never", terminal=True).out
    monkeypatch.setenv("NO_COLOR", "0")
    assert "\x1b" not in check(root, terminal=True).out
    assert "\x1b" in check(root, "--color=always").out


def test_progress_appears_late_and_only_on_a_terminal(root, monkeypatch):
    monkeypatch.setattr(streams, "_PROGRESS_AFTER_SECONDS", 3600)
    assert check(root, "--no-cache", terminal=True).err == ""
    monkeypatch.setattr(streams, "_PROGRESS_AFTER_SECONDS", 0)
    assert check(root, "--no-cache").err == ""
    shown = check(root, "--no-cache", terminal=True).err
    assert "of 4 files" in shown
    assert shown.endswith(" \r")


@pytest.mark.parametrize(("error", "code", "lines"), [(KeyboardInterrupt, 130, 0), (ZeroDivisionError, 2, 1)])
def test_neither_an_interrupt_nor_a_bug_gives_a_traceback(root, monkeypatch, error, code, lines):
    def fail(*arguments, **keywords):
        raise error

    monkeypatch.delenv("MEMLINT_DEBUG", raising=False)
    monkeypatch.setattr("memlint.cli.checking.run", fail)
    done = check(root)
    assert (done.code, len(done.err.splitlines())) == (code, lines)


def test_the_process_reads_names_and_writes_text_as_utf8_in_any_locale(root):
    write(root, {"café.md": memo(claim="你好 [[nowhere]]")})
    environment = os.environ | {"PYTHONIOENCODING": "ascii", "LC_ALL": "C", "PYTHONUTF8": "0"}
    done = subprocess.run([*MODULE, "check", root], cwd=REPOSITORY, env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "你好" in done.stdout.decode()
    assert "café.md:11:4" in done.stdout.decode()


@posix_only
@pytest.mark.parametrize(("option", "code"), [("--notes", 1), ("--help", 0)])
def test_a_closed_pipe_ends_quietly(root, option, code):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MODULE, "check", option, root], cwd=REPOSITORY, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (code, b"")


@linux_only
def test_output_that_cannot_be_written_is_no_pass(root):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*MODULE, "check", root / "cup.md"], cwd=REPOSITORY, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (2, b"memlint: cannot write the output: No space left on device\n")


def test_check_writes_nothing_in_the_checkout(root):
    before = {path: path.stat().st_mtime_ns for path in root.rglob("*")}
    check(root)
    check(root, "--diff")
    assert {path: path.stat().st_mtime_ns for path in root.rglob("*")} == before


def test_python_callers_get_the_same_findings(root):
    listed = [(one["line"], one["rule"]) for one in check(root, "--format=json").json["findings"]]
    assert [(finding.place.line, finding.rule) for finding in package.check([root])] == listed
    assert package.check(str(root)) == package.check([root])
    with pytest.raises(UsageError):
        package.check([root / "nowhere"])


def test_importing_the_package_loads_nothing_else():
    script = "import sys, memlint; print([name for name in sys.modules if name.startswith(('memlint.', 'click'))])"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=REPOSITORY).strip() == b"[]"


def test_the_docs_name_every_option():
    text = (REPOSITORY / "docs/usage.md").read_text(encoding="utf-8")
    options = [name for parameter in check_command.params for name in parameter.opts if name.startswith("--")]
    assert [name for name in options if f"| `{name}" not in text] == []


@pytest.mark.parametrize("name", ["duplicate-heading", "DUPLICATE_SECTION_HEADING", "DuplicateSectionHeading"])
def test_explain_prints_the_page(tmp_path, name):
    page = (REPOSITORY / "rules/duplicate-heading.md").read_text(encoding="utf-8")
    assert memlint(tmp_path, "explain", name).out.startswith(page.rstrip())


def test_explain_lists_every_rule(tmp_path):
    rows = memlint(tmp_path, "explain").out.splitlines()[2:]
    assert [row.split()[1] for row in rows] == list(RULES)


def test_explain_renders_only_in_colour(tmp_path):
    plain = memlint(tmp_path, "explain", "dangling-link", "--color=never", terminal=True).out
    assert "```diff kb/pot.md" in plain
    assert "\x1b" not in plain
    rendered = memlint(tmp_path, "explain", "dangling-link", "--color=always").out
    assert "\x1b" in rendered
    assert "```" not in rendered
    assert "kb/pot.md" in rendered


def test_explain_says_why_a_variant_has_no_rule(tmp_path):
    done = memlint(tmp_path, "explain", "LIMIT_CLAMPED")
    assert (done.code, "query" in done.out) == (0, True)
    assert "`dangling-link`" in refusal(memlint(tmp_path, "explain", "dangling-lnk"))
