"""One walk through a seed's pages."""

import asyncio
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from scrapy import Request
from scrapy.exceptions import StopDownload
from scrapy.http import Headers, HtmlResponse, Response

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import clean_url, url_id
from newscrawler.downloads.responses import content_type
from newscrawler.errors import Failed
from newscrawler.frontier.tree import walk_tree
from newscrawler.gallery.copies import Copy
from newscrawler.gallery.found import Address, Findings, Sought
from newscrawler.gallery.scope import Scope
from newscrawler.spiders.base import SeedSpider
from newscrawler.spiders.images.collector import Album, Collector, Haul
from newscrawler.spiders.images.pages import SavedPages
from newscrawler.storage import images, records
from newscrawler.workers import picture_jobs

# For each page, with their imports: a site can make up new ones without end.
MAX_STYLE_SHEETS = 50
# Pages that wait for their pictures, for each download that a host is allowed.
_UNFINISHED = 4
# With those of error pages, which the retries have to see.
_TEXT_TYPES = ("text/", "application/xhtml", "application/xml", "application/json")
_PICTURE_TYPES = ("image/", "application/octet-stream", "binary/octet-stream")


class _Link(NamedTuple):
    url: str
    url_id: str
    referrer: str | None
    # Its name promised a picture, so it is as likely an error page as a page about one.
    doubtful: bool = False


class _Page(NamedTuple):
    url: str
    findings: Findings
    copy: Copy


def refuse_other_files(headers: Headers, request: Request) -> None:
    """End the download of a link as soon as its headers say that it is no page and no picture."""
    if request.meta.get("page_or_picture") and b"Location" not in headers:
        kind = content_type(headers).lower()
        if kind and not kind.startswith(_TEXT_TYPES + _PICTURE_TYPES):
            raise StopDownload


