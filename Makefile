# The first Python for which every dependency has wheels. On a newer one, pip compiles two of them, which needs Rust.
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))
PYTHONS := python3 python3.14 python3.13 python3.12 python3.11
PYTHON ?= $(or $(shell for p in $(PYTHONS); do $$p -c '$(SUPPORTED)' 2>/dev/null && echo $$p && break; done),python3)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint requirements.lock
# An editable install gets no bytecode, and under PYTHONDONTWRITEBYTECODE every run would compile the source again.
COMPILE := $(BIN)/python -m compileall -q server

# `make tools` installs these from conda-forge. Without it, the tests take the programs from PATH.
TOOLS := nvim code-server go actionlint gh
nvim_VERSION := 0.12
code-server_VERSION := 4.114
nodejs_VERSION := 22
space := $() $()
WITH_TOOLS := PATH="$(subst $(space),:,$(TOOLS:%=$$PWD/.tools/%/bin)):$$PATH"

APT := $(if $(filter 0,$(shell id -u)),,sudo) env DEBIAN_FRONTEND=noninteractive apt-get

VSCODE := clients/vscode
NPM := $(WITH_TOOLS) npm --prefix $(VSCODE)
AGENTS := tests/real_agents
WITH_NODE := PATH="$$PWD/.tools/nodejs/bin:$$PATH"

.PHONY: chromium demo test lint vsix test-editors test-toolchains test-agents tools bench

demo: .venv/.runtime
	$(BIN)/hive-lsp check --all --exit-zero memories-example

# One process more than there are cores, because many tests wait for a program.
test: lint
	$(BIN)/pytest -q -n $$(($$(getconf _NPROCESSORS_ONLN) + 1)) --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/hive-lsp check --all --strict server

# The extension carries the server's wheel, and installs it with the locked versions of its dependencies.
vsix: $(VSCODE)/node_modules/.package-lock.json | $(BIN)/python
	rm -rf $(VSCODE)/dist/server
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir $(VSCODE)/dist/server .
	cp requirements.lock $(VSCODE)/dist/server/
	$(NPM) run --silent package

test-editors: .venv/.editors vsix chromium
	$(NPM) run --silent lint
	$(WITH_TOOLS) $(BIN)/pytest -q tests/editors

# Debian's build, unless there is one on PATH.
chromium:
	command -v chromium >/dev/null || { $(APT) update -qq && $(APT) install -y -qq --no-install-recommends chromium fonts-dejavu-core; }

test-toolchains: .venv/.dev
	$(WITH_TOOLS) $(BIN)/pytest -q tests/toolchains

test-agents: .venv/.dev $(AGENTS)/programs/node_modules/.package-lock.json
	$(WITH_NODE) $(AGENTS)/isolated $(BIN)/pytest -q -n auto $(AGENTS) $(ARGS)

bench: .venv/.runtime .tools/peers/.installed
	PATH="$$PWD/.tools/peers/bin:$$PATH" $(BIN)/python -m benchmarks.speed $(ARGS)

.tools/peers/.installed:
	$(PYTHON) -m venv .tools/peers
	.tools/peers/bin/python -m pip install --quiet --disable-pip-version-check ast-grep-cli semgrep
	touch $@

tools: $(TOOLS:%=.tools/%/.installed)

.tools/%/.installed:
	micromamba create --yes --quiet --prefix "$$PWD/.tools/$*" --channel conda-forge $*$(addprefix =,$($*_VERSION))
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.runtime: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable .
	$(COMPILE)
	touch $@

.venv/.dev: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) --editable '.[dev,mcp,semantic]'
	$(COMPILE)
	touch $@ .venv/.runtime

.venv/.editors: .venv/.dev
	$(INSTALL) --editable '.[test-editors]'
	touch $@

$(VSCODE)/node_modules/.package-lock.json: $(VSCODE)/package-lock.json
	$(NPM) ci --ignore-scripts --no-audit --no-fund

$(AGENTS)/programs/node_modules/.package-lock.json: $(AGENTS)/programs/package-lock.json .tools/nodejs/.installed
	$(WITH_NODE) npm --prefix $(AGENTS)/programs ci --ignore-scripts --no-audit --no-fund
