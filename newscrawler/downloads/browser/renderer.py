"""What the crawl asks of the browser."""

import asyncio
import importlib
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import tzinfo
from functools import partial
from typing import TYPE_CHECKING, TypeVar
from zoneinfo import ZoneInfo

from cachetools import LRUCache, TTLCache
from scrapy import signals
from scrapy.crawler import Crawler

from newscrawler.core.calls import Answer, Call
from newscrawler.core.entries import ListPage
from newscrawler.core.sites import site_of_url
from newscrawler.core.urls import split_row_url
from newscrawler.downloads.browser import installed, overlays
from newscrawler.downloads.browser.network import Network
from newscrawler.downloads.browser.pager import Pager
from newscrawler.downloads.browser.sitting import GLANCE, LOOK, STARE, Rows, Sitting
from newscrawler.downloads.browser.traffic import Answers, Traffic
from newscrawler.downloads.browser.turning import Read, Turning
from newscrawler.errors import Broken, Failed
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.frontier.services import Workers
from newscrawler.workers import browser_jobs
from newscrawler.workers.jobs import Fetched

if TYPE_CHECKING:
    from newscrawler.downloads.browser.pool import Pool

T = TypeVar("T")

_LISTS_KEPT, _LIST_KEPT_SECONDS = 64, 600


