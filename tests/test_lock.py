"""The Action's locked dependencies. `scripts/lock.sh` renews them."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.command import REPOSITORY


def entries(name):
    """The requirements of a lock file, each with its hashes and the comments that say what needs it."""
    text = (REPOSITORY / "scripts/locked" / name).read_text(encoding="utf-8")
    return re.findall(r"^[^#\s].*\n(?: .*\n)*", text, re.MULTILINE)


def test_the_lock_agrees_with_pyproject():
    project = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    wanted = {canonicalize_name(one.name): one.specifier for one in map(Requirement, project["dependencies"])}
    direct = [entry for entry in entries("requirements.txt") if "(pyproject.toml)" in entry]
    locked = dict(entry.split()[0].split("==") for entry in direct)
    assert locked.keys() == wanted.keys()
    assert [name for name, version in locked.items() if version not in wanted[name]] == []


@pytest.mark.parametrize("name", ["requirements.txt", "uv.txt"])
def test_a_lock_pins_each_package_by_hash_and_names_no_host(name):
    assert entries(name)
    for entry in entries(name):
        assert re.match(r"[\w.-]+==\S+ .*\\\n +--hash=sha256:", entry)
        assert "://" not in entry
