PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
LINKS := .links/crowdvoice

# Without cached bytecode, every start of Python compiles torch, DVC and Prefect anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup run docs test quick long faults lint links browser firefox servers bytecode models

setup: .venv/installed

# uv installs in seconds what takes pip minutes. pip takes torch, as its settings may name a CPU build.
.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --no-deps uv torch --constraint constraints.txt
	$(BIN)/uv pip install --quiet --python .venv --editable '.[dev]' --constraint constraints.txt
	touch $@

run: setup
	@$(BIN)/crowdvoice run

# The reference pages and params.yaml, from the code's help texts and docstrings.
docs: setup
	$(BIN)/python -m tests.docs.make_reference

# Each process has a core, so more threads would only spin.
test: setup
	$(MAKE) --jobs 4 lint browser servers bytecode models
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not long"

# The tests that are not marked slow.
quick: setup
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not slow"

# The tests that would take `make test` past ten minutes.
long: setup firefox
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup -m long

# Kills 20 runs at random moments. FAULT_SEED=N draws other moments.
faults: setup
	FAULT_KILLS=20 $(BIN)/pytest --numprocesses 2 --dist loadgroup tests/workspaces/test_faults.py

lint: setup links
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	cd .links && $(BIN)/mypy --config-file ../pyproject.toml --cache-dir ../.mypy_cache --package crowdvoice
	cd .links && $(BIN)/lint-imports ../pyproject.toml --no-cache

# A library is compiled on its first import. Here that takes the core that mypy leaves idle;
# in the tests, both processes would do it at once.
bytecode: .venv/compiled

.venv/compiled: .venv/installed
	-$(BIN)/pytest --collect-only >/dev/null
	PREFECT_HOME=.venv $(BIN)/python -c "import crowdvoice.flows.pipeline, \
		prefect.server.api.server, great_expectations, gensim, torch._dynamo"
	touch $@

# The floor on quality reads with the real models. Tests reach no hub, and skip without them.
models: setup
	-$(BIN)/crowdvoice fetch models

# The report's tests drive Chromium, and skip where there is none and it cannot be installed.
browser:
	@if ! command -v chromedriver >/dev/null && [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get -qq update && apt-get -qq install --no-install-recommends chromium chromium-driver >/dev/null; \
	fi

# `make long` runs them in Firefox too. Debian has no driver for it.
firefox: setup
	@if [ ! -d .venv/firefox ] && command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix $(CURDIR)/.venv/firefox --channel conda-forge firefox geckodriver; \
	fi

# The tests of databases and object stores start these on loopback, and skip without them.
servers: setup
	@if [ ! -d .venv/servers ] && command -v micromamba >/dev/null; then \
		micromamba create --quiet --yes --prefix $(CURDIR)/.venv/servers --channel conda-forge postgresql minio-server; \
	fi

# mypy and import-linter cannot follow package-dir, so they read the installed shape through links.
links:
	@rm -rf .links && mkdir -p $(LINKS)
	@ln -s $(addprefix ../../,$(wildcard crowdvoice/*) crawlers flows models tasks) $(LINKS)
