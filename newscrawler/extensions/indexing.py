"""Group reprints as stories arrive, and feed the full-text index while a crawl has time to spare.

A search does not depend on the index, but `original_url` and alerts wait for the groups.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from sqlalchemy.exc import DBAPIError

from newscrawler.errors import Refused, Stopped
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, crawl_began, crawl_finished, extension
from newscrawler.extensions.workers import Workers
from newscrawler.search import reprints
from newscrawler.search.sketches import sketches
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
# At its end, a crawl groups for this long at most, or for as long as it ran. That is enough for
# its own stories, and leaves a large archive's backlog to later runs.
FINISHING_SECONDS = 30.0


class Indexing:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._task: asyncio.Task[None] | None = None
        self._began_at = 0.0
        self._grouping = asyncio.Lock()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        indexing = cls(crawler)
        crawler.signals.connect(indexing._open, crawl_began)
        crawler.signals.connect(indexing._finish, crawl_finished)
        crawler.signals.connect(indexing._close, signals.spider_closed)
        return indexing

    def _open(self, spider: Any) -> None:
        if getattr(spider, "table", None) is articles:
            self._began_at = time.monotonic()
            self._task = asyncio.create_task(self._run(self._keep_up(spider.watching)))

    async def _finish(self) -> None:
        if self._task:
            await self._run(self._group_the_rest())

    async def _group_the_rest(self) -> None:
        seconds = max(FINISHING_SECONDS, time.monotonic() - self._began_at)
        if not await work_for(seconds, self._group_batch):
            logger.info("Some reprints are still to be grouped: `search --index` finishes that.")

    async def _close(self) -> None:
        if self._task:
            extension(self._crawler, Lifecycle).stop()
            await self._task

    async def _run(self, work: Awaitable[None]) -> None:
        try:
            await extension(self._crawler, Lifecycle).unless_stopped(work)
        except Stopped:
            pass
        except Exception:
            logger.exception("Indexing for search has stopped; the crawl goes on without it")

    async def _keep_up(self, watching: bool) -> None:
        while True:
            is_quiet = await self._pause_is_quiet(watching)
            try:
                # Each for no longer than the pause, however long the backlog.
                await work_for(PAUSE_SECONDS, self._group_batch)
                if is_quiet:
                    await work_for(PAUSE_SECONDS, self._index_batch)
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

    async def _group_batch(self) -> bool:
        async with self._grouping:
            return await group_batch(extension(self._crawler, Database), self._sketch)

    def _sketch(self, job: Callable[[], Any]) -> Awaitable[Any]:
        return extension(self._crawler, Workers).run_for(job, "")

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


async def group_batch(database: Database, in_worker: Callable[[Any], Awaitable[Any]]) -> bool:
    """False when nothing more is waiting."""
    if not (batch := await database.run(reprints.read_batch)):
        return False
    made = await in_worker(partial(sketches, batch.texts))
    return not (await database.run(reprints.write_batch, batch, made) and batch.is_last)


async def work_for(seconds: float, do_batch: Callable[[], Awaitable[bool]]) -> bool:
    """False if the time ran out first."""
    deadline = time.monotonic() + seconds
    while await do_batch():
        if time.monotonic() > deadline:
            return False
    return True
