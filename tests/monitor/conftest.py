import pytest

from tests.support import browser
from tests.support.archive import connected
from tests.support.monitor import monitoring


@pytest.fixture
def served(any_crawler):
    """A connection that may write, and a monitor on the same archive."""
    with connected(any_crawler) as connection, monitoring(any_crawler) as monitor:
        yield connection, monitor


@pytest.fixture
def chromium(needs, tmp_path):
    needs(browser.whats_missing())
    with browser.opened(tmp_path / "profile") as opened:
        opened.emulate()
        yield opened
