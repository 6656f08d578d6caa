"""A later look at a stored story, which may find it edited, completed or gone."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sqlalchemy import Connection

from newscrawler.core.attached import added_files, stored_files, with_saved_files
from newscrawler.core.edits import SAME_TEXT, Difference, overlap
from newscrawler.core.identity import TO_THE_LIST, are_kin, as_article, canonical_of
from newscrawler.core.models import Article, Link
from newscrawler.core.plain_text import width
from newscrawler.core.text import iso_text
from newscrawler.core.traits import SHORT, Fit, line_key, own_title
from newscrawler.core.urls import url_id
from newscrawler.core.validators import conditions
from newscrawler.errors import A_LIST, Failed, Refused
from newscrawler.frontier import doubts, looks, moves, removals
from newscrawler.frontier.cluster.node import digest
from newscrawler.frontier.stories import Result, Story
from newscrawler.frontier.tasks import Ending
from newscrawler.storage import changes, links, pages, rechecks, records, rows, stories
from newscrawler.storage.connection import Row
from newscrawler.storage.rechecks import Watch
from newscrawler.workers import jobs
from newscrawler.workers.file_jobs import NOT_THE_FILE
from newscrawler.workers.jobs import Comparison, Fetched

# A short page is a notice if so many links that were sent to it have stories of their own.
_LINKS_TO_A_NOTICE = 2
# What an edit leaves as it was first seen.
_LASTING = ("published_at", "published_text", "front_image_url", "front_image_path")


@dataclass(eq=False)
class Recheck(Story):
    watch: Watch = field(kw_only=True)
    stored: Row = field(kw_only=True)
    _is_unchanged: bool = False
    # Whether the page has another text altogether.
    _is_replaced: bool = False
    # Whether the link now leads to a story that has an address of its own.
    has_moved_on: bool = False
    has_replaced_file: bool = False
    _was_junk: bool = False
    _kind: str | None = None
    _unconfirmed: str | None = None
    _has_agreed: bool = False
    # What was stored anew under the address that the story has moved to.
    _second_record: Row | None = None
    # For the time being, as to a mobile edition that may have only part of the text.
    _is_sent_aside: bool = False

    def request_options(self) -> dict[str, Any]:
        watch, headers = self.watch, {}
        if not (watch.is_suspect or watch.missing_page or self.stored["partial"]):
            headers = conditions(watch.etag, watch.last_modified)
        return {"headers": headers, "meta": {"handle_httpstatus_list": [304], "max_retry_times": 0}}

    async def read_first_page(self, page: Fetched) -> None:
        if page.status == 304:
            self._is_unchanged = True
            self.site.memory.worked_at = time.time()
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
        self._second_record = await self._find_second_record(page, article)
        self._is_sent_aside = page.is_detour and url_id(page.url) != self.watch.article_id
        if is_same_text or overlap(self.stored["body"], article.body) >= SAME_TEXT:
            # Stories that are written to one form have much of their text in common.
            if not is_same_text and await self._is_another_storys_page():
                raise doubts.Doubted(doubts.SHARED)
            if not self.watch.is_suspect:
                self.site.note_page(self.queued.url_id, self.traits)
        else:
            await self._weigh_another_text(page, article)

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
        if not (has_its_headline and self._is_a_brief_again()):
            await self._require_belief(page, article)
        if self._is_a_notice(article):
            raise doubts.Doubted(doubts.UNLIKE_ITS_SITE)
        addresses = {url_id(url) for url in (article.url, canonical_of(article)) if url}
        is_own = self.watch.article_id in addresses or are_kin(article.url, self.stored["url"])
        is_vouched_for = self.traits.fit is Fit.SAME_TITLE and self.traits.has_own_subject
        # A headline and a day that stay as they were vouch for no other story's text.
        is_vouched_for &= not has_its_headline or self._is_dated_later(article)
        if is_own and not is_vouched_for and await self._others_with_its_text():
            raise doubts.Doubted(doubts.SHARED)
        self.has_moved_on = not is_own
        if self.has_moved_on and self.queued.url_id == self.watch.article_id:
            if self.traits.fit is not Fit.SAME_TITLE:
                raise Failed(removals.ELSEWHERE)
            self.has_moved_on = False

    async def _others_with_its_text(self) -> set[str]:
        text_key = self.site.keys_of(self.traits)[0]
        copies = await self.tools.store.run(rechecks.possible_copies, text_key, None)
        return set(copies) - {self.watch.article_id}

    async def _is_another_storys_page(self) -> bool:
        if self._second_record or self.site.keys_of(self.traits)[1] == self.watch.title_key:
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
        return not (self.watch.missing_page or self._is_replaced)

    def _end_before_later_page(self, *, is_sent_back: bool) -> None:
        is_still_missing = is_sent_back and self.watch.missing_page
        if (is_still_missing or len(self.pages) < self.watch.pages) and not self._is_replaced:
            raise Failed("a later page is not the story's any more", transient=True)
        super()._end_before_later_page(is_sent_back=is_sent_back)

    async def result(self) -> Result | None:
        if self._is_unchanged:
            return None
        article = await self.article()
        key = self.reading_key(await self.as_read())
        if key == self.watch.reading_key and article.partial == self.stored["partial"]:
            self._is_unchanged = True
            return None
        comparison = await self._compare(article)
        self._was_junk = self._is_replaced and self._stood_in(comparison)
        if self.has_moved_on:
            return None
        self._kind = await self._kind_of_change(article, comparison, key)
        # A cache may still have the version from before the last edit.
        is_unsure = self._is_sent_aside or key == self.watch.earlier_key
        if self._kind == "revision" and is_unsure and not self._is_confirmed(key):
            self._kind = None
        article = self._with_files(article, comparison)
        return Result(*self._as_stored(article)) if self._kind else None

    def _with_files(self, article: Article, comparison: Comparison) -> Article:
        """A file that the kept page had already, and that was missed, is no edit."""
        known = stored_files(self.stored)
        added = added_files(article.attachments, known)
        if added and not (self._kind or self._unconfirmed or article.partial):
            if set(added).isdisjoint(comparison.added_files):
                self._kind = "correction"
                return replace(article, attachments=known + added)
            self._kind = "revision"
        if self._is_replaced:
            return article
        return replace(article, attachments=with_saved_files(article.attachments, known))

    async def _compare(self, article: Article) -> Comparison:
        """With the kept page, read by today's release and rule: only the site can differ."""
        kept = await self.tools.store.run(pages.load, self.watch.article_id)
        if kept:
            ruled = [(page, self.tools.rules.for_reading(page.url)) for page in kept.pages]
            row, zone = kept.queued.link, self.seed.timezone
            job = partial(jobs.compare_with_kept, await self.as_read(), ruled, row, zone)
            try:
                return await self.tools.workers.run_for(job, article.url)
            except Refused:
                kept = None
        job = partial(jobs.compare, self._as_it_is_stored(), article, None)
        comparison = await self.tools.workers.run_for(job, article.url)
        if self.watch.reader != self.reader(article.url) and not (
            self._is_replaced or self.watch.is_audited
        ):
            # Another release or rule takes other lines, and may cut the title elsewhere.
            found, rule = comparison.difference, self.tools.rules.for_reading(article.url)
            is_cut = (article.title or "") in (self.stored["title"] or "")
            is_retitled = found.is_retitled and not (is_cut or (rule and rule.article.title))
            return comparison._replace(
                difference=Difference(is_retitled, found.reworded, was_cut_off=found.was_cut_off),
                added_files=[],
            )
        return comparison

    def _stood_in(self, comparison: Comparison) -> bool:
        """Whether what is stored was a notice or a placeholder, now that another text has come.

        That takes evidence, since its text leaves the archive. Without any, it was a story.
        """
        old, new, watch = comparison.old, self.traits, self.watch
        if old.wording_key in self.site.memory.notices or comparison.is_set_right:
            return True
        is_retitled = comparison.difference.is_retitled
        if is_retitled and self._is_dated_later(self.pages[0]) and not old.is_excuse:
            return False
        if not old.has_own_subject and (watch.is_shared or doubts.other_headlines(old, self.site)):
            return True
        if (
            comparison.said_nothing
            or old.fit is Fit.SAME_TITLE
            or (old.title_key and not is_retitled)
        ):
            return comparison.said_nothing
        # It had another headline, and no row spoke for it.
        is_stray = old.fit is Fit.OTHER or (old.fit is Fit.UNKNOWN and not old.is_on_topic)
        is_small = old.size < min(2.5 * SHORT, max(SHORT, new.size))
        is_unchecked = is_small and not (watch.reader and (old.is_dated or not old.is_short))
        return watch.is_suspect or is_unchecked or (is_stray and new.is_dated and not old.is_dated)

    async def _kind_of_change(
        self, article: Article, comparison: Comparison, key: str
    ) -> str | None:
        found, was_partial = comparison.difference, self.stored["partial"]
        if self._was_junk:
            self.site.note_notice(comparison.old.wording_key)
        if self._is_edited_in_part(article, found):
            return "revision"
        is_completed = (was_partial or self.watch.is_from_feed) and not article.partial
        if self._was_junk or found.was_cut_off or is_completed:
            return "correction"
        if article.partial:
            is_fuller = was_partial and len(article.body) > len(self.stored["body"])
            return "correction" if is_fuller else None
        if self._is_replaced:
            # Under the old headline, a text about something else may be a passing notice.
            is_named = self._is_under_its_headline and (
                found.is_retitled or self.traits.has_own_subject
            )
            is_later = self.traits.is_dated and self._is_dated_later(article)
            return "revision" if is_named or is_later or self._is_confirmed(key) else None
        has_more_pages = len(self.pages) > self.watch.pages > 0
        is_longer = found.added and not (found.removed or found.reworded or found.is_retitled)
        if self._has_lost_a_stand_in(found) or (has_more_pages and is_longer):
            return "correction"
        self.site.note_changed_lines(self.queued.url_id, found.wordings)
        if found.lines:
            await self.site.wait_for_comparisons(self._size)
        if not found.is_retitled and self._is_walled_off(await self.as_read(), found):
            return None
        has_only_lost = found.removed and not (found.added or found.reworded)
        found = found.without(self.site.own_lines())
        if found.is_retitled or found.reworded:
            return "revision"
        if has_only_lost and not found.lines and len(article.body) < len(self.stored["body"]):
            return "correction"  # it was stored with a line of the site's, such as a warning
        # A line swapped for an unrelated one is often an advert. Half a text may be a fault.
        is_swap = found.added and found.removed and len(found.lines) <= 4
        # So may a line that has turned up in a second story, such as a script's warning.
        is_shared = found.lines and self.site.have_changed_elsewhere(found.wordings)
        if is_swap or is_shared or 2 * len(article.body) < len(self.stored["body"]):
            return "revision" if self._is_confirmed(digest(sorted(found.lines))) else None
        return "revision" if found.lines else None

    def _is_edited_in_part(self, article: Article, found: Difference) -> bool:
        """Whether the part that is stored of a story has been changed, and not just added to."""
        watch = self.watch
        if self._was_junk or not (self.stored["partial"] or watch.is_from_feed):
            return False
        if self._is_replaced and found.is_retitled and self._is_dated_later(article):
            return True
        found = found.without(self.site.own_lines())
        is_comparable = (
            watch.missing_page and len(self.pages) >= watch.pages and not self.is_suspect
        )
        return bool(is_comparable and (found.is_retitled or found.reworded))

    def _is_walled_off(self, article: Article, found: Difference) -> bool:
        """Whether much of the text has given way to lines that other stories have got too."""
        stored, changed = self.stored["body"], found.lines
        new = [line for line in article.body.split("\n") if line_key(line) in changed]
        # A teaser may break off in the middle of a paragraph.
        wall = [line for line in new if line.rstrip(".…[] ") not in stored]
        keys = found.without(self.site.own_lines()).wordings_of(map(line_key, wall))
        left = len(article.body) - sum(map(len, wall))
        return bool(wall) and 3 * left < 2 * len(stored) and self.site.have_changed_elsewhere(keys)

    def _has_lost_a_stand_in(self, found: Difference) -> bool:
        """Lines of a later page believed for want of better, or that an earlier release misread."""
        watch = self.watch
        is_unsure = (watch.is_audited and not watch.reader) or (
            watch.is_suspect and (len(self.pages) > 1 or not found.removed)
        )
        return is_unsure and bool(found.lines) and not (found.reworded or found.is_retitled)

    def _is_dated_later(self, article: Article) -> bool:
        before = self.stored["published_at"]
        return bool(
            before and article.published_at and iso_text(article.published_at)[:10] > before[:10]
        )

    def _is_confirmed(self, key: str) -> bool:
        """One agreement with the last look settles every doubt of this one."""
        self._has_agreed |= key == self.watch.unconfirmed
        self._unconfirmed = None if self._has_agreed else key
        return self._unconfirmed is None

    def _as_stored(self, article: Article) -> tuple[Article, str, dict[str, Any]]:
        stored = self.stored
        fields = {
            name: stored[name] for name in ("seed_url", "seed_title", "stored_at", "original_url")
        }
        fields |= {
            "change": self._kind,
            "revision": stored["revision"] + (self._kind == "revision"),
        }
        if not self._is_replaced:
            fields |= {name: stored[name] for name in _LASTING if stored[name]}
        if fields.get("front_image_url"):
            fields["image_urls"] = []
        return article, stored["url"], fields

    @property
    def is_there(self) -> bool:
        """Once its requests have ended: whether the story was found at its address."""
        is_found = self._is_unchanged or bool(self.pages)
        return is_found and not (self.has_moved_on or isinstance(self.ending, Failed))

    async def conclude(self) -> None:
        """Once its requests and its item have ended."""
        watch, failure = self.watch, self.ending if isinstance(self.ending, Failed) else None
        if failure and failure.wait:  # the host is being left alone, and nothing was asked of it
            watch.due_at = time.time() + failure.wait
            await self.tools.store.write(rechecks.save, watch)
            return
        looks.count(watch, failure)
        # A text that differs at every look, as with an advert in it, is no open question.
        is_open = bool(failure or (self._unconfirmed and not watch.unconfirmed))
        self.has_moved_on &= not failure
        if is_junk := await self._is_junk():
            await self._change("deletion")
        if is_junk or self.has_moved_on:
            await self._move_on(is_junk)
            return
        if failure:
            await self._note_failure(failure)
        elif self.is_there:
            await self._note_presence()
            watch = self.watch  # another story at the address has one of its own
        self.tools.reporter.rechecked(self.seed, watch.outcome or "")
        looks.plan(watch, is_open=is_open, is_removed=bool(self.stored["removed_at"]))
        await self.tools.store.write(rechecks.save, watch)

    async def take_its_rows_word(self) -> None:
        """That it is back, in place of a look."""
        watch = self.watch
        watch.missing_since, watch.is_unlisted, watch.due_at = None, False, None
        watch.outcome = "listed again"
        if self.stored["removed_at"]:
            await self._change("return", removed_at=None)
        await self.tools.store.write(rechecks.save, watch)

    async def _note_presence(self) -> None:
        watch, was_missing = self.watch, self.watch.missing_page
        if watch.missing_since:
            await self.tools.store.write(rows.note, self.queued)
        watch.missing_since, watch.unconfirmed = None, self._unconfirmed
        watch.is_unlisted = False
        watch.outcome = {"revision": "edited", "correction": "completed"}.get(
            self._kind or "", "edited" if self.has_replaced_file else "unchanged"
        )
        self.site.memory.worked_at = watch.looked_at
        if self.stored["removed_at"]:
            await self._change("return", removed_at=None)
        if not self._first or self._unconfirmed:
            return
        is_taken, earlier_key = self.ending is Ending.STORED, watch.reading_key
        if is_taken and self._is_replaced:
            queued = replace(
                self.queued, is_recent=bool(watch.first_at) or self._kind == "revision"
            )
            self.watch = watch = looks.first_look(watch.article_id, queued, self.pages[0])
            watch.outcome = "edited" if self._kind == "revision" else "completed"
        elif not is_taken:
            self.is_suspect = watch.is_suspect and (
                self.traits.fit is not Fit.SAME_TITLE or self.traits.is_short
            )
        if is_taken or not (await self.article()).partial or self._is_unchanged:
            await self.note_reading(watch)
            watch.is_from_feed = watch.is_audited = False
        if is_taken and self._kind == "revision":
            watch.earlier_key = earlier_key
        if is_taken and self._kind == "correction":
            self.tools.reporter.completed(self.seed, self.queued.url_id, await self.article())
        if is_taken:
            self.site.note_story(self.queued.url_id, self.traits, watch.looked_at)
            await self._keep_pages(watch.article_id)
            await self.tools.store.run(_adopt_pages, watch, self.pages, was_missing)
        if second := self._second_record:
            await self.tools.store.run(moves.take_in, self.tools.folder, watch.article_id, second)

    async def _note_failure(self, failure: Failed) -> None:
        watch = self.watch
        watch.outcome = failure.reason
        is_read_alike = watch.reader == self.reader(self.stored["url"])
        wording_key = self.traits.wording_key if self._first else None
        said = removals.says_it_is_gone(failure, wording_key, is_read_alike=is_read_alike)
        # With pages, it was a later one that failed.
        if not said or self.pages or self._is_under_its_headline:
            return
        watch.is_unlisted = await self.tools.store.run(rows.note_gone, self.queued)
        if self.stored["removed_at"]:
            return
        if not removals.agrees(watch, said):
            watch.missing_since = watch.looked_at
        watch.gone_as = said
        if url := watch.other_url:  # it may only have moved, so the next look asks there
            link = replace(self.queued.link, url=url)
            watch.queued = replace(self.queued, url_id=url_id(url), link=link)
            watch.other_url = None
        is_confirmed = partial(removals.is_confirmed, watch, failure)
        if is_confirmed(time.time()) and not is_confirmed(self.site.memory.worked_at):
            await self.site.wait_for_other_links(self.queued.url_id)
        if is_confirmed(self.site.memory.worked_at):
            await self._change("removal", removed_at=records.now_text())
            watch.outcome = "removed"

    async def _is_junk(self) -> bool:
        """Whether what is stored only stood in for the stories whose links were sent to it."""
        run, watch = self.tools.store.run, self.watch
        has_stood_in = self.has_moved_on and self._was_junk
        if not has_stood_in and watch.parted_links and width(self.stored["body"]) < 2.5 * SHORT:
            has_stood_in = await run(_other_stories, watch) >= _LINKS_TO_A_NOTICE
        # What a list names under its own address is a story, whatever else was sent to it.
        stored = await run(stories.find, watch.article_id) if has_stood_in else None
        return bool(stored and not stored["is_listed"])

    async def _move_on(self, is_deleted: bool) -> None:
        """The link is followed anew."""
        self.tools.reporter.rechecked(self.seed, "moved")
        if self.queued.url_id != self.watch.article_id:
            self.has_moved_on, url = True, None if is_deleted else self.stored["url"]
            await self.tools.store.run(_set_free, self.watch, url)

    async def _change(self, kind: changes.Kind, **fields: object) -> None:
        entry = changes.change(kind, self.stored["url"], self.watch.article_id, fields)
        await asyncio.to_thread(changes.log, self.tools.folder, entry)
        await self.tools.store.write(changes.apply, entry)
        self.stored |= fields


def _adopt_pages(
    connection: Connection, watch: Watch, read: list[Article], missed: str | None
) -> None:
    pages.forget_later(connection, watch.article_id, len(read))
    later = [url_id(page.url) for page in read[1:]]
    records.add_aliases(
        connection, [{"url_id": key, "article_url_id": watch.article_id} for key in later]
    )
    if missed and missed != watch.missing_page:
        records.clear_failures(connection, [url_id(missed)])


def _other_stories(connection: Connection, watch: Watch) -> int:
    """How many its parted links have led to since."""
    found = {stories.stored_id(connection, link_id) for link_id in watch.parted_links}
    return len(found - {None, watch.article_id})


def _set_free(connection: Connection, watch: Watch, url: str | None) -> None:
    """`url` is the article's, unless that is deleted."""
    records.remove_aliases(connection, [watch.queued.url_id])
    links.enqueue(connection, [replace(watch.queued, fresh=True)], settled=True)
    if not url:
        return
    # That was another story's request: the look is still due, under its own address.
    own = replace(watch.queued, url_id=watch.article_id, link=Link(url))
    rechecks.save(connection, [replace(watch, queued=own, looks=watch.looks - 1)])
