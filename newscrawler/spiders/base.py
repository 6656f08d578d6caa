"""What the project's spiders share: they follow their seeds until done, or until stopped."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Self, TypeVar

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from sqlalchemy import Connection, Table

from newscrawler.core.seeds import Seed
from newscrawler.downloads import compat
from newscrawler.downloads.dispatching import Signals, hand_on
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
from newscrawler.frontier.tasks import Ending, OnFailure, OnItem, Task
from newscrawler.middlewares.tasks import join_task
from newscrawler.pipelines.jsonlines import JsonLinesPipeline

T = TypeVar("T")

_STARTING_AT_ONCE = 50
_SETTINGS = {
    "REQUEST_FINGERPRINTER_CLASS": "newscrawler.downloads.scheduling.CanonicalFingerprinter",
    "SCHEDULER_PRIORITY_QUEUE": "newscrawler.downloads.scheduling.FreeHostQueue",
    # It reads and parses the source of every callback.
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
}
# These spiders choose their own hosts, priorities and referrers, and record a URL that is too long.
# They have no start requests, and copy no meta.
_NOT_NEEDED = {
    "SPIDER_MIDDLEWARES_BASE": (
        *("DepthMiddleware", "RefererMiddleware", "UrlLengthMiddleware"),
        *("StartSpiderMiddleware", "MetaCopyDetectionMiddleware"),
    ),
    "DOWNLOADER_MIDDLEWARES_BASE": ("OffsiteMiddleware",),
}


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
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.setdict(_SETTINGS, "project")
        for name, unwanted in _NOT_NEEDED.items():
            stock = settings.getdict(name)
            settings.set(
                name, {k: v for k, v in stock.items() if not k.endswith(unwanted)}, "project"
            )
        super().update_settings(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """`args` are the seeds, if they were read before the reactor started."""
        crawler.signals = Signals(crawler)
        compat.hand_on_outputs_with(hand_on)
        spider = super().from_crawler(crawler, **kwargs)
        spider.seeds = list(args) or spider.arguments.read_seeds(spider.name)
        crawler.signals.connect(spider.join_crawl, signals.spider_opened)
        return spider

    def join_crawl(self) -> None:
        """The extensions exist only by now."""
        self.lifecycle = extension(self.crawler, Lifecycle)
        self.database = extension(self.crawler, Database)
        self.workers = extension(self.crawler, Workers)
        self.rules = extension(self.crawler, Rules)
        self.outcomes = extension(self.crawler, Outcomes)
        self.lifecycle.on_stop(partial(compat.skip_download_delays, self.crawler.engine.downloader))

    async def follow(self, seed: Seed) -> None:
        raise NotImplementedError

    async def prepare(self) -> None:
        """Runs before the first seed of a crawl, and not under `scrapy parse` or `shell`."""

    def places(self) -> dict[str, object]:
        """For the summary: where the run's results are, besides the file and the database."""
        return {}

    def page_request(self, url: str, referrer: str | None, **options: Any) -> Request:
        """Raises `Failed` for a URL that cannot be sent."""
        limit = self.settings.getint("DOWNLOAD_MAXSIZE")
        return page_request(url, referrer, limit, dont_filter=True, **options)

    async def run(
        self,
        seed: Seed,
        request: Request,
        on_item: OnItem | None = None,
        on_failure: OnFailure | None = None,
    ) -> None:
        """Schedule a request, and wait until all that its callbacks yield has come to its end.

        By default, a request or an item that fails is recorded under its own URL.
        """
        on_item = on_item or partial(self.record_item, seed)
        task = Task(seed, on_item, on_failure or partial(self.record_failure, seed))
        if self.lifecycle.stopping:
            raise Stopped
        self.crawler.engine.crawl(join_task(request, task))
        await task.finish()

    async def fetch(
        self, seed: Seed, request: Request, read: Callable[[Response], Awaitable[T]]
    ) -> T:
        """What `read` makes of the response, or raises `Failed`. Not for use inside a callback."""
        results: list[T | Failed] = []

        async def callback(response: Response) -> None:
            results.append(await read(response))

        async def failed(_: Request, failure: Failed) -> None:
            results.append(failure)

        request.callback = callback
        await self.run(seed, request, on_failure=failed)
        result = results[0] if results else Failed("dropped by a middleware")
        if isinstance(result, Failed):
            raise result
        return result

    async def record_item(self, seed: Seed, item: Any, ending: Ending | Failed) -> None:
        await self.outcomes.record_item(seed, item, ending)

    async def record_failure(self, seed: Seed, request: Request, failure: Failed) -> None:
        url = request.meta.get("redirect_urls", [request.url])[0]
        await self.outcomes.failed(seed, url, failure, request.meta.get("referrer"))

    async def start(self) -> AsyncIterator[Any]:
        """Scrapy keeps the spider open while this runs, and cancels it on a signal.

        It yields nothing, since the queue that survives a kill is in the database.
        """
        crawl = asyncio.create_task(self._crawl())
        try:
            await asyncio.shield(crawl)
        finally:
            self.lifecycle.stop()
            await crawl
        return
        yield

    async def _crawl(self) -> None:
        try:
            if not await self.lifecycle.unless_stopped(self._follow_seeds()):
                self.lifecycle.abort(self._nothing_readable())
        except* Stopped:
            pass
        except* Fatal as errors:
            self.lifecycle.abort(Fatal(str(errors.exceptions[0])))
        except* Exception as errors:
            self.logger.error("The crawl failed", exc_info=errors)
            self.lifecycle.abort(Fatal("The crawl ended on an unexpected error, logged above."))

    async def _follow_seeds(self) -> bool:
        if files := self.crawler.get_item_pipeline(JsonLinesPipeline):
            await files.journal(self.table)
        await self.database.open()
        await self.rules.refresh()  # which the files may just have brought back
        await self.prepare()
        self.lifecycle.begin_crawl()
        plan = digest(self.name, self.arguments.model_dump(exclude={"seeds", "url"}))
        work, cluster = Work(plan, self.watching, self.resumes), extension(self.crawler, Cluster)
        was_readable = await cluster.follow_each(self._seed_lists(), self._follow_seed, work)
        await self.lifecycle.finish_crawl()
        return was_readable

    async def _seed_lists(self) -> AsyncIterator[Sequence[Seed]]:
        async for seeds in self.arguments.seed_lists(self.seeds, self.name):
            self.seeds = list(seeds)
            extension(self.crawler, Hosts).name_seeds(seeds)
            yield seeds

    async def wait_for_room(self) -> None:
        """Seeds start, and wake, in turn and as fast as the database answers.

        All at once, thousands would fill its queue and the memory, and a stop would wait for them.
        """
        async with self._starting:
            await self._catch_up()

    async def _catch_up(self) -> None:
        await self.database.run(_nothing)

    async def _follow_seed(self, seed: Seed) -> bool:
        await self.wait_for_room()
        self.outcomes.tally(seed).seed = seed
        await self.follow(seed)
        return bool(self.outcomes.tally(seed).readable)

    def _nothing_readable(self) -> Fatal:
        first = next((tally for tally in self.outcomes.tallies.values() if tally.problem), None)
        if not first:
            return Fatal("No seed could be read: the logs of the other nodes say why.")
        others = f", and {len(self.seeds) - 1} more failed too" if len(self.seeds) > 1 else ""
        return Fatal(f"No seed could be read: {first.seed.url} ({first.problem}){others}.")


def _nothing(connection: Connection) -> None:
    pass
