PYTHON ?= $(shell command -v python3.11 || echo python3)
PORT ?= 6800
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

# mysqlclient is built from source, so it is installed only where that can work.
MYSQL_HEADERS := $(shell command -v cc >/dev/null && for name in mysqlclient mariadb libmariadb; \
	do pkg-config --exists $$name 2>/dev/null && echo yes && break; done)

# Read from the environment in the recipe, so that no character in a path is special.
export SEEDS NODE

.PHONY: setup crawl demo scrapyd deploy test quick lint bench
.DEFAULT_GOAL := setup

setup: .venv/installed $(if $(MYSQL_HEADERS),.venv/installed-mysql)

.venv/installed: requirements.txt requirements-dev.txt requirements-scrapyd.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed: name it with make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(PIP) -c requirements.txt -r requirements-dev.txt -e ".[browser]"
	@$(BIN)/python -m compileall -q newscrawler
	@touch $@

.venv/installed-mysql: .venv/installed
	@$(PIP) -c requirements.txt mysqlclient && touch $@ || \
		echo "mysqlclient could not be built, so only SQLite will work: see docs/mysql.md."

crawl: setup
	@$(BIN)/scrapy crawl news $(if $(SEEDS),-a seeds="$$SEEDS")

demo: setup
	@$(BIN)/python -m demo

scrapyd: setup
	@$(BIN)/python -m deploy.local --port $(PORT)

# scrapyd-deploy would hand the node's password to a proxy in http_proxy.
deploy: setup
	@http_proxy= HTTP_PROXY= all_proxy= ALL_PROXY= $(BIN)/scrapyd-deploy $(if $(NODE),"$$NODE")

test: setup
	$(BIN)/pytest -n auto --dist worksteal

quick: setup
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed-peers: .venv/installed benchmarks/requirements.txt
	$(PIP) -c requirements.txt -r benchmarks/requirements.txt
	@touch $@

bench: setup .venv/installed-peers
	$(BIN)/python -m benchmarks $(BENCH)
