"""A pytest plugin that `.ci/windows` loads. It skips a test at the moment that it needs what wine does not have."""

import re
import sys
from types import ModuleType

import pytest


class _MissingPydanticCore(ModuleType):
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        pytest.skip("pydantic-core does not load under wine 8")


def _skip_git(event, arguments):
    if event == "subprocess.Popen" and re.match(r"git\b", arguments[1]):
        pytest.skip("there is no git.exe under wine")


def pytest_configure():
    sys.modules["pydantic_core"] = _MissingPydanticCore("pydantic_core")
    sys.addaudithook(_skip_git)
