"""The first step of a later look: whether the pages that come are the stored story's."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from newscrawler.core.attached import stored_files
from newscrawler.core.edits import SAME_TEXT, overlap
from newscrawler.core.identity import TO_THE_LIST, are_kin, as_article, canonical_of
from newscrawler.core.models import Article
from newscrawler.core.plain_text import width
from newscrawler.core.recurring import without_recurring
from newscrawler.core.text import iso_text
from newscrawler.core.traits import SHORT, Fit, own_title
from newscrawler.core.urls import url_id
from newscrawler.core.validators import conditions
from newscrawler.errors import A_LIST, Failed
from newscrawler.frontier import doubts, moves, removals
from newscrawler.frontier.hops import Hops
from newscrawler.frontier.stories import MAX_PAGES, Story
from newscrawler.storage import rechecks, versions
from newscrawler.storage.connection import Row
from newscrawler.storage.rechecks import Watch
from newscrawler.workers.file_jobs import NOT_THE_FILE
from newscrawler.workers.jobs import Fetched


@dataclass(eq=False)
class Rereading(Story):
    watch: Watch = field(kw_only=True)
    stored: Row = field(kw_only=True)
    _is_unchanged: bool = False
    # Whether the page has another text altogether.
    _is_replaced: bool = False
    # Whether the link now leads to a story that has an address of its own.
    has_moved_on: bool = False
    # What was stored anew under the address that the story has moved to.
    _second_record: Row | None = None
    # For the time being, as to a mobile edition that may have only part of the text.
    _is_sent_aside: bool = False
    # The redirects of its first page, and where they led.
    _route: tuple[Sequence[int | str], str] = ((), "")
    # The version from before an unrelated text was taken for an edit.
    _before_straying: Row | None = None

    @cached_property
    def _hops(self) -> Hops:
        return Hops(self.watch, self.seed.url)

    @property
    def is_contested(self) -> bool:
        """Whether its text may well be the story of another link, which gives it too."""
        rivals = self.site.rivals(self.queued.url_id, self.watch.text_key)
        return any(self.watch.may_be_anothers(rival.first_at) for rival in rivals)

    @property
    def _stored_without_site_lines(self) -> str:
        """Its text, less any lines that the site has since put on other stories too."""
        return without_recurring(self._as_it_is_stored(), self.site.added_lines()).body

    def request_options(self) -> dict[str, Any]:
        watch, headers = self.watch, {}
        is_unsure = watch.is_suspect or watch.strayed_at or self.is_contested
        is_unsure = is_unsure or self._stored_without_site_lines != self.stored["body"]
        if not (is_unsure or watch.needs_later_pages or self.stored["partial"]):
            headers = conditions(watch.etag, watch.last_modified)
        meta = {"handle_httpstatus_list": [304], "max_retry_times": 0}
        return {"headers": headers, "meta": meta | {"may_follow": self._hops.may_follow}}

    async def read_first_page(self, page: Fetched) -> None:
        self._route = page.redirects, page.url
        if page.status == 304:
            self._is_unchanged = True
            self.site.memory.worked_at = time.time()
            self.site.note_page(self.queued.url_id, None)
            self.site.note_headline(self.queued.url_id, self.stored["title"])
            self.site.arrive(self.queued.url_id)
            return
        self.site.expect_comparison(self.queued.url_id)
        try:
            await super().read_first_page(page)
        except Failed as failure:
            if failure.reason == A_LIST and page.redirects:
                raise Failed(TO_THE_LIST) from None
            raise

    async def _weigh(self, page: Fetched, article: Article) -> None:
        if article.is_file != self._as_it_is_stored().is_file:
            raise Failed("not a web page" if article.is_file else NOT_THE_FILE)
        self._require_whole(self.traits, self.queued.url_id)
        is_same_text = self.site.keys_of(self.traits)[0] == self.watch.text_key
        if self.watch.is_from_feed:
            await self._require_belief(page, article)
            return
        if self.watch.strayed_at and self.stored["revision"] > 1:
            every = await self.tools.store.run(versions.load, self.watch.article_id)
            self._before_straying = every[-2] if len(every) > 1 else None
        self._second_record = await self._find_second_record(page, article)
        self._is_sent_aside = page.is_detour and url_id(page.url) != self.watch.article_id
        if is_same_text or overlap(self.stored["body"], article.body) >= SAME_TEXT:
            # Stories that are written to one form have much of their text in common.
            if not is_same_text and await self._is_another_storys_page():
                await self._require_a_swap()
                self._is_replaced = True
            elif not self.watch.is_suspect:
                self.site.note_page(self.queued.url_id, self.traits)
        elif self._is_back(article.body) and not page.is_detour:
            self._is_replaced = True
        else:
            await self._weigh_another_text(page, article)

    def _is_back(self, text: str) -> bool:
        before = self._before_straying
        return bool(before and text and overlap(before["body"], text) >= 0.5)

    async def _require_a_swap(self) -> None:
        """Another stored story's page is its own only if its stored text has gone elsewhere."""
        await self.site.wait_for_peers(self._size)
        self._doubt(doubts.ANOTHERS, self.traits, self.queued.url_id)
        is_unnamed = self.traits.fit is Fit.UNKNOWN and not self._keeps_its_headline
        if not (is_unnamed and await self._is_given_elsewhere()):
            raise doubts.Doubted(doubts.ANOTHERS)

    @property
    def _keeps_its_headline(self) -> bool:
        return self.site.keys_of(self.traits)[1] == self.watch.title_key

    async def _is_given_elsewhere(self) -> bool:
        """Of the stored text."""
        watch = self.watch
        if self.site.has_come_elsewhere(self.queued.url_id, watch.text_key):
            return True
        return await self.tools.store.run(rechecks.has_a_twin, watch)

    async def _find_second_record(self, page: Fetched, article: Article) -> Row | None:
        url = moves.new_address(self.queued.link.url, page.redirects, article)
        second = await self.tools.store.run(moves.second_record, self.stored, url) if url else None
        if not second:
            return None
        # An address that other stories are sent to as well is nobody's new one.
        await self.site.wait_for_peers(self._size)
        peers, text_key = self.site.peers, self.traits.text_key
        sent = {key for key, peer in peers.items() if peer.traits.text_key == text_key}
        return second if sent <= {self.queued.url_id, second["url_id"]} else None

    async def _weigh_another_text(self, page: Fetched, article: Article) -> None:
        self._is_replaced = True
        has_its_headline = own_title(article) == self.stored["title"] and not self.traits.is_excuse
        if has_its_headline and self.traits.has_own_subject and not self.watch.is_suspect:
            # That has been believed of it before, whatever its row says.
            self._first = page.headers, replace(self.traits, fit=Fit.SAME_TITLE)
        addresses = {url_id(url) for url in (article.url, canonical_of(article)) if url}
        is_own = self.watch.article_id in addresses or are_kin(article.url, self.stored["url"])
        is_vouched_for = self.traits.fit is Fit.SAME_TITLE and self.traits.has_own_subject
        # A headline and a day that stay as they were vouch for no other story's text.
        is_vouched_for &= not has_its_headline or self._is_dated_later(article)
        # A cache has mixed them up, which is no sign that this one is gone.
        if is_own and not is_vouched_for and await self._others_with_its_text():
            await self._require_a_swap()
            return
        if not (has_its_headline and self._is_a_brief_again()):
            await self._require_belief(page, article)
        if self._is_a_notice(article):
            raise doubts.Doubted(doubts.UNLIKE_ITS_SITE)
        self.has_moved_on = not is_own
        if self.has_moved_on and self.queued.url_id == self.watch.article_id:
            if self.traits.fit is not Fit.SAME_TITLE:
                raise Failed(removals.ELSEWHERE)
            self.has_moved_on = False

    async def _others_with_its_text(self) -> set[str]:
        text_key = self.site.keys_of(self.traits)[0]
        copies = await self.tools.store.run(rechecks.possible_copies, rechecks.Marks(text_key))
        return set(copies) - {self.watch.article_id}

    async def _is_another_storys_page(self) -> bool:
        if self._second_record or self._keeps_its_headline:
            return False
        return bool(await self._others_with_its_text())

    def _is_a_brief_again(self) -> bool:
        """And no terser than the stored one, so that the site's long stories are no measure."""
        traits = self.traits
        is_alike = width(self.stored["body"]) < min(SHORT, 2 * traits.size)
        return is_alike and traits.wording_key not in self.site.memory.notices

    def _is_a_notice(self, article: Article) -> bool:
        """In place of a sound story. However long it stays the same, it is no edit."""
        watch, traits = self.watch, self.traits
        is_named = traits.fit is Fit.SAME_TITLE and article.title != self.stored["title"]
        if is_named or article.partial or watch.is_suspect or not watch.reader:
            return False
        if traits.is_short and width(self.stored["body"]) > 3 * traits.size:
            return True
        is_thin = traits.size < 2.5 * SHORT or not traits.is_dated or self._is_under_its_headline
        return (
            bool(self.is_suspect or self._outlasted)
            and is_thin
            and not self._is_dated_later(article)
        )

    @property
    def _is_under_its_headline(self) -> bool:
        """And of some length, as a story or a paywall is. Word of a removal is short."""
        return bool(self._first) and self.traits.fit is Fit.SAME_TITLE and not self.traits.is_short

    def _as_it_is_stored(self) -> Article:
        return replace(as_article(self.stored), attachments=stored_files(self.stored))

    def _waits_for_later_page(self, failure: Failed) -> bool:
        """What is stored whole stays whole."""
        return len(self.pages) < MAX_PAGES and not (self.watch.missing_page or self._is_replaced)

    def _end_before_later_page(self, *, is_sent_back: bool) -> None:
        is_still_missing = is_sent_back and self.watch.missing_page
        if (is_still_missing or len(self.pages) < self.watch.pages) and not self._is_replaced:
            raise Failed("a later page is not the story's any more", transient=True)
        super()._end_before_later_page(is_sent_back=is_sent_back)

    def _is_dated_later(self, article: Article) -> bool:
        before = self.stored["published_at"]
        return bool(
            before and article.published_at and iso_text(article.published_at)[:10] > before[:10]
        )
