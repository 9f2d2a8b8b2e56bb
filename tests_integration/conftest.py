"""Tests with outside clients. `.ci/integrations` installs those, and runs this folder."""

import os
import shutil

import pytest

from tests.command import REPOSITORY, commit, git
from tests.conftest import isolated as isolated


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """This work tree as a repository with one tag, `REVISION`: what a user's configuration would fetch."""
    root = tmp_path_factory.mktemp("published") / "memlint"
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("GIT_")]:
            patch.delenv(name)
        for name in git(REPOSITORY, "ls-files", "-z", "--cached", "--others", "--exclude-standard").stdout.split("\0"):
            if (REPOSITORY / name).is_file():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(REPOSITORY / name, root / name)
        git(commit(root), "tag", "REVISION")
    return root
