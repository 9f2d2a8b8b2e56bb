"""Obligations that read the ledgers, and acknowledgements."""

import hashlib
import json

import pytest

from memlint.project.project import Project
from memlint.sources.disk import Disk
from memlint.workspace.discovery import discover
from memlint.workspace.ledgers import CHANGES, CHECKS, Ledgers
from memlint.workspace.model import LoadOptions, Mem, Workspace
from memlint.workspace.store import Store
from tests.command import check
from tests.entities import findings
from tests.support import PIN, memo, mount, workspace, write

MANIFEST = """\
name: chores
version: 1.0.0
description: Chores.
when_to_use: For chores.
types: [task]
community: {resolution: 1, seed: 1}
relationships:
  mode: strict
  definitions:
    - {name: PART_OF, description: A part., default_weight: 1}
    - {name: VERIFIES, description: A test., default_weight: 1}
    - {name: _default, description: Any., default_weight: 1}
"""
TASK = """\
name: task
description: A task.
when_to_use: For a task.
sections: [{key: notes, heading: Notes, search_weight: 1, catch_all: true}]
metadata_fields: [{key: state, description: The state., field_type: string, enum_values: [open, done]}]
title_weight: 1
text_fields: []
hierarchy_relationship: PART_OF
updatable_fields: []
health_required_fields: []
staleness_threshold_days: 9
write_rules: []
"""
SELF_CHECK = (
    "constraints: [{kind: transition_requires_self_check, field: state, to_value: done, check_kind: verification}]"
)


def task(state="open", rows=""):
    return f"---\ntype: task\nstate: {state}\n---\n# Task\n" + (f"\n## Relationships\n{rows}\n" if rows else "")


def chores(root, obligations, files):
    schema = {
        ".memstead/schemas/chores/schema.yaml": MANIFEST,
        ".memstead/schemas/chores/types/task.yaml": TASK + obligations,
    }
    return workspace(root, schema | files, [mount("kb", pin="chores@1.0.0")])


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def record(entity, text="", **keys):
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    usual = {"ts": 1, "verdict": "ok", "actor": "cli", "role": "checker", "identity": "checker"}
    return {"entity": entity, "entity_hash": digest, **usual, **keys}


def change(entity, identity, day=1):
    return {"ts": f"2026-03-0{day}T09:00:00.000Z", "entity": entity, "identity": identity}


def states(root):
    return [finding["details"]["state"] for finding in findings(root)]


@pytest.mark.parametrize(
    ("keys", "state"),
    [
        ({}, None),
        ({"kind": "something"}, None),
        ({"kind": "conformance"}, "never_checked"),
        ({"ts": "1"}, "never_checked"),
        ({"method": "read twice"}, None),
        ({"method": 7}, "never_checked"),
        ({"entity_hash": "0"}, "check_stale"),
        ({"schema_ref": "chores@0.9.0"}, "check_stale"),
        ({"verdict": "failed"}, "check_failed"),
        ({"identity": None}, "unconfirmable"),
        ({"identity": "author"}, "self_checked"),
        ({"role": "author"}, "role_author"),
        ({"role": "unspecified"}, "role_unspecified"),
    ],
)
def test_the_last_check_must_be_current_and_independent(keys, state, tmp_path):
    text = task("done")
    changes = lines(change("kb--dig", "checker", day=2), change("kb--dig", "author"))
    chores(
        tmp_path,
        SELF_CHECK,
        {"dig.md": text, CHANGES: changes, CHECKS: "junk\n" + lines(record("kb--dig", text, **keys))},
    )
    assert states(tmp_path) == ([state] if state else [])


@pytest.mark.parametrize(
    ("ledger", "old", "new", "state"),
    [(CHECKS, '"ok"', '"failed"', "check_failed"), (CHANGES, "author", "checker", "self_checked")],
)
def test_a_changed_ledger_can_give_a_clean_project_its_first_finding(ledger, old, new, state, tmp_path):
    text = task("done")
    files = {"dig.md": text, CHANGES: lines(change("kb--dig", "author")), CHECKS: lines(record("kb--dig", text))}
    [target] = discover([str(chores(tmp_path, SELF_CHECK, files))], Disk(), LoadOptions())
    project = Project(target.workspace, cache=False)
    notes = project.findings()
    assert {finding.severity for finding in notes} <= {"note"}
    project.update(target.workspace.source.location(ledger), files[ledger].replace(old, new).encode())
    assert [finding.details["state"] for finding in project.findings() if finding not in notes] == [state]


@pytest.mark.parametrize(("day", "expected"), [(1, []), (3, ["self_checked"])])
def test_who_has_worked_on_a_plan_since_cannot_confirm_what_verifies_it(day, expected, tmp_path):
    text = task("done", "- **VERIFIES**: [[plan]]")
    files = {"test.md": text, "plan.md": task(), "step.md": task(rows="- **PART_OF**: [[plan]]")}
    changes = lines(change("kb--test", "author", 2), change("kb--step", "checker", day))
    assert (
        states(chores(tmp_path, SELF_CHECK, files | {CHANGES: changes, CHECKS: lines(record("kb--test", text))}))
        == expected
    )


