PYTHON ?= python3
BIN := .venv/bin
# PyTorch is for a GPU, and for `adapt`. To have it without a GPU, give EXTRAS=torch when .venv is first made.
EXTRAS ?= $(if $(shell command -v nvidia-smi),torch)
# Python compiles what it imports, which is a small part of what is installed.
INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable

.PHONY: install demo test check check-wheel reproduce

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) ".$(if $(EXTRAS),[$(EXTRAS)])"
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) ".[dev]"
	touch $@

demo: install
	$(BIN)/diachrony demo

# Threads that spin while they wait would take the core of the other process. Files run in their own order, since the
# slowest have few tests and would come last.
test: .venv/installed-dev
	OMP_WAIT_POLICY=passive $(BIN)/python -m pytest -q --numprocesses 2 --dist loadfile --no-loadscope-reorder

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The package as a user gets it: built, installed afresh without PyTorch, and run outside this folder.
check-wheel:
	scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && $(PYTHON) -m venv "$$scratch/venv" && \
	"$$scratch/venv/bin/python" -m pip install --quiet --no-compile --constraint constraints.txt . && \
	cd "$$scratch" && venv/bin/python "$(CURDIR)/tests/installed.py"

# make reproduce RSC="the/corpus/files"
reproduce: install
	$(BIN)/python examples/royal_society.py "$(RSC)" royal-society
