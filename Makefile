PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
CLIENTS := .venv/clients/.installed

.PHONY: setup demo test lint

setup: $(INSTALLED) $(CLIENTS)

$(INSTALLED): pyproject.toml setup.py $(shell find csrc -type f)
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[dev]"
	touch $@

# SGLang pins an old `openai`, so the tests get today's clients in an environment of their own.
$(CLIENTS): tests/server/clients/requirements.txt | $(INSTALLED)
	$(PYTHON) -m venv .venv/clients
	.venv/clients/bin/pip install --requirement $<
	touch $@

demo: $(INSTALLED)
	$(BIN)/legalrag demo

test: setup
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
