"""The request for a page, a feed or a sitemap."""

from typing import Any
from urllib.parse import urljoin

from scrapy import Request
from w3lib.url import safe_url_string

from newscrawler.core.urls import host_of
from newscrawler.errors import Failed

# The sitemap protocol's limit. Any list may turn out to be a sitemap.
MAX_LIST_BYTES = 50 * 2**20


def page_request(url: str, referrer: str | None, max_bytes: int, **options: Any) -> Request:
    """Raises `Failed` for a URL that cannot be sent."""
    meta = {"expects_text": True, "download_maxsize": max_bytes}
    try:
        request = Request(url, meta=meta | options.pop("meta", {}), **options)
    except ValueError:
        raise Failed("not a valid URL") from None
    if referrer:
        # As browsers do: a feed's address may hold its reader's key, and is no other host's to see.
        is_elsewhere = host_of(referrer) != host_of(url)
        shown = urljoin(referrer, "/") if is_elsewhere else referrer
        request.headers["Referer"] = safe_url_string(shown)
    return request
