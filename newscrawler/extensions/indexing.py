"""Feed the full-text index while a crawl has time to spare. A search does not depend on it."""

import asyncio
import logging
import time
from functools import partial
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from sqlalchemy.exc import DBAPIError

from newscrawler.errors import Refused, Stopped
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, crawl_began, extension
from newscrawler.extensions.workers import Workers
from newscrawler.storage.connection import SQLite, cause
from newscrawler.storage.schema import articles

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 2.0
PAUSE_AFTER_ERROR_SECONDS = 300.0
# A crawl is busy above this share of one core in its main process. One that is to end, and so is
# waited for, is also busy above this many responses a second.
BUSY_SHARE = 0.5
BUSY_RESPONSES = 10
# Small, since the crawl's own writes wait while a batch is written.
BATCH_ARTICLES = 100


class Indexing:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._task: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        indexing = cls(crawler)
        crawler.signals.connect(indexing._open, crawl_began)
        crawler.signals.connect(indexing._close, signals.spider_closed)
        return indexing

    def _open(self, spider: Any) -> None:
        if getattr(spider, "table", None) is articles:
            self._task = asyncio.create_task(self._run(spider.watching))

    async def _close(self) -> None:
        if self._task:
            extension(self._crawler, Lifecycle).stop()
            await self._task

    async def _run(self, watching: bool) -> None:
        try:
            await extension(self._crawler, Lifecycle).unless_stopped(self._keep_up(watching))
        except Stopped:
            pass
        except Exception:
            logger.exception("Indexing for search has stopped; the crawl goes on without it")

    async def _keep_up(self, watching: bool) -> None:
        while True:
            if not await self._pause_is_quiet(watching):
                continue
            # Half of the time at most, however long the backlog.
            deadline = time.monotonic() + PAUSE_SECONDS
            try:
                while time.monotonic() < deadline and await self._index_batch():
                    pass
            except (Refused, DBAPIError) as error:
                logger.warning("Indexing for search is put off: %s.", cause(error))
                await asyncio.sleep(PAUSE_AFTER_ERROR_SECONDS)

    async def _pause_is_quiet(self, watching: bool) -> bool:
        count = partial(self._crawler.stats.get_value, "downloader/response_count", 0)
        used, responses = time.process_time(), count()
        await asyncio.sleep(PAUSE_SECONDS)
        if time.process_time() - used > BUSY_SHARE * PAUSE_SECONDS:
            return False
        return watching or bool(count() - responses <= BUSY_RESPONSES * PAUSE_SECONDS)

    async def _index_batch(self) -> bool:
        """False when nothing is waiting."""
        # Here, so that a crawl with no time to spare does not even load them.
        from newscrawler.search import index, terms

        database = extension(self._crawler, Database)
        batch = await database.run(index.read_batch, BATCH_ARTICLES)
        if not batch:
            return False
        dialect = "sqlite" if isinstance(database.place, SQLite) else "mysql"
        job = partial(terms.documents, batch.texts, dialect)
        made = await extension(self._crawler, Workers).run_for(job, "")
        await database.run(index.write_batch, batch, made)
        return True
