"""The browser and its tabs: started on demand, bounded in number, and closed when unused."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

from playwright.async_api import Browser, Error, async_playwright
from scrapy.crawler import Crawler

from newscrawler.downloads.browser.launching import launch, new_folder
from newscrawler.downloads.browser.tab import Tab
from newscrawler.errors import Broken, Failed, NoBrowser

_IDLE_TAB_SECONDS, _IDLE_BROWSER_SECONDS, _NEXT_TRY_SECONDS = 20, 120, 60
# What pages leave behind adds up, in Chromium and in Playwright.
_PAGES_A_TAB = 50
# With all the waiting for the host's pace.
LONGEST_PAGE_SECONDS = 600


class Use(NamedTuple):
    """A tab serves again only for the same use."""

    site: str
    zone: str
    # The list whose next page it is waiting to turn to.
    held_for: object = None


class Pool:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, self._settings = crawler, crawler.settings
        self._size = self._settings.getint("BROWSER_PAGES")
        self._places = asyncio.Semaphore(self._size)
        self._places_by_site: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._busy = self.crashes = 0
        # The oldest first, each with the timer that closes it.
        self._idle: dict[Tab, tuple[Use, asyncio.TimerHandle]] = {}
        self._browser: Browser | None = None
        self._starting = asyncio.Lock()
        self._running = AsyncExitStack()
        self._failure: tuple[float, NoBrowser] | None = None
        self._rest: asyncio.TimerHandle | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def tab(
        self, site: str, zone: str, held_for: object, is_new: bool = False
    ) -> AsyncIterator[Tab]:
        """It is kept for the next page, unless this one ends in an exception."""
        use = Use(site, zone, held_for)
        # A site with a slow pace must not take every place.
        most = min(self._size, self._settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN"))
        places = self._places_by_site.setdefault(use.site, asyncio.Semaphore(most))
        async with places, self._places:
            self._busy += 1
            tab = None
            try:
                async with asyncio.timeout(LONGEST_PAGE_SECONDS):
                    tab = (not is_new and self._take(use)) or await self._open(use)
                    yield tab
                self._keep(tab, use)
                tab = None
            except TimeoutError:
                raise Failed("timed out: its scripts never finished", transient=True) from None
            finally:
                self._busy -= 1
                if tab:
                    self._later(tab.close())
                self._plan_rest()

    def _take(self, use: Use) -> Tab | None:
        tab = next((t for t, kept in self._idle.items() if kept[0] == use and not t.is_gone), None)
        if tab:
            self._idle.pop(tab)[1].cancel()
        return tab

    def _keep(self, tab: Tab, use: Use) -> None:
        tab.leave(stays_connected=bool(use.held_for))
        tab.pages_served += 1
        if tab.pages_served >= _PAGES_A_TAB and not use.held_for:
            self._later(tab.close())
            return
        timer = asyncio.get_running_loop().call_later(_IDLE_TAB_SECONDS, self._drop, tab)
        self._idle[tab] = use, timer
        if len(self._idle) > self._size:
            # A list's tab costs more to bring back than a story's.
            self._drop(min(self._idle, key=lambda each: bool(self._idle[each][0].held_for)))

    def _drop(self, tab: Tab) -> None:
        self._idle.pop(tab)[1].cancel()
        self._later(tab.close())

    def drop_idle(self, site: str) -> None:
        for tab, (use, _) in list(self._idle.items()):
            if use.site == site and not use.held_for:
                self._drop(tab)

    async def _open(self, use: Use) -> Tab:
        browser, agent = await self._started(), self._settings["USER_AGENT"]
        try:
            tab = await Tab.opened(browser, agent, use.zone)
        except Broken:
            self._browser = None if self._browser is browser else self._browser
            tab = await Tab.opened(await self._started(), agent, use.zone)
        tab.timeout = self._settings.getfloat("BROWSER_TIMEOUT")
        tab.max_characters = self._settings.getint("DOWNLOAD_MAXSIZE") or 2**28
        return tab

    async def _started(self) -> Browser:
        now = asyncio.get_running_loop().time
        async with self._starting:
            if self._browser and self._browser.is_connected():
                return self._browser
            if self._failure and now() < self._failure[0]:
                raise self._failure[1].with_traceback(None)
            await self._running.aclose()
            try:
                self._browser = await self._launch()
            except NoBrowser as failure:
                self._failure = now() + _NEXT_TRY_SECONDS, failure
                await self._running.aclose()
                raise
            self._browser.on("disconnected", self._note_crash)
            self._crawler.stats.inc_value("browser/starts")
            return self._browser

    async def _launch(self) -> Browser:
        named = self._settings["BROWSER_PATH"]
        try:
            folder = self._running.enter_context(new_folder())
            playwright = await self._running.enter_async_context(async_playwright())
            return await launch(playwright, named and str(named), Path(folder))
        except (OSError, Error) as error:
            raise NoBrowser(f"it does not start: {error}") from None

    def _note_crash(self, _: object) -> None:
        self.crashes += 1

    def _plan_rest(self) -> None:
        if self._rest:
            self._rest.cancel()
        self._rest = asyncio.get_running_loop().call_later(
            _IDLE_BROWSER_SECONDS, lambda: None if self._busy else self._later(self._stop())
        )

    async def _stop(self) -> None:
        """Playwright's driver takes the browser with it, and removes its profile."""
        async with self._starting:
            self._browser = None
            await self._running.aclose()

    def _later(self, closing: Coroutine[Any, Any, None]) -> None:
        self._closing.add(task := asyncio.create_task(closing))
        task.add_done_callback(self._closing.discard)

    async def close(self) -> None:
        for timer in [self._rest, *(timer for _, timer in self._idle.values())]:
            if timer:
                timer.cancel()
        await self._stop()
        await asyncio.gather(*self._closing)
