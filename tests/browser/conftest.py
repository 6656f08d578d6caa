import pytest

from tests.support import apps


@pytest.fixture
def browser(needs):
    """The crawl starts its own, in a network namespace with no way out."""
    needs(apps.whats_missing())
