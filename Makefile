PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test lint bench

run: install
	$(BIN)/python manage.py serve $(ARGS)

install: .venv/.installed

test: .venv/.installed-dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

# The checks load the settings, which must not touch a real data folder.
lint: export DEERFLOW_DATA_DIR = $(CURDIR)/.venv/lint-data
lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

bench: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks.server $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/.installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[dev]'
	touch $@ .venv/.installed
