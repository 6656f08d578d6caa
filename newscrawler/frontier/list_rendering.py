"""Fetch a list, and hand it to the browser if its HTML does not serve."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from newscrawler.core.entries import ListPage
from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed, NoBrowser
from newscrawler.frontier.rendering import has_route
from newscrawler.frontier.services import Tools
from newscrawler.storage.memories import Source
from newscrawler.workers import jobs
from newscrawler.workers.jobs import Fetched

if TYPE_CHECKING:
    from newscrawler.frontier.drawn_lists import DrawnList

Parse = Callable[[Fetched], Awaitable[ListPage | None]]
Read = Callable[[Fetched], Awaitable[ListPage]]
# Takes the URL, its referrer, the reading that it may be unchanged since, and what reads it.
Fetch = Callable[[str, str | None, Source | None, Parse], Awaitable[ListPage | None]]

# A page that only presses lead to gets an address all the same, which is never requested.
_TURNED = re.compile(r"[?&]pressed-to-page=(\d+)(?=#|$)")
_FEEDS_TRIED = _FRAMES_TRIED = 3
_FRAME = re.compile(rb"<i?frame\s", re.IGNORECASE)


def turned_url(url: str, number: int) -> str:
    address, mark, fragment = url.partition("#")
    return f"{address}{'&' if '?' in address else '?'}pressed-to-page={number}{mark}{fragment}"


@dataclass
class ListReading:
    seed: Seed
    url: str
    referrer: str | None
    tools: Tools
    fetch: Fetch
    # For the page as it comes, unless it is unchanged since that reading.
    parse: Callable[[Source | None, Fetched], Awaitable[ListPage | None]]
    # For a snapshot.
    read: Read
    # Whether the seed shows it in a frame.
    is_frame: bool = False

    @cached_property
    def _drawn(self) -> "DrawnList":
        from newscrawler.frontier.drawn_lists import DrawnList

        url = _TURNED.sub("", self.url)
        return DrawnList(url, url if self.is_frame else self.seed.url, self.tools, self.read)

    async def page(self, unless: Source | None) -> ListPage | None:
        """None if it has not changed since `unless` was read."""
        mode = self.tools.rendering.mode_for(self.seed)
        if turned := _TURNED.search(self.url):
            if mode == "never":
                raise Failed("needs a browser, and render is never", transient=True)
            return await self._drawn.later_page(int(turned[1]), self._shell)
        drawing = unless.drawing if unless and mode != "never" else None
        if drawing and await self._drawn.is_unchanged(drawing):
            return None
        is_conditional = unless and not unless.drawing and (mode != "always" or unless.feed)
        shell, plain = await self._fetch(self.url, unless if is_conditional else None)
        if not plain or plain.kind != "page" or plain.list_url:
            return plain
        if framed := await self._in_a_frame(shell, plain, unless):
            return framed
        try:
            return await self._best(shell, plain, unless)
        except Failed as failure:
            if failure.transient and not isinstance(failure, NoBrowser):
                raise
            if (
                self.tools.rendering.mode_for(self.seed, shell) == "always"
                or self.url != self.seed.url
            ):
                raise
            # Its own links or the site's sitemaps may yet serve.
            plain.etag = plain.last_modified = plain.fingerprint = None
            return replace(plain, failure=failure.detached())

    async def _fetch(self, url: str, unless: Source | None) -> tuple[Fetched, ListPage | None]:
        shells = []

        async def parse(fetched: Fetched) -> ListPage | None:
            shells.append(fetched)
            return await self.parse(unless, fetched)

        page = await self.fetch(url, self.referrer, unless, parse)
        return shells[0], page

    async def _shell(self) -> Fetched:
        return (await self._fetch(self._drawn.url, None))[0]

    async def _best(self, shell: Fetched, plain: ListPage, source: Source | None) -> ListPage:
        mode, is_own = self.tools.rendering.mode_for(self.seed, shell), self.url == self.seed.url
        if mode == "always":
            return await self._drawn.first_page(shell)
        is_whole = plain.entries and (plain.next_page or not is_own)
        if mode == "never" or is_whole or plain.is_past_end:
            return plain
        if not (signs := await self.tools.rendering.signs(shell)):
            return plain
        if not plain.entries:
            is_first = is_own or self.is_frame
            is_shell = (
                signs.is_bare
                or signs.has_hole
                or (is_first and signs.has_gap)
                or has_route(self.url)
            )
            is_shell = is_shell or bool(source and source.drawing)
            is_shell = is_shell or (not is_first and await self._drawn.site_needs_browser())
            if not (is_shell or (is_first and signs.has_room)):
                return plain
            if (source and source.feed) or (is_own and await self._has_feed(plain)):
                return plain
            if not is_shell or (source and source.sitemaps_of):
                return await self._drawn.if_it_helps(shell, plain)
            return await self._drawn.first_page(shell)
        if signs.has_hole and not any(entry.time for entry in plain.entries):
            plain = await self._drawn.if_it_helps(shell, plain)
        if signs.has_more and not plain.drawing:
            return await self._drawn.with_later_pages(plain)
        return plain

    async def _in_a_frame(
        self, shell: Fetched, plain: ListPage, source: Source | None
    ) -> ListPage | None:
        """For a seed with no links of its own: the longest list among its frames."""
        is_served = plain.entries or plain.feeds or (source and source.sitemaps_of)
        if self.url != self.seed.url or is_served or not _FRAME.search(shell.body):
            return None
        pages = []
        urls = await self.tools.workers.run_for(partial(jobs.frames, shell), self.url)
        for url in urls[:_FRAMES_TRIED]:
            inner = replace(
                self, url=url, referrer=shell.url, is_frame=True, parse=lambda _, it: self.read(it)
            )
            try:
                pages.append(await inner.page(None))
            except Failed as failure:
                if failure.transient:
                    raise
        best = max(filter(None, pages), key=lambda page: len(page.entries), default=None)
        if not (best and best.entries):
            return None
        # The seed's own page may stay the same while its frame changes.
        return replace(best, etag=None, last_modified=None, fingerprint=None)

    async def _has_feed(self, plain: ListPage) -> bool:
        for url in plain.feeds[:_FEEDS_TRIED]:
            try:
                feed = await self.fetch(url, plain.url, None, self.read)
            except Failed as failure:
                if failure.transient:
                    raise
            else:
                if feed and feed.kind == "feed" and feed.entries:
                    return True
        return False
