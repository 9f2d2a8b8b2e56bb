"""The recorded cases: small workspaces with the real engine's answers. `fixtures/README.md` describes them."""

import re

import pytest

from memlint.entity.recovery.strays import StrayFile
from memlint.project.inspector import tree_of
from memlint.session.session import open_sessions
from tests.command import check
from tests.support import recorded, write

CASES = [case for pack in ("entity", "field", "checks", "workspace", "schema") for case in recorded(pack)]
RANK = {"note": 0, "warning": 1, "error": 2}
LOAD_WARNINGS = {
    "DUPLICATE_SECTION_HEADING": ("section_key", "heading", "occurrences"),
    "AMBIGUOUS_DESCRIPTION_DELIMITER": ("rel_type", "target", "trailing"),
    "PARSED_RELATION_INVALID": ("rel_type", "target", "reason", "origin"),
    "MISSING_REQUIRED_DESCRIPTION": ("rel_type", "target"),
    "DESCRIPTION_NOT_PERMITTED": ("rel_type", "target"),
    "SUSPICIOUS_NESTED_PREFIX": ("resolved_id", "section", "candidate_target", "prefix_mounted"),
}
# The engine writes no heading above no rows, no leading zero and no prefix of the own mem. None of that is a loss.
RESPELT = {"relationships", "07", "kb"}
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])


def run(root, *options):
    done = check(root, "--format", "json", *options)
    findings = done.json["findings"]
    assert done.code == any(finding["severity"] == "error" for finding in findings)
    return findings


def load_warnings(findings):
    return {
        (one["code"], one["entity"], *(one["details"][key] for key in LOAD_WARNINGS[one["code"]]))
        for one in findings
        if one["code"] in LOAD_WARNINGS
    }


def meets(finding, wanted):
    return (
        RANK[finding["severity"]] >= RANK[wanted["severity"]]
        and all(finding[key] == wanted[key] for key in ("code", "path") if key in wanted)
        and finding["line"] in wanted.get("lines", [finding["line"]])
    )


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file() and "locks" not in path.parts}


def words(files):
    """Each file's words, less what a repair may drop: conflict markers and a modification time."""
    found = set()
    for path, content in files.items():
        text = content.decode(errors="replace").replace("\r", "\n").casefold()
        text = re.sub(r"(?m)^(<{7}|>{7}|\|{7}) .*|last\\?_modified: \S+", "", text)
        found |= {(path, word) for word in re.findall(r"[^\W_]{3,}", text)}
    return found


@each_case
def test_findings_agree_with_the_engine(case, tmp_path):
    root = write(tmp_path / "case", case["files"])
    before = contents(root)
    findings = run(root)
    loud = [finding for finding in findings if finding["severity"] != "note"]
    assert [wanted for wanted in case["expect"] if not any(meets(finding, wanted) for finding in findings)] == []
    assert load_warnings(findings) == load_warnings(case["engine"])
    assert len(loud) <= case["most"]
    assert not (case.get("passes") and any(finding["severity"] == "error" for finding in loud))
    assert run(root) == findings
    assert contents(root) == before


@pytest.mark.parametrize("case", [case for case in CASES if case.get("lost")], ids=lambda case: case["name"])
def test_every_line_that_the_engine_lost_is_in_an_error_or_under_its_cause(case, tmp_path):
    root = write(tmp_path.resolve() / "case", case["files"])
    # What happens in a read-only mem is at most a warning, since nobody here can mend it.
    lowest = "warning" if "readonly" in case["name"] else "error"
    errors = [finding for finding in run(root) if finding["severity"] in ("error", lowest)]
    for lost in case["lost"]:
        own = [range(one["line"], one["end_line"] + 1) for one in errors if one["path"] == lost["path"]]
        if set(lost["words"]) <= RESPELT or any(lost["line"] in lines for lines in own):
            continue
        [session] = open_sessions([str(root / lost["path"])])
        tree = tree_of(session.nodes_at(str(root / lost["path"]))[0], (root / lost["path"]).read_bytes())
        if tree.state == "stray":
            assert own or next(tree.of(StrayFile)).is_furniture
            continue
        places = [tree.place(span) for damage in tree.damage for span in damage.spans]
        is_explained = any(place.line <= lost["line"] <= place.end_line for place in places)
        # Without its type, the engine drops the fields that only that type has.
        assert own and (is_explained or not tree.typed), lost


@each_case
def test_repairs_settle_and_keep_every_word(case, tmp_path):
    root = write(tmp_path / "case", case["files"])
    before = contents(root)
    left = run(root, "--fix")
    after = contents(root)
    assert {word for _, word in words(before) - words(after)} <= set(case.get("spare", []))
    run(root, "--fix")
    assert contents(root) == after
    if case.get("repair") != "safe":
        left = run(root, "--fix", "--unsafe-fixes")
        after = contents(root)
    if case["most"] == 0 or case.get("untouched"):
        assert after == before
    # An unsafe fix may replace a misspelt name, and no more.
    gone = [word for _, word in words(before) - words(after)]
    assert len(gone) <= 2
    assert not set(gone) & set(case.get("keep", []))
    if "repair" in case:
        assert [finding for finding in left if finding["severity"] == "error"] == []
