#!/usr/bin/env bash
# Builds the kernels in the forms that processors other than x86 get, and checks that they make the same model and answers.
set -euo pipefail
cd "$(dirname "$0")/.."
python=$(realpath -s "${PYTHON:-.venv/bin/python}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cp -r src setup.py pyproject.toml README.md LICENSE "$work"
find "$work/src" -name '*.so' -delete
CFLAGS=-DHOWDAH_PORTABLE "$python" -m pip install --quiet --no-deps --target "$work/portable" "$work"

for build in native portable; do
  export PYTHONPATH=$work/$build
  "$python" -m howdah train examples/tickets/train.jsonl --refine -o "$work/$build.howdah" >/dev/null
  "$python" -m howdah train examples/languages/sentences.tsv -o "$work/$build.languages" >/dev/null
  "$python" -m howdah predict "$work/$build.howdah" examples/tickets/test.jsonl --json --scores >"$work/$build.json"
done
"$python" -c "import howdah.kernels.count as kernel; assert '/portable/' in kernel.__file__"
for ending in howdah languages json; do
  cmp "$work/native.$ending" "$work/portable.$ending"
done
echo "The portable kernels give the same bytes."
