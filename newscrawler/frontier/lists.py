"""Fetch and read one list page, feed or sitemap."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response

from newscrawler.core.entries import ListPage
from newscrawler.core.seeds import Seed
from newscrawler.downloads.requests import MAX_LIST_BYTES
from newscrawler.downloads.responses import fetched
from newscrawler.errors import Failed
from newscrawler.frontier.cluster.node import digest
from newscrawler.rules import ListRule, Rule
from newscrawler.spiders.base import SeedSpider
from newscrawler.storage.memories import Source
from newscrawler.workers import jobs

_LOOKS_LARGE = re.compile(r"sitemap|\.xml\.gz", re.IGNORECASE)


class Lists:
    def __init__(self, spider: SeedSpider) -> None:
        self._spider = spider
        # By seed, where it redirects to.
        self._landings: dict[str, str] = {}

    async def read(
        self, seed: Seed, url: str, priority: int, unless: Source | None
    ) -> ListPage | None:
        """None if it has not changed since `unless` was read."""
        is_own = url == seed.url
        if is_own and unless and unless.landing:
            self._landings.setdefault(seed.id, unless.landing)
        if unless and unless.rule_id != _id_of(self._rule(seed)):
            unless = None
        # As a browser would send it: the endpoints that scripts load lists from often look for it.
        request = _request(self._spider, url, None if is_own else seed.url, priority, unless)
        page = await self._spider.fetch(request, partial(self._parse, seed, is_own))
        if page and page.list_url:
            page = await self._load(seed, page, page.list_url, priority)
        if page and is_own:
            page.landing = self._landings.get(seed.id)
            self._spider.outcomes.rule_applied(seed, "list", page.missed)
        return page

    def _rule(self, seed: Seed) -> Rule | None:
        """The seed's rule holds for all its lists, wherever they are loaded from."""
        rules, landing = self._spider.rules, self._landings.get(seed.id)
        return (rules.for_reading(landing) if landing else None) or rules.for_reading(seed.url)

    async def _load(self, seed: Seed, section: ListPage, url: str, priority: int) -> ListPage:
        """The list that the section's script loads, else the section's own links."""
        request = _request(self._spider, url, section.url, priority, None)
        try:
            loaded = await self._spider.fetch(request, partial(self._parse, seed, False))
        except Failed as failure:
            if failure.transient or not section.entries:
                raise
            await self._spider.outcomes.failed(seed, url, failure, section.url, kind="list")
            rule = self._rule(seed)
            loaded = replace(
                section, missed=["list.page_url"] if rule and rule.list.page_url else []
            )
        assert loaded
        if section.entries and not loaded.entries:
            loaded = replace(section, missed=loaded.missed)
        # The section may stay the same while its list changes, so it is never asked conditionally.
        return replace(loaded, etag=None, last_modified=None)

    async def _parse(self, seed: Seed, is_own: bool, response: Response) -> ListPage | None:
        if response.status == 304:
            return None
        if is_own and response.url == seed.url:
            self._landings.pop(seed.id, None)
        elif is_own:
            self._landings[seed.id] = response.url
        rule = self._rule(seed)
        job = partial(jobs.read_list, fetched(response, seed.timezone), rule)
        page = await self._spider.workers.run(job, response)
        page.etag, page.last_modified = (
            (response.headers.get(name) or b"").decode("latin-1") or None
            for name in ("ETag", "Last-Modified")
        )
        page.rule_id = _id_of(rule)
        return page


def _id_of(rule: Rule | None) -> str | None:
    return digest(rule.list) if rule and rule.list != ListRule() else None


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
