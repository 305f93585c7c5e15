#!/usr/bin/env bash
# Builds the kernels in the forms that other processors get, and checks that they make the same model and answers.
set -euo pipefail
cd "$(dirname "$0")/../.."
python=$(realpath -s "${PYTHON:-.venv/bin/python}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for build in PORTABLE NO_AVX512; do
  mkdir "$work/$build.source"
  cp -r src setup.py pyproject.toml README.md LICENSE "$work/$build.source"
  find "$work/$build.source" -name '*.so' -delete
  CFLAGS=-DHOWDAH_$build "$python" -m pip install --quiet --no-deps --target "$work/$build" "$work/$build.source" &
done
wait

for build in native PORTABLE NO_AVX512; do
  export PYTHONPATH=$work/$build
  [ $build = native ] || "$python" -c "import howdah.kernels.count as kernel; assert '/$build/' in kernel.__file__"
  "$python" -m howdah train examples/tickets/train.jsonl --refine -o "$work/$build.howdah" >/dev/null
  "$python" -m howdah train examples/languages/sentences.tsv -o "$work/$build.languages" >/dev/null
  "$python" -m howdah predict "$work/$build.howdah" examples/tickets/test.jsonl --json --scores >"$work/$build.json"
  for ending in howdah languages json; do
    cmp "$work/native.$ending" "$work/$build.$ending"
  done
done
echo "The kernels for other processors give the same bytes."
