PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.installed

.PHONY: build check test lint bench wheel setup

build: $(READY)
	$(BIN)/mdsc build

check: $(READY)
	$(BIN)/mdsc check --strict

test: $(READY)
	$(BIN)/pytest -n auto

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# ROWS picks benchmarks by name: make bench ROWS="prose loop"
bench: $(READY)
	$(BIN)/python -m benchmarks $(ROWS)

wheel: $(READY)
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir build .

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
