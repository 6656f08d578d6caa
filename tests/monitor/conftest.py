import pytest

from tests.support.archive import connected
from tests.support.monitor import monitoring


@pytest.fixture
def served(any_crawler):
    """A connection that may write, and a monitor on the same archive."""
    with connected(any_crawler) as connection, monitoring(any_crawler) as monitor:
        yield connection, monitor