def test_a_branchs_commits_name_its_authors_across_a_rename():
    class Branch:
        def history(self):
            return [
                (3, "memstead: batch\n\nIdentity: third\nEntities: kb--new, kb--other"),
                (2, "memstead: rename kb--old → kb--new\n\nIdentity: second"),
                (1, "memstead: create kb--old\n\nTool: create\nIdentity: first"),
            ]

    changes = Ledgers(Workspace(Store("", ()), None)).changes(Mem("kb", Branch(), [], None, False, None))
    assert sorted(changes["kb--new"]) == [(1, "first"), (2, "second"), (3, "third")]


def test_a_malformed_row_is_not_also_a_missing_relation(tmp_path):
    needed = "required_outgoing: [{relationships: [PART_OF], cardinality: at_least_one}]"
    chores(tmp_path, needed, {"dig.md": task("done", "* **PART_OF**: [[plan]]"), "plan.md": task("done")})
    assert [(one["path"], one["rule"]) for one in findings(tmp_path)] == [
        ("dig.md", "malformed-row"),
        ("plan.md", "missing-relation"),
    ]


def test_a_status_on_a_long_chain_gives_a_bounded_report(tmp_path):
    spreads = (
        "constraints: [{kind: status_propagation, field: state, value: done, rel_type: PART_OF, direction: incoming}]"
    )
    files = {f"e{n}.md": task("done", f"- **PART_OF**: [[e{n - 1}]]" * bool(n)) for n in range(60)}
    last = [one for one in findings(chores(tmp_path, spreads, files)) if one["path"] == "e59.md"]
    assert {one["details"]["tainted_by"] for one in last} == {f"kb--e{n}" for n in range(49, 59)}


def acknowledgement(entity, code, verdict="failed"):
    return record(entity, verdict=verdict, finding={"code": code, "message": "Known."})


def test_a_link_and_its_stub_each_need_their_acknowledgement(tmp_path):
    link, stub = (
        acknowledgement("kb--pot", "DANGLING_LINK_TARGET_MISSING"),
        acknowledgement("kb--cup", "UNRESOLVED_STUB"),
    )
    workspace(tmp_path, {"pot.md": memo(claim="[[cup]]", rows="- **REFERENCES**: [[cup]]"), CHECKS: lines(link)})
    assert [finding["code"] for finding in findings(tmp_path)] == ["UNRESOLVED_STUB"]
    write(tmp_path, {CHECKS: lines(link, stub)})
    assert findings(tmp_path) == []
    write(tmp_path, {"cup.md": memo()})
    assert [(one["rule"], one["line"]) for one in findings(tmp_path)] == [
        ("stale-acknowledgement", 1),
        ("stale-acknowledgement", 2),
    ]


def test_a_stubs_acknowledgement_is_stale_once_any_entity_loads_there(tmp_path):
    workspace(
        tmp_path,
        {"cup.md": memo().replace("memo", "none"), CHECKS: lines(acknowledgement("kb--cup", "UNRESOLVED_STUB"))},
    )
    assert [finding["rule"] for finding in findings(tmp_path)] == ["stale-acknowledgement", "unknown-type"]


def test_a_formats_acknowledgement_stands_while_a_heading_hides_a_section(tmp_path):
    ledger = lines(acknowledgement("kb--pot", "SECTION_FORMAT_VIOLATION"))
    workspace(tmp_path, {"pot.md": memo().replace("## Context", "##Context"), CHECKS: ledger})
    assert [finding["rule"] for finding in findings(tmp_path)] == ["malformed-heading"]
    write(tmp_path, {"pot.md": memo()})
    assert [finding["rule"] for finding in findings(tmp_path)] == ["stale-acknowledgement"]


def test_a_later_verdict_withdraws_an_acknowledgement(tmp_path):
    records = [acknowledgement("kb--pot", "DANGLING_LINK_TARGET_MISSING", verdict) for verdict in ("failed", "ok")]
    workspace(tmp_path, {"pot.md": memo(claim="[[cup]]"), CHECKS: lines(*records)})
    assert [finding["rule"] for finding in findings(tmp_path)] == ["dangling-link"]


def test_both_sides_of_a_ledger_conflict_are_kept_in_time_order(tmp_path):
    first, second, third = (lines(change("kb--pot", "author", day)) for day in (1, 2, 3))
    conflict = f"<<<<<<< ours\n{first}{third}=======\n{first}{second}>>>>>>> theirs\n"
    workspace(tmp_path, {"pot.md": memo(), CHANGES: conflict}, [mount("kb", pin=PIN)])
    assert check(tmp_path, "--fix").code == 0
    assert (tmp_path / CHANGES).read_bytes().decode() == first + second + third
