#!/usr/bin/env bash
# Runs the tests under another Python, or with the lowest versions that pyproject.toml declares.
# Usage: check_versions.sh PYTHON [lowest] [PYTEST ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$1" -m venv "$work/env"
shift
if [ "${1:-}" = lowest ]; then
  shift
  sed -n '/^dependencies/,/^all = /p' pyproject.toml | grep -oE '"[^"]+>=[^"]+"' |
    sed -E 's/"//g; s/\[.*\]//; s/>=/==/' >"$work/constraints.txt"
else
  cp constraints.txt "$work"
fi
"$work/env/bin/pip" install --quiet --constraint "$work/constraints.txt" ".[test]"
"$work/env/bin/python" -m pytest -q "$@"
