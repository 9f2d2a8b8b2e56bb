"""Entity files that are too large or too deep, or are no ordinary files."""

import cProfile
import os
import re
from unittest import mock

import pytest

from benchmarks.shapes import BARE_SHAPES, SHAPES, build
from memlint.core import limits
from memlint.edit.proof.proof import Proof
from tests.command import CUP, REPOSITORY, check, found, linux_only, posix_only, refusal
from tests.support import memo, mount, workspace

REFERRER = memo(claim="[[pot]]", rows="- **REFERENCES**: [[pot]]")


@pytest.mark.parametrize(("extra", "expected"), [(0, []), (1, [("pot.md", "over-limit")])])
def test_the_size_limit(extra, expected, tmp_path):
    text = memo(claim="a" * (limits.ENTITY_BYTES - len(memo(claim="")) + extra))
    assert found(workspace(tmp_path, {"pot.md": text, "cup.md": REFERRER})) == expected


@pytest.mark.parametrize(
    ("nesting", "rule"), [("> " * 98, "dangling-link"), ("> " * 3000, "over-limit"), ("- " * 50, "over-limit")]
)
def test_the_nesting_limit_never_hides_the_rest_in_silence(nesting, rule, tmp_path):
    text = memo(claim=f"{nesting}a\n\n~~~\n~~~\n[[nowhere]]")
    assert found(workspace(tmp_path, {"pot.md": text, "cup.md": REFERRER})) == [("pot.md", rule)]


@pytest.mark.parametrize(
    "value", ["[" * 5000 + "]" * 5000, "&a [x]\n  " + "".join(f"- &{n} [*a, *a]\n  " for n in range(50))]
)
def test_yaml_in_front_matter_cannot_exhaust_the_parser(value, tmp_path):
    assert {rule for _, rule in found(workspace(tmp_path, {"pot.md": memo(fields=f"tags: {value}")}))} <= {
        "misread-field"
    }


@pytest.mark.parametrize("shape", SHAPES | BARE_SHAPES)
def test_awkward_input_takes_work_in_step_with_its_size(shape, tmp_path):
    """Calls are counted, since time would depend on the machine. `benchmarks.shapes` has the times."""
    calls = []
    for size in (40, 80, 320):
        root = build(tmp_path / str(size), shape, size)
        with cProfile.Profile() as profile, mock.patch("memlint.project.forks.cores", lambda: 1):
            assert check(root, "--no-cache", "--diff", "--unsafe-fixes").code in (0, 1)
        calls.append(sum(entry.callcount for entry in profile.getstats()))
    # The first run only does the imports.
    assert calls[2] < 5 * calls[1]


def test_running_out_of_memory_is_one_line_and_no_pass(tmp_path):
    with mock.patch("memlint.checks.file.summarize.read_tree", side_effect=MemoryError):
        assert "out of memory" in refusal(check(workspace(tmp_path, {"cup.md": CUP})))


def test_a_long_cycle_needs_no_recursion(tmp_path):
    files = {f"e{n}.md": memo(rows=f"- **PART_OF**: [[e{(n + 1) % 1500}]]") for n in range(1500)}
    assert [rule for _, rule in found(workspace(tmp_path, files))] == ["invalid-relation"]


@posix_only
def test_fifos_and_symlinks_are_skipped_as_the_engine_skips_them(tmp_path):
    workspace(tmp_path, {"cup.md": CUP, "folder.md/saucer.md": CUP})
    os.mkfifo(tmp_path / "pipe.md")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "self.md").symlink_to("self.md")
    assert found(tmp_path) == [("folder.md/saucer.md", "unlinkable-name")]


@linux_only
def test_a_name_that_is_not_utf8_is_a_finding(tmp_path):
    workspace(tmp_path, {os.fsdecode(b"caf\xe9.md"): CUP})
    assert [rule for _, rule in found(tmp_path)] == ["unlinkable-name"]
    assert [rule for _, rule in found(tmp_path)] == ["unlinkable-name"]


def test_a_file_that_cannot_be_read_is_a_finding_until_it_can(tmp_path, monkeypatch):
    workspace(tmp_path, {"pot.md": CUP, "cup.md": REFERRER})
    real_open = os.open

    def refuse(path, *rest, **keys):
        if str(path).endswith("pot.md"):
            raise PermissionError(13, "Permission denied")
        return real_open(path, *rest, **keys)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        patch.setattr("time.time_ns", lambda: 2**62)
        assert found(tmp_path) == [("pot.md", "unreadable-file")]
    monkeypatch.setattr("time.time_ns", lambda: 2**62)
    assert found(tmp_path) == []


def test_the_docs_state_every_limit():
    page = (REPOSITORY / "rules/over-limit.md").read_text(encoding="utf-8")
    stated = {name: value for name, value in vars(limits).items() if name.isupper()}
    units = {"MiB": 2**20, "KiB": 2**10, "": 1}
    numbers = {
        int(number.replace(",", "")) * units[unit] for number, unit in re.findall(r"(\d[\d,]*) ?([KM]iB)?", page)
    }
    assert {name for name, value in stated.items() if value not in numbers} == set()


def test_a_file_with_too_many_fixes_is_reported_and_left_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FIXES_IN_A_FILE", 1)
    root = workspace(tmp_path, {"pot.md": memo(rows="* **USES**: [[cup]]\n* **SUPPORTS**: [[cup]]"), "cup.md": CUP})
    assert found(root, "--fix") == [("pot.md", "malformed-row")] * 2
    assert "[*]" not in check(root).out


