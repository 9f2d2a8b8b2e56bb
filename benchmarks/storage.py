"""The same entities in the other kinds of storage."""

import json
import shutil
import zipfile
from pathlib import Path

from tests.command import commit, git
from tests.support import PIN, mount, workspace, write


def on_branches(folders: Path, root: Path) -> Path:
    """A workspace whose one mem, `kb0`, is a branch of a packed mem-repo."""
    repository = root / "mem-repo"
    shutil.copytree(folders / "kb0", repository, ignore=shutil.ignore_patterns(".memstead"))
    git(repository, "init", "--initial-branch=kb0")
    git(repository, "config", "gc.auto", "0")
    commit(repository)
    git(repository, "switch", "--orphan", "__MEMSTEAD")
    commit(write(repository, {"mems/kb0/config.json": (folders / "kb0/.memstead/config.json").read_bytes()}))
    git(repository, "gc", "--quiet")
    return workspace(
        root, {}, [mount("kb0", storage={"type": "git-branch", "gitdir": "mem-repo/.git", "branch": "kb0"})]
    )


def as_archive(mem: Path, archive: Path) -> Path:
    config = {"format": 3, "name": mem.name, "version": "0.1.0", "schema": PIN}
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as members:
        members.writestr(".memstead/config.json", json.dumps(config))
        for path in mem.glob("*.md"):
            members.write(path, path.name)
    return archive


def as_workspace(original: Path, root: Path) -> Path:
    """A copy that the engine can load, which it cannot do with a bare mem."""
    shutil.copytree(original, root, copy_function=shutil.copyfile)
    for folder in (root, *(path for path in root.rglob("*") if path.is_dir())):
        folder.chmod(0o755)
    if (root / ".memstead/workspace.toml").exists():
        return root
    pin = json.loads((root / ".memstead/config.json").read_bytes())["schema"]
    return workspace(root, {}, [mount(original.name, pin=pin)])
