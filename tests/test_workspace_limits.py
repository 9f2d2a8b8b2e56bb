"""Limits on a workspace's other files: ledgers, anchors, schemas, settings and archives."""

import json
import random

import pytest

import memlint
from benchmarks import workspace_shapes as shapes
from memlint.config import globs
from memlint.core import limits
from memlint.workspace.ledgers import CHECKS
from tests.command import CUP, DANGLING, check, found, refusal
from tests.support import workspace, write

ANCHORS = ".memstead/anchors.json"


def with_baseline(root):
    check(root, "--write-baseline", "known.json")
    return ["--baseline", "known.json"]


@pytest.mark.parametrize(("count", "rules"), [(3, ["stale-acknowledgement"] * 3), (4, ["over-limit"])])
def test_too_many_stale_acknowledgements_are_one_finding(tmp_path, monkeypatch, count, rules):
    monkeypatch.setattr(limits, "FINDINGS_IN_A_FILE", 3)
    root = workspace(tmp_path, {"cup.md": CUP, **shapes.stale_acknowledgements(count)})
    assert found(root) == [(CHECKS, rule) for rule in rules]


@pytest.mark.parametrize("limit", ["FINDINGS_IN_A_FILE", "LEDGER_BYTES", "LEDGER_LINES"])
def test_no_baseline_hides_a_ledger_that_is_past_a_limit(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    root = workspace(tmp_path, {"cup.md": CUP, **shapes.stale_acknowledgements(4)})
    assert found(root, *with_baseline(root)) == [(CHECKS, "over-limit")]


def test_a_baseline_knows_a_large_file_of_bad_anchors_until_it_changes(tmp_path):
    text = shapes.anchors(12_000, grain="fiel")[ANCHORS]
    assert len(text) > limits.WORKSPACE_FILE_BYTES
    root = workspace(tmp_path, {"cup.md": CUP, ANCHORS: text})
    assert max(len(finding.stake) for finding in memlint.check(root)) < 100
    baseline = with_baseline(root)
    write(root, {ANCHORS: text.replace("\n", "\r\n")})
    assert found(root, *baseline) == []
    write(root, {ANCHORS: text.replace("kb--e11999", "kb--cup")})
    assert set(found(root, *baseline)) == {(ANCHORS, "invalid-workspace")}


@pytest.mark.parametrize("shape", [shapes.misspelt_sections, shapes.misspelt_fields, shapes.misspelt_relations])
def test_a_schema_of_too_many_names_is_refused_whatever_the_baseline(tmp_path, shape):
    within = workspace(tmp_path / "within", shape(1, declared=limits.SCHEMA_NAMES))
    assert {path for path, _ in found(within)} == {"kb/pot.md"}
    past = workspace(tmp_path / "past", shape(1, declared=limits.SCHEMA_NAMES + 1))
    assert sorted(rule for _, rule in found(past, *with_baseline(past))) == ["over-limit", "unloadable-mem"]
    assert "memlint cannot load the mem `kb`" in check(past).out


def test_thousands_of_patterns_all_apply(tmp_path):
    count = 2 * limits.ALIKE_PATTERNS
    excluded = json.dumps([f"drafts/old{n}-*.md" for n in range(count)])
    ignores = "".join(f'"notes/e{n}.md" = ["dangling-link"]\n' for n in range(count))
    files = dict.fromkeys(("drafts/old3999-a.md", "drafts/old4000-a.md", "notes/e7.md", "notes/e.md"), DANGLING)
    root = workspace(tmp_path, {**files, "memlint.toml": f"exclude = {excluded}\n[per-file-ignores]\n{ignores}"})
    assert [path for path, _ in found(root)] == ["drafts/old4000-a.md", "notes/e.md"]


def test_too_many_patterns_that_are_alike_are_refused(tmp_path):
    patterns = json.dumps([f"*[x{n}]" for n in range(limits.ALIKE_PATTERNS + 1)])
    root = workspace(tmp_path, {"cup.md": CUP, "memlint.toml": f"exclude = {patterns}"})
    assert "memlint.toml:1: over 2,000 of these patterns" in refusal(check(root))


def test_the_index_of_patterns_misses_no_match():
    rng = random.Random(1)
    parts = ["a", "b", "ab", ".", "/", "*", "**", "?", "[", "]", "!", "[ab]", "[!a]", "[]a]", "\\", ".."]
    patterns = {"".join(rng.choices(parts, k=rng.randint(1, 5))) for _ in range(600)}
    index = globs.Globs(patterns)
    unindexed = {pattern: globs.parse(pattern)._replace(least_length=0) for pattern in patterns}
    for _ in range(150):
        names = ["".join(rng.choices("aabb.[]!*", k=rng.randint(1, 3))) for _ in range(rng.randint(1, 3))]
        expected = {pattern for pattern, glob in unindexed.items() if globs.matches(glob, names, lambda: False)}
        assert expected and set(index.matching(names, lambda: False)) == expected


@pytest.mark.parametrize(("pattern", "name"), [("a[b", "a[b"), ("[ab][[", "a[["), (r"[\*", "[*"), (r"\[[", "[[")])
def test_a_bracket_that_nothing_closes_is_plain(pattern, name):
    assert globs.matches(globs.parse(pattern), [name], lambda: False)
