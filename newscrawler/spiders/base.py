"""What every spider does: follow its seeds until they are done or the crawl is stopped."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any, ClassVar, Self, TypeVar

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from sqlalchemy import Connection, Table
from twisted.python.failure import Failure

from newscrawler.core.seeds import Seed
from newscrawler.downloads.causes import failure_of
from newscrawler.downloads.requests import page_request
from newscrawler.errors import Failed, Fatal, Stopped
from newscrawler.extensions.cluster import Cluster
from newscrawler.extensions.database import Database
from newscrawler.extensions.hosts import Hosts
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.extensions.rules import Rules
from newscrawler.extensions.workers import Workers
from newscrawler.frontier.arguments import SeedArguments
from newscrawler.frontier.cluster.node import digest
from newscrawler.frontier.cluster.shares import Work
from newscrawler.spiders.deliveries import Deliveries

T = TypeVar("T")

_STARTING_AT_ONCE = 50


class AlreadyUnderWay(Exception):
    """The dupefilter has dropped a request, since the same URL is being fetched."""


class SeedSpider(Spider):
    Arguments: ClassVar[type[SeedArguments]]
    # Where its items go: the table, and the JSON-lines file of that name.
    table: ClassVar[Table]
    # Whether a seed that is followed anew goes on from where it was left.
    resumes: ClassVar[bool] = False

    def __init__(self, **given: Any) -> None:
        super().__init__()
        self.arguments = self.Arguments.parse(given)
        self.seeds: list[Seed] = []
        self.watching = False
        self._starting = asyncio.Semaphore(_STARTING_AT_ONCE)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """`args` are the seeds, if they were read before the reactor started."""
        spider = super().from_crawler(crawler, **kwargs)
        spider.seeds = list(args) or spider.arguments.read_seeds(spider.name)
        crawler.signals.connect(spider.join_crawl, signals.spider_opened)
        crawler.signals.connect(_note_dropped, signals.request_dropped)
        return spider

    def join_crawl(self) -> None:
        """The extensions exist only by now."""
        self.lifecycle = extension(self.crawler, Lifecycle)
        self.database = extension(self.crawler, Database)
        self.workers = extension(self.crawler, Workers)
        self.rules = extension(self.crawler, Rules)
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
        run = asyncio.create_task(self._run())
        try:
            await asyncio.shield(run)
        finally:
            self.lifecycle.stop()
            self._closer = asyncio.create_task(self._let_scraper_close())
            await run
        if self.lifecycle.error:
            raise CloseSpider("error")
        return
        yield

    async def _let_scraper_close(self) -> None:
        """Scrapy would wait for ever if the last thing to end is an item and not a response."""
        scraper = self.crawler.engine.scraper
        while scraper.slot and not (scraper.slot.closing and scraper.slot.closing.called):
            scraper._check_if_closing()
            await asyncio.sleep(0.05)

    async def _run(self) -> None:
        try:
            if not await self.lifecycle.unless_stopped(self._follow_seeds()):
                self.lifecycle.abort(self._nothing_readable())
        except* Stopped:
            pass
        except* Exception as errors:
            self.logger.error("The crawl failed", exc_info=errors)
            self.lifecycle.abort(Fatal("The crawl ended on an unexpected error, logged above."))

    async def _follow_seeds(self) -> bool:
        plan = digest(self.name, self.arguments.model_dump(exclude={"seeds", "url"}))
        work, cluster = Work(plan, self.watching, self.resumes), extension(self.crawler, Cluster)
        return await cluster.follow_each(self._seed_lists(), self._follow_seed, work)

    async def _seed_lists(self) -> AsyncIterator[Sequence[Seed]]:
        async for seeds in self.arguments.seed_lists(self.seeds, self.name):
            self.seeds = list(seeds)
            extension(self.crawler, Hosts).name_seeds(seeds)
            yield seeds

    async def _follow_seed(self, seed: Seed) -> bool:
        # Seeds start as fast as the database answers. All at once, thousands would fill its
        # queue, and the first request, or a stop, would have to wait behind them.
        async with self._starting:
            await self.database.run(_nothing)
        self.outcomes.tally(seed).seed = seed
        await self.follow(seed)
        return bool(self.outcomes.tally(seed).readable)

    def _nothing_readable(self) -> Fatal:
        first = next((tally for tally in self.outcomes.tallies.values() if tally.problem), None)
        if not first:
            return Fatal("No seed could be read: the logs of the other nodes say why.")
        others = f", and {len(self.seeds) - 1} more failed too" if len(self.seeds) > 1 else ""
        return Fatal(f"No seed could be read: {first.seed.url} ({first.problem}){others}.")

    def _empty_download_slots(self) -> None:
        # Requests that wait out DOWNLOAD_DELAY would hold up the stop, one delay each.
        downloader = self.crawler.engine.downloader
        downloader._delay = 0
        for slot in downloader.slots.values():
            slot.delay, slot.concurrency = 0, sys.maxsize
            slot.close()
            downloader._process_queue(slot)

    def page_request(self, url: str, referrer: str | None, **options: Any) -> Request:
        """Raises `Failed` for a URL that cannot be sent."""
        return page_request(url, referrer, self.settings.getint("DOWNLOAD_MAXSIZE"), **options)

    async def fetch(
        self,
        request: Request,
        read: Callable[[Response], Awaitable[T]],
        *,
        unless_under_way: bool = False,
    ) -> T:
        """Schedule a request, and return what `read` makes of the response, or raise `Failed`.

        The request's callback lasts until `read` is done, so Scrapy holds back while work piles up.
        """
        arrivals: asyncio.Queue[Response | Failure] = asyncio.Queue()
        done = asyncio.Event()

        async def hand_over(result: Response | Failure) -> None:
            arrivals.put_nowait(result)
            await done.wait()

        sent = request.replace(
            callback=hand_over, errback=arrivals.put_nowait, dont_filter=not unless_under_way
        )
        sent.meta["done"] = done
        self.crawler.engine.crawl(sent)
        if sent.meta.get("dropped"):
            raise AlreadyUnderWay if unless_under_way else Failed("dropped by the scheduler")
        try:
            result = await arrivals.get()
            if isinstance(result, Failure):
                raise _outcome_of(result.value, result.request)  # type: ignore[attr-defined]
            return await read(result)
        except Exception as error:
            raise _outcome_of(error, request) from None
        finally:
            done.set()


def _nothing(connection: Connection) -> None:
    pass


def _note_dropped(request: Request) -> None:
    request.meta["dropped"] = True


def _outcome_of(error: BaseException | None, request: Request) -> Failed | Stopped:
    """The reason to record. A stop is no failure: the URL stays queued."""
    assert error
    return Stopped() if isinstance(error, Stopped) else failure_of(error, request).detached()
