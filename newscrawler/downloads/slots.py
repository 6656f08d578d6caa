"""Scrapy's downloader, held to CONCURRENT_REQUESTS_PER_DOMAIN when there is no delay."""

from collections.abc import Coroutine
from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader, Slot
from scrapy.http import Response
from twisted.internet.defer import Deferred


class CountingDownloader(Downloader):
    def _wait_for_download(
        self, slot: Slot, request: Request, queue_dfd: Deferred[Response]
    ) -> Coroutine[Any, Any, None]:
        # Scrapy counts a request only once its task runs, and by then has let the whole queue go.
        slot.transferring.add(request)
        return super()._wait_for_download(slot, request, queue_dfd)
