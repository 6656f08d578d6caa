"""Take one link through its pages and the pipelines to exactly one outcome."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from functools import partial

from scrapy.http import Response

from newscrawler.core.dates import day_of
from newscrawler.core.identity import TO_THE_HOME_PAGE, is_detour, is_same_story, traits_of
from newscrawler.core.kept import KeptPage
from newscrawler.core.models import Article
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.downloads.responses import fetched
from newscrawler.downloads.scheduling import request_finished
from newscrawler.errors import Failed, NotAnArticle, Stopped
from newscrawler.frontier.claims import Identities
from newscrawler.frontier.keeping import Keeper, kept_page
from newscrawler.loaders import load_article
from newscrawler.spiders.base import AlreadyUnderWay, SeedSpider
from newscrawler.storage import records
from newscrawler.storage.links import QueuedLink, State
from newscrawler.storage.pages import KeptStory
from newscrawler.workers import jobs

MAX_PAGES = 50
# A story whose later page keeps failing is stored without it after so many visits.
VISITS_FOR_A_WHOLE_STORY = 3
# Stories that are read but wait for a page, a picture or the database. More make Scrapy hold back.
MAX_IN_HAND = 1000


@dataclass(frozen=True)
class _Story:
    seed: Seed
    queued: QueuedLink
    kept: list[KeptPage] = field(default_factory=list)


class Stories:
    def __init__(self, spider: SeedSpider, with_images: bool) -> None:
        self._spider = spider
        self._with_images = with_images
        self._identities = Identities(spider.database)
        self._keeper = Keeper(spider)
        self._room = asyncio.Semaphore(MAX_IN_HAND)
        self._finished: dict[str, asyncio.Event] = {}

    async def collect(self, seed: Seed, queued: QueuedLink, priority: int) -> State:
        """Raises `Failed` if the link gives no story."""
        while True:
            finished = self._finished.setdefault(queued.url_id, asyncio.Event())
            try:
                async with AsyncExitStack() as holds:
                    holds.callback(self._let_others_try, queued)
                    return await self._collect(_Story(seed, queued), priority, holds)
            except AlreadyUnderWay:
                # Another seed has the same link. If it fails there, this one gets its own try.
                await finished.wait()
            if await self._spider.database.run(records.stored_among, [queued.url_id]):
                self._spider.outcomes.known(seed, 1)
                return State.DONE

    def _let_others_try(self, queued: QueuedLink) -> None:
        if finished := self._finished.pop(queued.url_id, None):
            finished.set()

    async def _collect(self, story: _Story, priority: int, holds: AsyncExitStack) -> State:
        seed, queued = story.seed, story.queued
        try:
            first = await self._first_page(story, priority, holds)
        except Failed:
            if story.kept:  # refused as no article, which a rule may yet put right
                await self._keeper.keep(KeptStory(queued.url_id, seed, queued, story.kept))
            raise
        if queued.since and first.published_at and day_of(first.published_at) < queued.since:
            return State.SKIPPED
        pages = [first]
        await self._add_later_pages(story, priority + 1, pages)
        article = await self._join(pages)
        claim = await self._identities.claim(
            article, partial(self._bears_out, story, first, priority)
        )
        holds.callback(claim.release)
        if claim.is_new:
            await self._keeper.keep(KeptStory(claim.url_id, seed, queued, story.kept[: len(pages)]))
            await self._store(seed, article, claim.url)
        else:
            self._spider.outcomes.known(seed, 1)
        await self._remember_addresses(queued, pages, claim.url_id)
        return State.DONE

    async def _first_page(self, story: _Story, priority: int, holds: AsyncExitStack) -> Article:
        queued = story.queued
        request = self._spider.page_request(queued.link.url, queued.referrer, priority=priority)
        signals = self._spider.crawler.signals
        holds.callback(signals.send_catch_log, request_finished, request=request)

        async def read(response: Response) -> Article:
            await holds.enter_async_context(self._room)
            read_story = partial(jobs.read_story, hint=queued.link)
            article = await self._read(read_story, story, response, is_first=True)
            is_temporary = {302, 303, 307} & set(response.meta.get("redirect_reasons", ()))
            if is_temporary and is_detour(queued.link, article):
                story.kept.clear()
                raise Failed("a temporary redirect to what seems to be a notice", transient=True)
            return article

        try:
            return await self._spider.fetch(request, read, unless_under_way=True)
        except AlreadyUnderWay:
            holds.pop_all()  # the link is the other seed's to let go of
            raise

    async def _read(
        self,
        read: Callable[..., Article],
        story: _Story,
        response: Response,
        *,
        is_first: bool = False,
    ) -> Article:
        if response.meta.get("redirect_times") and jobs.is_home_page(response.url):
            raise Failed(TO_THE_HOME_PAGE)
        page, rule = (
            fetched(response, story.seed.timezone),
            self._spider.rules.for_reading(response.url),
        )
        job = partial(jobs.read_and_pack, partial(read, rule=rule), page, self._keeper.is_on)
        reading = await self._spider.workers.run(job, response)
        if reading.packed:
            story.kept.append(kept_page(response, page, reading.packed))
        if is_first:
            self._spider.outcomes.rule_applied(story.seed, "article", reading.result.missed)
        if isinstance(reading.result, NotAnArticle):
            raise Failed(str(reading.result))
        return reading.result

    async def _add_later_pages(self, story: _Story, priority: int, pages: list[Article]) -> None:
        read = partial(self._read, jobs.read_later_page, story)
        while (url := pages[-1].next_page) and all(url_id(url) != url_id(p.url) for p in pages):
            before = pages[-1].url
            try:
                if len(pages) >= MAX_PAGES:
                    raise Failed(f"past the limit of {MAX_PAGES} pages an article")
                request = self._spider.page_request(url, before, priority=priority)
                page = await self._spider.fetch(request, read)
            except Failed as failure:
                if failure.transient and story.queued.attempts + 1 < VISITS_FOR_A_WHOLE_STORY:
                    raise
                outcomes = self._spider.outcomes
                await outcomes.failed(story.seed, url, failure, before, kind="later page")
                return
            if any(page.body == earlier.body for earlier in pages):
                return
            pages.append(page)

    async def _bears_out(self, story: _Story, first: Article, priority: int, url: str) -> bool:
        """Where there is no story at that address, none can be lost by taking it."""
        read = partial(
            self._read, partial(jobs.read_story, hint=None), _Story(story.seed, story.queued)
        )
        try:
            request = self._spider.page_request(url, first.url, priority=priority + 1)
            return is_same_story(traits_of(await self._spider.fetch(request, read)), first)
        except Failed as failure:
            return failure.status in (404, 410)

    async def _join(self, pages: list[Article]) -> Article:
        if len(pages) == 1:
            return pages[0]
        return await self._spider.workers.run_for(partial(jobs.join, pages), pages[0].url)

    async def _store(self, seed: Seed, article: Article, url: str) -> None:
        item = load_article(article, url, seed)
        if not self._with_images:
            item["image_urls"] = []
        [delivery] = await self._spider.deliveries.send(seed, [item])
        if isinstance(delivery, Failed | Stopped):
            raise delivery

    async def _remember_addresses(
        self, queued: QueuedLink, pages: list[Article], article_id: str
    ) -> None:
        addresses = {queued.url_id, *(url_id(page.url) for page in pages)}
        write = self._spider.database.write
        await asyncio.gather(
            write(records.clear_failures, queued.url_id),
            *(
                write(records.add_aliases, {"url_id": address, "article_url_id": article_id})
                for address in addresses - {article_id}
            ),
        )
