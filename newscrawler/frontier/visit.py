"""One reading of a seed's lists: either its news since last time, or a backfill."""

import heapq
import time
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from sqlalchemy import Connection

from newscrawler.core.entries import Entry, ListPage
from newscrawler.core.parameters import without
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier import gaps
from newscrawler.frontier.services import Services
from newscrawler.storage import failed_urls, links, memories, records, stories
from newscrawler.storage.links import QueuedLink, Sighting, State
from newscrawler.storage.memories import Backfill, SeedMemory, Source

FIRST_VISIT_PAGES = 5
# Of a list's dead links, a visit tries this many again.
MAX_RELISTED = 1000


@dataclass
class Visit:
    seed: Seed
    services: Services
    memory: SeedMemory
    sources: dict[str, Source]
    # None when the visit is after the news only.
    goal: Backfill | None
    on_queued: Callable[[], None]
    # Awaited between the pages of a backfill, so that a watch can look for news meanwhile.
    between_pages: Callable[[], Awaitable[None]]
    new_links: int = 0
    saw_links: bool = False
    # The daily reading, which takes no list's word that it is unchanged.
    is_deep: bool = False
    is_unfinished: bool = False
    # How many links it has taken up again for being listed still.
    relisted: int = 0
    # The parts of the top page's link to the next that are not what they were, with their values.
    changed_in_pager: dict[str, str] = field(default_factory=dict)
    _answered: set[str] = field(default_factory=set)
    # The last rows of pages that were cut off, which may have only part of their headlines.
    _torn: set[str] = field(default_factory=set)
    _news: set[str] = field(default_factory=set)
    _has_met_known: bool = False

    @property
    def since(self) -> date | None:
        return date.fromisoformat(self.goal.since) if self.goal and self.goal.since else None

    @property
    def until(self) -> date | None:
        return date.fromisoformat(self.goal.until) if self.goal and self.goal.until else None

    def source(self, url: str) -> Source:
        key = url_id(url)
        source = self.sources.setdefault(key, Source(url, key))
        source.url = url
        return source

    def known_as(self, url: str) -> str:
        """A list's URL without its tokens, so that its failure stays one record."""
        tokens = self.memory.tokens
        return without(url, tokens) if tokens and url != self.seed.url else url

    async def read(
        self, url: str, referrer: str | None, unless: Source | None = None
    ) -> ListPage | None:
        """Fetch a list. A failure is recorded before it is raised."""
        try:
            page = await self.services.web.read_list(
                self.seed, url, self.memory, fresh=self.goal is None, unless=unless
            )
        except Failed as failure:
            await self.record(url, failure, referrer)
            raise
        self._answered |= {url_id(url), url_id(self.known_as(url))}
        if page and page.is_cut_off and self.memory.writes_end:
            self._torn.update(entry.url_id for entry in page.entries[-1:])
        return page

    async def record(self, url: str, failure: Failed, referrer: str | None) -> Failed:
        """Note that a list is of no use. Returns the failure, to raise."""
        url = self.known_as(url)
        self._answered.discard(url_id(url))
        await self.services.reporter.failed(self.seed, url, failure, referrer, kind="list")
        return failure

    async def poll(self, source: Source, referrer: str | None) -> ListPage | None:
        """None if the source is unchanged. A backfill reads it all the same."""
        validators = source.etag, source.last_modified
        page = await self.read(source.url, referrer, None if self.goal or self.is_deep else source)
        if validators != (source.etag, source.last_modified):  # the same list, on a newer page
            await self.commit(sources=[source])
        return page

    async def sightings(self, entries: Sequence[Entry], referrer: str) -> dict[str, Sighting]:
        self.saw_links = True
        ids = [entry.url_id for entry in entries]
        seen = await self.services.store.run(links.sightings, self.seed.id, ids)
        whole = [entry for entry in entries if entry.url_id not in self._torn]
        await self.services.web.rows_seen(self.seed, whole, seen)
        if failed := [key for key, sighting in seen.items() if sighting.has_failed]:
            await self.services.store.run(failed_urls.add_referrer, failed, self.seed.id, referrer)
        owed = [e for e in entries if e.url_id in seen and seen[e.url_id].is_owed_a_retry]
        if owed := heapq.nlargest(MAX_RELISTED - self.relisted, owed, key=lambda e: e.age):
            self.relisted += len(owed)
            await self.services.store.run(links.retry_listed, self.queued_links(owed, referrer))
        await self._close_false_overflow(list(seen))
        return seen

    async def _close_false_overflow(self, url_ids: Sequence[str]) -> None:
        """A list whose links had only taken another form still reaches back past it."""
        if lasted := gaps.age(self.memory, "overflow"):
            run, since = self.services.store.run, time.time() - lasted
            if await run(stories.has_moved_since, url_ids, since):
                gaps.close(self.memory, "overflow")

    def wanted(self, entries: Iterable[Entry], seen: dict[str, Sighting]) -> list[Entry]:
        """The entries that are not yet taken. The others are reported as known."""
        wanted, known = [], 0
        for entry in entries:
            sighting = seen.get(entry.url_id)
            if sighting is None or self._takes_again(entry, sighting):
                wanted.append(entry)
            elif sighting.state != State.SKIPPED and not sighting.has_failed:
                known += 1
        self.services.reporter.known(self.seed, known)
        return wanted

    def _takes_again(self, entry: Entry, sighting: Sighting) -> bool:
        if self.goal and self.goal.is_at_end:
            # An undated one may have been skipped for the date on its own page.
            return sighting.state == State.SKIPPED and bool(entry.time or not self.goal.since)
        if not self.goal and self.memory.order.hides_news:
            # A first sweep could not tell it from the old ones, and now it has risen.
            return self.is_deep and sighting.state == State.SKIPPED and not entry.time
        return bool(self.goal) and sighting.is_open_to_backfill

    def note_news(self, entries: Sequence[Entry], seen: dict[str, Sighting]) -> None:
        """In a backfill, what stands above the known links has appeared since the last visit."""
        known = [place for place, entry in enumerate(entries) if entry.url_id in seen]
        if known or not self._has_met_known:
            self._news = {entry.url_id for entry in entries[: max(known, default=None)]}
        self._has_met_known |= bool(known)

    def queued_links(self, entries: Iterable[Entry], referrer: str) -> list[QueuedLink]:
        since, until, fresh = self.since, self.until, self.goal is None
        is_shallow = not self.goal or 0 < self.goal.pages <= FIRST_VISIT_PAGES
        return [
            QueuedLink(
                self.seed.id,
                e.url_id,
                e.link,
                referrer,
                since,
                fresh,
                until=until,
                is_news=e.url_id in self._news,
                is_recent=not e.time and (is_shallow or e.url_id in self._news),
            )
            for e in entries
        ]

    async def commit(
        self,
        *,
        queued_links: Sequence[QueuedLink] = (),
        settled: bool = True,
        skip: Sequence[Entry] = (),
        settle: Sequence[str] = (),
        sources: Iterable[Source] = (),
        forget: Sequence[str] = (),
    ) -> None:
        """Save links together with the progress they stand for, so that a kill loses neither."""
        seed_id = self.seed.id
        memory = memories.seed_row(seed_id, self.seed.url, self.memory)
        changed = [replace(source) for source in sources]
        answered, self._answered = list(self._answered), set()

        def save(connection: Connection) -> None:
            links.enqueue(connection, queued_links, settled)
            links.skip(connection, seed_id, [entry.url_id for entry in skip], skip)
            links.settle(connection, seed_id, settle)
            memories.save_seed(connection, memory)
            memories.save_sources(connection, seed_id, changed)
            memories.forget_sources(connection, seed_id, forget)
            if answered:
                records.clear_failures(connection, answered)

        await self.services.store.run(save)
        self.new_links += len(queued_links)
        if queued_links:
            self.on_queued()


def mark_read(source: Source, page: ListPage | None) -> Source:
    """Note that all of this page is dealt with, so that only a changed one is sent again."""
    if page:
        # Those of a page that was cut off would stand for the whole of it.
        validators = (None, None) if page.is_cut_off else (page.etag, page.last_modified)
        source.etag, source.last_modified = validators
        source.fingerprint = None if page.is_cut_off else page.fingerprint
        source.rule_id, source.landing = page.rule_id, page.landing
        source.drawing, source.was_empty = page.drawing, not page.entries
    source.read_at, source.read_listed_at = time.time(), source.listed_at
    return source
