"""Take one link through its pages and the pipelines to exactly one outcome."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial

from scrapy import Request, signals
from scrapy.http import Response
from twisted.python.failure import Failure

from newscrawler.dates import day_of
from newscrawler.downloads.causes import failure_of
from newscrawler.errors import Failed, Stopped
from newscrawler.items import ArticleItem
from newscrawler.loaders import load_article
from newscrawler.models import Article
from newscrawler.scheduling import request_finished
from newscrawler.seeds import Seed
from newscrawler.spiders.base import SeedSpider, fail
from newscrawler.spiders.deliveries import Delivery
from newscrawler.spiders.identity import Identities
from newscrawler.storage import records
from newscrawler.storage.links import Lead, State
from newscrawler.urls import url_id
from newscrawler.workers import jobs

MAX_PAGES = 50
# A story whose later page keeps failing is stored without it after so many visits.
VISITS_FOR_A_WHOLE_STORY = 3


def fetched(response: Response, seed: Seed) -> jobs.Fetched:
    header = response.headers.get("Content-Type")
    content_type = header.decode("latin-1") if header else None
    return jobs.Fetched(response.body, response.url, content_type, seed.timezone, datetime.now(UTC))


@dataclass
class Story:
    seed: Seed
    lead: Lead
    outcome: asyncio.Future[State]
    pages: list[Article] = field(default_factory=list)
    # The address it goes under, once that is known, and whether this run holds a claim on it.
    url: str | None = None
    is_new: bool = False
    is_duplicate_request: bool = False

    def end(self, state: State) -> None:
        if not self.outcome.done():
            self.outcome.set_result(state)


class Stories:
    def __init__(self, spider: SeedSpider, with_images: bool) -> None:
        self._spider = spider
        self._with_images = with_images
        self._identities = Identities(spider.database)
        spider.crawler.signals.connect(self._request_dropped, signals.request_dropped)

    async def collect(self, seed: Seed, lead: Lead, priority: int) -> State:
        story = Story(seed, lead, asyncio.get_running_loop().create_future())
        request = self._request(story, lead.link.url, lead.referrer, priority=priority)
        try:
            self._spider.crawler.engine.crawl(request)
            state = await story.outcome
        finally:
            if not story.is_duplicate_request:
                self._spider.crawler.signals.send_catch_log(request_finished, request=request)
        if story.url:
            await self._remember_addresses(story, url_id(story.url))
        return state

    def _request(self, story: Story, url: str, referrer: str, **options: object) -> Request:
        handlers = {"callback": self._parse, "errback": self._failed, "cb_kwargs": {"story": story}}
        return self._spider.page_request(url, referrer, **handlers, **options)

    async def _parse(self, response: Response, story: Story) -> AsyncIterator[ArticleItem]:
        assert response.request
        try:
            if await self._read_page(response, story):
                return
        except Exception as error:
            async for item in self._page_failed(error, response.request, story):
                yield item
        else:
            async for item in self._items(story, response.request):
                yield item

    async def _failed(self, failure: Failure) -> AsyncIterator[ArticleItem]:
        request: Request = failure.request  # type: ignore[attr-defined]
        assert failure.value
        async for item in self._page_failed(failure.value, request, request.cb_kwargs["story"]):
            yield item

    async def _read_page(self, response: Response, story: Story) -> bool:
        """Add the page to the story. True if a request for its next page is under way."""
        if response.meta.get("redirect_times") and jobs.is_home_page(response.url):
            raise Failed("a redirect to the home page")
        page = fetched(response, story.seed)
        first = partial(jobs.read_story, page, story.lead.link)
        job = partial(jobs.read_later_page, page) if story.pages else first
        article = await self._spider.workers.run(job, response)
        if any(article.body == earlier.body for earlier in story.pages):
            return False
        story.pages.append(article)
        onward = article.next_page
        if not onward or url_id(onward) in {url_id(page.url) for page in story.pages}:
            return False
        if len(story.pages) >= MAX_PAGES:
            failure = Failed(f"past the limit of {MAX_PAGES} pages an article")
            await self._spider.outcomes.failed(
                story.seed, onward, failure, page.url, kind="later page"
            )
            return False
        assert response.request
        priority = response.request.priority + 1
        request = self._request(story, onward, page.url, priority=priority, dont_filter=True)
        self._spider.crawler.engine.crawl(request)
        return True

    async def _page_failed(
        self, error: BaseException, request: Request, story: Story
    ) -> AsyncIterator[ArticleItem]:
        if not story.pages or isinstance(error, Stopped):
            fail(story.outcome, error, request)
            return
        failure = failure_of(error, request)
        if failure.passing and story.lead.attempts + 1 < VISITS_FOR_A_WHOLE_STORY:
            fail(story.outcome, failure, request)
            return
        url, before = request.meta.get("redirect_urls", [request.url])[0], story.pages[-1].url
        try:
            await self._spider.outcomes.failed(story.seed, url, failure, before, kind="later page")
        except Stopped as stop:
            fail(story.outcome, stop, request)
            return
        async for item in self._items(story, request):
            yield item

    async def _items(self, story: Story, request: Request) -> AsyncIterator[ArticleItem]:
        """The story's item, unless it is known, too old, or cannot be put together."""
        try:
            item = await self._item(story)
        except Exception as error:
            self._release(story)
            fail(story.outcome, error, request)
        else:
            if item:
                delivery = self._spider.deliveries.expect(item)
                delivery.add_done_callback(partial(self._delivered, story, request))
                yield item

    def _delivered(
        self, story: Story, request: Request, delivery: asyncio.Future[Delivery]
    ) -> None:
        self._release(story)
        if error := delivery.result():
            fail(story.outcome, error, request)
        else:
            self._spider.outcomes.stored(story.seed)
            story.end(State.DONE)

    async def _item(self, story: Story) -> ArticleItem | None:
        article, since = story.pages[0], story.lead.since
        if since and article.published_at and day_of(article.published_at) < since:
            story.end(State.SKIPPED)
            return None
        if len(story.pages) > 1:
            size = sum(len(page.body_html) for page in story.pages)
            join = partial(jobs.join, story.pages)
            article = await self._spider.workers.run_for(join, article.url, size)
        story.url, story.is_new = await self._identities.claim(article)
        if not story.is_new:
            self._spider.outcomes.known(story.seed, 1)
            story.end(State.DONE)
            return None
        item = load_article(article, story.url, story.seed)
        if not self._with_images:
            item["image_urls"] = []
        return item

    async def _remember_addresses(self, story: Story, article_id: str) -> None:
        addresses = {story.lead.url_id, *(url_id(page.url) for page in story.pages)}
        write = self._spider.database.write
        await asyncio.gather(
            write(records.clear_failures, story.lead.url_id),
            *(
                write(records.add_aliases, {"url_id": address, "article_url_id": article_id})
                for address in addresses - {article_id}
            ),
        )

    def _release(self, story: Story) -> None:
        if story.url and story.is_new:
            self._identities.release(story.url)

    def _request_dropped(self, request: Request) -> None:
        # Another seed is fetching it at this moment, and sees it through.
        if story := request.cb_kwargs.get("story"):
            story.is_duplicate_request = True
            self._spider.outcomes.known(story.seed, 1)
            story.end(State.DONE)
