PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
KERNELS := $(wildcard $(addprefix src/howdah/kernels/,*.pyx *.pxd *.h))
BENCHMARKS ?= comparison speed everyday width filtering scale accuracy fields meaning unlabelled labelling weekly serving wikipedia spark

.PHONY: install demo test lint packages benchmark

install: $(VENV)/.howdah

demo: install
	$(BIN)/howdah train examples/tickets/train.jsonl -o tickets.howdah
	$(BIN)/howdah test tickets.howdah examples/tickets/test.jsonl
	$(BIN)/howdah predict tickets.howdah --text "I was charged twice" --text "Where is my parcel?"

test: $(VENV)/.extra-test
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(PYTEST_FLAGS)

lint: $(VENV)/.extra-test $(VENV)/.extra-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/lint-imports --no-cache --no-logo

packages: install
	PYTHON=$(BIN)/python tools/check_packages.sh
	PYTHON=$(BIN)/python tools/platforms/check_portable.sh

benchmark: $(VENV)/.extra-benchmark
ifdef AGAINST
	$(BIN)/python -m benchmarks.against $(AGAINST)
else
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done
endif

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Howdah needs Python 3.11 or later.")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.howdah: pyproject.toml setup.py constraints.txt $(KERNELS) | $(BIN)/python
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q src
	touch $@

# An extra's packages are installed by name, which spares compiling the kernels again.
$(VENV)/.extra-%: $(VENV)/.howdah
	$(BIN)/python tools/extra.py $* > $@.txt
	$(INSTALL) --requirement $@.txt
	touch $@
