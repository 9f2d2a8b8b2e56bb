"""The VS Code extension. `.ci/editors` installs its packages, and runs this."""

import json
import os
import shutil
import subprocess
import zipfile

import pytest

from memlint import __version__
from tests.command import REPOSITORY
from tests.support import write

EXTENSION = REPOSITORY / "editors/vscode"


def packaged(tmp_path):
    """The extension, built as the docs say."""
    folder = shutil.copytree(EXTENSION, tmp_path / "vscode", ignore=shutil.ignore_patterns("node_modules", "dist"))
    (folder / "node_modules").symlink_to(os.environ["VSCODE_MODULES"])
    subprocess.run(["npm", "run", "package"], cwd=folder, check=True, stdin=subprocess.DEVNULL)
    return folder / "memlint.vsix"


def test_the_extension_packages_with_vsce(tmp_path):
    with zipfile.ZipFile(packaged(tmp_path)) as package:
        manifest = json.loads(package.read("extension/package.json"))
        names = {name.removeprefix("extension/") for name in package.namelist() if name.startswith("extension/")}
    assert names == {"package.json", "readme.md", manifest["main"]}
    assert manifest["version"] == __version__


@pytest.mark.parametrize(
    ("configured", "trusted", "installed", "found"),
    [
        ("", True, ["project/.venv/bin", "bin"], "project/.venv/bin"),
        ("", False, ["project/.venv/bin", "project", "bin"], "bin"),
        ("", False, ["project", "home/.local/bin"], "home/.local/bin"),
        ("", True, [], None),
        ("~/tools/memlint", True, ["home/tools", "bin"], "home/tools"),
        ("tools/memlint", True, ["project/tools", "bin"], "project/tools"),
        ("tools/memlint", False, ["project/tools", "bin"], None),
    ],
)
def test_finding_memlint(tmp_path, configured, trusted, installed, found):
    write(tmp_path, {"project/pot.md": ""})
    for folder in installed:
        (write(tmp_path / folder, {"memlint": ""}) / "memlint").chmod(0o755)
    arguments = json.dumps([configured, [str(tmp_path / "project")] if trusted else []])
    script = f"require({json.dumps(str(EXTENSION / 'find.js'))}).findMemlint(...{arguments}) ?? ''"
    environment = {"HOME": str(tmp_path / "home"), "PATH": f".:{tmp_path / 'bin'}"}
    command = [shutil.which("node"), "--print", script]
    output = subprocess.check_output(command, cwd=tmp_path / "project", env=environment, text=True)
    assert output.strip() == (str(tmp_path / found / "memlint") if found else "")
