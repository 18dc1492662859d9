PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-colab test-gradescope test-hub test-lite test-torch test-wasm test-windows lab lint install

demo: install
	$(BIN)/losslab demo

test: install
	$(BIN)/losslab build --check
	$(BIN)/pytest -q -n auto --dist loadscope --nbval-lax --nbval-current-env tests solutions \
		--ignore solutions/pytorch

# Under Wine. scripts/wine/python says what it needs.
test-windows: install
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/wine/python -m pytest -q tests/portable \
		tests/student/test_student_side.py tests/student/test_quiz.py tests/student/test_values.py
	PATH="$(CURDIR)/$(BIN):$$PATH" scripts/wine/python -m autograder demo "C:/demo-$$$$"

test-colab: install .venv-colab/.installed
	LOSSLAB_KERNEL_PYTHON=$(CURDIR)/.venv-colab/bin/python \
		$(BIN)/pytest -q -n auto tests/release/test_runs_alone.py -k widgets_live

# As root: it makes and removes Unix accounts.
test-hub: install
	$(BIN)/pytest -q -x tests/hub

test-lite: install
	$(BIN)/pytest -q -x -n 2 --dist loadscope tests/lite

test-torch: .venv-torch/.installed
	.venv-torch/bin/losslab build pytorch --check
	.venv-torch/bin/pytest -q --nbval-lax --nbval-current-env tests/with_torch solutions/pytorch
	.venv-torch/bin/pytest -q -k pytorch tests/course/test_samples.py tests/course/test_mutants.py

# As root, with debootstrap.
test-gradescope: install .debian/.installed
	LOSSLAB_DEBIAN=$(CURDIR)/.debian $(BIN)/pytest -q tests/as_root

.debian/.installed:
	rm -rf .debian
	debootstrap --variant=minbase bookworm .debian >/dev/null
	touch $@

test-wasm: install
	$(BIN)/pytest -q -n auto --dist loadfile tests/back_ends

lab: install
	$(BIN)/losslab lab $(WEEK)

PORT ?= 8000
.PHONY: site
site: install
	$(BIN)/losslab site site
	$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory site

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[test]'
	touch $@

.venv-torch/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-torch
	.venv-torch/bin/python -m pip install --quiet --constraint constraints.txt --editable '.[test-torch]'
	touch $@

.venv-colab/.installed: constraints-colab.txt
	$(PYTHON) -m venv --clear .venv-colab
	.venv-colab/bin/python -m pip install --quiet --requirement constraints-colab.txt
	touch $@

# The copy of MathJax's parser is committed, so only a change of its version needs Node.js.
.PHONY: mathjax
mathjax:
	cd scripts/mathjax && npm install --no-package-lock && npm run build && rm -r node_modules

# So is reveal.js, as its makers built it.
.PHONY: reveal
reveal:
	cd scripts/reveal && npm install --no-package-lock && npm run build && rm -r node_modules
