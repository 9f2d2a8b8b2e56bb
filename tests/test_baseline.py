import json

import pytest

import memlint
from memlint.config.fingerprint import fingerprint
from memlint.config.version_1 import find_entry, old_fingerprint
from tests.command import CUP, DANGLING, FIXABLE, FIXED, WARNED, check, commit, found, linux_only, posix_only, refusal
from tests.support import PIN, memo, workspace, write

BASELINE = ("--baseline", "baseline.json")
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 3\n"


def record(root, *arguments):
    assert check(root, "--write-baseline", "baseline.json", *arguments).code == 0
    return root


@pytest.fixture
def root(tmp_path):
    return record(workspace(tmp_path / "kb", {"warned.md": WARNED, "pot.md": DANGLING}))


def test_the_file_is_sorted_versioned_and_has_a_finding_a_line(root):
    text = (root / "baseline.json").read_text(encoding="utf-8")
    document = json.loads(text)
    assert document["version"] == 2
    assert [(entry["path"], entry["rule"]) for entry in document["findings"]] == found(root)
    assert len(text.splitlines()) == 4


def test_it_hides_just_what_it_records(root):
    done = check(root, *BASELINE)
    assert (done.code, done.err) == (0, "")
    assert "Not shown: 2 findings" in done.out
    write(root, {"jug.md": DANGLING, "warned.md": WARNED + "\n## Other\nMore.\n"})
    assert found(root, *BASELINE) == [("jug.md", "dangling-link"), ("warned.md", "unknown-section")]


def test_it_survives_moved_lines_and_edits_beside_the_fault(root):
    write(root, {"pot.md": memo(claim="First.\n\nThen it also fills [[nowhere]], slowly.").replace("\n", "\r\n")})
    assert found(root, *BASELINE) == []


def test_a_second_copy_of_a_fault_is_new(tmp_path):
    root = record(workspace(tmp_path, {"pot.md": memo(claim="See [[]].")}))
    write(root, {"pot.md": memo(claim="See [[]].\n\nAnd [[]].")})
    assert found(root, *BASELINE) == [("pot.md", "empty-link")]


def test_another_fault_at_the_same_place_is_new(tmp_path):
    root = record(workspace(tmp_path, {"pot.md": CUP.replace("## Claim\nIt pours.\n\n", "")}))
    write(root, {"pot.md": CUP.replace("## Context\nA kitchen note.\n", "")})
    assert found(root, *BASELINE) == [("pot.md", "missing-section")]


def test_it_survives_renaming_a_checkout_that_names_its_mem(tmp_path):
    files = {"pot.md": DANGLING, "jug.md": memo(claim="See [[pot]].", rows="- **USES**: [[gone]]")}
    root = record(write(tmp_path / "kb", {".memstead/config.json": f'{{"schema": "{PIN}"}}', **files}))
    assert found(root.rename(tmp_path / "a-much-longer-name"), *BASELINE) == []


@linux_only
def test_it_survives_other_spellings_of_a_files_name(tmp_path):
    root = record(workspace(tmp_path, {"caf\u00e9.md": DANGLING, "th\udce9.md": DANGLING}))
    (root / "caf\u00e9.md").rename(root / "cafe\u0301.md")
    assert found(root, *BASELINE) == []


def test_the_setting_works_from_any_folder_of_the_repository(tmp_path):
    workspace(tmp_path / "docs/kb", {"pot.md": DANGLING})
    record(commit(write(tmp_path, {"memlint.toml": 'baseline = "baseline.json"'})))
    assert "docs/kb/pot.md" in (tmp_path / "baseline.json").read_text(encoding="utf-8")
    assert found(tmp_path) == found(tmp_path / "docs/kb") == []


def test_it_says_when_entries_are_no_longer_needed(root):
    (root / "pot.md").unlink()
    before = (root / "baseline.json").read_bytes()
    assert "1 entry is no longer needed" in check(root, *BASELINE).err
    assert (root / "baseline.json").read_bytes() == before
    assert check(record(root), *BASELINE).err == ""


def test_a_narrower_run_does_not_call_entries_unneeded(root):
    for arguments in (["pot.md"], ["--select", "signal"], ["--kind", "claim"]):
        assert check(root, *BASELINE, *arguments).err == ""


def test_hidden_findings_are_not_fixed(tmp_path):
    root = record(workspace(tmp_path, {"pot.md": FIXABLE, "cup.md": CUP}))
    assert check(root, "--fix", *BASELINE).code == 0
    assert (root / "pot.md").read_bytes() == FIXABLE.encode()


def test_a_setting_never_causes_a_write(root):
    write(root, {"memlint.toml": 'baseline = "../outside.json"'})
    assert "--write-baseline" in refusal(check(root, "--fix"))
    record(root)
    assert not (root.parent / "outside.json").exists()


