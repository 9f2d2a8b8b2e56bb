"""No repair does harm, in files that mix several faults. `harm.py` writes and judges them."""

from random import Random

import pytest

from tests import harm
from tests.command import check


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("flags", [["--fix"], ["--fix", "--unsafe-fixes"]])
def test_repairs_keep_what_was_said_and_one_run_makes_all_that_were_offered(flags, seed, tmp_path):
    entities = harm.build(tmp_path, Random(seed), 150)
    findings = check(tmp_path, "--format=json").json["findings"]
    fixes = [(one["path"], one["fix"]) for one in findings if one["fix"] and one["severity"] != "note"]
    offered = {path for path, fix in fixes if fix["safe"] or "--unsafe-fixes" in flags}
    check(tmp_path, *flags)
    texts = {name: (tmp_path / name).read_bytes().decode() for name in entities}
    assert {name for name, text in texts.items() if text != entities[name].text} == offered
    assert len(offered) > 75
    assert [(name, fault) for name, text in texts.items() for fault in harm.harm(entities[name], text)] == []
    assert check(tmp_path, "--format=json", *flags).json["summary"]["fixed"] == 0


def test_the_judge_sees_harm():
    entity = harm.Entity(Random(1))
    assert list(harm.harm(entity, entity.text)) == []
    assert list(harm.harm(entity, entity.text.replace(entity.facts[-1], "")))
    assert list(harm.harm(entity, f"{entity.text}- **USES**: [[none]]\n"))
