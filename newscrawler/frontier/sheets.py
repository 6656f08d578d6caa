"""Learn what a site's linked style sheets hide, once for all its stories."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from newscrawler.core.entries import DAY
from newscrawler.core.seeds import Seed
from newscrawler.core.sheet_keys import sheet_key
from newscrawler.core.sites import is_same_site
from newscrawler.core.urls import origin_of, url_id
from newscrawler.errors import Failed, Stopped
from newscrawler.frontier.open_sites import Sites
from newscrawler.frontier.services import Reporter, Store
from newscrawler.frontier.sites import Site
from newscrawler.storage import records
from newscrawler.storage.sites import Sheet, SiteMemory

# The `visibility_rules` at an address, for the page at another. May raise `Failed`.
Read = Callable[[str, str], Awaitable[str]]

# For a site: kept, and fetched in a day.
MOST_SHEETS = 40
# Requests to one host in a day. Past that, its other sheets are unlikely to come either.
_MOST_WASTED = 5
LONGEST_WAIT = 15
# Of what is kept of a sheet, which goes to the worker with every page.
_MOST_LETTERS = 100_000
_FRESH, _PAUSE = 7 * DAY, 1800


@dataclass
class _Download:
    seed: Seed
    site: Site
    url: str
    page_url: str
    due_at: float
    task: asyncio.Task[None] = field(init=False)
    is_late: bool = False
    is_stopped: bool = False

    @property
    def key(self) -> str:
        return sheet_key(self.url)


class LinkedSheets:
    def __init__(self, read: Read, store: Store, reporter: Reporter, sites: Sites) -> None:
        self._read, self._store, self._reporter, self._sites = read, store, reporter, sites
        # By the site's key, then the sheet's.
        self._under_way: dict[str, dict[str, _Download]] = {}
        self._turns: WeakValueDictionary[tuple[str, str], asyncio.Lock] = WeakValueDictionary()

    async def learn(self, seed: Seed, site: Site, urls: Sequence[str], page_url: str) -> None:
        """Put these sheets into the site's memory. One that is late gets there afterwards."""
        sheets = site.memory.sheets
        for key in filter(sheets.__contains__, map(sheet_key, urls)):
            sheets[key] = sheets.pop(key)
        downloads = [it for url in urls if (it := self._download(seed, site, url, page_url))]
        if not (awaited := [it for it in downloads if not it.is_late]):
            return
        left = max(it.due_at for it in awaited) - time.monotonic()
        done, _ = await asyncio.wait([it.task for it in awaited], timeout=max(left, 0))
        for task in done:
            task.result()
        if any(it.is_stopped for it in awaited):
            raise Stopped
        for download in awaited:
            if not (download.task.done() or download.is_late):
                download.is_late = True
                _note(site.memory, download.url, None)
                failure = Failed(f"not there after {LONGEST_WAIT} s", transient=True)
                await self._report(download, failure)

    def _download(self, seed: Seed, site: Site, url: str, page_url: str) -> _Download | None:
        """The one that is under way, else a new one if one is due."""
        others = self._under_way.get(site.key, {})
        if download := others.get(sheet_key(url)):
            return download
        if not _is_due(site.memory, url, len(others)) or _is_failing(site.memory, url):
            return None
        download = _Download(seed, site, url, page_url, time.monotonic() + LONGEST_WAIT)
        download.task = asyncio.create_task(self._run(download))
        self._under_way.setdefault(site.key, {})[download.key] = download
        return download

    async def _run(self, download: _Download) -> None:
        key = download.site.key
        try:
            # One at a time, which leaves the host's other connections to the stories.
            async with self._turns.setdefault((key, origin_of(download.url)), asyncio.Lock()):
                if not _is_failing(download.site.memory, download.url):
                    await self._fetch(download)
        except Stopped:
            download.is_stopped = True
        finally:
            del self._under_way[key][download.key]
            if not self._under_way[key]:
                del self._under_way[key]

    async def _fetch(self, download: _Download) -> None:
        site, url = download.site, download.url
        result: str | Failed
        try:
            result = await self._read(url, download.page_url)
            if len(result) > _MOST_LETTERS:
                result = Failed("too many rules that hide or show")
        except Failed as failure:
            result = failure.detached()
        was_tried = download.key in site.memory.sheets
        _note(site.memory, url, result)
        if isinstance(result, Failed):
            await self._report(download, result)
        elif was_tried:
            await self._store.write(records.clear_failures, url_id(url))
        if download.is_late and site.key:
            # Its stories may have ended, and their site been saved.
            async with self._sites.using(site.url) as current:
                _note(current.memory, url, result)

    async def _report(self, download: _Download, failure: Failed) -> None:
        seed, url, page_url = download.seed, download.url, download.page_url
        await self._reporter.failed(seed, url, failure, page_url, kind="style sheet")


def may_yet_come(memory: SiteMemory, urls: Sequence[str]) -> bool:
    """Whether one of these sheets is lacking only for the time being."""
    sheets = (memory.sheets.get(sheet_key(url)) for url in urls)
    return any(not it or (it.rules is None and it.stale_at < it.asked_at + DAY) for it in sheets)


def is_down(memory: SiteMemory, urls: Sequence[str], page_url: str) -> bool:
    """Whether one of the site's own has just failed. Another's may be out of reach for good."""
    own = (url for url in urls if is_same_site(url, page_url))
    return may_yet_come(memory, [url for url in own if sheet_key(url) in memory.sheets])


def _is_due(memory: SiteMemory, url: str, under_way: int) -> bool:
    now = time.time()
    if sheet := memory.sheets.get(sheet_key(url)):
        return now > sheet.stale_at or (url != sheet.url and now > sheet.asked_at + DAY)
    return under_way + sum(now < it.asked_at + DAY for it in memory.sheets.values()) < MOST_SHEETS


def _is_failing(memory: SiteMemory, url: str) -> bool:
    """Of its host."""
    now, origin = time.time(), f"{origin_of(url)}/"
    failed = (it for it in memory.sheets.values() if it.wasted and it.url.startswith(origin))
    lately = (it.wasted for it in failed if now < min(it.stale_at, it.asked_at + DAY))
    return sum(lately) >= _MOST_WASTED


def _note(memory: SiteMemory, url: str, result: str | Failed | None) -> None:
    """None is for one that is late. What was known of a sheet outlasts a failure."""
    key, now = sheet_key(url), time.time()
    before = memory.sheets.pop(key, None)
    sheet = Sheet(url, before.rules if before else None, now, now + _PAUSE)
    if isinstance(result, str):
        sheet = Sheet(url, result, now, now + _FRESH)
    elif result and result.transient:
        sheet = sheet._replace(wasted=2)  # with its retry
    elif result:
        # What is not there shows nothing to a browser either.
        rules = "" if sheet.rules is None and result.is_missing else sheet.rules
        sheet = Sheet(url, rules, now, now + _FRESH, int(bool(result.status)))
    if len(memory.sheets) >= MOST_SHEETS:
        # Today's stay, since they count towards the day's limit.
        old = (each for each, it in memory.sheets.items() if now > it.asked_at + DAY)
        del memory.sheets[next(old, None) or next(iter(memory.sheets))]
    memory.sheets[key] = sheet
