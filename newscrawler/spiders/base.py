"""What every spider does: follow its seeds until they are done or the crawl is stopped."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from sqlalchemy import Table
from twisted.python.failure import Failure
from w3lib.url import safe_url_string

from newscrawler.arguments import SeedArguments
from newscrawler.database import Database
from newscrawler.downloads.causes import failure_of
from newscrawler.errors import Failed, Fatal, Stopped
from newscrawler.extensions.hosts import Hosts
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.extensions.workers import Workers
from newscrawler.lifecycle import Lifecycle, extension
from newscrawler.seeds import Seed, seed_file
from newscrawler.spiders.deliveries import Deliveries
from newscrawler.visits.roster import follow_all, follow_file

T = TypeVar("T")


class SeedSpider(Spider):
    Arguments: ClassVar[type[SeedArguments]]
    # Where its items go: the table, and the JSON-lines file of that name.
    table: ClassVar[Table]

    def __init__(self, **given: Any) -> None:
        super().__init__()
        self.arguments = self.Arguments.parse(given)
        self.seeds = self.arguments.read_seeds(self.name)
        self.watching = False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider.join_crawl, signals.spider_opened)
        return spider

    def join_crawl(self) -> None:
        """The extensions exist only by now."""
        self.lifecycle = extension(self.crawler, Lifecycle)
        self.database = extension(self.crawler, Database)
        self.workers = extension(self.crawler, Workers)
        self.outcomes = extension(self.crawler, Outcomes)
        self.deliveries = Deliveries(self.crawler)
        self.lifecycle.on_stop(self._empty_download_slots)

    async def follow(self, seed: Seed) -> None:
        raise NotImplementedError

    def places(self) -> dict[str, object]:
        """For the summary: where the run's results are, besides the file and the database."""
        return {}

    async def start(self) -> AsyncIterator[Any]:
        """Scrapy keeps the spider open while this runs, and cancels it on a signal."""
        try:
            await self._run()
        finally:
            self.lifecycle.stop()
        if self.lifecycle.error:
            raise CloseSpider("error")
        return
        yield

    async def _run(self) -> None:
        try:
            await self.lifecycle.unless_stopped(self._follow_seeds())
            self._require_a_readable_seed()
        except* Stopped:
            pass
        except* Exception as errors:
            self.logger.error("The crawl failed", exc_info=errors)
            self.lifecycle.abort(Fatal("The crawl ended on an unexpected error, logged above."))

    async def _follow_seeds(self) -> None:
        file = seed_file(self.arguments.seeds)
        if self.watching and self.arguments.url is None and isinstance(file, Path):
            read = partial(self.arguments.read_seeds, self.name)
            await follow_file(file, read, self.seeds, self._follow_seed)
        else:
            await follow_all(self.seeds, self._follow_seed)

    async def _follow_seed(self, seed: Seed) -> None:
        self.outcomes.tally(seed).seed = seed
        with extension(self.crawler, Hosts).naming(seed.url):
            await self.follow(seed)

    def _require_a_readable_seed(self) -> None:
        tallies = list(self.outcomes.tallies.values())
        if not any(tally.readable for tally in tallies):
            others = f", and {len(tallies) - 1} more failed too" if len(tallies) > 1 else ""
            first = f"{tallies[0].seed.url} ({tallies[0].problem})"
            self.lifecycle.abort(Fatal(f"No seed could be read: {first}{others}."))

    def _empty_download_slots(self) -> None:
        # Requests that wait out DOWNLOAD_DELAY would hold up the stop, one delay each.
        downloader = self.crawler.engine.downloader
        downloader._delay = 0
        for slot in downloader.slots.values():
            slot.delay = 0
            slot.close()
            downloader._process_queue(slot)

    def page_request(self, url: str, referrer: str | None, **options: Any) -> Request:
        """Raises `Failed` for a URL that cannot be sent."""
        meta = {"expects_text": True, "download_maxsize": self.settings.getint("DOWNLOAD_MAXSIZE")}
        try:
            request = Request(url, meta=meta | options.pop("meta", {}), **options)
        except ValueError:
            raise Failed("not a valid URL") from None
        if referrer:
            request.headers["Referer"] = safe_url_string(referrer)
        return request

    async def fetch(self, request: Request, read: Callable[[Response], Awaitable[T]]) -> T:
        """Schedule a request, and return what `read` makes of the response, or raise `Failed`.

        `read` runs as the request's callback, so Scrapy holds back while such work piles up.
        """
        answer: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        async def callback(response: Response) -> None:
            try:
                result = await read(response)
            except Exception as error:
                fail(answer, error, request)
            else:
                if not answer.done():
                    answer.set_result(result)

        def errback(failure: Failure) -> None:
            fail(answer, failure.value, failure.request)  # type: ignore[attr-defined]

        self.crawler.engine.crawl(
            request.replace(callback=callback, errback=errback, dont_filter=True)
        )
        return await answer


def fail(answer: asyncio.Future[Any], error: BaseException | None, request: Request) -> None:
    """End a wait with the reason to record. A stop is no failure: the URL stays queued."""
    if error and not answer.done():
        stopped = isinstance(error, Stopped)
        answer.set_exception(Stopped() if stopped else failure_of(error, request).detached())