class Walk:
    def __init__(
        self, spider: SeedSpider, seed: Seed, collector: Collector, saved_pages: SavedPages
    ) -> None:
        self._spider = spider
        self._seed = seed
        self._collector = collector
        self._saved_pages = saved_pages
        self._album = Album(seed)
        self._scope = Scope.of(seed.url)
        self._width = spider.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        self._room = asyncio.Semaphore(_UNFINISHED * self._width)
        self._seen: set[str] = set()
        self._starts = self._unseen([Address(seed.url, url_id(seed.url))], None)
        self._pages_asked = 0
        # The links that the page limit left out.
        self.left_out = 0

    async def run(self, max_pages: int) -> None:
        depth_first = self._spider.settings.getint("DEPTH_PRIORITY") < 0
        while self._starts:
            async with asyncio.TaskGroup() as tasks:
                visit = partial(self._visit, tasks, max_pages)
                await walk_tree(None, visit, width=self._width, depth_first=depth_first)

    def _unseen(self, addresses: Iterable[Address], referrer: str | None) -> list[_Link]:
        fresh = {key: url for url, key in addresses if key not in self._seen}
        self._seen.update(fresh)
        return [_Link(url, key, referrer) for key, url in fresh.items()]

    async def _visit(
        self, tasks: asyncio.TaskGroup, max_pages: int, link: _Link | None
    ) -> list[_Link]:
        """Returns as soon as the page is read. Its pictures are fetched while the walk goes on."""
        if link is None:
            starts, self._starts = self._starts, []
            return starts
        if 0 < max_pages <= self._pages_asked:
            self.left_out += 1
            return []
        self._pages_asked += 1
        await self._room.acquire()
        read = await self._read(link)
        tasks.create_task(self._finish(link, read)).add_done_callback(
            lambda _: self._room.release()
        )
        if not isinstance(read, _Page):
            return []
        links = self._unseen(read.findings.links, read.url)
        return await self._without_known_pictures(links)

    async def _without_known_pictures(self, links: list[_Link]) -> list[_Link]:
        """A link such as /download?id=7 may have been a picture on an earlier run."""
        ids = [link.url_id for link in links if not link.url.endswith((".html", ".htm"))]
        if not ids:
            return links
        known, _ = await self._spider.database.run(images.history, self._seed.id, ids)
        self._spider.outcomes.known(self._seed, sum(map(bool, known.values())))
        return [link for link in links if link.url_id not in known]

    async def _read(self, link: _Link) -> _Page | Response | Failed | None:
        spider = self._spider
        largest = max(map(spider.settings.getint, ("DOWNLOAD_MAXSIZE", "IMAGES_MAXSIZE")))
        meta = {"expects_text": False, "page_or_picture": True, "download_maxsize": largest}
        result: _Page | Response | Failed | None
        try:
            request = spider.page_request(
                link.url, link.referrer, meta=meta, priority=self._seed.priority
            )
            result = await spider.fetch(self._seed, request, partial(self._parse, link))
        except Failed as failure:
            result = failure.detached()
        if link.referrer is None:
            spider.outcomes.visited(self._seed, result if isinstance(result, Failed) else None)
        if isinstance(result, Response):
            self._pages_asked -= 1
        return result

    async def _parse(self, link: _Link, response: Response) -> _Page | Response | None:
        """The response itself if it is no page; None for a redirect to one that is seen."""
        kind = content_type(response.headers)
        if not isinstance(response, HtmlResponse):
            if kind.lower().startswith(_TEXT_TYPES):
                raise Failed("not a web page")
            return response
        if link.referrer is None:
            self._scope = Scope.of(self._seed.url, response.url)
        if response.meta.get("redirect_times") and (key := url_id(response.url)) != link.url_id:
            if link.referrer and response.url not in self._scope:
                raise Failed("a redirect out of the seed's host and path")
            if key in self._seen:
                return None
            self._seen.add(key)
        if 0 < (limit := self._spider.settings.getint("DOWNLOAD_MAXSIZE")) < len(response.body):
            raise Failed(f"larger than {limit / 2**20:.3g} MB")
        url = clean_url(response.url)
        job = partial(picture_jobs.read_page, response.body, url, kind, self._scope)
        return _Page(url, *await self._spider.workers.run(job, response))

    async def _finish(self, link: _Link, read: _Page | Response | Failed | None) -> None:
        if isinstance(read, Failed):
            await self._spider.outcomes.failed(
                self._seed, link.url, read, link.referrer, kind="page"
            )
        elif isinstance(read, Response):
            haul = Haul(self._album, link.referrer, read)
            await self._collector.collect(haul, [Sought(link.url, link.url_id)])
        elif read:
            await self._finish_page(link, read)

    async def _finish_page(self, link: _Link, page: _Page) -> None:
        haul = Haul(self._album, page.url)
        await self._collector.collect(haul, page.findings.pictures)
        if not link.doubtful or any(haul.paths.values()):
            await self._saved_pages.save(page.url, page.copy, haul.paths)
            self._spider.crawler.stats.inc_value("images/pages_saved")
        pages = (Address(each.url, each.url_id) for each in haul.pages if each.url in self._scope)
        self._starts += [each._replace(doubtful=True) for each in self._unseen(pages, page.url)]
        sheets = self._unseen(page.findings.style_sheets[:MAX_STYLE_SHEETS], page.url)
        for sheet in sheets:
            imports = await self._read_style_sheet(sheet, haul)
            sheets += self._unseen(imports[: MAX_STYLE_SHEETS - len(sheets)], page.url)
        if not link.doubtful:
            await self._spider.database.write(records.clear_failures, link.url_id)

    async def _read_style_sheet(self, sheet: _Link, haul: Haul) -> list[Address]:
        """Collect its pictures, and return its imports."""
        spider = self._spider

        async def parse(response: Response) -> Findings:
            kind = content_type(response.headers)
            job = partial(picture_jobs.read_style_sheet, response.body, response.url, kind)
            return await spider.workers.run(job, response)

        try:
            accept = {"Accept": "text/css,*/*;q=0.1"}
            request = spider.page_request(sheet.url, sheet.referrer, headers=accept)
            findings = await spider.fetch(self._seed, request, parse)
        except Failed as failure:
            await spider.outcomes.failed(
                self._seed, sheet.url, failure, sheet.referrer, kind="style sheet"
            )
            return []
        await self._collector.collect(haul, findings.pictures)
        await spider.database.write(records.clear_failures, sheet.url_id)
        return findings.style_sheets
