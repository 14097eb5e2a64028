export PATH := $(CURDIR)/.tools/bin:$(HOME)/.local/bin:$(PATH)
# Without bytecode, every process would compile Django again.
unexport PYTHONDONTWRITEBYTECODE

# Many tests mostly wait, so four processes keep two cores busy.
PYTEST := pytest --numprocesses 4 --dist worksteal
LOWEST := .tools/lowest

.PHONY: run test test-quick test-service test-lowest bench check install

run: install
	@env uv run --no-sync manage.py serve $(ARGS)

test: install
	@env uv run --no-sync $(PYTEST) $(ARGS)

test-quick: install
	@env uv run --no-sync $(PYTEST) -m 'not slow' $(ARGS)

# The tests that use a database or Redis, on a PostgreSQL and a Redis that are started for them.
test-service: install
	@env uv run --no-sync python -m tests.support.services $(PYTEST) --second-pass $(ARGS)

# The tests again, with the oldest Python and the oldest version of each dependency that pyproject.toml allows.
test-lowest: install
	@env uv venv --quiet --clear --python 3.11 $(LOWEST)
	@env uv pip install --quiet --python $(LOWEST) --editable . --group dev
	@env uv pip install --quiet --python $(LOWEST) --upgrade --resolution lowest-direct --all-extras -r pyproject.toml
	@$(LOWEST)/bin/$(PYTEST) $(ARGS)

bench: install
	@env uv run --no-sync python -m bench.speed $(ARGS)

check: install
	@env uv run --no-sync ruff check
	@env uv run --no-sync ruff format --check
	@env uv run --no-sync mypy
	@env uv run --no-sync lint-imports
	@env DJANGO_SETTINGS_MODULE=tests.settings uv run --no-sync manage.py makemigrations --check --dry-run

install:
	@command -v uv >/dev/null || sh scripts/install-uv.sh
	@env uv sync --quiet
