#!/usr/bin/env bash
# Builds the kernels with AddressSanitizer, and runs each fuzzer for SECONDS of processor time. Needs Linux and GCC.
# Usage, after `make test`: tools/fuzz.sh [SECONDS [FUZZER...]]
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-.venv/bin/python}
seconds=${1:-600}
fuzzers=("${@:2}")
[ ${#fuzzers[@]} -gt 0 ] || fuzzers=(tokenizer model_loader sequence_files csv_reader json_reader mail_reader wet_reader)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir "$work/source"
cp -r src setup.py pyproject.toml MANIFEST.in README.md LICENSE "$work/source"
CFLAGS="-fsanitize=address -fno-omit-frame-pointer" LDFLAGS=-fsanitize=address \
  "$python" -m pip install --quiet --no-deps --target "$work/site" "$work/source"

# Arrow throws C++ exceptions, so the sanitizer must find that library when it starts.
LD_PRELOAD="$(gcc -print-file-name=libasan.so) $(gcc -print-file-name=libstdc++.so.6)"
export LD_PRELOAD PYTHONMALLOC=malloc PYTHONPATH="$work/site" OPENBLAS_NUM_THREADS=1
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=2000
printf '%s\n' "${fuzzers[@]}" | xargs -P 3 -I {} "$python" -m tests.fuzz.fuzzers {} "$seconds"
