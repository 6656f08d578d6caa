"""Read one list page, feed or sitemap."""

import asyncio
import time
from dataclasses import replace
from functools import partial

from sqlalchemy import Connection

from newscrawler.core.cut_pages import lacks_its_end, stops_in_its_body
from newscrawler.core.entries import DAY, ListPage
from newscrawler.core.seeds import Seed
from newscrawler.core.server_time import machines_jump
from newscrawler.core.sites import site_key
from newscrawler.core.urls import origin_of
from newscrawler.errors import Failed
from newscrawler.frontier import stand_ins
from newscrawler.frontier.cluster.node import digest
from newscrawler.frontier.list_rendering import Fetch, ListReading
from newscrawler.frontier.services import Tools
from newscrawler.rules import ListRule, Rule
from newscrawler.storage import memories, rechecks
from newscrawler.storage.memories import SeedMemory, Source
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Fetched

# Twice what one host may have waiting by default, so that none holds up the other seeds.
_BACKLOG = 32


class Lists:
    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        # By seed, where it redirects to.
        self._landings: dict[str, str] = {}
        self._places = asyncio.Semaphore(_BACKLOG)

    async def catch_up(self) -> None:
        """Wait until the workers have come to the lists that are here by now."""
        async with self._places:
            pass

    async def read(
        self, seed: Seed, url: str, unless: Source | None, memory: SeedMemory, fetch: Fetch
    ) -> ListPage | None:
        """None if it has not changed since `unless` was read."""

        async def parse(unless: Source | None, fetched: Fetched) -> ListPage | None:
            page = await self._parse(seed, is_own, unless, fetched)
            if page and page.kind == "page" and page.entries:
                # A proxy gives half a page a length too, so only the list's habit can tell.
                page.is_cut_off |= memory.closes_html and stops_in_its_body(fetched.body)
                memory.closes_html |= not lacks_its_end(fetched.body)
            return page

        is_own = url == seed.url
        if is_own and unless and unless.landing:
            self._landings.setdefault(seed.id, unless.landing)
        if unless and unless.rule_id != _id_of(self._rule(seed)):
            unless = None
        # As a browser would send it: the endpoints that scripts load lists from often look for it.
        referrer = None if is_own else seed.url
        read = partial(self._read, seed)
        page = await ListReading(seed, url, referrer, self._tools, fetch, parse, read).page(unless)
        if page and page.list_url:
            page = await self._load(seed, page, page.list_url, fetch)
        if page and is_own:
            page.landing = self._landings.get(seed.id)
            self._tools.reporter.rule_applied(seed, "list", page.missed)
            if page.landing and site_key(page.landing) != site_key(seed.url):
                async with self._tools.sites.using(seed.url) as home:
                    home.note_other_origin(origin_of(page.landing))
        await self._follow_the_clock(seed, memory)
        return page

    async def _follow_the_clock(self, seed: Seed, memory: SeedMemory) -> None:
        """If the machine's has jumped, the seed's looks jump with it, so that none comes early."""
        if (theirs := self._tools.servers_time()) is None:
            return
        before, memory.clocks = memory.clocks, (time.time(), theirs, time.monotonic())
        # Less may be a cache's old Date, and costs no look of the week's end.
        if not before or abs(jump := machines_jump(before, memory.clocks)) < DAY:
            return
        row = memories.seed_row(seed.id, seed.url, memory)

        def save(connection: Connection) -> None:
            rechecks.shift(connection, seed.id, jump)
            memories.save_seed(connection, row)

        await self._tools.store.run(save)

    def _rule(self, seed: Seed) -> Rule | None:
        """The seed's rule holds for all its lists, wherever they are loaded from."""
        rules, landing = self._tools.rules, self._landings.get(seed.id)
        return (rules.for_reading(landing) if landing else None) or rules.for_reading(seed.url)

    async def _load(self, seed: Seed, section: ListPage, url: str, fetch: Fetch) -> ListPage:
        """The list that the section's script loads, else the section's own links."""
        try:
            loaded = await fetch(url, section.url, None, partial(self._parse, seed, False, None))
        except Failed as failure:
            if failure.transient or not section.entries:
                raise
            await self._tools.reporter.failed(seed, url, failure, section.url, kind="list")
            rule = self._rule(seed)
            loaded = replace(
                section, missed=["list.page_url"] if rule and rule.list.page_url else []
            )
        assert loaded
        if section.entries and not loaded.entries:
            loaded = replace(section, missed=loaded.missed)
        # The section may stay the same while its list changes, so it is never asked conditionally.
        return replace(loaded, etag=None, last_modified=None, fingerprint=None)

    async def _read(self, seed: Seed, fetched: Fetched) -> ListPage:
        page = await self._parse(seed, False, None, fetched)
        assert page
        return page

    async def _parse(
        self, seed: Seed, is_own: bool, unless: Source | None, fetched: Fetched
    ) -> ListPage | None:
        if fetched.status == 304:
            return None
        if is_own and fetched.url == seed.url:
            self._landings.pop(seed.id, None)
        elif is_own:
            self._landings[seed.id] = fetched.url
        rule = self._rule(seed)
        job = partial(
            jobs.read_list_if_changed, fetched, rule, unless.fingerprint if unless else None
        )
        async with self._places:
            page = await self._tools.workers.run_for(job, fetched.url)
        if holder := page or unless:
            holder.etag, holder.last_modified = map(fetched.headers.get, ("ETag", "Last-Modified"))
        if not page:
            return None
        page.rule_id = _id_of(rule)
        if stand_ins.is_wall(page, fetched.body):
            page.failure = stand_ins.Wall()
        return page


def _id_of(rule: Rule | None) -> str | None:
    return digest(rule.list) if rule and rule.list != ListRule() else None
