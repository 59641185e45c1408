PYTHON ?= python3

.PHONY: run test lint

run: .venv/installed
	.venv/bin/kpe app

test: .venv/installed-dev
	.venv/bin/pytest --numprocesses 2 --dist loadgroup

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports --no-logo
	.venv/bin/mypy

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -r requirements.txt
	.venv/bin/pip install --no-deps -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	.venv/bin/pip install -r requirements-dev.txt
	touch $@