class Renderer:
    """The frontier's `Browser`."""

    def __init__(self, crawler: Crawler, workers: Workers) -> None:
        self._crawler, self._workers = crawler, workers
        self._lifecycle = extension(crawler, Lifecycle)
        self._network = Network(crawler)
        self._pool: Pool | None = None
        self._zones: LRUCache[str, str] = LRUCache(10_000)
        self._rows: LRUCache[str, Rows] = LRUCache(1000)
        # By the list and the number of the page that it would turn to, with when it was left.
        self._lists: dict[tuple[str, int], tuple[Turning, float]] = {}
        # Of lists whose stories have no addresses.
        self._answers: TTLCache[str, Answers] = TTLCache(_LISTS_KEPT, _LIST_KEPT_SECONDS)
        crawler.signals.connect(self._close, signals.spider_closed)

    async def render(
        self, page: Fetched, read: Callable[[Fetched], Awaitable[T]], serves: Callable[[T], bool]
    ) -> tuple[T, Failed | None]:
        list_url, row = split_row_url(page.url)

        async def take_snapshot(sitting: Sitting) -> Fetched:
            drawn = await sitting.snapshot()
            return replace(drawn, url=page.url, redirects=page.redirects) if row else drawn

        async def use(sitting: Sitting) -> tuple[T, Failed | None]:
            if row:
                await overlays.open_story(sitting, row)
            snapshot = await take_snapshot(sitting)
            if not serves(result := await read(snapshot)):
                await sitting.tab.settle(STARE)
                if (later := await take_snapshot(sitting)) != snapshot:
                    result = await read(later)
            return result, sitting.traffic.trouble

        traffic = Traffic(self._network, replace(page, url=list_url))
        if row:  # it has to turn the list anew, and so gets the answers that the list has just had
            traffic.answers |= self._answers.get(list_url, {})
        return await self._lifecycle.unless_stopped(self._sit(traffic, GLANCE, use))

    async def render_to_end(
        self,
        page: Fetched,
        has_new: Callable[[Fetched], Awaitable[bool]],
        may_press: Callable[[], bool],
    ) -> Failed | None:
        async def use(sitting: Sitting) -> Failed | None:
            async def look() -> bool:
                return await has_new(await sitting.snapshot())

            pager = Pager(sitting)
            if not await look():
                await sitting.tab.settle(STARE)
                await look()
            while await pager.turn(look) and may_press():
                pass
            return sitting.traffic.trouble

        traffic = Traffic(self._network, page)
        return await self._lifecycle.unless_stopped(self._sit(traffic, LOOK, use))

    async def render_list(
        self,
        name: str,
        first_url: str,
        number: int,
        shell: Callable[[], Awaitable[Fetched]],
        read: Read,
    ) -> tuple[ListPage, list[tuple[Call, Answer]]]:
        return await self._lifecycle.unless_stopped(
            self._turn_to(name, first_url, number, shell, read)
        )

    async def ask(self, call: Call, page_url: str) -> Answer | Failed:
        return await self._network.ask_again(call, page_url)

    def forget(self, calls: list[Call], page_url: str) -> None:
        dropped = [call for call in calls if self._network.forget(call.url, page_url)]
        if dropped and self._pool:  # tabs have a cache of their own
            self._pool.drop_idle(site_of_url(page_url))

    async def _turn_to(
        self,
        name: str,
        first_url: str,
        number: int,
        shell: Callable[[], Awaitable[Fetched]],
        read: Read,
    ) -> tuple[ListPage, list[tuple[Call, Answer]]]:
        oldest = time.monotonic() - _LIST_KEPT_SECONDS
        kept = [item for item in self._lists.items() if item[1][1] > oldest]
        self._lists = dict(kept[-_LISTS_KEPT:])
        if left := self._lists.pop((name, number), None):
            turning = left[0]
            turning.read = read
            page = await self._turn(turning)
        else:
            turning, page = await self._open_list(await shell(), read, first_url)
            for _ in range(1, number):
                page = page if page.is_past_end else await self._turn(turning)
        if page.entries:
            self._lists[name, number + 1] = turning, time.monotonic()
        if any(split_row_url(entry.link.url)[1] for entry in page.entries):
            self._answers[name] = turning.sitting.traffic.answers
        return page, turning.sitting.traffic.exchanges()

    async def _open_list(
        self, shell: Fetched, read: Read, first_url: str
    ) -> tuple[Turning, ListPage]:
        async def use(sitting: Sitting) -> tuple[Turning, ListPage]:
            # A later page with an address of its own may have too few rows to tell them by.
            known = self._rows.get(first_url, Rows()) if shell.url != first_url else Rows()
            turning = Turning(sitting, read, first_url, replace(known, addresses={}))
            page = await turning.first_page()
            self._rows[first_url] = replace(turning.rows, addresses={})
            return turning, page

        return await self._sit(Traffic(self._network, shell), LOOK, use, is_list=True)

    async def _turn(self, turning: Turning) -> ListPage:
        sitting, pool = turning.sitting, await self._tabs()
        page = sitting.traffic.page
        async with pool.tab(site_of_url(page.url), self._zone(page), sitting.traffic) as tab:
            if tab is not sitting.tab:
                sitting.tab = tab
                await turning.pager.find_place()
            tab.traffic = sitting.traffic
            return await turning.next_page()

    async def _sit(
        self,
        traffic: Traffic,
        quiet: float,
        use: Callable[[Sitting], Awaitable[T]],
        is_list: bool = False,
    ) -> T:
        page, is_new = traffic.page, False
        pool, site = await self._tabs(), site_of_url(page.url)
        self._crawler.stats.inc_value("browser/pages")
        while True:
            zone, was_used, crashes = self._zone(page), False, pool.crashes
            try:
                async with pool.tab(site, zone, traffic if is_list else None, is_new) as tab:
                    sitting, was_used = Sitting(tab, traffic), tab.pages_served > 0
                    await sitting.load(quiet)
                    if await self._is_in_zone(sitting, zone):
                        return await use(sitting)
            except Broken:
                # The page before it in that tab may be to blame, or the browser.
                if is_new or not (was_used or pool.crashes > crashes):
                    raise
                is_new = True

    def _zone(self, page: Fetched) -> str:
        """Scripts write times by the browser's clock, and they are read by the site's."""
        return _zone_id(page.zone) if page.zone else self._zones.get(site_of_url(page.url), "UTC")

    async def _is_in_zone(self, sitting: Sitting, zone: str) -> bool:
        """A site's language, and so its zone, shows only once a page of it is drawn."""
        page = sitting.traffic.page
        if not page.zone and (site := site_of_url(page.url)) not in self._zones:
            job = partial(browser_jobs.zone_name, await sitting.snapshot())
            self._zones[site] = await self._workers.run_for(job, page.url)
        return self._zone(page) == zone

    async def _tabs(self) -> "Pool":
        if not self._pool:
            if not installed.has_playwright():
                raise installed.missing()
            # Playwright takes a fifth of a second to import.
            pool = await asyncio.to_thread(importlib.import_module, f"{__package__}.pool")
            self._pool = self._pool or pool.Pool(self._crawler)
        return self._pool

    async def _close(self) -> None:
        if self._pool:
            await self._pool.close()


def _zone_id(zone: tzinfo) -> str:
    return zone.key if isinstance(zone, ZoneInfo) else str(zone).replace("UTC", "GMT")
