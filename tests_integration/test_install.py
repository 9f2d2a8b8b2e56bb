"""memlint as users install it, run outside its checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.command import REPOSITORY


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_lints_and_explains(origin, published, tmp_path):
    def run(*command):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    run(sys.executable, "-m", "venv", "env").check_returncode()
    pip, memlint = (tmp_path / "env/bin" / name for name in ("pip", "memlint"))
    requirement = f"git+{published.as_uri()}@REVISION"
    if origin == "wheel":
        run(pip, "wheel", "--no-deps", published).check_returncode()
        [requirement] = tmp_path.glob("*.whl")
    run(pip, "install", requirement).check_returncode()
    shutil.copytree(REPOSITORY / "examples/kitchen", tmp_path / "kitchen")
    assert "Checked 3 files in 1 mem: 2 errors." in run(memlint, "check", "kitchen").stdout
    assert run(memlint, "check", "--fix", "kitchen").returncode == 0
    assert "# malformed-row" in run(memlint, "explain", "malformed-row").stdout
