"""Which request goes next, and which are the same."""

import hashlib
import heapq
import itertools
from collections import defaultdict
from typing import Any, Self, cast

from scrapy import Request
from scrapy.crawler import Crawler

from newscrawler.core.urls import canonical_url
from newscrawler.downloads.slots import PerHostDownloader

_Waiting = tuple[int, int, Request]


class CanonicalFingerprinter:
    """Fragments, tracking parameters and the order of the others make no new page."""

    def fingerprint(self, request: Request) -> bytes:
        line = f"{request.method} {canonical_url(request.url)}\n"
        return hashlib.sha1(line.encode() + request.body, usedforsecurity=False).digest()


class FreeHostQueue:
    """The highest priority first, among the hosts that can take a request now.

    Scrapy's own queues hand a slow host's requests to the downloader until these fill it.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._arrivals = itertools.count()
        self._ready: list[_Waiting] = []
        self._parked: defaultdict[str, list[_Waiting]] = defaultdict(list)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        return cls(crawler)

    def push(self, request: Request) -> None:
        heapq.heappush(self._ready, (-request.priority, next(self._arrivals), request))

    def pop(self) -> Request | None:
        if not self._ready and not self._parked:
            return None
        downloader = cast(PerHostDownloader, self._crawler.engine.downloader)
        busy = downloader.busy_hosts()
        for host in self._parked.keys() - busy:
            heapq.heappush(self._ready, heapq.heappop(self._parked[host]))
            if not self._parked[host]:
                del self._parked[host]
        while self._ready:
            waiting = heapq.heappop(self._ready)
            host = downloader.get_slot_key(waiting[-1])
            if host not in busy:
                return waiting[-1]
            heapq.heappush(self._parked[host], waiting)
        return None

    def close(self) -> list[int]:
        return []

    def __len__(self) -> int:
        return len(self._ready) + sum(map(len, self._parked.values()))
