"""Fetch and read one list page, feed or sitemap."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response

from newscrawler.cluster.node import digest
from newscrawler.downloads.requests import MAX_LIST_BYTES
from newscrawler.errors import Failed
from newscrawler.rules import Rule
from newscrawler.seeds import Seed
from newscrawler.spiders.base import SeedSpider
from newscrawler.spiders.news.stories import fetched
from newscrawler.storage.memories import Source
from newscrawler.visits.entries import ListPage
from newscrawler.workers import jobs

_LOOKS_LARGE = re.compile(r"sitemap|\.xml\.gz", re.IGNORECASE)


async def read_list(
    spider: SeedSpider, seed: Seed, url: str, priority: int, unless: Source | None
) -> ListPage | None:
    """None if it has not changed since `unless` was read."""
    page = await _read_by_rule(spider, seed, url, priority, unless)
    if page and url == seed.url:
        spider.outcomes.rule_applied(seed, "list", page.missed)
    return page


async def _read_by_rule(
    spider: SeedSpider, seed: Seed, url: str, priority: int, unless: Source | None
) -> ListPage | None:
    # The seed's rule holds for all its lists, wherever they are loaded from.
    rule = spider.rules.for_reading(seed.url)
    if unless and unless.rule_id != _id_of(rule):
        unless = None
    # As a browser would send it: the endpoints that scripts load lists from often look for it.
    referrer = None if url == seed.url else seed.url
    read = partial(_read, spider, seed, rule)
    page = await spider.fetch(_request(spider, url, referrer, priority, unless), read)
    if not (page and page.list_url):
        return page
    try:
        loaded = await spider.fetch(_request(spider, page.list_url, page.url, priority, None), read)
    except Failed as failure:
        if failure.passing or not page.entries:
            raise
        await spider.outcomes.failed(seed, page.list_url, failure, page.url, kind="list")
        loaded = replace(page, missed=["list.page_url"] if rule and rule.list.page_url else [])
    assert loaded
    if page.entries and not loaded.entries:
        loaded = replace(page, missed=loaded.missed)
    # The section may stay the same while its list changes, so it is never asked for conditionally.
    return replace(loaded, etag=None, last_modified=None)


def _id_of(rule: Rule | None) -> str | None:
    return rule and digest(rule.list)


def _request(
    spider: SeedSpider, url: str, referrer: str | None, priority: int, unless: Source | None
) -> Request:
    meta: dict[str, Any] = {"download_maxsize": MAX_LIST_BYTES}
    if _LOOKS_LARGE.search(url):
        meta["download_timeout"] = 4 * spider.settings.getfloat("DOWNLOAD_TIMEOUT")
    validators = {}
    if unless:
        meta["handle_httpstatus_list"] = [304]
        validators = {"If-None-Match": unless.etag, "If-Modified-Since": unless.last_modified}
    headers = {name: value.encode("latin-1") for name, value in validators.items() if value}
    return spider.page_request(url, referrer, headers=headers, meta=meta, priority=priority)


async def _read(
    spider: SeedSpider, seed: Seed, rule: Rule | None, response: Response
) -> ListPage | None:
    if response.status == 304:
        return None
    job = partial(jobs.read_list, fetched(response, seed), rule)
    page = await spider.workers.run(job, response)
    page.etag, page.last_modified = (
        (response.headers.get(name) or b"").decode("latin-1") or None
        for name in ("ETag", "Last-Modified")
    )
    page.rule_id = _id_of(rule)
    return page
