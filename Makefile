# Every target does its own set-up, which takes a moment when nothing is missing.

# scripts/setup puts uv here on a machine that has none.
export PATH := $(PATH):$(CURDIR)/.tools/uv/bin

.PHONY: demo test lint bench setup

# make demo [MODEL=ollama/NAME] [BASE_URL=URL]
demo: setup
	.venv/bin/ledger demo $(if $(MODEL),--model '$(MODEL)') $(if $(BASE_URL),--base-url '$(BASE_URL)')

test: lint .tools/real-models-ready
	@scripts/setup --for-tests
	.venv/bin/pytest -n 2 --ignore tests/real_model
	.venv/bin/pytest tests/real_model

lint: setup
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

bench: setup
	.venv/bin/python -m benchmarks.harness
	.venv/bin/python -m benchmarks.ledger
	.venv/bin/python -m benchmarks.appends
	.venv/bin/python -m benchmarks.service
	.venv/bin/python -m benchmarks.proxy
	.venv/bin/python -m benchmarks.reliability

setup:
	@scripts/setup

.tools/real-models-ready: $(addprefix tests/real_model/,Modelfile install.py llamacpp.py ollama.py) | setup
	uv run --no-sync --with 'py-rattler==0.30.*' --with 'huggingface-hub==2.*' \
		python -m tests.real_model.install
	touch $@
