"""A story that the archive does not have yet, as far as is known."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from functools import partial
from urllib.parse import urlsplit

from newscrawler.core.documents import ending_of
from newscrawler.core.identity import (
    are_kin,
    are_siblings,
    canonical_of,
    comparable,
    have_like_slugs,
    have_one_name,
    is_copy,
    is_same_story,
    is_unkeyed_copy,
    names_another,
)
from newscrawler.core.models import Article
from newscrawler.core.sites import site_key
from newscrawler.core.text import one_line
from newscrawler.core.traits import Fit, form_key, traits_of
from newscrawler.core.urls import clean_url, host_of, url_id
from newscrawler.errors import Failed, Refused
from newscrawler.frontier import doubts, looks, moves
from newscrawler.frontier.claims import Claim, Claims
from newscrawler.frontier.revisits import merged_pause
from newscrawler.frontier.stories import VISITS_FOR_A_WHOLE_STORY, Result, Story
from newscrawler.frontier.tasks import Ending
from newscrawler.storage import links, rechecks, records, rows, stories
from newscrawler.storage.connection import Row
from newscrawler.storage.links import QueuedLink, State
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Fetched


@dataclass(eq=False)
class NewStory(Story):
    claims: Claims = field(kw_only=True)
    # None until it is known whether the canonical address may be used.
    _may_be_canonical: bool | None = None
    _claim: Claim | None = None
    # The article that its addresses lead to from now on.
    _article_id: str | None = None
    _writes: list[asyncio.Task[None]] = field(default_factory=list)
    _is_from_feed: bool = False
    _is_closed: bool = False
    # The doubt that it is another link's story, which only time has answered.
    _merged_despite: doubts.Reason | None = None

    async def miss_first_page(self, failure: Failed) -> None:
        """Its feed's own text serves, until a later look gets the page."""
        link = self.queued.link
        self.site.arrive(self.queued.url_id)
        is_file = link.title and ending_of(urlsplit(link.url).path)
        if is_file and not (failure.wait or failure.is_missing):
            # The row is the story, and the pipeline comes back for its file.
            self.pages.append(article := jobs.file_story(link))
            self._first, self._kept = ({}, traits_of(article, link)), []
            return
        # A summary, and trouble that may pass, are worth a little waiting.
        tries = link.is_summary + 2 * failure.transient
        if not link.html or failure.wait or failure.is_missing or self.queued.attempts < tries:
            raise failure
        try:
            job = partial(jobs.read_feed_text, link)
            article, traits = await self.tools.workers.run_for(job, link.url)
        except Refused:
            raise failure from None
        self._first, self._kept, self._is_from_feed = ({}, traits), [], True
        self.pages.append(article)

    async def _weigh(self, page: Fetched, article: Article) -> None:
        section = self.site.memory.section(self.seed.id)
        if not (page.redirects or section.has_direct_links):
            self.site.note_section(self.seed.id, section._replace(has_direct_links=True))
        await self._require_belief(page, article)
        # Sent on to another link of the list, whose story may be written to the same form.
        if page.redirects and url_id(page.url) in self.site.peers:
            other = comparable(article) | {"url": page.url}
            if self._is_listed_apart(other):
                self._doubt_as_copy(doubts.A_MIX_UP)
            elif self.traits.fit is not Fit.SAME_TITLE and self._is_beside(other):
                self._doubt_as_copy(doubts.A_COPY)
        elif self._may_be_astray(page) and not await self.claims.is_stored(page.url):
            self._outlast(doubts.A_STRAY)

    def _may_be_astray(self, page: Fetched) -> bool:
        """Whether a link that no row bears out was sent to an address like another story's."""
        if not (page.redirects and self.traits.fit is Fit.UNKNOWN):
            return False
        # A story whose slug has changed is sent on for good, or keeps some of its words.
        linked = self.queued.link.url
        is_odd = page.is_detour or form_key(page.url) == form_key(linked)
        is_odd &= host_of(linked) == host_of(page.url) and not have_like_slugs(linked, page.url)
        is_unusual = self.site.memory.section(self.seed.id).has_direct_links
        return is_odd and is_unusual and self._is_beside({"url": page.url})

    @property
    def _has_been_doubted_as_copy(self) -> bool:
        doubt = self.site.memory.doubts.get(self.queued.url_id)
        return bool(doubt and doubt.is_copy)

    def _doubt_as_copy(self, reason: doubts.Reason) -> None:
        self._doubt(reason, self.traits, self.queued.url_id)
        self._merged_despite = reason

    def _note_rule(self, missed: list[str]) -> None:
        self.tools.reporter.rule_applied(self.seed, "article", missed)

    def _waits_for_later_page(self, failure: Failed) -> bool:
        return failure.transient and self.queued.attempts + 1 < VISITS_FOR_A_WHOLE_STORY

    async def unproven_canonical(self) -> str | None:
        if self._may_be_canonical is not None or self.is_too_old:
            return None
        return await self.claims.unproven_canonical(self.pages[0])

    async def read_canonical(self, page: Fetched) -> None:
        try:
            _, other, _ = await self._read(partial(jobs.read_story, hint=None), page, keeps=False)
        except Failed:
            self.miss_canonical()
        else:
            self._may_be_canonical = is_same_story(comparable(other), self.pages[0])

    def miss_canonical(self) -> None:
        """Even an address with nothing at it may be that of a story that is yet to come."""
        self._may_be_canonical = False

    async def result(self) -> Result | None:
        if self.is_too_old:
            return None
        article = await self.article()
        if not (claim := await self._claim_address(article)):
            return None
        self._article_id = await self._stored_as(claim, article)
        if not self._merged_despite:
            self.site.note_story(self.queued.url_id, self.traits, time.time(), self.seed.id)
        if self._article_id:
            self.tools.reporter.known(self.seed, 1)
            self.ending = Ending.KNOWN
            return None
        self._article_id = claim.url_id
        if self.queued.fresh or self.queued.attempts:
            await self.tools.store.run(moves.look_at_forerunner, self.seed.url, article)
        watch = looks.first_look(claim.url_id, self.queued, article, self.tools.servers_time())
        await self.note_reading(watch)
        watch.is_from_feed, watch.has_appeared = self._is_from_feed, self.queued.fresh
        watch.is_shared = self.is_suspect and self._outlasted in (
            doubts.SHARED_TEXT,
            doubts.A_DETOUR,
        )
        watch.is_shared |= doubts.is_a_repeated_line(self.traits, self.site)
        self._watch_stubs(watch)
        looks.plan(watch, has_waited=self.is_suspect and bool(self._outlasted))
        # Not waited for here, so that they share the article's transaction.
        saving = asyncio.create_task(self.tools.store.write(rechecks.save, watch))
        self._writes = [self._keep_pages(claim.url_id), saving]
        return Result(article, claim.url, {})

    async def _claim_address(self, article: Article) -> Claim | None:
        """None if its seed was cancelled meanwhile."""
        linked, named = self.queued, (one_line(article.title or ""), article.published_at)
        marks = rechecks.Marks(*self.site.keys_of(self.traits), self.seed.url, *named)
        may_be_canonical = self._may_be_canonical is not False
        claim = await self.claims.claim(article, marks, may_be_canonical=may_be_canonical)
        if (
            claim.holder
            and claim.url_id != linked.url_id
            and self._contradicts(claim.holder, article)
        ):
            # A redirect only suggests that two addresses are one story.
            claim.release()
            claim = await self.claims.take(clean_url(linked.link.url), marks)
        if self._is_closed:
            claim.release()
            return None
        self._claim = claim
        return claim

    def _contradicts(self, holder: Row, article: Article) -> bool:
        is_own = self.traits.fit is Fit.SAME_TITLE
        return is_own and "body" in holder and not is_same_story(holder, article)

    async def _stored_as(self, claim: Claim, article: Article) -> str | None:
        """The id of the article that is this story already. Raises `Failed` if unsure."""
        traits, link = self.traits, self.queued
        text_key, title_key = keys = self.site.keys_of(traits)
        same = claim.holder or await self._stored_on_another_host(article)
        for other in claim.look_alikes:
            if site_key(other["url"]) != site_key(article.url):
                continue  # a reprint: one host's links may be redirected to many publishers
            if any(other["url_id"] == url_id(page.url) for page in self.pages[1:]):
                continue  # one of its own pages, which a sitemap has listed
            if is_copy(other, article, keys, link.link.url) or is_unkeyed_copy(other, article):
                same = other
            elif other["text_key"] == text_key and (traits.is_short or not title_key):
                self._outlast(doubts.shared(traits))
            elif moves.may_have_moved(other, comparable(article), article.url):
                await self.tools.store.run(moves.look_now, other["url_id"])
        if not same and link.merged_into:
            same = await self.tools.store.run(moves.with_version, link.merged_into, article)
        if not same:
            return None
        if not self._is_surely(same, claim, article):
            reason = doubts.A_DOUBLE if traits.fit is Fit.SAME_TITLE else doubts.A_COPY
            reason = doubts.A_MIX_UP if self._is_listed_apart(same) else reason
            if reason is not doubts.A_MIX_UP and not self._has_been_doubted_as_copy:
                await self.tools.store.run(moves.look_at_first_address, same["url_id"])
            # An edit of the story that it gave before does not begin the wait again.
            is_as_before = same["url_id"] == link.merged_into
            self._doubt_as_copy(
                replace(reason, patience=doubts.AT_ONCE) if is_as_before else reason
            )
        if same is not claim.holder and await self._may_have_taken_its_page(same):
            self._doubt_as_copy(doubts.A_MIX_UP)
        return str(same["url_id"]) if same is claim.holder else await self._adopt(same, claim)

    async def _adopt(self, stored: Row, claim: Claim) -> str:
        """The link is another address of a stored story. Returns that story's id."""
        run, key = self.tools.store.run, str(stored["url_id"])
        if moves.is_back_home(self.seed.url, stored, claim.url):
            key = await run(moves.readdress, self.tools.folder, stored, claim.url)
        if await run(moves.note_other_link, key, self.queued):
            self._merged_despite = None
        return key

    async def _stored_on_another_host(self, article: Article) -> Row | None:
        """Its seed's own, which the list has left, or one that has stood in for this host."""
        has_left = moves.has_left_its_host(self.seed.url, self.queued, article.url)
        hosts = [self.seed.url] * has_left + list(self.site.memory.other_origins)
        for url in moves.addresses_elsewhere(article.url, hosts):
            stored = await self.tools.store.run(stories.find, url_id(url))
            if is_same_story(stored, article):
                return stored
        return None

    async def _may_have_taken_its_page(self, stored: Row) -> bool:
        """Whether the stored one's row named something else. Its next looks will tell."""
        if not self._is_beside(stored):
            return False
        key = stored["url_id"]
        watch = (await self.tools.store.run(rechecks.load, [key])).get(key)
        return bool(watch and watch.due_at and names_another(watch.queued.link, stored))

    def _is_listed_apart(self, story: Row) -> bool:
        is_similar = self.traits.fit is Fit.SAME_TITLE
        return is_similar and self._is_beside(story) and names_another(self.queued.link, story)

    def _is_beside(self, stored: Row) -> bool:
        """Whether the link looks like another story's. A cache may hand out one for the other."""
        url = self.queued.link.url
        is_named_alike = are_kin(url, stored["url"]) or have_one_name(url, stored["url"])
        return not is_named_alike and are_siblings(url, stored["url"])

    def _is_surely(self, stored: Row, claim: Claim, article: Article) -> bool:
        """Whether the link names this story, and was not just sent to it for the time being."""
        link = self.queued
        if claim.url_id == link.url_id and claim.holder:
            return True
        fit = self.traits.fit
        if fit is Fit.OTHER or "url" not in stored:
            return fit is not Fit.OTHER
        if fit is Fit.SAME_TITLE:
            return not self._is_beside(stored)
        if are_kin(link.link.url, stored["url"]):
            return True
        if self._is_beside(stored):
            return False
        if url_id(article.url) == link.url_id:
            return url_id(canonical_of(article) or link.link.url) == str(stored["url_id"])
        # Sent on to a story that a list names too, which no notice is.
        return bool(stored["is_listed"] or stored["url_id"] in self.site.peers)

    async def conclude(self) -> State:
        """Once its requests and its item have ended. Raises `Failed` if it gave no story."""
        await asyncio.gather(*self._writes)
        write, ending = self.tools.store.write, self.ending
        if self._writes and self._article_id and ending not in (Ending.STORED, Ending.KNOWN):
            await write(rechecks.forget, self._article_id)
        if isinstance(ending, Failed):
            if not self._first:  # refused as no article, which a rule may yet put right
                await self._keep_pages(self.queued.url_id)
            raise ending
        if self.pages and self.is_too_old:
            return State.SKIPPED
        await self._take_in_its_pages()
        writes = [write(rows.note, self.queued)]
        if merged := self._as_merged():
            writes.append(write(links.merge, merged))
        if not (self.pages and self.pages[0].is_file):  # whose download may just have failed
            writes.append(write(records.clear_failures, self.queued.url_id))
        if ending is Ending.KNOWN and self._article_id:
            writes.append(write(rechecks.watch_recent, self._article_id))
        if not ending:  # a user's middleware has swallowed its item or its next request
            self.tools.reporter.dropped(self.seed)
        elif ending is not Ending.DROPPED and self._article_id:
            addresses = {self.queued.url_id, *(url_id(page.url) for page in self.pages)}
            for address in addresses - {self._article_id}:
                alias = {"url_id": address, "article_url_id": self._article_id}
                writes.append(write(records.add_aliases, alias))
        await asyncio.gather(*writes)
        if merged:
            return State.MERGED
        return State.DONE if ending and ending is not Ending.DROPPED else State.DROPPED

    async def _take_in_its_pages(self) -> None:
        if self.ending is Ending.STORED and self._article_id and (later := self.pages[1:]):
            run, folder = self.tools.store.run, self.tools.folder
            await run(moves.take_in_pages, folder, self._article_id, later)

    def _as_merged(self) -> tuple[QueuedLink, float] | None:
        """The link and when to follow it again, if its own story may be yet to come."""
        reason, link, now = self._merged_despite, self.queued, time.time()
        if not reason or self.ending not in (Ending.STORED, Ending.KNOWN):
            return None
        since = link.merged_at or now
        is_named = self.traits.fit is Fit.SAME_TITLE and reason != doubts.A_MIX_UP
        if (pause := merged_pause(now - since, is_named=is_named)) is None:
            self.site.note_page(link.url_id, self.traits)
            return None
        return replace(link, merged_into=self._article_id, merged_at=since), now + pause

    def close(self) -> None:
        self._is_closed = True
        if self._claim:
            self._claim.release()
        for write in self._writes:
            write.cancel()