@posix_only
@pytest.mark.parametrize("option", ["--write-baseline", "--output-file"])
def test_a_symlink_in_the_checkout_cannot_lead_a_write_outside(root, option):
    outside = write(root.parent, {"outside": "kept"}) / "outside"
    (root / "link").symlink_to(outside)
    assert "outside the repository" in refusal(check(commit(root), option, "link"))
    assert outside.read_text() == "kept"


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("<<<<<<< HEAD", "a merge conflict"),
        pytest.param("[" * 100_000, "nested too deeply", id="deep"),
        ("[]", "write the baseline anew"),
        ('{"version": 1, "findings": [\n{"path": "pot.md"}]}', "baseline.json:2: "),
        ('{"version": 3, "findings": []}', "`version` is `3`"),
    ],
)
def test_a_bad_file_is_refused(root, content, words):
    assert words in refusal(check(write(root, {"baseline.json": content}), *BASELINE))


def test_a_file_that_an_editor_has_saved_with_a_bom_and_crlf_hides_the_same(root):
    path = root / "baseline.json"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert found(root, *BASELINE) == []


def test_new_text_in_a_known_finding_is_new(tmp_path):
    twice = memo(end="## Claim\n" + "An old second claim. " * 30)
    root = record(workspace(tmp_path, {"pot.md": twice}))
    write(root, {"pot.md": twice + "\nWritten today.\n"})
    assert found(root, *BASELINE) == [("pot.md", "duplicate-heading")]


def test_a_change_to_an_unreadable_file_is_new(tmp_path):
    latin = memo(claim="Caf\xe9.").encode("latin-1")
    root = record(workspace(tmp_path, {"pot.md": latin, "cup.md": CUP}))
    assert found(root, *BASELINE) == []
    write(root, {"pot.md": latin + b"\nMore.\n"})
    assert found(root, *BASELINE) == [("pot.md", "unreadable-file")]


def test_new_text_in_a_note_that_the_engine_would_drop_is_new(tmp_path):
    root = record(workspace(tmp_path, {"note.md": "# Note\n\nOld text.\n", "cup.md": CUP}))
    assert found(root, *BASELINE) == []
    write(root, {"note.md": "# Note\n\nOld text.\n\nNew text.\n"})
    assert [path for path, _ in found(root, *BASELINE)] == ["note.md"]


def test_no_wording_is_part_of_an_identity(root):
    [finding] = [one for one in memlint.check(root) if one.rule == "dangling-link"]
    assert fingerprint(finding._replace(message="`other` words", help=""), "pot.md") == fingerprint(finding, "pot.md")
    # Baselines store this value, so it must never change.
    plain = finding._replace(code="CODE", stake="some\r\n text")
    assert fingerprint(plain, "pot.md") == "9688c78b70337941"


@pytest.mark.parametrize(
    ("message", "hidden"),
    [
        ("the `memo` lacks `Claim`", True),
        ("`Claim` is missing", True),
        ("a `memo` of `default` needs `Claim`", True),
        ("the `memo` lacks `Context`", False),
    ],
)
def test_version_1_outlives_a_rewording_and_knows_no_other_fault(root, message, hidden):
    [any_finding] = [one for one in memlint.check(root) if one.rule == "dangling-link"]
    old = any_finding._replace(message="a `memo` needs `Claim`", details={})
    entries = {("pot.md", old.rule): {old_fingerprint(old, "pot.md", old.message): old.message}}
    assert (find_entry(old._replace(message=message), "pot.md", entries) is not None) == hidden


@pytest.mark.parametrize(
    ("text", "name", "rule", "recorded"),
    [
        (POINTER, "lfs.md", "stray-file", "7c6221bb3f4c4f6d"),
        (f"```markdown\n{FIXED}```\n", "fen.md", "malformed-front-matter", "23f45a12d80da0cd"),
        (
            "".join(f"{n}\t{line}\n" for n, line in enumerate(FIXED.splitlines(), 1)),
            "num.md",
            "malformed-front-matter",
            "8219f49549cd96e9",
        ),
    ],
    ids=["LFS pointer", "fenced", "numbered"],
)
def test_version_1_hides_a_file_for_which_it_gave_another_reason(tmp_path, text, name, rule, recorded):
    """The fingerprints are those that release 0.1.0 wrote."""
    message = {"lfs.md": "the entity `kb--lfs`"}.get(name, "it reads the entity as a `spec`")
    entry = {"path": f"kb/{name}", "rule": rule, "fingerprint": recorded, "message": message}
    workspace(tmp_path / "kb", {name: text, "cup.md": CUP})
    root = commit(write(tmp_path, {"baseline.json": json.dumps({"version": 1, "findings": [entry]})}))
    assert (check(root).code, found(root, *BASELINE)) == (1, [])
    write(root, {f"kb/{name}": "Another text.\n"})
    assert check(root, *BASELINE).code == 1


@pytest.mark.parametrize("option", ["--write-baseline", "--output-file"])
def test_an_option_that_lacks_its_value_overwrites_no_entity(root, option):
    assert "it may be an entity" in refusal(check(root, option, "pot.md", "warned.md"))
    assert (root / "pot.md").read_text(encoding="utf-8") == DANGLING
    for _ in range(2):
        assert check(root, option, "../report.md").code != 2


def test_a_missing_baseline_is_an_error_at_its_setting(root):
    write(root, {"memlint.toml": '\nbaseline = "gone.json"'})
    assert refusal(check(root)).startswith("memlint: memlint.toml:2: cannot read the baseline `gone.json`")
