"""One walk through a seed's pages for their pictures: which page comes next, and how many."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.frontier.pictures import Pictures, Shown
from newscrawler.frontier.services import Reporter
from newscrawler.gallery.copies import Copy
from newscrawler.gallery.found import Address, Candidate
from newscrawler.gallery.scope import Scope

WEB_PAGE = "a web page, not a picture"
# For each page, with their imports: a site can make up new ones without end.
MAX_STYLE_SHEETS = 50
# Pages that wait for their pictures, for each download that a host is allowed.
_UNFINISHED = 4


class Link(NamedTuple):
    url: str
    url_id: str
    # None for the seed.
    referrer: str | None
    # Its name promised a picture, so it is as likely an error page as a page about one.
    doubtful: bool = False


@dataclass(eq=False)
class Page:
    gallery: "Gallery"
    link: Link
    shown: Shown
    copy: Copy | None = None
    style_sheets: int = 0
    # Why its scripts' pictures are missing.
    trouble: Failed | None = None


class Gallery:
    def __init__(
        self, seed: Seed, reporter: Reporter, pictures: Pictures, *, depth_first: bool
    ) -> None:
        self.seed, self.pictures = seed, pictures
        self._reporter, self._depth_first = reporter, depth_first
        self.scope = Scope.of(seed.url)
        self.first_link = Link(seed.url, url_id(seed.url), None)
        self._seen = {self.first_link.url_id}
        self._queue: deque[tuple[Link, Any]] = deque()
        self._unread: set[Page] = set()
        self._asked = self._unfinished = self._max_pages = 0
        self._changed = asyncio.Event()
        # The links that the page limit left out.
        self.left_out = 0

    def enqueue(self, link: Link, request: Any) -> None:
        self._queue.append((link, request))
        self._changed.set()

    async def walk(
        self, visit: Callable[[Page, Any], Awaitable[None]], width: int, max_pages: int
    ) -> None:
        """Have `visit` take each queued request, with its pictures, to its end."""
        self._max_pages = max_pages
        async with asyncio.TaskGroup() as tasks:
            while True:
                may_ask = bool(self._queue) and not 0 < max_pages <= self._asked
                if may_ask and len(self._unread) < width and self._unfinished < _UNFINISHED * width:
                    link, request = (
                        self._queue.pop() if self._depth_first else self._queue.popleft()
                    )
                    self._unread.add(page := Page(self, link, Shown(link.referrer)))
                    self._asked += 1
                    self._unfinished += 1
                    tasks.create_task(self._visit(visit, page, request))
                elif self._unfinished:
                    await self._changed.wait()
                    self._changed.clear()
                else:
                    break
        self.left_out += len(self._queue)

    def may_press(self) -> bool:
        """After a press that has brought more, which counts as a page."""
        self._asked += 1
        self.left_out += (is_over := 0 < self._max_pages <= self._asked)
        return not is_over

    async def _visit(
        self, visit: Callable[[Page, Any], Awaitable[None]], page: Page, request: Any
    ) -> None:
        try:
            await visit(page, request)
        finally:
            page.shown.is_closed = True
            self.pictures.release(page.shown)
        self._unfinished -= 1
        self._changed.set()

    def was_read(self, page: Page, failure: Failed | None = None) -> None:
        """Its links are queued. The walk goes on while its pictures are fetched."""
        if page in self._unread:
            self._unread.remove(page)
            self._changed.set()
            if page.link.referrer is None:
                self._reporter.visited(self.seed, failure, 0, None)

    def was_picture(self, page: Page) -> None:
        self._asked -= 1
        self.was_read(page)

    async def failed(self, page: Page, failure: Failed) -> None:
        self.was_read(page, failure)
        link = page.link
        await self._reporter.failed(self.seed, link.url, failure, link.referrer, kind="page")

    def arrive(self, link: Link, url: str, *, redirected: bool) -> bool:
        """False if the link has led to a page that is seen. Raises `Failed` outside the scope."""
        if link.referrer is None:
            self.scope = Scope.of(self.seed.url, url)
        if not redirected or (key := url_id(url)) == link.url_id:
            return True
        if link.referrer and url not in self.scope:
            raise Failed("a redirect out of the seed's host and path")
        return bool(self._unseen([Address(url, key)], None))

    async def links(self, page: Page, addresses: Iterable[Address]) -> list[Link]:
        """Those to follow, in the order in which to queue them."""
        links = self._unseen(addresses, page.shown.page_url)
        # A link such as /download?id=7 may have been a picture on an earlier run.
        unclear = [link.url_id for link in links if not link.url.endswith((".html", ".htm"))]
        known, _ = await self.pictures.known_among(unclear)
        links = [link for link in links if link.url_id not in known]
        return links[::-1] if self._depth_first else links

    def page_about(self, page: Page, picture: Candidate, failure: Failed) -> list[Link]:
        """For a picture that has turned out to be a web page, as on a wiki."""
        if not (failure.reason == WEB_PAGE and picture.linked and picture.url in self.scope):
            return []
        links = self._unseen([Address(picture.url, picture.url_id)], page.shown.page_url)
        return [link._replace(doubtful=True) for link in links]

    def style_sheets(self, page: Page, addresses: Sequence[Address]) -> list[Link]:
        sheets = self._unseen(
            addresses[: MAX_STYLE_SHEETS - page.style_sheets], page.shown.page_url
        )
        page.style_sheets += len(sheets)
        return sheets

    def _unseen(self, addresses: Iterable[Address], referrer: str | None) -> list[Link]:
        fresh = {key: url for url, key in addresses if key not in self._seen}
        self._seen.update(fresh)
        return [Link(url, key, referrer) for key, url in fresh.items()]
