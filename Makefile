PYTHON ?= python3
BIN := .venv/bin
PLATFORMS := test-arm test-windows test-lowest test-newest

.PHONY: demo test lint wheel $(PLATFORMS)

demo: .venv/installed
	$(BIN)/wordfield demo

test: .venv/installed-dev
	$(BIN)/pytest -ra

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheel: .venv/installed-dev
	.ci/wheel $(BIN)/python

$(PLATFORMS): test-%: .envs/uv/bin/uv
	$(WITHIN) .ci/platform $* $(TESTS)

.envs/uv/bin/uv:
	$(PYTHON) -m venv .envs/uv
	.envs/uv/bin/pip install --quiet "uv==0.14.*"

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
