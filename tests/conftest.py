import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """No test sees the user's caches, or the settings of a hook or CI job that runs the suite."""
    home = tmp_path_factory.mktemp("caches")
    monkeypatch.setenv("MEMLINT_CACHE_DIR", str(home / "memlint"))
    monkeypatch.setenv("MEMSTEAD_MEM_CACHE", str(home / "mems"))
    for name in list(os.environ):
        if name.startswith(("GIT_", "GITHUB_")) or name in ("NO_COLOR", "FORCE_COLOR"):
            monkeypatch.delenv(name)
