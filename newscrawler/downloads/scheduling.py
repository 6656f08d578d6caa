"""Which request goes next, and which would go twice."""

import hashlib
import heapq
import itertools
from collections import defaultdict
from typing import Any, Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.dupefilters import RFPDupeFilter

from newscrawler.core.urls import canonical_url
from newscrawler.downloads.slots import PerHostDownloader

# Sent with a `request` whose URL has reached its outcome.
request_finished = object()

_Waiting = tuple[int, int, Request]


class CanonicalFingerprinter:
    """Fragments, tracking parameters and the order of the others make no new page."""

    def fingerprint(self, request: Request) -> bytes:
        line = f"{request.method} {canonical_url(request.url)}\n"
        return hashlib.sha1(line.encode() + request.body, usedforsecurity=False).digest()


class UnderWayFilter(RFPDupeFilter):
    """Scrapy's dupefilter, which lets go of a URL once the database has its outcome.

    So it stays small through a watch of months, and never blocks a later retry.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        # Nothing goes into JOBDIR: a fingerprint that outlived its run would block the URL.
        dupefilter = cls(fingerprinter=crawler.request_fingerprinter)
        crawler.signals.connect(dupefilter._forget, request_finished)
        return dupefilter

    def request_seen(self, request: Request) -> bool:
        # A redirect may lead back to its own URL with a cookie. The redirect limit ends loops.
        return "redirect_times" not in request.meta and super().request_seen(request)

    def _forget(self, request: Request) -> None:
        self._fingerprints.discard(self._fingerprint(request))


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
