"""The Action, the documented CI jobs, and SARIF, under the tools that judge them."""

import json
import os
import subprocess
import sys

import pytest
import yaml

from tests.command import CUP, DANGLING, FIXABLE, FIXED, REPOSITORY, WARNED, check, commit, git, snippets
from tests.support import workspace, write

SNIPPETS = snippets("integrations.md", "yaml")
PLAIN, SCANNING = (text for text in SNIPPETS if text.startswith("name:"))
[GITLAB] = (text for text in SNIPPETS if text.startswith("memlint:"))


def run(folder, *command, **environment):
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def succeed(folder, *command):
    done = run(folder, *command)
    assert done.returncode == 0, done.stdout


@pytest.fixture
def root(tmp_path):
    workspace(tmp_path / "repository/docs/kb", {"old.md": DANGLING, "pot.md": FIXED, "cup.md": CUP})
    return commit(tmp_path / "repository")


def test_linters_pass_the_action_and_the_workflows(published, root):
    succeed(REPOSITORY, "zizmor", "--offline", "action.yml", ".github/workflows")
    succeed(REPOSITORY, "shellcheck", "scripts/action.sh", "scripts/lock.sh", ".ci/integrations", ".ci/windows")
    succeed(published, "actionlint")
    # actionlint reads an action's file, and checks the inputs given to it, only through a local `uses`.
    git(root, "clone", published, "action")
    for text in (PLAIN, SCANNING):
        succeed(write(root, {".github/workflows/memlint.yml": local(text)}), "actionlint")


def local(workflow):
    return workflow.replace("OWNER/memlint@REVISION", "./action")


def act(root, published, workflow, *event):
    """Run a workflow on this machine. act stands in for the checkout step, and cannot fetch other actions."""
    git(root, "clone", published, "action")
    write(root, {".github/workflows/memlint.yml": local(workflow), "memlint.toml": 'exclude = ["action"]'})
    options = ["-P", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-", "--no-cache-server"]
    options += ["--action-offline-mode", "--action-cache-path", str(root.parent / "act")]
    # Nothing here needs another host, or the token that act would otherwise ask `gh` for.
    options += [
        "--artifact-server-addr",
        "127.0.0.1",
        "--cache-server-addr",
        "127.0.0.1",
        "--secret",
        "GITHUB_TOKEN=unused",
    ]
    return run(root, "act", *event, *options, ACT_DISABLE_VERSION_CHECK="1")


def test_the_action_annotates_and_fails_and_runs_nothing_from_the_checkout(root, published):
    write(root, {f"{name}.py": "raise SystemExit('imported')" for name in ("venv", "pip", "memlint", "ensurepip")})
    write(root, {"uv.toml": "offline = true"})
    done = act(root, published, PLAIN, "push")
    assert done.returncode == 1, done.stdout
    assert "::error file=docs/kb/old.md,line=11," in done.stdout
    assert "imported" not in done.stdout
    assert "uv could not" not in done.stdout


def test_the_action_installs_with_pip_where_uv_reaches_no_packages(root, published, tmp_path):
    runner = {"GITHUB_ACTION_PATH": str(published), "RUNNER_TEMP": str(tmp_path), "UV_OFFLINE": "1"}
    done = run(root, "bash", published / "scripts/action.sh", **runner)
    assert "uv could not" in done.stdout
    assert "::error file=docs/kb/old.md,line=11," in done.stdout


def test_the_action_shows_a_pull_request_its_own_faults(root, published):
    event = {"pull_request": {"base": {"sha": git(root, "rev-parse", "HEAD").stdout.strip()}}}
    git(root, "switch", "--create", "topic")
    commit(write(root, {"docs/kb/warned.md": WARNED}))
    # The base moves on, and gains a fault, after the event has recorded it.
    git(root, "switch", "main")
    commit(write(root, {"docs/kb/later.md": DANGLING}))
    git(root, "merge", "--no-edit", "topic")
    write(root.parent, {"event.json": json.dumps(event)})
    workflow = SCANNING[: SCANNING.index("      - uses: github/codeql-action")].replace(
        "- uses: OWNER", "- id: lint\n        uses: OWNER"
    )
    workflow += """\
      - run: |
          echo "counts: $ERRORS $WARNINGS"
          grep -q unknown-section memlint.sarif
          test "$(command -v python3)" = "$PYTHON"
        env:
          ERRORS: ${{ steps.lint.outputs.errors }}
          WARNINGS: ${{ steps.lint.outputs.warnings }}
"""
    workflow += f"          PYTHON: {run(root, 'sh', '-c', 'command -v python3').stdout}"
    done = act(root, published, workflow, "pull_request", "--eventpath", "../event.json")
    assert done.returncode == 0, done.stdout
    assert "counts: 0 1" in done.stdout
    assert "::warning file=docs/kb/warned.md" in done.stdout
    assert "old.md" not in done.stdout


def test_the_gitlab_job(root, published, tmp_path):
    job = yaml.safe_load(GITLAB.replace("https://github.com/OWNER/memlint", published.as_uri()))["memlint"]
    succeed(tmp_path, sys.executable, "-m", "venv", "image")
    done = run(
        root, "sh", "-ec", "\n".join(job["script"]), PATH=f"{tmp_path}/image/bin{os.pathsep}{os.environ['PATH']}"
    )
    assert done.returncode == 1, done.stdout
    [item] = json.loads((root / job["artifacts"]["reports"]["codequality"]).read_bytes())
    assert (item["check_name"], item["location"]["path"]) == ("dangling-link", "docs/kb/old.md")


@pytest.mark.parametrize(
    "faults", [{}, {"é #1, 50%/jug.md": FIXABLE, "pot.md": FIXED.replace("cup", "cupp"), "warned.md": WARNED}]
)
def test_sarif_is_valid(tmp_path, faults):
    root = workspace(tmp_path, {"cup.md": CUP, **faults})
    assert check(root, "--notes", "--format=sarif", "--output-file=out.sarif").code == bool(faults)
    succeed(root, "check-jsonschema", "--regex-variant=python", "--schemafile", os.environ["SARIF_SCHEMA"], "out.sarif")
