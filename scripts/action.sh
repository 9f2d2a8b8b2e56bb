#!/usr/bin/env bash
# The GitHub Action's one step: install memlint from the action's own checkout, and run it.
#
# The virtualenv is its own and PATH is left alone, so the job's Python stays as it was. The current folder is the
# checkout under test. So Python always runs with -I, lest it import a `venv.py` from there, and uv with --no-config.
set -euo pipefail

locked="$GITHUB_ACTION_PATH/scripts/locked"
# The locked packages have wheels for Python 3.11 up to this version. A later Python would have to compile them.
newest=15

# One virtualenv for each copy of the action, so that a job's later steps install nothing.
environment="$RUNNER_TEMP/memlint-$(cksum <<<"$GITHUB_ACTION_PATH" | cut -d' ' -f1)"
python="$environment/bin/python"
if [[ ${RUNNER_OS:-} == Windows ]]; then
    python="$environment/Scripts/python.exe"
fi

# Print a Python from 3.11 to 3.$1. A job may have put another first, so the runner's tool cache is searched too.
find_python() {
    local candidate
    local test="import sys, ensurepip; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, $1))"
    for candidate in python3 python python3.{15..11} "${RUNNER_TOOL_CACHE:-}"/Python/3.*/*/{bin/python,python.exe}; do
        if "$candidate" -I -c "$test" 2>/dev/null; then
            echo "$candidate"
            return
        fi
    done
    return 1
}

install_with_uv() {
    "$base" -I -m pip install --quiet --disable-pip-version-check --no-compile --target "$environment/uv" \
        --require-hashes --requirement "$locked/uv.txt" &&
        "$environment/uv/bin/uv" pip install --quiet --no-config --no-cache --python "$python" \
            --require-hashes --requirements "$locked/requirements.txt"
}

install_with_pip() {
    "$python" -I -m ensurepip >/dev/null
    "$python" -I -m pip install --quiet --disable-pip-version-check \
        --require-hashes --requirement "$locked/requirements.txt"
}

# This lays out what the wheel holds. To build the wheel would take a build backend, and more time than all the rest.
copy_memlint() {
    local packages
    packages=$("$python" -I -X utf8 -c 'import sysconfig; print(sysconfig.get_path("purelib"), end="")')
    cp -R "$GITHUB_ACTION_PATH/memlint" "$packages"
    cp -R "$GITHUB_ACTION_PATH/rules" "$packages/memlint"
}

if [[ ! -e $environment/installed ]]; then
    if ! base=$(find_python "$newest" || find_python 99); then
        echo "::error::memlint needs Python 3.11 or later: add actions/setup-python before this step" >&2
        exit 2
    fi
    "$base" -I -m venv --without-pip "$environment"
    # uv is several times quicker, but reads none of pip's settings, on which a runner may rely to reach its packages.
    if ! install_with_uv >"$environment/uv.log" 2>&1; then
        echo "uv could not install the dependencies, so pip does. See $environment/uv.log."
        install_with_pip
    fi
    copy_memlint
    touch "$environment/installed"
fi

exec "$python" -I -m memlint.cli.action
