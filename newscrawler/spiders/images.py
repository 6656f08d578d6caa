"""`scrapy crawl images`: every picture on a site, and its pages for reading offline."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from functools import partial
from typing import Any

from scrapy import Request, signals
from scrapy.http import Response
from twisted.python.failure import Failure

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import clean_url, url_id
from newscrawler.downloads.galleries import is_page, link_meta, refuse_other_files
from newscrawler.downloads.on_demand import browser_for
from newscrawler.downloads.responses import content_type, fetched
from newscrawler.errors import Failed
from newscrawler.extensions.config import images_store
from newscrawler.frontier.arguments import ImagesArguments
from newscrawler.frontier.drawn_galleries import with_drawn
from newscrawler.frontier.galleries import Gallery, Link, Page
from newscrawler.frontier.pictures import Claims, Pictures, Shown
from newscrawler.frontier.rendering import Rendering, has_route
from newscrawler.gallery.copies import Copy
from newscrawler.gallery.found import Candidate, Findings
from newscrawler.items import ImageItem
from newscrawler.loaders import load_image
from newscrawler.middlewares.tasks import why
from newscrawler.pipelines.gallery_store import GalleryStore
from newscrawler.pipelines.picture_store import picture_headers
from newscrawler.spiders.base import SeedSpider
from newscrawler.storage import schema
from newscrawler.workers import picture_jobs
from newscrawler.workers.jobs import Fetched

Output = AsyncIterator[Request | ImageItem]


class ImagesSpider(SeedSpider):
    name = "images"
    Arguments = ImagesArguments
    arguments: ImagesArguments
    table = schema.images
    # A worker is started for each, on a core that is idle while the crawl starts.
    worker_modules = ("newscrawler.gallery.pages", "PIL.JpegImagePlugin")
    # For PerHostDownloader. A picture is held until it is checked and its item is committed.
    response_backlog = 32

    def join_crawl(self) -> None:
        super().join_crawl()
        self._files = GalleryStore(self.crawler)
        self._claims: Claims = {}
        browser = partial(browser_for, self.crawler)
        self._rendering = Rendering(self.arguments.render, browser, self.workers, self.rules)
        self.crawler.signals.connect(refuse_other_files, signals.headers_received)

    async def prepare(self) -> None:
        await self._files.open()

    def places(self) -> dict[str, object]:
        return {"Pictures": images_store(self.settings), "Pages": self._files.pages}

    async def follow(self, seed: Seed) -> None:
        gallery, limit = self._gallery(seed), self.arguments.max_pages
        for request in await self._page_requests(gallery, [gallery.first_link]):
            request.meta.pop("task_queue")(request)
        width = self.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        await gallery.walk(self._visit, width, limit)
        if gallery.left_out:
            self.crawler.stats.inc_value("images/page_limit_reached")
            self.logger.warning(
                "Reached the page limit of %d for %s, with %d more linked: "
                "raise it with -a max_pages=N, or 0 for all pages.",
                *(limit, seed.url, gallery.left_out),
            )

    async def _visit(self, page: Page, request: Request) -> None:
        """A page is saved once all its pictures have come to their end."""
        gallery, request.meta["page"] = page.gallery, page
        await self.run(gallery.seed, request)
        gallery.was_read(page)
        while wanted := await gallery.pictures.left_over(page.shown):
            async with asyncio.TaskGroup() as tasks:
                for request in await self._picture_requests(page, wanted):
                    tasks.create_task(self.run(gallery.seed, request))
        await self._files.save_page(page)
        if page.copy and not (page.link.doubtful or page.trouble):
            self.outcomes.worked(page.link.url_id)

    async def parse_page(self, response: Response) -> Output:
        page = self._page_of(response)
        gallery, link = page.gallery, page.link
        if not is_page(response, self.settings):
            gallery.was_picture(page)
            for picture in await gallery.pictures.claim(page.shown, [Candidate(*link[:2])]):
                async for each in self.parse_picture(response, picture):
                    yield each
        elif gallery.arrive(link, response.url, redirected="redirect_times" in response.meta):
            findings = await self._read(page, response)
            links = await gallery.links(page, findings.links)
            for request in await self._page_requests(gallery, links):
                yield request
            gallery.was_read(page, None if findings.pictures or findings.links else page.trouble)
            if page.trouble and self._files.is_open:
                await gallery.failed(page, page.trouble)
            for request in await self._requests_for(page, findings):
                yield request

    async def _read(self, page: Page, response: Response) -> Findings:
        seed, scope = page.gallery.seed, page.gallery.scope
        plain = fetched(response, seed.timezone)
        url = page.shown.page_url = clean_url(plain.url)
        job = partial(picture_jobs.read_plain_page, plain.body, url, plain.content_type, scope)
        findings, page.copy, is_scripted = await self.workers.run(job, response)
        mode = self._rendering.mode_for(seed, plain)
        if mode == "never" or not (mode == "always" or is_scripted or has_route(url)):
            return findings

        async def read(drawn: Fetched) -> tuple[Findings, Copy]:
            job = partial(picture_jobs.read_drawn_page, drawn.body, drawn.url, scope)
            return await self.workers.run(job, response)

        return await with_drawn(self._rendering.browser, page, plain, findings, read)

    async def parse_style_sheet(self, response: Response) -> Output:
        kind = content_type(response.headers)
        job = partial(picture_jobs.read_style_sheet, response.body, response.url, kind)
        findings = await self.workers.run(job, response)
        for request in await self._requests_for(self._page_of(response), findings):
            yield request
        if self._files.is_open:
            self.outcomes.worked(response.meta["link"].url_id)

    async def parse_picture(self, response: Response, candidate: Candidate | None = None) -> Output:
        page = self._page_of(response)
        candidate = candidate or Candidate(response.url, url_id(response.url))
        try:
            picture = await self._files.save_picture(response)
        except Failed as failure:
            for request in await self._missed(page, candidate, failure.detached()):
                yield request
            return
        await page.gallery.pictures.fetched(
            page.shown, candidate, picture.path if picture else None
        )
        if picture:
            size, page_url = len(response.body), page.shown.page_url
            yield load_image(candidate, picture, page.gallery.seed, size=size, page_url=page_url)
        else:
            for request in await self._smaller_version(page, candidate):
                yield request

    async def picture_failed(self, failure: Failure) -> Output:
        request = failure.request  # type: ignore[attr-defined]
        page, candidate = request.meta["page"], request.cb_kwargs["candidate"]
        for each in await self._missed(page, candidate, why(failure)):
            yield each

    async def _missed(self, page: Page, candidate: Candidate, failure: Failed) -> list[Request]:
        gallery = page.gallery
        await gallery.pictures.failed(page.shown, candidate, failure)
        pages = await self._page_requests(gallery, gallery.page_about(page, candidate, failure))
        return pages + await self._smaller_version(page, candidate)

    async def record_failure(self, seed: Seed, request: Request, failure: Failed) -> None:
        meta = request.meta
        if link := meta.get("link"):
            await self.outcomes.failed(seed, link.url, failure, link.referrer, kind="style sheet")
        elif meta.get("page_or_picture"):
            await meta["page"].gallery.failed(meta["page"], failure)
        else:
            await super().record_failure(seed, request, failure)

    def _gallery(self, seed: Seed) -> Gallery:
        store = self.database if self._files.is_open else None
        pictures = Pictures(seed, store, self.outcomes, self._claims)
        depth_first = self.settings.getint("DEPTH_PRIORITY") < 0
        return Gallery(seed, self.outcomes, pictures, depth_first=depth_first)

    def _page_of(self, response: Response) -> Page:
        if "page" not in response.meta:  # under `scrapy parse`
            gallery = self._gallery(Seed(response.url))
            response.meta["page"] = Page(gallery, gallery.first_link, Shown(None))
        page: Page = response.meta["page"]
        return page

    async def _page_requests(self, gallery: Gallery, links: Sequence[Link]) -> list[Request]:
        """They wait in the gallery's queue, which keeps the order and the page limit."""
        requests = []
        for link in links:
            meta = link_meta(self.settings) | {"task_queue": partial(gallery.enqueue, link)}
            options = {"meta": meta, "callback": self.parse_page}
            requests += await self._request(gallery.seed, link.url, link.referrer, **options)
        return requests

    async def _requests_for(self, page: Page, findings: Findings) -> list[Request]:
        """For the pictures and the style sheets that no other page has asked for."""
        gallery = page.gallery
        wanted = await gallery.pictures.claim(page.shown, findings.pictures)
        requests = await self._picture_requests(page, wanted)
        for link in gallery.style_sheets(page, findings.style_sheets):
            requests += await self._request(
                *(gallery.seed, link.url, link.referrer),
                callback=self.parse_style_sheet,
                headers={"Accept": "text/css,*/*;q=0.1"},
                meta={"page": page, "link": link},
            )
        return requests

    async def _smaller_version(self, page: Page, candidate: Candidate) -> list[Request]:
        smaller = [candidate.fallback] if candidate.fallback else []
        wanted = await page.gallery.pictures.claim(page.shown, smaller)
        return await self._picture_requests(page, wanted)

    async def _picture_requests(self, page: Page, wanted: Sequence[Candidate]) -> list[Request]:
        limit, requests = self.settings.getint("IMAGES_MAXSIZE"), []
        meta = {"page": page, "referrer": page.shown.page_url, "download_maxsize": limit}
        headers = picture_headers(page.shown.page_url)
        for candidate in wanted:
            requests += await self._request(
                *(page.gallery.seed, candidate.url, None),
                callback=self.parse_picture,
                errback=self.picture_failed,
                cb_kwargs={"candidate": candidate},
                headers=headers,
                meta=meta | {"expects_text": False},
            )
        return requests

    async def _request(
        self, seed: Seed, url: str, referrer: str | None, **options: Any
    ) -> list[Request]:
        """None at all for a URL that cannot be sent."""
        try:
            return [self.page_request(url, referrer, priority=seed.priority * 1000, **options)]
        except Failed as failure:
            await self.outcomes.failed(
                seed, url, failure, options["meta"].get("referrer", referrer)
            )
            return []
