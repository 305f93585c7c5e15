#!/usr/bin/env bash
# Builds the sdist, and the wheel from it, and uses the wheel in a clean environment outside the checkout.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"${PYTHON:-python3}" -m venv "$work/env"
cd "$work"
env/bin/pip install --quiet build
env/bin/python -m build --outdir dist "$project" >build.log 2>&1 || { cat build.log; exit 1; }
env/bin/pip install --quiet --constraint "$project/constraints.txt" dist/*.whl

env/bin/howdah --version
env/bin/howdah train "$project/examples/tickets/train.jsonl" -o m.howdah
env/bin/howdah test m.howdah "$project/examples/tickets/test.jsonl" --report report.html >/dev/null
env/bin/howdah predict m.howdah --text "I was charged twice" | grep billing
(env/bin/howdah serve m.howdah 2>&1 || true) | grep -F 'pip install ".[serve]"'
ls env/lib/*/site-packages/howdah/{py.typed,kernels/tokenize.pyi,spark/log4j2.properties} >/dev/null
