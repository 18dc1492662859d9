# Each target installs what it needs. For another Python, name it and a folder of its own:
#     make test PYTHON=python3.13 VENV=.venv-3.13
VENV ?= .venv
BIN := $(VENV)/bin
PYTHON ?= $(firstword $(wildcard $(BIN)/python) python3)
PORT ?= 8000

# uv does the installing. Where it cannot: make demo INSTALL='.venv/bin/pip install'
INSTALL ?= $(BIN)/python scripts/install.py
PYTEST := $(BIN)/pytest -q
# A file's tests stay with one worker, since they share fixtures and some run in order.
ON_ALL_CORES := -n auto --dist loadfile

# uv compiles no bytecode, which takes longer than the demo. Python has to keep what it compiles.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo lab site lint install same-python mathjax reveal
.PHONY: test test-quick test-slow test-wheel test-wasm test-colab test-lite test-torch
.PHONY: test-hub test-gradescope test-windows

# Using the course.

demo: $(VENV)/.with-wasm
	$(BIN)/losslab demo

lab: $(VENV)/.with-wasm
	$(BIN)/losslab lab $(WEEK)

site: $(VENV)/.with-site
	$(BIN)/losslab site site
	$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory site

# Checking a change.

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-quick: install
	$(PYTEST) $(ON_ALL_CORES) -m "not slow" @tests/quick.txt

test: install
	$(BIN)/losslab build --check
	$(PYTEST) $(ON_ALL_CORES) -m "not slow" --nbval-lax --nbval-current-env tests solutions \
		--ignore solutions/pytorch

# Further tests, which .ci/run also runs.

# What `test` tries on one week or a few cases, on all the others.
test-slow: install
	$(PYTEST) $(ON_ALL_CORES) -m slow

test-wheel: install
	$(PYTEST) tests/wheel

test-wasm: install
	$(PYTEST) $(ON_ALL_CORES) tests/back_ends

test-colab: install .venv-colab/.installed
	LOSSLAB_KERNEL_PYTHON=$(CURDIR)/.venv-colab/bin/python \
		$(PYTEST) -n auto tests/release/test_runs_alone.py -k widgets_live

test-lite: install
	$(PYTEST) -x -n 2 --dist loadfile tests/lite

test-torch: .venv-torch/.installed
	.venv-torch/bin/losslab build pytorch --check
	.venv-torch/bin/pytest -q --nbval-lax --nbval-current-env tests/with_torch solutions/pytorch
	.venv-torch/bin/pytest -q -k pytorch tests/course/test_samples.py tests/course/test_mutants.py

# As root: it makes and removes Unix accounts.
test-hub: install
	$(PYTEST) -x tests/hub

# As root, with debootstrap.
test-gradescope: install .debian/.installed
	LOSSLAB_DEBIAN=$(CURDIR)/.debian $(PYTEST) tests/as_root

# Under Wine, and not in CI. scripts/wine/python says what it needs.
test-windows: install
	PATH="$(abspath $(BIN)):$$PATH" scripts/wine/python -m pytest -q tests/portable \
		tests/student/test_student_side.py tests/student/test_quiz.py tests/student/test_values.py
	PATH="$(abspath $(BIN)):$$PATH" scripts/wine/python -m autograder demo "C:/demo-$$$$"

# Environments.

install: $(VENV)/.with-test

# The kit with one of its extras.
$(VENV)/.with-%: pyproject.toml constraints.txt | $(BIN)/uv same-python
	$(INSTALL) --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@

$(BIN)/uv: | same-python
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt uv

same-python:
	@test ! -e $(BIN)/python || test "$$($(BIN)/python -V)" = "$$($(PYTHON) -V)" || \
		{ echo "$(VENV) has another Python. Delete it, or name a new folder with VENV=."; exit 1; }

# By pip, whose settings may choose among the builds of torch.
.venv-torch/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-torch
	.venv-torch/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[test-torch]'
	touch $@

.venv-colab/.installed: constraints-colab.txt | $(BIN)/uv
	$(PYTHON) -m venv --clear --without-pip .venv-colab
	$(BIN)/python scripts/install.py --quiet --python .venv-colab --requirement constraints-colab.txt
	touch $@

.debian/.installed:
	rm -rf .debian
	debootstrap --variant=minbase bookworm .debian >/dev/null
	touch $@

# The copy of MathJax's parser is committed, so only a change of its version needs Node.js.
mathjax:
	cd scripts/mathjax && npm install --no-package-lock && npm run build && rm -r node_modules

# So is reveal.js, as its makers built it.
reveal:
	cd scripts/reveal && npm install --no-package-lock && npm run build && rm -r node_modules
