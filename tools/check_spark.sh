#!/usr/bin/env bash
# Runs the main Spark tests again: through Spark Connect, and on the oldest Spark that is supported.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-.venv/bin/python}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
main="(to_the_byte and (log-tfidf or twcnb)) or several_labels or executors or killed or left_running"

"$python" -m pytest -q tests/spark/test_cluster.py --connect -k "$main"
"$python" -m pip install --quiet --target "$work" "pyspark==3.5.*" setuptools
PYTHONPATH=$work "$python" -m pytest -q tests/spark/test_cluster.py -k "$main or cross_validation"
