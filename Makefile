PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint pins.txt
PYTEST_ARGS ?= --numprocesses auto --maxprocesses 4 --dist worksteal
LOWEST ?= build/lowest

.PHONY: run test test-lowest lint bench viz

# The demo, or your own job: make run PARAMS=corpus=docs/,triples=kb.tsv,workdir=work
run: .venv/installed
	$(BIN)/kedro run $(if $(PARAMS),--params "$(PARAMS)")

# Each of pytest's processes gets one thread, or they fight over the cores.
test: .venv/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest $(PYTEST_ARGS)

# The tests under the floor of each range in pyproject.toml, in an environment of their own.
test-lowest:
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --upgrade \
		--extra all --output-file $(LOWEST)/floors.txt pyproject.toml
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/floors.txt \
		--editable ".[dev]"
	OMP_NUM_THREADS=1 $(LOWEST)/bin/pytest $(PYTEST_ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed

viz: .venv/installed-viz
	$(BIN)/kedro viz run $(if $(PARAMS),--params "$(PARAMS)")

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml pins.txt | $(BIN)/python
	@echo "Installing factmill into .venv, which takes a few minutes the first time."
	$(INSTALL) --editable .
	@touch $@

.venv/installed-%: pyproject.toml pins.txt | $(BIN)/python
	$(INSTALL) --editable ".[$*]"
	@touch $@ .venv/installed
