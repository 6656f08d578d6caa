"""Read news articles and list pages with no selectors. Imports neither Scrapy nor Twisted."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from newscrawler.core.models import Article, Link, Listing

if TYPE_CHECKING:
    from newscrawler.discovery import discover
    from newscrawler.extraction import extract_article

__version__ = "0.2.0"
__all__ = ["Article", "Link", "Listing", "discover", "extract_article"]

_HOMES = {"discover": "newscrawler.discovery", "extract_article": "newscrawler.extraction"}


def __getattr__(name: str) -> Any:
    # Loaded on first use: the crawl's main process and `export` never read a page.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