@pytest.mark.parametrize(
    ("part", "line"),
    [("rows", "* **USES**: [[cup]]\n"), ("claim", "See [[gone-{}]].\n"), ("claim", "An empty [[]].\n")],
    ids=["damage", "graph", "undamaged"],
)
def test_a_file_with_too_many_findings_has_one_that_a_baseline_ties_to_its_text(tmp_path, monkeypatch, part, line):
    def write_pot(count):
        return workspace(tmp_path, {"pot.md": memo(**{part: "".join(map(line.format, range(count)))}), "cup.md": CUP})

    monkeypatch.setattr(limits, "FINDINGS_IN_A_FILE", 3)
    assert len(found(write_pot(3), "--no-cache")) == 3
    assert found(write_pot(4), "--no-cache") == [("pot.md", "over-limit")]
    check(tmp_path, "--no-cache", "--write-baseline", "known.json")
    assert found(tmp_path, "--no-cache", "--baseline", "known.json") == []
    assert found(write_pot(5), "--no-cache", "--baseline", "known.json") == [("pot.md", "over-limit")]


@pytest.mark.parametrize("limit", ["REPAIRED_BYTES", "REPAIRED_LINES"])
def test_a_file_too_large_to_repair_is_reported_and_left_alone(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 5)
    root = workspace(tmp_path, {"pot.md": memo(rows="* **USES**: [[cup]]"), "cup.md": CUP})
    assert found(root, "--fix") == [("pot.md", "malformed-row")]
    assert "[*]" not in check(root).out


def test_repairs_that_uncover_each_other_stop_at_the_limit_and_the_next_run_goes_on(tmp_path, monkeypatch):
    root = workspace(tmp_path, {"pot.md": memo(rows="* **USES**: [[cup]]").replace("\n", "\r"), "cup.md": CUP})
    with monkeypatch.context() as patch:
        patch.setattr(limits, "REPAIR_WORK", 1)
        assert found(root, "--fix") == [("pot.md", "malformed-row")]
    assert found(root, "--fix") == []


@pytest.mark.parametrize("days", [[2] * 60, range(1, 29), range(28, 0, -1)])
def test_many_repeats_of_last_modified_go_in_one_round(tmp_path, monkeypatch, days):
    monkeypatch.setattr(limits, "REPAIR_WORK", 1)
    stamps = [f"last_modified: 2030-01-{day:02}T09:00:00Z\n" for day in days]
    root = workspace(tmp_path, {"pot.md": memo(fields="".join(stamps))})
    errors = len(found(root))
    assert f"Fixed {errors} findings" in check(root, "--fix").out
    assert re.findall("last_modified.*\n", (root / "pot.md").read_text(encoding="utf-8")) == [max(stamps)]


def test_a_heap_of_combining_marks_is_refused(tmp_path):
    padding = "é" * limits.ENTITY_MARKUP
    marks = "\u0301" * limits.COMBINING_MARKS
    assert found(workspace(tmp_path, {"pot.md": memo(claim=f"{padding} a{marks}")})) == []
    assert found(workspace(tmp_path, {"pot.md": memo(claim=f"{padding} a{marks}\u0316")})) == [("pot.md", "over-limit")]


@pytest.mark.parametrize(
    "pasted",
    [
        "```json\n" + '  "key": 1,\n' * limits.ENTITY_MARKUP + "```",
        f"![shot](data:image/png;base64,{'A+' * limits.MARKDOWN_CHARACTERS})\n\n- ```\n  [[code]]\n  ```",
    ],
    ids=["a dump in a fence", "an image"],
)
def test_a_note_with_something_large_pasted_into_it_is_checked(tmp_path, pasted):
    root = workspace(tmp_path, {"pot.md": memo(claim=f"{pasted}\n\nSee `[[code]]` and [[gone]].")})
    assert found(root) == [("pot.md", "dangling-link")]


def test_many_kinds_of_damage_in_one_file_are_not_searched_for_each(tmp_path):
    calls = []
    for size in (20, 500, 2000):
        with cProfile.Profile() as profile:
            check(build(tmp_path / str(size), "fields", size), "--no-cache", "--select", "unknown-field")
        calls.append(sum(entry.callcount for entry in profile.getstats()))
    assert calls[2] < 5 * calls[1]


def test_a_list_in_brackets_that_is_too_long_to_read_as_yaml_is_still_reported(tmp_path):
    root = workspace(tmp_path, {"pot.md": memo(fields=f"tags: [{'a, ' * 30_000}b]\n")})
    assert found(root) == [("pot.md", "misread-field")]


def test_a_file_of_a_read_only_mem_that_is_past_a_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ENTITY_BYTES", 10)
    root = workspace(tmp_path, {"kb/pot.md": memo()}, [mount("kb", "kb", capability="read-only")])
    assert found(root) == [("kb/pot.md", "over-limit")]
    assert check(root).code == 0


@pytest.mark.parametrize(("steps_a_trial", "is_cut_short"), [(0, False), (limits.MARKDOWN_STEPS, True)])
def test_the_search_for_harmful_fixes_ends_at_a_files_work(tmp_path, monkeypatch, steps_a_trial, is_cut_short):
    rows = "".join(f"{' ' * (number % 30)}* **USES**: [[cup]]\n" for number in range(300))
    workspace(tmp_path, {"pot.md": memo(rows=rows + "- USES: nothing\n"), "cup.md": memo("Cup")})
    judge, trials = Proof.judge, []

    def costly(proof, *arguments):
        trials.append(judge(proof, *arguments))
        proof.steps += steps_a_trial
        return trials[-1]

    monkeypatch.setattr(Proof, "judge", costly)
    check(tmp_path, "--no-cache")
    assert (len(trials) == 1) == is_cut_short
