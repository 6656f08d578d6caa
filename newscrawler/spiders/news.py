"""`scrapy crawl news`: from section pages, feeds and sitemaps to articles."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from newscrawler.core.documents import format_of
from newscrawler.core.entries import Entry, ListPage
from newscrawler.core.models import Link, Moment, moment_from_iso
from newscrawler.core.seeds import MAX_PRIORITY, Seed
from newscrawler.core.urls import url_id
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.downloads.on_demand import browser_for
from newscrawler.downloads.requests import list_options, sheet_options
from newscrawler.downloads.responses import fetched
from newscrawler.errors import Failed, Stopped
from newscrawler.extensions.config import data_dir, images_store
from newscrawler.extensions.hosts import Hosts
from newscrawler.extensions.lifecycle import extension
from newscrawler.frontier.arguments import NewsArguments
from newscrawler.frontier.collecting import Collector
from newscrawler.frontier.follower import Follower, Plan
from newscrawler.frontier.keeping import keep_pruning
from newscrawler.frontier.list_rendering import Parse
from newscrawler.frontier.lists import Lists
from newscrawler.frontier.open_sites import Sites
from newscrawler.frontier.rechecks import Recheck
from newscrawler.frontier.rendering import Rendering
from newscrawler.frontier.revisits import Bounds
from newscrawler.frontier.services import Services, Tools
from newscrawler.frontier.sheets import LinkedSheets
from newscrawler.frontier.stories import Story
from newscrawler.frontier.visit import FIRST_VISIT_PAGES
from newscrawler.items import ArticleItem
from newscrawler.loaders import load_article
from newscrawler.middlewares.robots import RobotsMiddleware
from newscrawler.middlewares.tasks import why
from newscrawler.pipelines.attachments import AttachmentsPipeline
from newscrawler.pipelines.images import FrontImagePipeline
from newscrawler.spiders.base import SeedSpider
from newscrawler.storage import schema, stories
from newscrawler.storage.links import QueuedLink, Sighting, State
from newscrawler.storage.memories import SeedMemory, Source
from newscrawler.workers import jobs

_RECHECK_PRIORITY = -3 * MAX_PRIORITY * 1000
# A story that is a larger file is left to the pipeline, which streams it and gives it more time.
_SMALL_FILE = 2 * 2**20
Output = AsyncIterator[Request | ArticleItem]


def priority_of(seed: Seed, fresh: bool) -> int:
    """Fresh stories first, then by seed. The gaps leave room for redirects and later pages."""
    return (seed.priority + fresh * 3 * MAX_PRIORITY) * 1000


class NewsSpider(SeedSpider):
    name = "news"
    Arguments = NewsArguments
    arguments: NewsArguments
    table = schema.articles
    resumes = True
    # A worker is started for each, on a core that is idle while the crawl starts.
    worker_modules = ("newscrawler.discovery", "newscrawler.extraction")
    # For each download that a host is allowed: a page may wait for others to be compared with.
    response_backlog = 8

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self.watching = self.arguments.watch
        self._bounds = Bounds(*self.arguments.intervals())

    def join_crawl(self) -> None:
        super().join_crawl()
        folder, keeps = data_dir(self.settings), self.settings.getfloat("KEEP_PAGES_DAYS") > 0
        browser = partial(browser_for, self.crawler)
        rendering = Rendering(self.arguments.render, browser, self.workers, self.rules)
        sites = Sites(self.database)
        sheets = LinkedSheets(self._read_sheet, self.database, self.outcomes, sites)
        services = self.database, self.outcomes, self.workers, self.rules
        servers_time = extension(self.crawler, Hosts).servers_time
        tools = Tools(*services, folder, keeps, sites, rendering, sheets, servers_time)
        self._lists = Lists(tools)
        self._collector = Collector(tools, self._fetch_story)
        self._window = 8 * self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")

    async def prepare(self) -> None:
        if images := self._images():
            await images.open_store()  # to learn of an unusable one now
        self._pruning = asyncio.create_task(self._prune())

    async def _prune(self) -> None:
        days = self.settings.getfloat("KEEP_PAGES_DAYS")
        sure_time = extension(self.crawler, Hosts).sure_time
        with suppress(Stopped):
            await self.lifecycle.unless_stopped(keep_pruning(self.database, days, sure_time))

    def places(self) -> dict[str, object]:
        return {"Pictures": images_store(self.settings)} if self.arguments.images else {}

    async def follow(self, seed: Seed) -> None:
        """Visit the seed's lists. The follower queues their links, and calls `collect` for each."""
        asked, window = self.arguments, self._window
        pages = asked.max_pages
        if is_audit := asked.recheck == "all":
            await self._collector.reopen_all(seed, asked.since)
            pages = FIRST_VISIT_PAGES if pages is None and not asked.since else pages
        plan = Plan(pages, asked.since, asked.watch, self._bounds, window, asked.until, is_audit)
        await Follower(seed, Services(self, self.database, self.outcomes), plan).run()

    async def _catch_up(self) -> None:
        await super()._catch_up()
        await self._lists.catch_up()

    async def collect(self, seed: Seed, queued: QueuedLink) -> State:
        return await self._collector.collect(seed, queued)

    async def look_again(self, seed: Seed) -> bool:
        # While its list cannot be read, a site would only use up its stories' looks.
        if self.arguments.recheck and self.outcomes.tally(seed).readable:
            return await self._collector.look_again(seed, self._window)
        return False

    async def _fetch_story(self, story: Story) -> None:
        link, options = story.queued, story.request_options()
        if link.link.title:
            is_wanted = self.arguments.attachments and not isinstance(story, Recheck)
            options["meta"] = options.get("meta", {}) | {"takes_files": _SMALL_FILE * is_wanted}
        try:
            request = self._request(
                story,
                link.link.url,
                link.referrer,
                self.parse_article,
                self.article_failed,
                **options,
            )
        except Failed as failure:
            story.ending = failure
        else:
            await self.run(story.seed, request, story.note_item, partial(self._failed, story))
        if isinstance(story, Recheck) and story.checks_files and (files := self._files()):
            story.has_replaced_file = await files.look_again(story.stored, story.part_options)

    async def parse_article(self, response: Response) -> Output:
        story = response.meta.get("story") or self._collector.unlisted(response.url)
        await story.read_first_page(fetched(response, story.seed.timezone))
        has_file = response.meta.get("takes_files") and format_of(response.body[:1024])
        if has_file and story.pages[0].is_file and not story.is_too_old:
            await self._keep_file(story.pages[0].url, response)
        async for each in self._go_on(story):
            yield each

    async def article_failed(self, failure: Failure) -> Output:
        story = failure.request.meta["story"]  # type: ignore[attr-defined]
        await story.miss_first_page(why(failure))
        async for each in self._go_on(story):
            yield each

    async def parse_later_page(self, response: Response) -> Output:
        story = response.meta["story"]
        await story.read_later_page(fetched(response, story.seed.timezone))
        async for each in self._go_on(story):
            yield each

    async def later_page_failed(self, failure: Failure) -> Output:
        story = failure.request.meta["story"]  # type: ignore[attr-defined]
        await story.miss_later_page(why(failure))
        async for each in self._go_on(story):
            yield each

    async def parse_canonical(self, response: Response) -> Output:
        story = response.meta["story"]
        await story.read_canonical(fetched(response, story.seed.timezone))
        async for each in self._go_on(story):
            yield each

    async def canonical_failed(self, failure: Failure) -> Output:
        story = failure.request.meta["story"]  # type: ignore[attr-defined]
        story.miss_canonical()
        async for each in self._go_on(story):
            yield each

    async def _go_on(self, story: Story) -> Output:
        """The next page that the story needs, or else its item, unless the archive has it."""
        if url := await story.later_page():
            callbacks = self.parse_later_page, self.later_page_failed
            options = story.later_page_options(url)
            yield self._request(story, url, story.pages[-1].url, *callbacks, **options)
        elif url := await story.unproven_canonical():
            callbacks = self.parse_canonical, self.canonical_failed
            yield self._request(story, url, story.pages[0].url, *callbacks)
        elif result := await story.result():
            item = load_article(result.article, result.url, story.seed, **result.fields)
            if not self.arguments.images:
                item["image_urls"] = []
            yield item

    def _request(
        self, story: Story, url: str, referrer: str, callback: Any, errback: Any = None, **more: Any
    ) -> Request:
        # Behind all new stories.
        behind = _RECHECK_PRIORITY if isinstance(story, Recheck) else 0
        priority = priority_of(story.seed, story.queued.fresh and not behind) + behind
        more["meta"] = more.get("meta", {}) | {"story": story}
        options = {
            "callback": callback,
            "errback": errback,
            "priority": priority + len(story.pages),
        }
        return self.page_request(url, referrer, **options, **more)

    async def _failed(self, story: Story, request: Request, failure: Failed) -> None:
        if "story" in request.meta:
            story.ending = failure
        else:  # one that a user's middleware has added
            await self.record_failure(story.seed, request, failure)

    async def _read_sheet(self, url: str, page_url: str) -> str:
        """Past the scheduler, as a picture is fetched, since a callback is waiting."""
        request = self.page_request(url, page_url, **sheet_options(self.settings))
        try:
            response = await self.crawler.engine.download_async(request)
            if response.status != 200:
                raise status_failure(response)
            if response.body[:100].lstrip().startswith(b"<"):
                raise Failed("not a style sheet", response.status, transient=True)
            return await self.workers.run(
                partial(jobs.read_sheet, fetched(response, None)), response
            )
        except Stopped:
            raise
        except Exception as error:
            raise failure_of(error, request) from None

    def _images(self) -> FrontImagePipeline | None:
        return self.crawler.get_item_pipeline(FrontImagePipeline) if self.arguments.images else None

    def _files(self) -> AttachmentsPipeline | None:
        return self.crawler.get_item_pipeline(AttachmentsPipeline)

    async def _keep_file(self, url: str, response: Response) -> None:
        if files := self._files():
            await files.take(url, response)

    async def retry_owed(self, seed: Seed, *, only_late: bool = False) -> None:
        if images := self._images():
            await images.retry_owed(seed, self._bounds, only_late=only_late)
        if files := self._files():
            await files.retry_owed(seed, self._bounds, only_late=only_late)

    async def read_list(
        self, seed: Seed, url: str, memory: SeedMemory, *, fresh: bool, unless: Source | None
    ) -> ListPage | None:
        async def fetch(
            url: str, referrer: str | None, unless: Source | None, parse: Parse
        ) -> ListPage | None:
            options = list_options(url, unless, self.settings.getfloat("DOWNLOAD_TIMEOUT"))
            request = self.page_request(url, referrer, priority=priority_of(seed, fresh), **options)
            return await self.fetch(seed, request, lambda got: parse(fetched(got, seed.timezone)))

        return await self._lists.read(seed, url, unless, memory, fetch)

    async def rows_seen(
        self, seed: Seed, entries: Sequence[Entry], sightings: Mapping[str, Sighting]
    ) -> None:
        if self.arguments.recheck:
            await self._collector.note_rows(seed, entries, sightings)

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
            return await self.fetch(seed, request, read)
        except Failed:
            return None  # the link is in the queue too, where its failure is recorded
