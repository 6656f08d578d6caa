"""Record the pictures and files that could not be had for their articles, and add them later."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from urllib.parse import urljoin

from scrapy.crawler import Crawler
from sqlalchemy import Connection

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.extensions.config import data_dir
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.frontier.revisits import Bounds, retry_pause
from newscrawler.items import ArticleItem
from newscrawler.pipelines.candidates import Search
from newscrawler.storage import changes, debts, records
from newscrawler.storage.connection import Row
from newscrawler.storage.debts import Owed

_AT_ONCE = 8
_KINDS = {debts.FRONT_IMAGES: "picture", debts.FILES: "file"}


class Debts:
    def __init__(
        self,
        crawler: Crawler,
        queue: str,
        search_again: Callable[[Owed], Awaitable[Search]],
        fields_to_change: Callable[[str, Search], Awaitable[Row]],
    ) -> None:
        """The last takes an article's id, and says what a search's saved files change in it."""
        self._crawler, self._queue = crawler, queue
        self._search_again, self._fields_to_change = search_again, fields_to_change
        self._database = extension(crawler, Database)
        self._outcomes = extension(crawler, Outcomes)

    def can_owe(self, item: ArticleItem) -> bool:
        """Only a spider that follows seeds comes back for what is owed."""
        return bool(item.get("seed_url")) and hasattr(self._crawler.spider, "follow")

    async def note(self, search: Search, item: ArticleItem) -> None:
        """Before the article is stored, so that no kill can leave it without its debt."""
        if not (search.owed or search.to_record):
            return
        page_url = item["url"]
        seed = Seed(item.get("seed_url") or urljoin(page_url, "/"), item.get("seed_title"))
        writes = [self._record_failures(search, seed, page_url)]
        if search.owed and self.can_owe(item):
            article_id, attempts = item.get("url_id") or url_id(page_url), int(not search.late)
            owed = Owed(
                self._queue, seed.id, article_id, page_url, search.owed, attempts, time.time()
            )
            writes.append(self._database.write(debts.owe, owed))
        await asyncio.gather(*writes)

    async def _record_failures(self, search: Search, seed: Seed, page_url: str) -> None:
        kind = _KINDS[self._queue]
        await asyncio.gather(
            *(
                self._outcomes.failed(seed, url, search.failures[url], page_url, kind=kind)
                for url in search.to_record
            )
        )

    async def retry(self, seed: Seed, bounds: Bounds, only_late: bool) -> None:
        # What fails from now on waits for the next visit.
        asked = self._queue, seed.id, time.time(), _AT_ONCE, only_late
        while due := await self._database.run(debts.due, *asked):
            async with asyncio.TaskGroup() as tasks:
                for owed in due:
                    tasks.create_task(self._try_again(seed, bounds, owed))

    async def _try_again(self, seed: Seed, bounds: Bounds, owed: Owed) -> None:
        search = await self._search_again(owed)
        await self._record_failures(search, seed, owed.article_url)
        change = None
        if search.saved:
            # First, since a file may yet be refused for search.
            await self._database.run(records.clear_failures, list(map(url_id, search.saved)))
            fields = await self._fields_to_change(owed.article_id, search)
            change = changes.change("correction", owed.article_url, owed.article_id, fields)
            await asyncio.to_thread(changes.log, data_dir(self._crawler.settings), change)
        await self._database.run(_settle, owed, _rest(owed, search, bounds), change)


def _rest(owed: Owed, search: Search, bounds: Bounds) -> Owed | None:
    """What is still to be tried, and when."""
    failures = {url: search.failures[url] for url in search.owed}
    attempts = owed.attempts + any(not failure.wait for failure in failures.values())
    pauses = {url: retry_pause(failure, attempts, bounds) for url, failure in failures.items()}
    if not (left := {url: pause for url, pause in pauses.items() if pause is not None}):
        return None
    due_at = time.time() + min(left.values())
    return replace(owed, urls=list(left), attempts=attempts, due_at=due_at)


def _settle(connection: Connection, owed: Owed, rest: Owed | None, change: Row | None) -> None:
    if rest:
        debts.owe(connection, [rest])
    else:
        debts.settle(connection, owed)
    if change:
        changes.apply(connection, [change])
