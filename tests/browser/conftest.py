import pytest

from tests.support import apps


@pytest.fixture
def browser(needs):
    """The crawl starts its own, in a network namespace with no way out."""
    needs(apps.whats_missing())


@pytest.fixture
def one_tab(crawler):
    """A site's stories take turns in one tab. A new tab costs several times what a page does."""
    crawler.settings["CONCURRENT_REQUESTS_PER_DOMAIN"] = 1
