PYTHON ?= python3

.PHONY: run quick test lint

run: .venv/installed
	.venv/bin/kpe app

quick: .venv/installed-dev
	.venv/bin/pytest --numprocesses 2 --quick -m "not slow" --ignore tests/browser -rfE

# Three processes keep two cores busy, since one that drives a browser often waits.
test: .venv/installed-dev
	.venv/bin/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/lint-imports --no-logo
	.venv/bin/mypy
	npx --yes oxlint@1.100.0 kpe_core/web

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -r requirements.txt
	.venv/bin/pip install --no-deps -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	.venv/bin/pip install -r requirements-dev.txt
	touch $@
