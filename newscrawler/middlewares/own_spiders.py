"""Give any spider what the project's own have: seeds, recorded failures and the 404 stats."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.errors import Failed, Refused, Stopped
from newscrawler.extensions.hosts import Hosts
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.items import RecordItem


class StartUrlsMiddleware(BaseSpiderMiddleware):
    """A spider's start requests count as seeds, for the address guard and in its records."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._hosts = extension(crawler, Hosts)
        # For `scrapy shell`, which never starts the spider. There the user types each URL.
        crawler.signals.connect(self._typed, signals.request_scheduled)

    def _typed(self, request: Request) -> None:
        if "redirect_times" not in request.meta:
            self._hosts.add_seed(request.url)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        spider = self.crawler.spider
        self.crawler.signals.disconnect(self._typed, signals.request_scheduled)
        # `fetch` and `parse` put in a `start` of their own. They are no crawls, and record nothing.
        is_tool = spider and spider.start.__module__.startswith("scrapy.commands")
        if not (is_tool or hasattr(spider, "follow")):
            extension(self.crawler, Lifecycle).begin_crawl()
        async for each in super().process_start(start):
            yield each

    def get_processed_request(self, request: Request, response: Response | None) -> Request:
        if response is None:
            self._hosts.add_seed(request.url)
            request.meta.setdefault("seed_url", request.url)
        elif seed_url := response.meta.get("seed_url"):
            request.meta.setdefault("seed_url", seed_url)
        return request

    def get_processed_item(self, item: Any, response: Response | None) -> Any:
        if response and isinstance(item, RecordItem) and not item.get("seed_url"):
            item["seed_url"] = response.meta.get("seed_url")
        return item


class FailuresMiddleware:
    """Stands next to the engine, where retries and redirects are over.

    Leaves alone the requests of tasks, pictures and robots.txt, whose senders record them.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._lifecycle = extension(crawler, Lifecycle)
        self._outcomes = extension(crawler, Outcomes)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "FailuresMiddleware":
        return cls(crawler)

    async def process_response(self, request: Request, response: Response) -> Response:
        if _is_ours(request):
            return response
        if response.status >= 400:
            await self._record(request, status_failure(response))
        elif self._lifecycle.is_crawl:
            self._outcomes.worked(url_id(_linked_url(request)))
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        if _is_ours(request) or type(exception) is IgnoreRequest:
            return
        if isinstance(exception, Stopped):
            raise IgnoreRequest("the crawl is ending")
        await self._record(request, failure := failure_of(exception, request))
        if isinstance(exception, Failed | Refused):  # or Scrapy would log a traceback for a guard
            raise IgnoreRequest(failure.reason)

    async def _record(self, request: Request, failure: Failed) -> None:
        url = _linked_url(request)
        referrer = (request.headers.get("Referer") or b"").decode("latin-1") or None
        try:
            await self._outcomes.failed(
                Seed(request.meta.get("seed_url", url)), url, failure, referrer
            )
        except Stopped:
            raise IgnoreRequest("the crawl is ending") from None


def _is_ours(request: Request) -> bool:
    return "task" in request.meta or request.callback is NO_CALLBACK


def _linked_url(request: Request) -> str:
    return str(request.meta.get("redirect_urls", [request.url])[0])
