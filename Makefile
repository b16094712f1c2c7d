# Every target installs what it needs: cpgkit into .venv/, and the servers into .galaxy/.
PYTHON ?= python3
PORT ?= 8080

BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --compile-bytecode
LOCK := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate
DEV := .venv/installed
SERVERS := .galaxy/server/installed .galaxy/jobs/installed

.PHONY: help demo test test-python test-galaxy test-release galaxy benchmark test-data lock
.NOTPARALLEL:

help:  ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1: /p' Makefile

demo: $(DEV)  ## from a FASTA file to a methylation call, in demo/
	$(BIN)/cpgkit kde test-data/mosaic.fa.gz -B --classes --out-dir demo
	@echo "The figures are demo/KDE.pdf and demo/outliers_hist.pdf. The call is in demo/methylation.tsv."

test: test-python test-galaxy  ## both of the next two

test-python: $(DEV)  ## ruff, mypy and pytest
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy harness --exclude server_modules
	$(BIN)/pytest

test-galaxy: $(SERVERS)  ## planemo lint and test, the workflows and the browser, in a real Galaxy
	$(BIN)/pytest --verbose --tb=short --maxfail=15 tests/galaxy/checkout/test_*.py

test-release: $(SERVERS)  ## publish to a local Tool Shed, install from it, and test; also Pulsar and the wheel
	$(BIN)/pytest --verbose --tb=short --maxfail=15 tests/galaxy/release/test_*.py

galaxy: $(SERVERS)  ## run a Galaxy with the tools until Ctrl-C
	$(BIN)/python -m harness.serve --port $(PORT)

benchmark: $(DEV) $(if $(findstring --galaxy,$(ARGS)),$(SERVERS))  ## time the tools against their peers; ARGS=--help for more
	$(BIN)/python -m benchmarks $(ARGS)

test-data: $(DEV)  ## write test-data/ again from its seeds
	$(BIN)/python -m simulate

lock: | $(BIN)/uv  ## carry the pins of tools/macros.xml to the lock files and the conda environment
	$(BIN)/python -m harness.pins conda > tool_dependencies/environment.yml
	$(BIN)/python -m harness.pins fonts
	$(BIN)/python -m harness.pins pip | $(LOCK) - pyproject.toml --group dev requirements/dev.in -o requirements/dev.txt
	$(LOCK) requirements/galaxy.in -o requirements/galaxy.txt
	$(LOCK) requirements/deeptools.in -o requirements/deeptools.txt

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint requirements/dev.txt uv

$(DEV): requirements/dev.txt pyproject.toml | $(BIN)/uv
	$(INSTALL) --python .venv --requirement requirements/dev.txt --editable .
	@touch $@

.galaxy/server/installed: requirements/galaxy.txt | $(DEV)
	@echo "Installing Galaxy into .galaxy/server (1.5 GB)"
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(@D)
	$(INSTALL) --python $(@D) --requirement $<
	@touch $@

.galaxy/jobs/installed: tools/macros.xml requirements/dev.txt | $(DEV)
	$(BIN)/uv venv --quiet --allow-existing --python $(BIN)/python $(@D)
	$(BIN)/python -m harness.pins pip | $(INSTALL) --python $(@D) --exact --requirement - --constraint requirements/dev.txt
	@touch $@
