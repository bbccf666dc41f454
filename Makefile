PYTHON ?= python3
BIN := .venv/bin

.PHONY: install demo test check reproduce

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/diachrony demo

test: install
	$(BIN)/python -m pytest -q

check: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# make reproduce RSC="path/to/the/corpus/files"
reproduce: install
	$(BIN)/python examples/royal_society.py "$(RSC)" royal-society
