"""Take one link through its pages to exactly one outcome."""

import asyncio
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import newscrawler
from newscrawler.core.dates import day_of
from newscrawler.core.identity import (
    are_kin,
    is_another_story,
    is_detour,
    is_namesake,
    is_of_another_day,
)
from newscrawler.core.models import Article, DateHabits
from newscrawler.core.recurring import without_recurring
from newscrawler.core.traits import (
    SHORT,
    Fit,
    Traits,
    is_placeholder,
    may_be_a_stub,
    own_title,
    titles_agree,
)
from newscrawler.core.urls import url_id
from newscrawler.core.utils import md5
from newscrawler.core.validators import validators
from newscrawler.errors import Failed
from newscrawler.frontier import doubts
from newscrawler.frontier.cluster.node import digest
from newscrawler.frontier.doubts import Reason
from newscrawler.frontier.keeping import keep
from newscrawler.frontier.page_reader import PageReader
from newscrawler.frontier.sheets import is_down
from newscrawler.frontier.sites import Peer
from newscrawler.frontier.tasks import Ending
from newscrawler.storage import rows
from newscrawler.storage.pages import KeptStory
from newscrawler.storage.rechecks import Watch
from newscrawler.storage.stories import stored_id
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Fetched

MAX_PAGES = 50
# A story whose later page keeps failing is stored without it after so many visits.
VISITS_FOR_A_WHOLE_STORY = 3
A_MISSING_PAGE = "a missing page"


class Result(NamedTuple):
    """What an item is loaded from."""

    article: Article
    url: str
    # Fields that the page does not give.
    fields: dict[str, Any]


