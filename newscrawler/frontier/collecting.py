"""Take up a seed's new links and its stories that are due for another look."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from weakref import WeakValueDictionary

from newscrawler.core.entries import Entry
from newscrawler.core.models import Link
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.frontier import looks, tokens, whole_pages
from newscrawler.frontier.arrivals import NewStory
from newscrawler.frontier.audit import Audit
from newscrawler.frontier.claims import Claims
from newscrawler.frontier.rechecks import Recheck
from newscrawler.frontier.services import Tools
from newscrawler.frontier.sites import Site
from newscrawler.frontier.stories import Story
from newscrawler.storage import memories, rechecks, rows, stories
from newscrawler.storage.connection import Row
from newscrawler.storage.links import QueuedLink, Sighting, State
from newscrawler.storage.memories import SeedMemory
from newscrawler.storage.rechecks import HOUR, Watch

# Requests the story's first page, and returns once all that follows from it has ended.
Fetch = Callable[[Story], Awaitable[None]]


class Collector:
    def __init__(self, tools: Tools, fetch: Fetch) -> None:
        self._tools = tools
        self._fetch = fetch
        self._claims = Claims(tools.store)
        self._sites = tools.sites
        self._under_way: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._retired: asyncio.Task[Sequence[str]] | None = None
        self._retired_at = 0.0
        self._heirs: set[str] = set()
        # The seeds under audit whose lists have yet to be read.
        self._audited: set[str] = set()

    def unlisted(self, url: str) -> Story:
        """A story that no list has led to."""
        seed = Seed(url)
        return Story(seed, QueuedLink(seed.id, url_id(url), Link(url), url), self._tools, Site(""))

    async def collect(self, seed: Seed, queued: QueuedLink) -> State:
        """Raises `Failed` if the link gives no story."""
        tools, lock = self._tools, self._under_way.setdefault(queued.url_id, asyncio.Lock())
        # Another seed has the same link. If it fails there, this one gets its own try.
        was_taken = lock.locked()
        async with lock:
            if await tools.store.run(stories.stored_id, queued.url_id) if was_taken else None:
                tools.reporter.known(seed, 1)
                return State.DONE
            async with self._sites.using(queued.link.url, queued.url_id, seed.id) as site:
                story = NewStory(seed, queued, tools, site, claims=self._claims)
                try:
                    await self._fetch(story)
                    return await story.conclude()
                finally:
                    story.close()

    async def note_rows(
        self, seed: Seed, entries: Sequence[Entry], sightings: Mapping[str, Sighting]
    ) -> None:
        seen = ((entry, sightings.get(entry.url_id)) for entry in entries)
        if done := [entry for entry, sighting in seen if sighting and sighting.state == State.DONE]:
            await self._tools.store.run(rows.compare, seed.id, done)

    async def reopen_all(self, seed: Seed, since: date | None) -> None:
        audit, run = Audit(seed, since, self._tools.folder), self._tools.store.run
        while stored := await run(audit.next_stories):
            await run(audit.reopen, stored)
        self._audited.add(seed.id)

    async def look_again(self, seed: Seed, at_once: int) -> bool:
        """At every story that is due by now. True if that has put a link back in the queue."""
        began, has_queued = time.time(), False
        await self._take_over(seed)
        if seed.id in self._audited:
            self._audited.remove(seed.id)
            await self._tools.store.run(whole_pages.take_out, self._tools.folder, seed.url)
        while due := await self._tools.store.run(rechecks.due, seed.id, began, at_once):
            memory = await self._tools.store.run(memories.load_seed, seed.id)
            async with asyncio.TaskGroup() as tasks:
                running = [tasks.create_task(self._recheck(seed, memory, *each)) for each in due]
            has_queued |= any(look.result() for look in running)
        return has_queued

    async def _take_over(self, seed: Seed) -> None:
        """Once an hour, the looks of seeds that have left the seed file."""
        run = self._tools.store.run
        if not self._retired or time.monotonic() > self._retired_at + HOUR:
            self._retired = asyncio.create_task(run(rechecks.left_behind))
            self._retired_at, self._heirs = time.monotonic(), set()
        if seed.id not in self._heirs and (retired := await asyncio.shield(self._retired)):
            self._heirs.add(seed.id)
            await run(rechecks.take_over, seed.id, retired)

    async def _recheck(self, seed: Seed, memory: SeedMemory, watch: Watch, stored: Row) -> bool:
        if url := tokens.current_link(memory, watch.queued.link.url):
            watch.queued = replace(watch.queued, link=replace(watch.queued.link, url=url))
            watch.linked_at = time.time()
        queued = watch.queued
        # A story whose row has been taken out is believed gone, however old its link is.
        is_stale = not url and not tokens.would_be_on_top(memory, queued.link)
        async with self._sites.using(queued.link.url, queued.url_id, seed.id) as site:
            story = Recheck(
                seed, queued, self._tools, site, watch=watch, stored=stored, has_stale_link=is_stale
            )
            if looks.is_back_unseen(watch):
                await story.take_its_rows_word()
                return False
            await self._fetch(story)
            await story.conclude()
            return story.has_moved_on
