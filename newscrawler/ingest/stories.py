"""A captured story: its pages, read and joined."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import cached_property, partial
from itertools import count
from typing import TypeVar

from newscrawler.core.identity import is_another_story
from newscrawler.core.kept import Dictionary, KeptPage
from newscrawler.core.models import Article, DateHabits, Link
from newscrawler.core.seeds import Seed
from newscrawler.core.sites import site_key
from newscrawler.core.text import iso_text
from newscrawler.core.traits import Traits
from newscrawler.core.urls import url_id
from newscrawler.errors import Refused
from newscrawler.frontier.stories import A_MISSING_PAGE, MAX_PAGES
from newscrawler.ingest.waiting import Waiting
from newscrawler.rules import Rule, RuleBook
from newscrawler.storage.links import QueuedLink
from newscrawler.workers import capture_jobs, jobs
from newscrawler.workers.capture_jobs import Capture, Page
from newscrawler.workers.pool import WorkerPool

T = TypeVar("T")


@dataclass
class Story:
    # All its pages in one, and the traits of the first.
    article: Article
    traits: Traits
    pages: list[KeptPage]
    # One with no URL, which only carries the zone.
    seed: Seed

    @cached_property
    def url_id(self) -> str:
        return url_id(self.article.url)

    @property
    def at(self) -> datetime:
        return self.pages[0].fetched_at

    @property
    def captured_at(self) -> str:
        return iso_text(self.at)

    @property
    def queued(self) -> QueuedLink:
        return QueuedLink(self.seed.id, self.url_id, Link(self.article.url), self.article.url)


@dataclass
class Reader:
    """Each method may raise `Refused`."""

    pool: WorkerPool
    rules: RuleBook
    # By `site_key`, and for all other sites.
    zones: dict[str, tzinfo]
    other_zone: tzinfo | None
    largest: int
    _calls: "count[int]" = field(default_factory=count)

    def zone(self, url: str) -> tzinfo | None:
        return self.zones.get(site_key(url), self.other_zone) if self.zones else self.other_zone

    def rule(self, url: str) -> Rule | None:
        return (rule := self.rules.match(url)) and rule.for_reading()

    async def run(self, job: Callable[[], T]) -> T:
        try:
            # Each as a host of its own, since a file with only one is to have every worker too.
            return await self.pool.run(job, host=str(next(self._calls)))
        except RuntimeError as error:
            raise Refused(
                f"unexpected error: {str(error).strip().splitlines()[-1][:200]}"
            ) from None

    async def read(self, capture: Capture, dictionary: Dictionary | None) -> Page:
        rule, zone = self.rule(capture.url), self.zone(capture.url)
        job = partial(capture_jobs.read_capture, capture, rule, zone, self.largest, dictionary)
        return await self.run(job)

    async def read_again(self, page: Page, habits: DateHabits | None, is_later: bool) -> Page:
        url, bare = page.kept.url, replace(page, result="", traits=None)
        job = partial(capture_jobs.read_again, bare, self.rule(url), self.zone(url), habits)
        return await self.run(partial(job, is_later))

    async def story(self, first: Page, habits: DateHabits, waiting: Waiting) -> Story:
        assert isinstance(first.result, Article)
        settling = {"order": habits.orders, "zone": habits.stamps, "month": habits.month_starts}
        if settling.get(first.result.unsettled or ""):
            first = await self.read_again(first, habits, is_later=False)
        if isinstance(first.result, str):
            raise Refused(first.result)
        assert first.traits
        read, kept = [first.result], [first.kept]
        lack = await self._read_on(read, kept, waiting)
        article = await self.run(partial(jobs.join, read)) if len(read) > 1 else read[0]
        article = replace(article, partial=lack or article.partial)
        return Story(article, first.traits, kept, Seed("", timezone=self.zone(article.url)))

    async def _read_on(
        self, read: list[Article], kept: list[KeptPage], waiting: Waiting
    ) -> str | None:
        """Adds the later pages. Returns why they are not all there, if they are not."""
        rule = self.rule(read[0].url)
        while (url := read[-1].next_page) and url_id(url) not in {url_id(p.url) for p in read}:
            if len(read) == MAX_PAGES:
                return f"more than {MAX_PAGES} pages"
            if not (page := waiting.nearest(url, kept[0].fetched_at)):
                return A_MISSING_PAGE
            try:
                page = await self.read_again(page, None, is_later=True)
            except Refused:
                return A_MISSING_PAGE
            if isinstance(later := page.result, str) or not page.traits:
                return A_MISSING_PAGE
            if not (rule and rule.article.next) and is_another_story(read[0], later, page.traits):
                break
            if any(later.body == earlier.body for earlier in read):
                break
            waiting.note_joined(url)
            read.append(later)
            kept.append(page.kept)
        return None
