"""The benchmark's workspaces, whose generator lists each damage that it does."""

from benchmarks.make_mem import make
from tests.entities import findings


def test_each_damage_is_an_error_on_its_line_and_nothing_else_is_reported(tmp_path):
    damage = make(tmp_path, 600, mems=3, damage=0.2)
    found = {finding["path"]: finding for finding in findings(tmp_path)}
    assert len(found) == len(findings(tmp_path)) == len(damage)
    for entry in damage:
        finding = found[entry["path"]]
        assert (finding["severity"], finding["line"] <= entry["line"] <= finding["end_line"]) == ("error", True)


def test_repairs_leave_only_what_a_person_must_decide_and_keep_every_word(tmp_path):
    damage = make(tmp_path, 600, mems=3, damage=0.2)
    left = findings(tmp_path, "--fix", "--unsafe-fixes")
    # A misspelt relation type has only a suggestion.
    for_a_person = {one["path"] for one in damage if one["kind"] in ("missing-target", "unknown-relation")}
    assert {finding["path"] for finding in left} == for_a_person
    assert all(entry["word"] in (tmp_path / entry["path"]).read_text(encoding="utf-8") for entry in damage)
