"""Go through the captures a batch at a time: the workers read one while the last is stored."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TypeVar

from newscrawler.core.identity import canonical_of
from newscrawler.core.kept import Dictionary
from newscrawler.core.models import Article
from newscrawler.core.sites import site_key
from newscrawler.core.urls import url_id
from newscrawler.errors import Refused
from newscrawler.frontier.sites import Peer, Site
from newscrawler.ingest.captures import Found
from newscrawler.ingest.dictionaries import dictionaries_for
from newscrawler.ingest.report import Outcome, Report
from newscrawler.ingest.stories import Reader, Story
from newscrawler.ingest.storing import Load, Storing
from newscrawler.ingest.waiting import Waiting
from newscrawler.ingest.writing import Writer
from newscrawler.storage import pages, sites
from newscrawler.workers import jobs
from newscrawler.workers.capture_jobs import Page, Undecodable

T = TypeVar("T")

# No more than a site remembers of its peers.
_BATCH_PAGES = 100
_BATCH_BYTES = 16 * 2**20


@dataclass
class Ingest:
    writer: Writer
    reader: Reader
    load: Load
    report: Report
    # Set it to end the run after the batch that is being stored.
    is_stopped: bool = False
    _waiting: Waiting = field(default_factory=Waiting)

    async def run(self, captures: Iterable[Found | None]) -> None:
        with closing(self._waiting):
            reading: list[asyncio.Task[Page | None]] = []
            try:
                for batch in self._batches(captures, lambda found: len(found.capture.payload)):
                    earlier = reading
                    reading = self._start_reading(list(self._unread(batch)))
                    await asyncio.sleep(0)  # for these to reach the workers
                    await self._take(await asyncio.gather(*earlier))
                if not self.is_stopped:
                    await self._take(await asyncio.gather(*reading))
            finally:
                for task in reading:
                    task.cancel()
            await self._store_those_waiting()

    def _batches(self, each: Iterable[T | None], size: Callable[[T], int]) -> Iterator[list[T]]:
        batch, total = [], 0
        for one in each:
            self.report.show_progress()
            if self.is_stopped:
                return
            if one:
                batch.append(one)
                total += size(one)
            if len(batch) == _BATCH_PAGES or total > _BATCH_BYTES:
                yield batch
                batch, total = [], 0
        yield batch

    def _unread(self, batch: Sequence[Found]) -> Iterator[Found]:
        """Less those that an earlier run has stored, so that an interrupted one soon catches up."""
        keys = [url_id(found.capture.url) for found in batch]
        stored = pages.whole_captures(self.writer.connection, keys)
        for key, found in zip(keys, batch, strict=True):
            if stored.get(key) == found.capture.at.timestamp():
                self.report.pages += 1
                self.report.count(Outcome.KNOWN)
            else:
                yield found

    def _start_reading(self, batch: list[Found]) -> list[asyncio.Task[Page | None]]:
        shared = dictionaries_for(self.writer.connection, [it.capture.url for it in batch])
        return list(map(asyncio.create_task, map(self._read, batch, shared)))

    async def _read(self, found: Found, dictionary: Dictionary | None) -> Page | None:
        try:
            if jobs.is_home_page(found.capture.url):
                raise Refused("a home page")
            return await self.reader.read(found.capture, dictionary)
        except Undecodable as error:
            self.report.damaged(found.where, str(error))
        except Refused as refusal:
            self.report.leave_out(str(refusal))
        finally:
            self.report.pages += 1
        return None

    async def _take(self, read: Sequence[Page | None]) -> None:
        for page in filter(None, read):
            self._waiting.note_link(page)
        await self._store([page for page in read if page and not self._waiting.take(page)])

    async def _store_those_waiting(self) -> None:
        for batch in self._batches(self._waiting.pages(linked=False), _size):
            await self._store(batch)
        # What was linked as a next page may be a story itself, and lead on to others of these.
        for batch in self._batches(self._waiting.pages(linked=True), _size):
            for page in batch:
                if self._waiting.is_joined(page.kept.url):
                    self.report.count(Outcome.JOINED)
                else:
                    await self._store([page])

    async def _store(self, batch: Sequence[Page]) -> None:
        """A site's pages are weighed against each other, as those of a crawl are."""
        met: dict[str, Site] = {}
        readings = []
        for page in batch:
            if isinstance(page.result, str) or not page.traits:
                self.report.leave_out(str(page.result))
                continue
            if (key := site_key(page.kept.url)) not in met:
                met[key] = Site(page.kept.url)
                met[key].memory = sites.load(self.writer.connection, key)
            met[key].note_dates(page.result.date_habits)
            met[key].arrive(url_id(page.kept.url), Peer(page.kept.url, page.traits))
            readings.append((page, met[key]))
        found = await asyncio.gather(*(self._story(page, site) for page, site in readings))
        placed = [(story, site) for story, (_, site) in zip(found, readings, strict=True) if story]
        storing = Storing(self.writer, self.reader, self.load)
        for story, site in sorted(placed, key=lambda pair: _turn(pair[0])):
            try:
                await storing.store(story, site)
            except Refused as refusal:
                self.report.leave_out(str(refusal))
        self.writer.flush()
        # What a crawl knows of a site as it is today is not replaced from old captures.
        uncrawled = [site for site in met.values() if not site.memory.worked_at]
        sites.save(self.writer.connection, [(it.key, sites.as_text(it.memory)) for it in uncrawled])
        self.writer.connection.commit()

    async def _story(self, page: Page, site: Site) -> Story | None:
        try:
            return await self.reader.story(page, site.memory.date_habits, self._waiting)
        except Refused as refusal:
            self.report.leave_out(str(refusal))
            return None


def _size(page: Page) -> int:
    text = len(page.result.body_html) if isinstance(page.result, Article) else 0
    return len(page.kept.packed) + 2 * text


def _turn(story: Story) -> tuple[bool, float]:
    """A story's own address comes before its other ones, and then the earlier capture."""
    canonical = canonical_of(story.article)
    return bool(canonical and url_id(canonical) != story.url_id), story.at.timestamp()
