#!/usr/bin/env bash
# Renew the Action's locked dependencies from pyproject.toml. It needs uv. Arguments go to `uv pip compile`.
# Afterwards, put in action.sh the newest Python for which all of them have wheels.
set -euo pipefail
cd "$(dirname "$0")/.."

lock() {
    uv pip compile --quiet --no-config --upgrade --universal --python-version 3.11 --generate-hashes \
        --custom-compile-command scripts/lock.sh "$@"
}

lock pyproject.toml --output-file scripts/locked/requirements.txt "$@"
lock - --output-file scripts/locked/uv.txt "$@" <<<uv
