"""How a crawl begins, and how it ends early: on a signal, or on an error for the user to mend."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Self, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler

from newscrawler.errors import Fatal, Stopped

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Sent with the `spider` once it really crawls, which it does not under `shell`, `fetch` or `parse`.
crawl_began = object()
# Sent when a crawl has run its course. Handlers may be coroutines, and still have the workers.
crawl_finished = object()


def extension(crawler: Crawler, kind: type[T]) -> T:
    found = crawler.get_extension(kind)
    if found is None:
        raise Fatal(f"The {kind.__name__} extension is needed, but EXTENSIONS leaves it out.")
    return found


class Lifecycle:
    """Scrapy's own shutdown waits for every download and retry. This cuts the waiting short."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.is_crawl = False
        self.stopping = False
        self.error: Fatal | None = None
        self._on_stop: set[Callable[[], object]] = set()
        self._is_open = False
        self._closing: asyncio.Task[None] | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        lifecycle = cls(crawler)
        crawler.signals.connect(lifecycle._started, signals.engine_started)
        crawler.signals.connect(lifecycle._closed, signals.spider_closed)
        return lifecycle

    def _started(self) -> None:
        self._is_open = self._crawler.engine.spider is not None
        if self.error:
            self.close("error")

    def _closed(self) -> None:
        self._is_open = False
        self.stop()

    def begin_crawl(self) -> None:
        if not self.stopping:
            self.is_crawl = True
            self._crawler.signals.send_catch_log(crawl_began, spider=self._crawler.spider)

    async def finish_crawl(self) -> None:
        await self._crawler.signals.send_catch_log_async(crawl_finished)

    def on_stop(self, callback: Callable[[], object]) -> None:
        self._on_stop.add(callback)

    def stop(self) -> None:
        self.stopping = True
        while self._on_stop:
            self._on_stop.pop()()

    def close(self, reason: str) -> None:
        """Stop, and have Scrapy close the spider."""
        self.stop()
        if self._is_open and not self._closing:
            self._closing = asyncio.create_task(self._close_spider(reason))

    async def _close_spider(self, reason: str) -> None:
        if self._is_open:
            await self._crawler.engine.close_spider_async(reason=reason)

    def abort(self, error: Fatal) -> Stopped:
        """Stop, and have the command end with this error. Returns the exception to raise."""
        if not (self.error or self._crawler.settings.getbool("COMMAND_REPORTS_ERRORS")):
            logger.error("%s", error)
        self.error = self.error or error
        self.close("error")
        return Stopped()

    async def unless_stopped(self, work: Awaitable[T]) -> T:
        """Await `work`, but cancel it and raise `Stopped` if the crawl stops first."""
        if self.stopping:
            asyncio.ensure_future(work).cancel()
            raise Stopped
        # A time limit that only a stop sets, so that the work needs no task of its own.
        limit = asyncio.timeout(None)
        interrupt = partial(limit.reschedule, 0)
        self._on_stop.add(interrupt)
        try:
            async with limit:
                return await work
        except TimeoutError:
            if limit.expired():
                raise Stopped from None
            raise
        except asyncio.CancelledError:
            caller = asyncio.current_task()
            if caller and caller.cancelling():
                raise
            raise Stopped from None
        finally:
            self._on_stop.discard(interrupt)
