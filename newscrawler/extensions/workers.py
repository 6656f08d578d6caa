"""The crawl's pool of worker processes."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Self, TypeVar
from urllib.parse import urlsplit
from weakref import WeakKeyDictionary

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.asyncio import create_looping_call

from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.workers.memory import TRIMMING_SECONDS, give_back_free_memory
from newscrawler.workers.pool import WorkerPool, default_size

T = TypeVar("T")

# What takes a worker longest to import, by the name of the spider, which is not yet loaded.
_READERS = {"news": "newscrawler.extraction", "images": "newscrawler.gallery.pages"}

# They keep the crawl's own process busy with common pages, and each more would hold 55 MB for good.
_MOST_IN_A_WATCH = 3

# By the size and the time-out that they were made with, which an add-on may yet change.
Pools = dict[tuple[int, float], WorkerPool]
started_early: WeakKeyDictionary[Crawler, Pools] = WeakKeyDictionary()


def _limits(settings: BaseSettings, is_watch: bool = False) -> tuple[int, float]:
    usual = min(default_size(), _MOST_IN_A_WATCH) if is_watch else 0
    return settings.getint("WORKERS") or usual, settings.getfloat("WORKER_TIMEOUT")


def start_early(spider: str, settings: BaseSettings) -> Pools:
    """One worker gets ready on another core, while the crawl's own process is still importing."""
    if spider not in _READERS or os.cpu_count() == 1:
        return {}
    pool = WorkerPool(*_limits(settings))
    pool.start(_READERS[spider])
    return {_limits(settings): pool}


class Workers:
    def __init__(self, crawler: Crawler) -> None:
        limits = _limits(crawler.settings, getattr(crawler.spider, "watching", False))
        self._crawler = crawler
        self._pool = started_early.pop(crawler, {}).get(limits) or WorkerPool(*limits)
        self.jobs_under_way = 0
        self._trimming = create_looping_call(give_back_free_memory)
        for module in getattr(crawler.spidercls, "worker_modules", ()):
            self._pool.start(module)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        workers = cls(crawler)
        crawler.signals.connect(workers._open, signals.spider_opened)
        crawler.signals.connect(workers._close, signals.spider_closed)
        return workers

    def _open(self) -> None:
        self._trimming.start(TRIMMING_SECONDS, now=False)

    async def _close(self) -> None:
        if self._trimming.running:
            self._trimming.stop()
        await self._pool.close()

    @cached_property
    def _lifecycle(self) -> Lifecycle:
        return extension(self._crawler, Lifecycle)

    async def run(self, job: Callable[[], T], response: Response) -> T:
        """Run a job that works on this response."""
        return await self.run_for(job, response.url)

    async def run_for(self, job: Callable[[], T], url: str) -> T:
        work = self._pool.run(job, host=urlsplit(url).netloc)
        self.jobs_under_way += 1
        try:
            return await self._lifecycle.unless_stopped(work)
        finally:
            self.jobs_under_way -= 1
