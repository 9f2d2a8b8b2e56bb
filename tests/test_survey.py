"""A survey of the obligations that follows edits finds what a fresh one does."""

import hashlib
import json
import os
import random

import pytest

from memlint.session.session import open_sessions
from memlint.workspace.ledgers import CHANGES, CHECKS
from tests.support import mount, workspace, write
from tests.test_obligations import MANIFEST, TASK

OBLIGATIONS = """\
required_outgoing: [{relationships: [NEEDS], cardinality: at_least_one, when_field: state, when_value: done}]
must_reach:
  - {relationships: [PART_OF, NEEDS], direction: out, terminal_types: [goal], max_depth: 3}
  - {relationships: [PART_OF, VERIFIES], direction: in, terminal_types: [goal]}
signals:
  - {name: load, kind: edge_load, relationships: [PART_OF], direction: in, neighbour_field: state,
     neighbour_value: open, thresholds: [{at_least: 1, level: warn}]}
constraints:
  - {kind: requires_when, field: notes, when_field: state, when_value: done}
  - {kind: unique, fields: [tags]}
  - {kind: enum_from_neighbour, field: tags, rel_type: PART_OF, section: notes}
  - {kind: status_propagation, field: state, value: done, rel_type: PART_OF, direction: incoming}
  - {kind: transition_requires_checks, field: state, to_value: done, relationships: [NEEDS], direction: outgoing}
  - {kind: transition_requires_self_check, field: state, to_value: done, check_kind: verification}
"""
NEEDS = "    - {name: NEEDS, description: A need., default_weight: 1, target_types: [task]}\n"
NAMES = [f"note-{number}" for number in range(14)]


def random_content(rng):
    if rng.random() < 0.1:
        return rng.choice([None, b"", b"\xff"])
    kind = rng.choice(["task", "task", "task", "task", "goal", "neither"])
    fields = f"type: {kind}\nstate: {rng.choice(['open', 'open', 'done'])}\ntags: {rng.choice('abcdef')}"
    notes = rng.choice(["", "## Notes\n- a\n- b\n\n"])
    rows = [
        f"{rng.choice('-------*')} **{rng.choice(['PART_OF', 'NEEDS', 'VERIFIES'])}**: [[{rng.choice(NAMES)}]]\n"
        for _ in range(rng.randrange(4))
    ]
    return f"---\n{fields}\n---\n# Note\n\n{notes}## Relationships\n{''.join(rows)}".encode()


def ledgers(rng, contents):
    """Someone has made each entity, and someone has checked it as it is now."""
    changes, checks = [], []
    for name, content in contents.items():
        record = {"entity": f"kb--{name}", "identity": rng.choice("xy")}
        changes.append({**record, "ts": "2026-03-01T09:00:00Z", "kind": "create"})
        digest = hashlib.sha256(content or b"").hexdigest()[:16]
        verdict = {"ts": 1, "verdict": "ok", "entity_hash": digest, "actor": "cli", "role": "checker"}
        checks.append({**record, **verdict, "identity": rng.choice("xy")})
    return {
        path: "".join(f"{json.dumps(one)}\n" for one in lines) for path, lines in [(CHANGES, changes), (CHECKS, checks)]
    }


def breaches(session):
    return sorted((one.place, one.message) for one in session.findings(prove=False))


@pytest.mark.parametrize("seed", range(int(os.environ.get("MEMLINT_SURVEY_SEEDS", "3"))))
def test_after_any_edits_the_breaches_are_those_of_a_fresh_load(tmp_path, seed):
    rng = random.Random(seed)
    manifest = MANIFEST.replace("[task]", "[task, goal]").replace("A part.,", "A part., acyclic: true,") + NEEDS
    package = {"schema.yaml": manifest} | {
        f"types/{name}.yaml": TASK.replace("name: task", f"name: {name}") + OBLIGATIONS for name in ("task", "goal")
    }
    root = workspace(tmp_path.resolve(), {}, [mount("kb", pin="chores@1.0.0")])
    write(root / ".memstead/schemas/chores", package)
    contents = {name: random_content(rng) or b"" for name in NAMES}
    write(root, {f"{name}.md": content for name, content in contents.items()} | ledgers(rng, contents))
    [session] = open_sessions([str(root)])
    assert {"unmet-constraint"} < {one.rule for one in session.findings(prove=False)}
    for step in range(40):
        for name in rng.sample(NAMES, rng.choice([1, 1, 2])):
            content = rng.choice([contents[name], random_content(rng), random_content(rng)])
            path = root / f"{name}.md"
            path.unlink(missing_ok=True)
            if content is not None:
                path.write_bytes(content)
            session.update(str(path), content)
        [fresh] = open_sessions([str(root)])
        assert breaches(session) == breaches(fresh), step