@dataclass(eq=False)
class Story(PageReader):
    """The pages of a story as they are read. Each method may raise `Failed`, which ends it.

    By itself, as under `scrapy parse`, it believes what it reads and leaves the archive alone.
    """

    pages: list[Article] = field(default_factory=list)
    ending: Ending | Failed | None = None
    # The doubt that its first page has outlasted.
    _outlasted: Reason | None = None
    _size: int = 0
    _is_complete: bool = False
    _missing_page: str | None = None
    _joined: Article | None = None

    @property
    def traits(self) -> Traits:
        """Of its first page."""
        assert self._first
        return self._first[1]

    @property
    def is_too_old(self) -> bool:
        """Or too new, for a backfill that has a last day."""
        if not (published := self.pages[0].published_at):
            return False
        day = day_of(published)
        return not (self.queued.since or day) <= day <= (self.queued.until or day)

    @property
    def hidden_by(self) -> set[str]:
        return {selector for page in self.pages for selector in page.hidden_by}

    def request_options(self) -> dict[str, Any]:
        """For the request of its first page."""
        return {}

    def later_page_options(self, url: str) -> dict[str, Any]:
        return {}

    async def read_first_page(self, page: Fetched) -> None:
        habits = self.site.memory.date_habits_of(self.seed.id)
        read = partial(jobs.read_story, hint=self.queued.link)
        try:
            page, article, traits = await self._read(partial(read, habits=habits), page)
        except Failed as failure:
            await self.miss_first_page(failure)
            return
        self._first, self._size = (page.headers, traits), len(page.body)
        self.site.note_section_dates(self.seed.id, article)
        if traits.fit is not Fit.OTHER and not traits.is_excuse:
            self.site.note_headline(self.queued.url_id, own_title(article))
        self.site.arrive(self.queued.url_id, Peer(self.queued.link.url, traits, self.seed.id))
        if article.unsettled and (learnt := await self._date_habits(article)) != habits:
            _, article, _ = await self._read(partial(read, habits=learnt), page, keeps=False)
        await self._weigh(page, article)
        self.pages.append(article)

    async def miss_first_page(self, failure: Failed) -> None:
        self.site.arrive(self.queued.url_id)
        raise failure

    async def _date_habits(self, article: Article) -> DateHabits:
        """Once the pages that arrive beside this one have had their say."""
        if article.unsettled == "order":
            await self.site.wait_for_date_order(self.seed.id, self._size)
        if not self.site.is_known:
            await self.site.wait_for_peers(self._size)
        return self.site.memory.date_habits_of(self.seed.id)

    async def _weigh(self, page: Fetched, article: Article) -> None:
        """Raises `Failed` unless the first page is believed."""

    async def _require_belief(self, page: Fetched, article: Article) -> None:
        link, traits = self.queued.link, self.traits
        self._require_whole(traits, self.queued.url_id)
        if page.redirects or not doubts.is_plain(traits, self.site):
            await self.site.wait_for_peers(self._size, is_doubtful=doubts.is_thin(traits))
        await self.site.wait_for_section(self.seed.id, self._size)
        urls = link.url, page.url
        reason = doubts.doubt_of(self.queued.url_id, urls, traits, self.site, self.seed.id)
        if not reason and page.is_detour and traits.fit is Fit.UNKNOWN and is_detour(link, article):
            reason = doubts.A_DETOUR
        if reason:
            self._outlast(reason)

    def _outlast(self, reason: Reason) -> None:
        """A doubt of its first page."""
        self._doubt(reason, self.traits, self.queued.url_id)
        self._outlasted = reason
        self.is_suspect |= not reason.is_slight

    async def later_page(self) -> str | None:
        """The address of the next page, while there is one to fetch."""
        url = self.pages[-1].next_page if self.pages and not self.is_too_old else None
        if self._is_complete or not url or any(url_id(url) == url_id(p.url) for p in self.pages):
            return None
        if len(self.pages) < MAX_PAGES:
            return url
        await self.miss_later_page(Failed(f"past the limit of {MAX_PAGES} pages an article"))
        self._missing_page, self._partial = None, f"more than {MAX_PAGES} pages"
        return None

    async def read_later_page(self, page: Fetched) -> None:
        key = url_id(self.pages[-1].next_page or page.url)
        try:
            page, article, traits = await self._read(jobs.read_later_page, page)
            is_another = not self._is_paged_by_rule() and (
                is_another_story(self.pages[0], article, traits)
                or await self._is_listed_itself(key, article, traits)
            )
            is_led_away = page.redirects and not are_kin(page.url, self.pages[-1].next_page or "")
            if is_led_away and (is_another or await self._stands_apart(page.url, article)):
                raise Failed("a redirect to another story", transient=True)
            if is_another and await self._may_be_a_notice(key, article, traits):
                is_shared = doubts.has_stood_in(key, traits, self.site)
                self._doubt(doubts.SHARED if is_shared else doubts.NO_CONTINUATION, traits, key)
                self.is_suspect = True
            if is_another or any(article.body == earlier.body for earlier in self.pages):
                is_odd = await self._is_unheard_of(key) if is_another else self._is_doubled(page)
                is_wrong = is_led_away or is_odd
                self._end_before_later_page(is_sent_back=bool(is_wrong))
                return
            self._require_whole(traits, key)
            if reason := self._doubt_of_later_page(key, article, traits):
                self._doubt(reason, traits, key)
                self.is_suspect = True
        except Failed as failure:
            await self.miss_later_page(failure)
            return
        self.site.note_page(key, traits)
        self.pages.append(article)

    def _is_doubled(self, page: Fetched) -> bool:
        """Of a repeated page. Many sites ignore a query, or give their last page past the end."""
        return len(self.pages) == 1 and urlsplit(page.url).path != urlsplit(self.pages[0].url).path

    async def _is_unheard_of(self, key: str) -> bool:
        """Another story at such an address may be a cache's mistake for the next page."""
        if key in self.site.peers or await self.tools.store.run(stored_id, key) is not None:
            return False
        return await self.tools.store.run(rows.has_headline, self.seed.id, key) is None

    async def _is_listed_itself(self, key: str, article: Article, traits: Traits) -> bool:
        """As a story. A sitemap may list later pages too, so there the page has to show that."""
        if traits.is_excuse or key == self.queued.url_id:
            return False
        is_named = await self.tools.store.run(rows.has_headline, self.seed.id, key)
        is_apart = traits.is_on_topic and self._has_another_headline(article)
        is_apart |= is_of_another_day(self.pages[0], article) or is_namesake(self.pages[0], article)
        return bool(is_named) or (is_named is not None and is_apart)

    async def _may_be_a_notice(self, key: str, article: Article, traits: Traits) -> bool:
        """With a headline and a date it passes for another story, and would end this one early."""
        is_thin = traits.is_short or (traits.size < 2.5 * SHORT and not traits.has_own_subject)
        if not (is_thin and self._has_another_headline(article)) or key in self.site.peers:
            return False
        return not await self.tools.store.run(stored_id, key)

    async def _stands_apart(self, url: str, article: Article) -> bool:
        """Stories that came out in the same minute would otherwise pass for one another's pages."""
        key, own = url_id(url), url_id(self.pages[0].url)
        if key in (own, self.queued.url_id):
            return False
        if self._has_another_headline(article) and not are_kin(url, self.pages[0].url):
            return True
        theirs, ours = [await self.tools.store.run(stored_id, each) for each in (key, own)]
        return theirs != ours if theirs else key in self.site.peers

    def _end_before_later_page(self, *, is_sent_back: bool) -> None:
        """What was linked as its next page is none."""
        self._is_complete = True
        # Sent back, or given another story's page: only another look can tell that this lasts.
        self.is_suspect |= is_sent_back

    def _doubt_of_later_page(self, key: str, article: Article, traits: Traits) -> Reason | None:
        if doubts.has_stood_in(key, traits, self.site):
            return doubts.SHARED
        if is_placeholder(article):
            return doubts.NO_CONTINUATION
        is_foreign = self._has_another_headline(article)
        is_in_step = traits.is_dated and article.published_at == self.pages[0].published_at
        is_ruled = self._is_paged_by_rule() and not traits.is_short
        return doubts.NO_CONTINUATION if is_foreign and not (is_in_step or is_ruled) else None

    def _has_another_headline(self, later: Article) -> bool:
        first, title = own_title(self.pages[0]), own_title(later)
        return bool(first and title and not titles_agree(first, title))

    def _is_paged_by_rule(self) -> bool:
        rule = self.tools.rules.for_reading(self.pages[0].url)
        return bool(rule and rule.article.next)

    async def miss_later_page(self, failure: Failed) -> None:
        last = self.pages[-1]
        assert last.next_page
        if self._waits_for_later_page(failure):
            raise failure
        self._is_complete, self._missing_page, self._partial = True, last.next_page, A_MISSING_PAGE
        reporter = self.tools.reporter
        await reporter.failed(self.seed, last.next_page, failure, last.url, kind="later page")

    def _waits_for_later_page(self, failure: Failed) -> bool:
        return False

    async def unproven_canonical(self) -> str | None:
        """An address that has to be fetched before the story may go under it."""
        return None

    async def read_canonical(self, page: Fetched) -> None:
        raise NotImplementedError

    def miss_canonical(self) -> None:
        raise NotImplementedError

    async def result(self) -> Result | None:
        """Once it has all its pages: what is to be stored, if anything."""
        return Result(await self.article(), self.pages[0].url, {})

    async def note_item(self, item: object, ending: Ending | Failed) -> None:
        if ending is not Ending.PASSED_ON and self.ending is not Ending.STORED:
            self.ending = ending

    async def as_read(self) -> Article:
        """All its pages in one."""
        if not self._joined and len(self.pages) > 1:
            join = partial(jobs.join, self.pages)
            self._joined = await self.tools.workers.run_for(join, self.pages[0].url)
        return self._joined or self.pages[0]

    async def article(self) -> Article:
        """As it is to be stored."""
        read = await self.as_read()
        lines = {*self.site.added_lines(), *self.site.recurring_lines(self.seed.id)}
        article = without_recurring(read, lines)
        return replace(article, partial=self._partial) if self._partial else article

    def reader(self, url: str) -> str:
        """Changes with the release and with the site's rule."""
        rule = self.tools.rules.for_reading(url)
        return digest(newscrawler.__version__, rule and rule.article)

    def reading_key(self, article: Article) -> str:
        files = (it.url for it in article.attachments)
        return digest(own_title(article), md5(article.body.encode(errors="replace")), *files)

    async def note_reading(self, watch: Watch) -> None:
        """What the next look is to be compared with."""
        watch.etag, watch.last_modified = self._validators()
        watch.pages = len(self.pages)
        watch.later_pages = watch.pages if self._is_complete else watch.pages - 1
        watch.text_key, watch.title_key = self.site.keys_of(self.traits)
        watch.reading_key = self.reading_key(await self.as_read())
        watch.reader, watch.is_left_open = self.reader(self.pages[0].url), self._is_left_open
        watch.is_suspect, watch.missing_page = self.is_suspect, self._missing_page
        watch.hidden_by = sorted(self.hidden_by)
        memory = self.site.memory
        watch.awaits_sheet = any(is_down(memory, it.sheet_urls, it.url) for it in self.pages)

    def _watch_stubs(self, watch: Watch) -> None:
        """A page that may only hold a place is seen again soon, however old its story is."""
        first, *later = self.pages
        watch.unconfirmed_pages = [n for n, it in enumerate(later, 1) if may_be_a_stub(it, first)]
        may_go_on = self.is_suspect and self._is_complete and not self._missing_page
        is_slight = doubts.may_hold_a_place(self.traits, self.site, self.seed.id)
        if watch.unconfirmed_pages or may_go_on or is_slight:
            watch.first_at = watch.first_at or watch.stored_at

    def _validators(self) -> tuple[str | None, str | None]:
        """Of its first page, unless a 304 would leave the next look without what it needs."""
        assert self._first
        needs_links = self.pages[0].next_page and (self._is_left_open or not self.tools.keeps_pages)
        # What was unlike its row may have had a wrong charset in a header.
        is_read_anew = (
            needs_links or self._lacks_a_sheet or self._outlasted == doubts.UNLIKE_ITS_ROW
        )
        return validators({} if is_read_anew else self._first[0])

    def _keep_pages(self, owner_id: str) -> asyncio.Task[None]:
        kept = KeptStory(owner_id, self.seed, self.queued, self._kept[: max(1, len(self.pages))])
        return asyncio.create_task(keep(self.tools.store, kept, self.site if self.pages else None))
