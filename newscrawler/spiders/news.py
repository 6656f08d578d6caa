"""`scrapy crawl news`: from section pages, feeds and sitemaps to articles."""

from functools import partial
from typing import Any

from scrapy.http import Response

from newscrawler.core.entries import ListPage
from newscrawler.core.models import Link, Moment, moment_from_iso
from newscrawler.core.seeds import MAX_PRIORITY, Seed
from newscrawler.core.urls import url_id
from newscrawler.downloads.responses import fetched
from newscrawler.errors import Failed
from newscrawler.extensions.config import images_store
from newscrawler.frontier.arguments import NewsArguments
from newscrawler.frontier.follower import Follower, Plan
from newscrawler.frontier.lists import Lists
from newscrawler.frontier.revisits import Bounds
from newscrawler.frontier.stories import Stories
from newscrawler.frontier.visit import Services
from newscrawler.middlewares.robots import RobotsMiddleware
from newscrawler.pipelines.images import FrontImagePipeline
from newscrawler.spiders.base import SeedSpider
from newscrawler.storage import schema, stories
from newscrawler.storage.links import QueuedLink, State
from newscrawler.storage.memories import Source
from newscrawler.workers import jobs


def priority_of(seed: Seed, fresh: bool) -> int:
    """Fresh stories first, then by seed. The gaps leave room for redirects and later pages."""
    return (seed.priority + fresh * 3 * MAX_PRIORITY) * 1000


class NewsSpider(SeedSpider):
    name = "news"
    Arguments = NewsArguments
    arguments: NewsArguments
    table = schema.articles
    resumes = True

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self.watching = self.arguments.watch
        self._bounds = Bounds(*self.arguments.intervals())

    def join_crawl(self) -> None:
        super().join_crawl()
        self._lists = Lists(self)
        self._stories = Stories(self, self.arguments.images)

    def places(self) -> dict[str, object]:
        return {"Pictures": images_store(self.settings)} if self.arguments.images else {}

    async def follow(self, seed: Seed) -> None:
        asked, window = self.arguments, 8 * self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        plan = Plan(asked.max_pages, asked.since, asked.watch, self._bounds, window)
        await Follower(seed, Services(self, self.database, self.outcomes), plan).run()

    async def collect(self, seed: Seed, queued: QueuedLink) -> State:
        return await self._stories.collect(seed, queued, priority_of(seed, queued.fresh))

    async def retry_pictures(self, seed: Seed) -> None:
        if self.arguments.images and (
            pipeline := self.crawler.get_item_pipeline(FrontImagePipeline)
        ):
            await pipeline.retry_owed(seed, self._bounds)

    async def read_list(
        self, seed: Seed, url: str, *, fresh: bool, unless: Source | None
    ) -> ListPage | None:
        return await self._lists.read(seed, url, priority_of(seed, fresh), unless)

    async def site_sitemaps(self, seed: Seed, url: str) -> list[str]:
        robots = self.crawler.get_downloader_middleware(RobotsMiddleware)
        return await robots.sitemaps(url) if robots else []

    async def publication_time(self, seed: Seed, link: Link) -> Moment | None:
        if stored := await self.database.run(stories.find, url_id(link.url)):
            return moment_from_iso(stored["published_at"])

        async def read(response: Response) -> Moment | None:
            rule = self.rules.for_reading(response.url)
            job = partial(jobs.read_story, fetched(response, seed.timezone), link, rule)
            return (await self.workers.run(job, response)).published_at

        try:
            request = self.page_request(link.url, None, priority=priority_of(seed, False))
            return await self.fetch(request, read)
        except Failed:
            return None  # the link is in the queue too, where its failure is recorded
