"""What users stored with release 0.1.0 goes on working. That release wrote `fixtures/stored/`, so never renew it."""

import json
import shutil
from collections import Counter

import pytest

from memlint.config import file
from memlint.sources.disk import Disk
from tests.command import CUP, DANGLING, FIXABLE, WARNED, check, found, git
from tests.support import FIXTURES, PIN, memo, recorded, write

STORED = FIXTURES / "stored"
REPORTED = {
    ".memstead/config.json": f'{{"schema": "{PIN}"}}',
    "cup.md": CUP,
    "pot.md": FIXABLE,
    "jug.md": DANGLING,
    "mug.md": memo(end="## Claim\nAgain."),
}


def stored(name):
    return json.loads((STORED / name).read_bytes())


def test_a_baseline_of_version_1_hides_what_it_hid(tmp_path):
    git(tmp_path, "init")
    for pack in ("entity", "field", "checks", "workspace", "schema"):
        for case in recorded(pack):
            write(tmp_path / case["name"], case["files"])

    def listed(*arguments):
        findings = check(tmp_path, "--format=json", *arguments).json["findings"]
        return Counter((one["path"], one["rule"]) for one in findings)

    entries = Counter((entry["path"], entry["rule"]) for entry in stored("baseline-1.json")["findings"])
    today = listed()
    hidden = today - listed("--baseline", STORED / "baseline-1.json")
    # An entry whose fault now has another rule, or none, has nothing to hide.
    expected = entries & today
    assert len({rule for _, rule in expected}) >= 40
    assert expected - hidden == Counter()
    assert hidden["entity/file-name-sync-copy/kettle (conflicted copy).md", "stray-copy"] == 1


def test_settings_with_every_key_are_read_whole(tmp_path):
    path = shutil.copy(STORED / "settings.toml", tmp_path / "memlint.toml")
    settings = file.read(str(path), Disk())
    assert (settings.mem_name, settings.skip_mems, settings.fail_on) == ("tea", ("private",), "warning")
    assert (settings.baseline, settings.schema_paths) == (str(tmp_path / "known.json"), (str(tmp_path / "schemas"),))
    files = {
        ".memstead/config.json": f'{{"schema": "{PIN}"}}',
        **dict.fromkeys(("pot.md", "old-pot.md", "drafts/pot.md", "archive/2020/pot.md"), DANGLING),
        "warned.md": WARNED,
        "empty.md": memo(claim="See [[]]."),
        "twice.md": memo(end="## Claim\nAgain."),
        "unselected.md": memo(fields="colour: red"),
    }
    write(tmp_path / "kb", files)
    write(tmp_path, {"known.json": '{"version": 1, "findings": []}'})
    done = check(tmp_path, "--format=json")
    assert [(one["entity"], one["rule"], one["severity"]) for one in done.json["findings"]] == [
        ("tea--pot", "dangling-link", "warning"),
        ("tea--twice", "duplicate-heading", "note"),
        ("tea--warned", "unknown-section", "warning"),
    ]
    assert done.code == 1
    assert ("kb/unselected.md", "unknown-field") in found(tmp_path, "--select=unknown-field")


def shapes(value, trail=""):
    """Each way into a JSON value, with the type of what it leads to."""
    yield trail, type(value).__name__
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from shapes(inner, f"{trail}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from shapes(inner, f"{trail}[]")


@pytest.fixture
def report(tmp_path):
    return check(write(tmp_path / "kb", REPORTED), "--format=json").json


def test_a_json_report_keeps_its_keys_and_their_types(report):
    old = stored("report-1.json")
    assert report["version"] == old["version"]
    assert set(shapes(old)) - set(shapes(report)) == set()


def test_a_json_report_keeps_its_facts(report):
    keys = ("rule", "code", "severity", "path", "line", "column", "end_line", "end_column", "entity", "details")
    old = stored("report-1.json")
    assert [[one[key] for key in keys] for one in report["findings"]] == [
        [one[key] for key in keys] for one in old["findings"]
    ]
    assert report["summary"] == old["summary"]
