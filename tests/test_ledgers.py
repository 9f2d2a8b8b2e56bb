"""Reading the engine's ledgers: once, within limits, and with the engine's blind spots."""

import json
from collections import Counter

import pytest

import memlint
from memlint.core import limits
from memlint.sources.disk import Disk
from memlint.workspace.ledgers import CHANGES, CHECKS, Ledgers
from tests.support import workspace
from tests.test_workspace import POT, load

CHECK = {"ts": 1, "entity": "kb--pot", "verdict": "ok", "entity_hash": "1f", "actor": "cli", "role": "checker"}
LINE = json.dumps(CHECK) + "\n"


def ledgers(root, files):
    return Ledgers(load(workspace(root, {**POT, **files})))


@pytest.mark.parametrize(
    ("content", "is_read"),
    [
        (LINE, True),
        ("[]\nnonsense\n " + LINE.replace("\n", "\r\n"), True),
        ("\ufeff" + LINE, False),
        (LINE.encode() + b"\xff", False),
        (json.dumps(CHECK | {"ts": -1}), False),
        (json.dumps(CHECK | {"finding": {"code": "SIGNAL_WARN"}}), False),
    ],
)
def test_only_checks_that_the_engine_reads_count(tmp_path, content, is_read):
    assert bool(ledgers(tmp_path, {CHECKS: content}).last_check("kb--pot", "verification")) == is_read


@pytest.mark.parametrize("limit", ["LEDGER_BYTES", "LEDGER_LINES", "LEDGER_LINE_BYTES"])
def test_a_ledger_past_a_limit_says_so_and_holds_nothing(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 3)
    changes, checks = ledgers(tmp_path, {CHANGES: "{}\n", CHECKS: LINE * 4}).files.values()
    assert (changes.content, changes.excess) == (b"{}\n", None)
    assert (checks.content, bool(checks.excess)) == (b"", True)


@pytest.mark.parametrize(("count", "has_fix"), [(3, True), (4, False)])
def test_too_many_leftover_markers_have_no_fix(tmp_path, monkeypatch, count, has_fix):
    monkeypatch.setattr(limits, "FIXES_IN_A_FILE", 3)
    [finding] = memlint.check(workspace(tmp_path, {**POT, CHANGES: ">>>>>>> theirs\n" * count}))
    assert (finding.rule, bool(finding.fix)) == ("merge-conflict", has_fix)


def test_each_ledger_is_read_once(tmp_path, monkeypatch):
    loaded = load(workspace(tmp_path, {**POT, CHANGES: LINE, CHECKS: LINE}))
    reads, read = Counter(), Disk.read
    monkeypatch.setattr(Disk, "read", lambda disk, path, limit: reads.update([path]) or read(disk, path, limit))
    both = Ledgers(loaded)
    assert all(ledger.content and ledger.document.text for ledger in both.files.values())
    assert both.changes(loaded.mems[0]) and both.last_checks
    assert reads == dict.fromkeys(both.files, 1)
