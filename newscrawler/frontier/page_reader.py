"""Have one of a story's pages read, and tell whether it came whole."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from newscrawler.core.cut_pages import Cut, end_key, lacks_its_end, stops_after_a_line
from newscrawler.core.entries import DAY
from newscrawler.core.identity import TO_THE_HOME_PAGE, TO_THE_LIST
from newscrawler.core.kept import KeptPage
from newscrawler.core.models import Article, KnownSheets
from newscrawler.core.seeds import Seed
from newscrawler.core.sheet_keys import sheet_key
from newscrawler.core.traits import Traits
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed, NotAnArticle, Refused
from newscrawler.frontier import doubts
from newscrawler.frontier.doubts import Reason
from newscrawler.frontier.services import Tools
from newscrawler.frontier.sheets import may_yet_come
from newscrawler.frontier.sites import Site
from newscrawler.storage.links import QueuedLink
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Fetched


@dataclass(eq=False)
class PageReader:
    seed: Seed
    queued: QueuedLink
    tools: Tools
    site: Site
    # Whether a page of it was believed only because it had stayed the same.
    is_suspect: bool = False
    # Of the page that was read last.
    _cut: Cut = Cut.NONE
    _end_key: str = ""
    _is_left_open: bool = False
    _lacks_a_sheet: bool = False
    _kept: list[KeptPage] = field(default_factory=list)
    # The headers and the traits of its first page.
    _first: tuple[dict[str, str], Traits] | None = None
    _partial: str | None = None

    def _note_end(self, body: bytes, reading: jobs.Reading) -> None:
        self._cut, self._end_key = reading.cut, reading.end_key
        section = self.site.memory.section(self.seed.id)
        if not section.writes_end:
            if reading.traits and not lacks_its_end(body):
                self.site.note_section(self.seed.id, section._replace(writes_end=True))
        elif reading.cut is Cut.NONE and stops_after_a_line(body):
            self._cut, self._end_key = Cut.POSSIBLE, end_key(body)

    def _require_whole(self, traits: Traits, key: str) -> None:
        memory, now = self.site.memory, time.time()
        section = memory.section(self.seed.id)
        if self._cut is Cut.SURE:
            memory.broke_off_at = now
        # While other pages break off, one that stops at a tag shows no habit of the site's.
        is_in_trouble = section.ends_its_pages is None and now < memory.broke_off_at + DAY
        if self._cut is Cut.NONE:
            self.site.note_section(self.seed.id, section._replace(ends_its_pages=True))
        elif learnt_at := memory.usual_ends.get(self._end_key):
            self._is_left_open = now < learnt_at + 2 * DAY
        elif section.ends_its_pages or self._cut is Cut.SURE or is_in_trouble:
            is_shared = self.site.is_shared_end(self._end_key, traits)
            self._doubt(doubts.CUT_OFF, traits, key)
            if is_shared:  # one of the templates that the seed leads to is never closed
                self.site.note_usual_end(self._end_key, now)
                self._is_left_open = True
            else:
                self.is_suspect, self._partial = True, "a page that is cut off"
        else:
            if section.ends_its_pages is None:
                do_others = any(it.ends_its_pages for it in memory.sections.values())
                self._doubt(doubts.CUT_OFF if do_others else doubts.LEFT_OPEN, traits, key)
                section = section._replace(ends_its_pages=False, left_open_at=now)
                self.site.note_section(self.seed.id, section)
            # What seems its habit may be the trouble of its first days.
            self._is_left_open = now < section.left_open_at + 2 * DAY

    def _doubt(self, reason: Reason, traits: Traits, key: str) -> None:
        """Raises `Failed`, unless the page has stayed the same for long enough."""
        is_copy, is_cut = reason in doubts.COPIES, reason in (doubts.CUT_OFF, doubts.LEFT_OPEN)
        doubt = self.site.note_doubt(key, traits, time.time(), is_copy=is_copy, is_cut_off=is_cut)
        if not reason.is_outlasted(doubt):
            raise doubts.Doubted(reason, reason.settles_in(doubt))

    async def _read(
        self, read: Callable[..., Article], page: Fetched, *, keeps: bool = True
    ) -> tuple[Fetched, Article, Traits]:
        """The page is the one given, or what the browser has drawn of it."""
        packs = keeps and self.tools.keeps_pages
        dictionary = self.site.dictionary() if packs else None

        async def reading_of(page: Fetched) -> jobs.Reading:
            if page.redirects and jobs.is_home_page(page.url):
                raise Failed(TO_THE_HOME_PAGE)
            if page.redirects and url_id(page.url) == url_id(self.seed.url) != self.queued.url_id:
                raise Failed(TO_THE_LIST)
            rule = self.tools.rules.for_reading(page.url)
            ruled = partial(read, rule=rule, sheets=self.site.memory.sheet_rules)
            row = None if self._first else self.queued.link
            job = partial(jobs.read_and_pack, ruled, page, row, packs, dictionary)
            return await self.tools.workers.run_for(job, page.url)

        try:
            known = self.site.memory.sheet_rules
            page, reading = await self.tools.rendering.story(
                self.seed, page, self.site.memory, reading_of
            )
            while await self._has_learnt_sheets(reading.result, known):
                known = self.site.memory.sheet_rules
                reading = await reading_of(page)
        except Refused as refusal:
            raise Failed(str(refusal)) from None
        self._note_end(page.body, reading)
        if reading.packed:
            self._kept.append(KeptPage(page.url, page.headers, page.at, reading.packed, dictionary))
        if not self._first:
            self._note_rule(reading.result.missed)
        if isinstance(reading.result, NotAnArticle):
            raise Failed(str(reading.result), transient=reading.cut is not Cut.NONE)
        assert reading.traits
        return page, reading.result, reading.traits

    async def _has_learnt_sheets(self, read: Article | NotAnArticle, known: KnownSheets) -> bool:
        """Fetch those that matter to a page. True if they say more than it was read with."""
        if isinstance(read, NotAnArticle) or not read.sheet_urls:
            return False
        await self.tools.sheets.learn(self.seed, self.site, read.sheet_urls, read.url)
        self._lacks_a_sheet |= may_yet_come(self.site.memory, read.sheet_urls)
        now, keys = self.site.memory.sheet_rules, list(map(sheet_key, read.sheet_urls))
        may_hide = any(now.get(key) or known.get(key) for key in keys)
        return may_hide and any(now.get(key, "") != known.get(key, "") for key in keys)

    def _note_rule(self, missed: list[str]) -> None:
        """The keys of the site's rule that found nothing on the first page."""
