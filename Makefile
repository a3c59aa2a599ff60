# The first Python that will do. If none will, python3 gets to say why.
PYTHONS := python3 python3.14 python3.13 python3.12 python3.11
PYTHON ?= $(shell for p in $(PYTHONS); do $$p deploy/check_python.py 2>/dev/null && echo $$p && exit; done; echo python3)
BIN := .venv/bin
SCRIPTS_AND_STYLES := static/js static/css
# Deno would otherwise ask its website for a newer version.
export DENO_NO_UPDATE_CHECK = 1

.PHONY: install run test format lint bench

run: install
	$(BIN)/python manage.py serve $(ARGS)

install: .venv/.installed

test: .venv/.installed-dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4 $(ARGS)

format: .venv/.installed-dev
	$(BIN)/ruff format
	$(BIN)/djangofmt templates
	$(BIN)/deno fmt $(SCRIPTS_AND_STYLES)

# The checks load the settings, which must not touch a real data folder.
lint: export DEERFLOW_DATA_DIR = $(CURDIR)/.venv/lint-data
lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/djangofmt check templates
	$(BIN)/djangofmt --check templates
	$(BIN)/deno lint static/js
	$(BIN)/deno fmt --check $(SCRIPTS_AND_STYLES)
	$(BIN)/python .ci/check_assets.py
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

bench: .venv/.installed-dev
	$(BIN)/python -m tests.benchmarks.server $(ARGS)

$(BIN)/python:
	@$(PYTHON) deploy/check_python.py
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.installed: requirements.txt | $(BIN)/python
	@$(BIN)/python deploy/check_python.py
	$(BIN)/python -m pip install --quiet --prefer-binary -r requirements.txt
	touch $@

.venv/.installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	@$(BIN)/python deploy/check_python.py
	$(BIN)/python -m pip install --quiet --prefer-binary -e '.[dev]'
	touch $@ .venv/.installed
