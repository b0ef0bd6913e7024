PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo play test lint clean

demo: $(VENV)/.installed
	$(BIN)/demining plan --out demo

play: $(VENV)/.installed
	$(BIN)/clue-game

test: $(VENV)/.installed
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/.linters
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@

$(VENV)/.linters: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[lint]"
	touch $@

clean:
	rm -rf $(VENV) build demo *.egg-info
