"""Take one link through its pages to exactly one outcome."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from weakref import WeakValueDictionary

from newscrawler.core.dates import day_of
from newscrawler.core.identity import TO_THE_HOME_PAGE, is_detour, is_same_story, traits_of
from newscrawler.core.kept import KeptPage
from newscrawler.core.models import Article, Link
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import clean_url, url_id
from newscrawler.errors import Failed, NotAnArticle, Refused
from newscrawler.frontier.claims import Claim, Claims
from newscrawler.frontier.keeping import keep
from newscrawler.frontier.services import Tools
from newscrawler.frontier.tasks import Ending
from newscrawler.storage import records, stories
from newscrawler.storage.links import QueuedLink, State
from newscrawler.storage.pages import KeptStory
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Fetched

MAX_PAGES = 50
# A story whose later page keeps failing is stored without it after so many visits.
VISITS_FOR_A_WHOLE_STORY = 3


class Story:
    """A link on its way to the archive. Each method may raise `Failed`, which ends it.

    With no `claims`, as under `scrapy parse`, it is read and the archive is left alone.
    """

    def __init__(
        self, seed: Seed, queued: QueuedLink, tools: Tools, claims: Claims | None, keeps: bool
    ) -> None:
        self.seed, self.queued = seed, queued
        self._tools, self._claims, self._keeps = tools, claims, keeps
        self.pages: list[Article] = []
        self._kept: list[KeptPage] = []
        self._keeping: asyncio.Task[None] | None = None
        self._is_whole = False
        self._joined: Article | None = None
        # None until it is known whether the canonical address may be used.
        self._may_be_canonical: bool | None = None
        self._claim: Claim | None = None
        self._is_closed = False
        self.ending: Ending | State | Failed | None = None

    @property
    def is_too_old(self) -> bool:
        since, published = self.queued.since, self.pages[0].published_at
        if published and self.queued.until and day_of(published) > self.queued.until:
            return True  # or rather too new, for a backfill that has a last day
        return bool(since and published and day_of(published) < since)

    async def read_first_page(self, page: Fetched) -> None:
        link = self.queued.link
        article = await self._read(partial(jobs.read_story, hint=link), page, is_first=True)
        if {302, 303, 307} & set(page.redirects) and is_detour(link, article):
            self._kept.clear()
            raise Failed("a temporary redirect to what seems to be a notice", transient=True)
        self.pages.append(article)
        if self.is_too_old:
            self.ending = State.SKIPPED

    async def later_page(self) -> str | None:
        """The address of the next page, while there is one to fetch."""
        url = self.pages[-1].next_page
        if self._is_whole or not url or any(url_id(url) == url_id(p.url) for p in self.pages):
            return None
        if len(self.pages) < MAX_PAGES:
            return url
        await self.miss_later_page(Failed(f"past the limit of {MAX_PAGES} pages an article"))
        return None

    async def read_later_page(self, page: Fetched) -> None:
        try:
            article = await self._read(jobs.read_later_page, page)
        except Failed as failure:
            await self.miss_later_page(failure)
            return
        self._is_whole = any(article.body == earlier.body for earlier in self.pages)
        if not self._is_whole:
            self.pages.append(article)

    async def miss_later_page(self, failure: Failed) -> None:
        if failure.transient and self.queued.attempts + 1 < VISITS_FOR_A_WHOLE_STORY:
            raise failure
        last, self._is_whole = self.pages[-1], True
        assert last.next_page
        reporter = self._tools.reporter
        await reporter.failed(self.seed, last.next_page, failure, last.url, kind="later page")

    async def unproven_canonical(self) -> str | None:
        if self._may_be_canonical is not None or not self._claims:
            return None
        return await self._claims.unproven_canonical(self.pages[0])

    async def read_canonical(self, page: Fetched) -> None:
        try:
            other = await self._read(partial(jobs.read_story, hint=None), page, keeps=False)
        except Failed as failure:
            self.miss_canonical(failure)
        else:
            self._may_be_canonical = is_same_story(traits_of(other), self.pages[0])

    def miss_canonical(self, failure: Failed) -> None:
        """Where there is no story at that address, none can be lost by taking it."""
        self._may_be_canonical = failure.status in (404, 410)

    async def article(self) -> Article:
        if not self._joined and len(self.pages) > 1:
            join = partial(jobs.join, self.pages)
            self._joined = await self._tools.workers.run_for(join, self.pages[0].url)
        return self._joined or self.pages[0]

    async def claim_address(self) -> str | None:
        """The URL to store it under. None if the archive has it already."""
        if not self._claims:
            return clean_url(self.pages[0].url)
        may_be_canonical = self._may_be_canonical is not False
        claim = await self._claims.claim(await self.article(), may_be_canonical=may_be_canonical)
        if self._is_closed:  # its seed was cancelled meanwhile
            claim.release()
            return None
        self._claim = claim
        if not claim.is_new:
            self._tools.reporter.known(self.seed, 1)
            self.ending = Ending.KNOWN
            return None
        # Not waited for here, so that it shares the article's transaction.
        self._keeping = asyncio.create_task(self._keep(claim.url_id, len(self.pages)))
        return claim.url

    async def conclude(self) -> State:
        """Once its requests and its item have ended. Raises `Failed` if it gave no story."""
        if self._keeping:
            await self._keeping
        if isinstance(self.ending, Failed):
            if not self.pages:  # refused as no article, which a rule may yet put right
                await self._keep(self.queued.url_id, 1)
            raise self.ending
        if isinstance(self.ending, State):
            return self.ending
        if not self.ending:  # a user's middleware has swallowed its item or its next request
            self._tools.reporter.dropped(self.seed)
            self.ending = Ending.DROPPED
        write = self._tools.store.write
        writes = [write(records.clear_failures, self.queued.url_id)]
        if self.ending is not Ending.DROPPED and self._claim:
            article_id = self._claim.url_id
            addresses = {self.queued.url_id, *(url_id(page.url) for page in self.pages)}
            aliases = (
                {"url_id": a, "article_url_id": article_id} for a in addresses - {article_id}
            )
            writes += [write(records.add_aliases, alias) for alias in aliases]
        await asyncio.gather(*writes)
        return State.DROPPED if self.ending is Ending.DROPPED else State.DONE

    def close(self) -> None:
        self._is_closed = True
        if self._claim:
            self._claim.release()
        if self._keeping:
            self._keeping.cancel()

    async def _keep(self, owner_id: str, count: int) -> None:
        await keep(
            self._tools.store, KeptStory(owner_id, self.seed, self.queued, self._kept[:count])
        )

    async def _read(
        self,
        read: Callable[..., Article],
        page: Fetched,
        is_first: bool = False,
        keeps: bool = True,
    ) -> Article:
        if page.redirects and jobs.is_home_page(page.url):
            raise Failed(TO_THE_HOME_PAGE)
        read = partial(read, rule=self._tools.rules.for_reading(page.url))
        job = partial(jobs.read_and_pack, read, page, self._keeps and keeps)
        try:
            reading = await self._tools.workers.run_for(job, page.url)
        except Refused as refusal:
            raise Failed(str(refusal)) from None
        if reading.packed:
            self._kept.append(KeptPage(page.url, page.headers, page.at, reading.packed))
        if is_first:
            self._tools.reporter.rule_applied(self.seed, "article", reading.result.missed)
        if isinstance(reading.result, NotAnArticle):
            raise Failed(str(reading.result))
        return reading.result


class Stories:
    def __init__(self, tools: Tools, keeps_pages: bool) -> None:
        self._tools = tools
        self._keeps_pages = keeps_pages
        self._claims = Claims(tools.store)
        self._under_way: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def unlisted(self, url: str) -> Story:
        """A story that no list has led to."""
        seed = Seed(url)
        return Story(
            seed, QueuedLink(seed.id, url_id(url), Link(url), url), self._tools, None, False
        )

    @asynccontextmanager
    async def taking_up(self, seed: Seed, queued: QueuedLink) -> AsyncIterator[Story | None]:
        """None if another seed has just stored it. If it fails there, this one gets its own try."""
        lock = self._under_way.setdefault(queued.url_id, asyncio.Lock())
        was_taken = lock.locked()
        async with lock:
            store = self._tools.store
            if await store.run(stories.stored_id, queued.url_id) if was_taken else None:
                self._tools.reporter.known(seed, 1)
                yield None
                return
            story = Story(seed, queued, self._tools, self._claims, self._keeps_pages)
            try:
                yield story
            finally:
                story.close()
