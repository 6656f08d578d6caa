"""Append each new record to its JSON-lines file, which is also the database's write-ahead log."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from sqlalchemy import Table

from newscrawler.errors import AlreadyStored, Stopped
from newscrawler.extensions.cluster import Cluster
from newscrawler.extensions.database import RowRefused
from newscrawler.extensions.lifecycle import extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.items import table_of
from newscrawler.pipelines.journal import Journal
from newscrawler.pipelines.records import change_of, record_of


class JsonLinesPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._cluster = extension(crawler, Cluster)
        self._outcomes = extension(crawler, Outcomes)
        self._journals: dict[Table, Journal] = {}
        self._openings: dict[Table, asyncio.Task[None]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(crawler)
        crawler.signals.connect(pipeline._scraped, signals.item_scraped)
        crawler.signals.connect(pipeline._dropped, signals.item_dropped)
        return pipeline

    async def journal(self, table: Table) -> Journal:
        """Opened when it is first needed, so that a spider locks only the files that it writes."""
        if table not in self._journals:
            self._journals[table] = Journal(self._crawler, table)
            self._openings[table] = asyncio.create_task(self._journals[table].open())
        await self._openings[table]
        return self._journals[table]

    async def process_item(self, item: Any) -> Any:
        spider = self._crawler.spider
        if (table := table_of(item, spider)) is None:
            return item
        # The project's spiders have looked already, but another node may have been quicker.
        is_own = getattr(spider, "table", None) is table
        may_be_stored = self._cluster.has_company or not is_own
        try:
            journal = await self.journal(table)
            record = record_of(item, table)
            if change := change_of(item, record):
                await journal.log(change)
                return item
            if await journal.add(record, may_be_stored=may_be_stored):
                return item
        except Stopped as stop:
            raise DropItem("the crawl is ending") from stop
        if is_own:
            raise DropItem("the archive has it already") from AlreadyStored()
        # A user's spider yields all that it finds on every run, and its feed is to have it all.
        self._outcomes.known_items.add(item)
        return item

    def _scraped(self, item: Any) -> Awaitable[None] | None:
        table = table_of(item, self._crawler.spider)
        if table is not None and table in self._journals and not self._outcomes.is_known(item):
            return self._journals[table].settle(item.get("url_id"))
        return None

    def _dropped(self, item: Any, exception: DropItem) -> Awaitable[None] | None:
        if isinstance(exception.__cause__, RowRefused):
            return self._refused(item)
        is_unsettled = isinstance(exception.__cause__, Stopped | AlreadyStored)
        return None if is_unsettled else self._scraped(item)

    async def _refused(self, item: Any) -> None:
        # With the database away its line stays ahead, for the next run to go over.
        with suppress(Stopped):
            if (table := table_of(item, self._crawler.spider)) is not None:
                await self._journals[table].note_refusal(item["url_id"])
            if settling := self._scraped(item):
                await settling

    async def close_spider(self) -> None:
        for journal in self._journals.values():
            await journal.close()
