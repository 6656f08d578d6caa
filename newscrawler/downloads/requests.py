"""The request for a page, a feed, a sitemap or a style sheet."""

import re
from functools import lru_cache
from typing import Any
from urllib.parse import urljoin

from scrapy import Request
from scrapy.http.request import NO_CALLBACK
from scrapy.settings import BaseSettings
from w3lib.url import safe_url_string

from newscrawler.core.entries import MAX_LIST_BYTES
from newscrawler.core.urls import host_of
from newscrawler.core.validators import conditions
from newscrawler.errors import Failed
from newscrawler.storage.memories import Source

_LOOKS_LARGE = re.compile(r"sitemap|\.xml\.gz", re.IGNORECASE)


def page_request(url: str, referrer: str | None, max_bytes: int, **options: Any) -> Request:
    """Raises `Failed` for a URL that cannot be sent."""
    meta = {"expects_text": True, "download_maxsize": max_bytes, "referrer": referrer}
    try:
        request = Request(url, meta=meta | options.pop("meta", {}), **options)
    except ValueError:
        raise Failed("not a valid URL") from None
    if referrer:
        request.headers["Referer"] = referer_for(url, referrer)
    return request


def referer_for(url: str, referrer: str) -> str:
    """As browsers do: a feed's address may hold its reader's key, and is no other host's to see."""
    is_downgrade = referrer.startswith("https:") and url.startswith("http:")
    is_elsewhere = is_downgrade or host_of(referrer) != host_of(url)
    return _shown(referrer, is_elsewhere)


@lru_cache(maxsize=256)
def _shown(referrer: str, only_origin: bool) -> str:
    return safe_url_string(urljoin(referrer, "/") if only_origin else referrer)


def list_options(url: str, unless: Source | None, timeout: float) -> dict[str, Any]:
    """For `page_request`. With `unless`, a list that has not changed since answers 304."""
    meta: dict[str, Any] = {"download_maxsize": MAX_LIST_BYTES}
    if _LOOKS_LARGE.search(url):
        meta["download_timeout"] = 4 * timeout
    headers = {}
    if unless:
        meta["handle_httpstatus_list"] = [304]
        headers = conditions(unless.etag, unless.last_modified)
    return {"headers": headers, "meta": meta}


def sheet_options(settings: BaseSettings) -> dict[str, Any]:
    """For `page_request`. A slow sheet must not slow the site's stories down."""
    meta = {
        "max_retry_times": min(1, settings.getint("RETRY_TIMES")),
        "autothrottle_dont_adjust_delay": True,
    }
    return {"callback": NO_CALLBACK, "headers": {"Accept": "text/css,*/*;q=0.1"}, "meta": meta}
