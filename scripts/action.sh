#!/usr/bin/env bash
# The GitHub Action's one step: install memlint from the action's own checkout, and run it.
#
# The virtualenv is its own and PATH is left alone, so the job's Python stays as it was. Python always runs with -I:
# the current folder is the checkout under test, and a `venv.py` or `memlint.py` in it must not be imported.
set -euo pipefail

find_python() {
    local candidate
    # A job may have put an older Python first, so the runner's tool cache is searched too.
    for candidate in python3 python python3.{14,13,12,11} "${RUNNER_TOOL_CACHE:-}"/Python/3.*/*/{bin/python,python.exe}; do
        if "$candidate" -I -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    echo "::error::memlint needs Python 3.11 or later: add actions/setup-python before this step" >&2
    return 2
}

# One virtualenv for each copy of the action, so that a job's later steps install nothing.
environment="$RUNNER_TEMP/memlint-$(cksum <<<"$GITHUB_ACTION_PATH" | cut -d' ' -f1)"
python="$environment/bin/python"
if [[ ${RUNNER_OS:-} == Windows ]]; then
    python="$environment/Scripts/python.exe"
fi

if [[ ! -e $environment/installed ]]; then
    base=$(find_python)
    "$base" -I -m venv "$environment"
    "$python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    touch "$environment/installed"
fi

exec "$python" -I -m memlint.cli.action
