# What check_windows.sh and check_arm.sh share. Each sets `work`, and defines `foreign_python`.
# Both take `short` for the main jobs alone, or else pytest's arguments. They need Python 3.11 and micromamba.
native_python=$(realpath -s "${PYTHON:-.venv/bin/python}")
arguments=("$@")
mkdir -p "$work"

# Usage: fetch_python CONDA_PLATFORM
fetch_python() {
  [ -d "$work/python/conda-meta" ] ||
    micromamba create --quiet --yes --prefix "$work/python" --platform "$1" --channel conda-forge python=3.11
}

# Usage: build_wheel PLATFORM EXTENSION_SUFFIX COMPILER, with the settings of build_ext on standard input
build_wheel() {
  cat <(echo "[build_ext]") - >"$work/setup.cfg"
  "$native_python" -m venv "$work/builder"
  "$work/builder/bin/pip" install --quiet --upgrade setuptools Cython
  rm -rf "$work/dist" "$work/source/src"
  mkdir -p "$work/source"
  tar -c --exclude '*.so' --exclude __pycache__ src setup.py pyproject.toml README.md LICENSE | tar -x -C "$work/source"
  _PYTHON_HOST_PLATFORM=$1 SETUPTOOLS_EXT_SUFFIX=$2 CC=$3 LDSHARED="$3 -shared" DIST_EXTRA_CONFIG=$work/setup.cfg \
    "$work/builder/bin/pip" wheel --quiet --no-deps --no-build-isolation --wheel-dir "$work/dist" "$work/source"
}

# Usage: install_wheel SITE_PACKAGES PIP_ARGUMENT...
install_wheel() {
  local wheel=("$work"/dist/*.whl) extras=encoder,excel for_tests=(hypothesis openpyxl pytest safetensors)
  if [ "${arguments[*]}" != short ]; then
    extras+=,serve,sklearn,wet
    for_tests+=(datasets mwparserfromhell onnx pandas polars pytest-xdist warcio)
  fi
  "$native_python" -m pip install --quiet --upgrade --only-binary :all: --no-warn-conflicts --constraint constraints.txt \
    --target "$@" "${wheel[0]}[$extras]" "${for_tests[@]}"
}

check() {
  "$native_python" -m tools.platforms.sums >"$work/native.txt"
  foreign_python -m tools.platforms.sums | diff --strip-trailing-cr "$work/native.txt" -
  echo "The sums are those of this machine."
  if [ "${arguments[*]}" = short ]; then
    arguments=(tests/test_platforms.py tests/storage/test_saved_models.py --no-skips)
  fi
  # These need Java, a browser, a Unix shell or the linters.
  local left_out=(--ignore=tests/{spark,labelling/test_page.py,test_docs.py,test_layers.py})
  # The tests take their own files to be UTF-8. The commands that they start get the system's encoding.
  foreign_python -X utf8 -m pytest -q -p no:cacheprovider "${left_out[@]}" "${arguments[@]}"
}
