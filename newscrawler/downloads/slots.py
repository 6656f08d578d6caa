"""The one place that says how many requests a host may have under way."""

import asyncio
from collections import Counter
from typing import Any
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.utils.defer import deferred_f_from_coro_f
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from newscrawler.downloads.compat import StrictDownloader

# Sent once all the middlewares are done, since `process_exception` misses what `process_response`
# raises. A handler may return an `IgnoreRequest` to be raised in the error's place.
download_failed = object()


class PerHostDownloader(StrictDownloader):
    """Holds each host to its concurrency, and lets no host take the places of the others.

    Front images bypass the scheduler, so any number of them may wait here for a hung host. They
    count towards CONCURRENT_REQUESTS only as far as they can be sent. Scheduled requests always
    count, or a queue that does not ask for `busy_hosts` would be emptied into the downloader.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # Scrapy would count every request that is here.
        self._places, self.total_concurrency = self.total_concurrency, 0
        # Responses that wait for a worker, a picture or a commit, for each download allowed.
        self._backlog = getattr(crawler.spidercls, "response_backlog", 4)
        self._requests: Counter[str] = Counter()
        self._unscheduled: Counter[str] = Counter()
        self._uncounted = 0
        self._full: set[str] = set()
        # So many responses may yet come before any host's pile up and need counting again.
        self._room = 0
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._freed: dict[str, asyncio.Event] = {}

    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        host, is_unscheduled = self.get_slot_key(request), request.callback is NO_CALLBACK

        def leave(result: Any) -> Any:
            self._count(host, is_unscheduled, -1)
            self._room -= 1
            return result

        self._count(host, is_unscheduled, 1)
        return super().fetch(request).addBoth(leave).addErrback(self._fail, request)

    @deferred_f_from_coro_f
    async def _fail(self, failure: Failure, request: Request) -> Response:
        error = failure.value
        assert error
        told = await self.signals.send_catch_log_async(
            download_failed, request=request, exception=error
        )
        raise next((instead for _, instead in told if isinstance(instead, IgnoreRequest)), error)

    async def wait_for_room(self, request: Request) -> None:
        """For one that bypasses the scheduler, and that its sender may yet want to hold back."""
        host = self.get_slot_key(request)
        async with self._lines.setdefault(host, asyncio.Lock()):
            while host in self._full:
                await self._freed.setdefault(host, asyncio.Event()).wait()

    def needs_backout(self) -> bool:
        return 0 < self._places <= len(self.active) - self._uncounted or super().needs_backout()

    def busy_hosts(self) -> set[str]:
        """Those with no room for a request, or whose responses are piling up."""
        if self._room > 0:
            return set(self._full)
        scraping = self.crawler.engine.scraper.slot
        responses = Counter(map(self.get_slot_key, scraping.active if scraping else ()))
        room = {host: self._limit(host) * self._backlog - n for host, n in responses.items()}
        self._room = min(room.values(), default=0)
        return self._full | {host for host, left in room.items() if left <= 0}

    def _count(self, host: str, is_unscheduled: bool, change: int) -> None:
        limit = self._limit(host)
        self._requests[host] += change
        if is_unscheduled:
            before = self._unscheduled[host]
            self._unscheduled[host] += change
            if max(before, before + change) > limit:
                self._uncounted += change
        if self._requests[host] >= limit:
            self._full.add(host)
        else:
            self._full.discard(host)
            if freed := self._freed.pop(host, None):
                freed.set()
        if not self._requests[host]:
            del self._requests[host], self._unscheduled[host]

    def _limit(self, host: str) -> int:
        return int(self.per_slot_settings.get(host, {}).get("concurrency", self.domain_concurrency))
