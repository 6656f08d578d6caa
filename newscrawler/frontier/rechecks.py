"""A later look at a stored story, which may find it edited, completed or gone."""

import asyncio
import time
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from newscrawler.core.edits import share_from
from newscrawler.core.entries import epoch
from newscrawler.core.models import Article, Link, moment_from_iso
from newscrawler.core.plain_text import width
from newscrawler.core.traits import SHORT, Fit
from newscrawler.core.urls import url_id
from newscrawler.errors import NO_TEXT, ROW_GONE, Failed
from newscrawler.frontier import looks, moves, removals
from newscrawler.frontier.doubts import Doubted
from newscrawler.frontier.later_pages import LaterPages
from newscrawler.frontier.tasks import Ending
from newscrawler.storage import changes, links, pages, rechecks, records, rows, stories
from newscrawler.storage.rechecks import MOST_LOOKS, Watch

# A short page is a notice if so many links that were sent to it have stories of their own.
_LINKS_TO_A_NOTICE = 2


@dataclass(eq=False)
class Recheck(LaterPages):
    has_replaced_file: bool = False
    # Its token is from an earlier visit.
    has_stale_link: bool = False

    @property
    def is_there(self) -> bool:
        """Once its requests have ended: whether the story was found at its address."""
        is_found = self._is_unchanged or bool(self.pages)
        return is_found and not (self.has_moved_on or isinstance(self.ending, Failed))

    @property
    def checks_files(self) -> bool:
        return self.is_there and self.asks_for_parts

    async def conclude(self) -> None:
        """Once its requests and its item have ended."""
        watch, failure = self.watch, self.ending if isinstance(self.ending, Failed) else None
        if failure and failure.wait:  # the host is being left alone, and nothing was asked of it
            watch.due_at = time.time() + failure.wait
            await self.tools.store.write(rechecks.save, watch)
            return
        # A text that differs at every look, as with an advert in it, is no open question.
        is_open = bool(failure or (self._unconfirmed and not watch.unconfirmed))
        # By tomorrow, an address that is reused has the story after this one.
        has_missed_news = bool(failure and failure.transient and watch.has_new_row)
        self._count(failure, is_open)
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
            moves.take_shortcut(watch, self.stored, *self._route)
        self.tools.reporter.rechecked(self.seed, watch.outcome or "")
        is_removed = bool(self.stored["removed_at"])
        is_contested = self.is_contested and not self._kind
        looks.plan(
            watch,
            is_open=is_open,
            is_removed=is_removed,
            is_contested=is_contested,
            has_missed_news=has_missed_news and MOST_LOOKS - watch.looks > 2,
        )
        if failure and failure.reason == ROW_GONE and watch.looks < MOST_LOOKS:
            await self._look_for_its_row()
        await self.tools.store.write(rechecks.save, watch)
        redirects, url = self._route
        if self.is_there and not redirects and moves.is_back_home(self.seed.url, self.stored, url):
            await self.tools.store.run(moves.readdress, self.tools.folder, self.stored, url)

    def _count(self, failure: Failed | None, is_open: bool) -> None:
        """Pages that it takes to settle a change must not cost a long story its other looks."""
        watch, parts = self.watch, self._part_requests
        if is_open or self._kind or self._reads_all or watch.missing_page:
            watch.overdrawn, parts = watch.overdrawn + parts * (not watch.is_audited), 0
        looks.count(watch, failure, self._hops.requests(self.is_there) + parts)
        watch.bounces = self._hops.bounces
        if not failure:
            watch.are_parts_checked |= looks.is_past_its_week(watch)
            later = self._changed_pages if self._copies else range(len(self.pages))
            # Another text is read whole if it comes again, and else needs no page.
            is_needed = is_open and not self._is_replaced
            watch.unconfirmed_pages = [number for number in later if number and is_needed]

    async def take_its_rows_word(self) -> None:
        """That it is back, in place of a look."""
        watch = self.watch
        watch.missing_since, watch.is_unlisted, watch.due_at = None, False, None
        watch.outcome = "listed again"
        if self.stored["removed_at"]:
            await self._change("return", removed_at=None)
        await self.tools.store.write(rechecks.save, watch)

    async def _look_for_its_row(self) -> None:
        """It may only have got another headline. Then the next look opens that row."""
        if url := await self.tools.store.run(moves.retitled_row, self.seed.url, self.stored):
            self.watch.queued = replace(self.queued, url_id=url_id(url), link=Link(url))
            self.watch.due_at = time.time()

    async def _note_presence(self) -> None:
        watch, was_missing = self.watch, self.watch.missing_page
        if watch.missing_since:
            await self.tools.store.write(rows.note, self.queued)
        watch.missing_since, watch.unconfirmed = None, self._unconfirmed
        watch.is_unlisted = False
        watch.outcome = "edited" if self.has_replaced_file else "unchanged"
        if self._kind:
            watch.outcome = "edited" if self._kind == "revision" else "completed"
        memory = self.site.memory
        memory.worked_at = watch.looked_at
        removals.note_found(memory, watch, self._published)
        if self.has_stale_link:
            memory.link_lifetime = max(memory.link_lifetime, watch.link_age(watch.looked_at))
        if self.stored["removed_at"]:
            await self._change("return", removed_at=None)
        if not self._first or self._unconfirmed or (self._seems_the_sites and not self._kind):
            return  # the next look compares anew
        is_taken, earlier_key = self.ending is Ending.STORED, watch.reading_key
        await self._take_in_its_pages()
        if is_taken and self._is_another_story:
            queued = replace(
                self.queued, is_recent=bool(watch.first_at) or self._kind == "revision"
            )
            now = self.tools.servers_time()
            self.watch = watch = looks.first_look(watch.article_id, queued, self.pages[0], now)
            watch.outcome = "edited" if self._kind == "revision" else "completed"
        elif not is_taken:
            self.is_suspect = watch.is_suspect and (
                self.traits.fit is not Fit.SAME_TITLE or self.traits.is_short
            )
        if is_taken or not (await self.article()).partial or self._is_unchanged:
            await self.note_reading(watch)
            watch.is_from_feed = watch.is_audited = False
        if is_taken:
            await self._note_version(earlier_key, was_missing)
        if is_taken or self._is_only_repaged:
            await self._keep_pages(watch.article_id)
            await self.tools.store.run(_adopt_pages, watch, self.pages, was_missing)
        if second := self._second_record:
            run, folder = self.tools.store.run, self.tools.folder
            watch.looks += await run(moves.take_in, folder, watch.article_id, second)

    async def _take_in_its_pages(self) -> None:
        """The release stored a later page by itself if a sitemap listed it."""
        if not (self.watch.is_audited and self.pages[1:]):
            return
        later = [page for page in self.pages[1:] if not self._has_another_headline(page)]
        if self.ending is not Ending.STORED:  # no text goes that the story's record lacks
            later = [page for page in later if share_from(page.body, self.stored["body"]) >= 0.9]
        run, folder = self.tools.store.run, self.tools.folder
        await run(moves.take_in_pages, folder, self.watch.article_id, later)

    async def _note_version(self, earlier_key: str | None, was_missing: str | None) -> None:
        watch, is_edit = self.watch, self._kind == "revision"
        watch.replaced_at = watch.looked_at
        if was_missing:
            self._watch_stubs(watch)
        if self._former_line:
            self.site.note_notice(self._former_line)
        watch.strayed_at = watch.looked_at if is_edit and self._is_astray else None
        if self._kind == "correction":
            self.tools.reporter.completed(self.seed, self.queued.url_id, await self.article())
        else:
            watch.earlier_key = earlier_key if is_edit else None
        self.site.note_story(self.queued.url_id, self.traits, watch.looked_at, self.seed.id)

    @property
    def _published(self) -> float:
        """A first visit stores stories of many ages at once."""
        moment = moment_from_iso(self.stored["published_at"])
        return epoch(moment) if moment else self.watch.stored_at

    async def _note_failure(self, failure: Failed) -> None:
        watch = self.watch
        watch.outcome = failure.reason
        is_read_alike = watch.reader == self.reader(self.stored["url"])
        wording_key = self.traits.wording_key if self._first else None
        said = removals.says_it_is_gone(failure, wording_key, is_read_alike=is_read_alike)
        # With pages, it was a later one that failed.
        if not said or self.pages or self._is_under_its_headline:
            return
        # An error that has stood there from the start is no change.
        if watch.is_from_feed and (said == NO_TEXT or isinstance(failure, Doubted)):
            return
        watch.is_unlisted = await self.tools.store.run(rows.note_gone, self.queued)
        if self.stored["removed_at"]:
            return
        if not removals.agrees(watch, said):
            watch.missing_since = watch.looked_at
        watch.gone_as, watch.gone_to = said, self._hops.places
        if url := watch.other_url:  # it may only have moved, so the next look asks there
            link = replace(self.queued.link, url=url)
            watch.queued = replace(self.queued, url_id=url_id(url), link=link)
            watch.other_url = None
        is_confirmed = partial(removals.is_confirmed, watch, failure)
        if is_confirmed(time.time()) and not is_confirmed(self.site.memory.worked_at):
            await self.site.wait_for_other_links(self.queued.url_id)
        if self.has_stale_link and removals.may_have_expired(watch, self.site.memory.link_lifetime):
            return
        if removals.is_shut(failure) and await self._may_be_walled():
            return
        if is_confirmed(self.site.memory.worked_at):
            await self._change("removal", removed_at=records.now_text())
            watch.outcome = "removed"

    async def _may_be_walled(self) -> bool:
        await self.site.wait_for_other_links(self.queued.url_id)
        if removals.may_be_walled(self.watch, self.site.memory, self._published):
            return True
        return await self.tools.store.run(rows.may_have_rolled_off, self.watch, self._published)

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
