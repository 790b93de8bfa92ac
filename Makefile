PYTHON ?= python3
BIN := .venv/bin
export ORT_DISABLE_TELEMETRY := 1
export OPENBLAS_NUM_THREADS := 1
export PARAPH_MACHINES ?= $(HOME)/.cache/paraph-machines

.PHONY: install demo test lint check-packages

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/paraph demo

test: install
	$(BIN)/pytest --numprocesses auto

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Installs a wheel, and the last commit, into fresh environments.
check-packages: install
	$(BIN)/pytest tests/deploy/check_packages.py

# check-installer, check-camera, check-arm64 and check-boot work on scratch Debian systems, as root, and take minutes.
# They need: apt-get install mmdebstrap qemu-system-x86 iproute2 e2fsprogs dosfstools mtools
check-%: install
	$(BIN)/pytest -rP --show-capture=stdout tests/machines/check_$*.py
