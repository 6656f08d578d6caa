import gc
import os
import sys
import tempfile

import pytest
from hypothesis import HealthCheck, settings

from tests.support import clock, mysql, sites
from tests.support.receivers import receiver as receiver
from tests.support.runner import ROOT, Runner
from tests.support.warm import WarmRunner

# The same examples in every run, however long a busy machine takes over them.
settings.register_profile(
    "steady",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("steady")


def pytest_configure():
    # Where a machine has turned this off, every worker, command and egg compiles all its code anew.
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    # Playwright's driver is started for each crawl that renders.
    os.environ.setdefault("NODE_COMPILE_CACHE", str(ROOT / "build/node"))
    # As it comes, the collector goes through all the modules and tests again and again.
    gc.set_threshold(50_000, 10, 100)


def pytest_sessionfinish():
    """Or pytest's last collections would take seconds."""
    gc.freeze()


def pytest_xdist_auto_num_workers(config):
    """More than the cores, since the slowest tests mostly wait for a server."""
    spare = 1 if config.option.markexpr == "not slow" else 3
    return min((os.cpu_count() or 1) + spare, 12)


def pytest_itemcollected(item):
    """Whatever starts a program, a database server among them, is slow without saying so."""
    values = item.callspec.params if hasattr(item, "callspec") else {}
    starts = {"mysql_server", "needs"}.intersection(item.fixturenames)
    if starts or values.get("any_crawler") == "mysql" or item.get_closest_marker("process"):
        item.add_marker("slow")


@pytest.fixture(autouse=True)
def _same_start():
    sites.start_over()
    yield
    clock.reset()


@pytest.fixture
def short_lists(monkeypatch):
    """Six stories to a page and not twenty, so that 31 are more than a first visit takes."""
    monkeypatch.setattr("tests.support.sites.PER_PAGE", 6)
    monkeypatch.setattr("newscrawler.frontier.sitemaps.ENTRIES_PER_PAGE", 6)


@pytest.fixture
def needs():
    """Skip a test for want of a program, unless the run allows no skips."""
    return _needs


def _needs(missing):
    if missing and os.environ.get("TEST_NO_SKIPS"):
        pytest.fail(missing)
    if missing:
        pytest.skip(missing)


@pytest.fixture(scope="session")
def mysql_server():
    _needs(mysql.whats_missing())
    # Not under pytest's own folder: the path of a socket has to be short.
    with tempfile.TemporaryDirectory() as folder:
        server = mysql.Server(folder, is_unsynced=True)
        yield server
        server.kill()


@pytest.fixture
def new_runner(request):
    return Runner if request.node.get_closest_marker("process") else WarmRunner


@pytest.fixture
def crawler(new_runner, tmp_path):
    return new_runner(tmp_path)


@pytest.fixture
def mysql_crawler(new_runner, tmp_path, mysql_server):
    return new_runner(tmp_path, mysql_server.new_database())


@pytest.fixture(params=["sqlite", "mysql"])
def any_crawler(request):
    """A runner on each of the two databases in turn."""
    return request.getfixturevalue("mysql_crawler" if request.param == "mysql" else "crawler")
