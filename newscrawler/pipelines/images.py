"""Save each article's front image, with its original bytes."""

import asyncio
from functools import partial
from typing import Any

import scrapy
from cachetools import LRUCache
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.pipelines.media import FileInfo, FileInfoOrError
from scrapy.utils.misc import arg_to_iter
from twisted.python.failure import Failure

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import absolute_url, host_of
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.downloads.compat import StorelessImagesPipeline
from newscrawler.errors import Failed, Fatal, Stopped
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.frontier.revisits import Bounds
from newscrawler.items import ArticleItem
from newscrawler.pipelines.candidates import Outcome, Patience, Search, first_good
from newscrawler.pipelines.debts import Debts
from newscrawler.pipelines.picture_store import PictureStore, picture_headers
from newscrawler.storage.connection import Row
from newscrawler.storage.debts import FRONT_IMAGES, Owed


class FrontImagePipeline(StorelessImagesPipeline):
    """Scrapy's ImagesPipeline, which downloads, and shares a picture among the items that show it.

    It is given one candidate at a time. A picture is checked in a worker and named by its content,
    where Scrapy would decode it on the reactor and encode it again as JPEG.
    """

    def __init__(self, store_uri: str, *, crawler: Crawler) -> None:
        super().__init__(store_uri, crawler=crawler)
        self._lifecycle = extension(crawler, Lifecycle)
        self._pictures: PictureStore | None = None
        self._opening = asyncio.Lock()
        self._patience = Patience(crawler.settings.getfloat("IMAGES_WAIT"))
        self._remembered = crawler.settings.getint("MEDIA_CACHE_SIZE")
        self._failures: LRUCache[bytes, Outcome] = LRUCache(2 * self._remembered)
        self._debts = Debts(crawler, FRONT_IMAGES, self._search_again, _fields_to_change)

    async def open_store(self) -> PictureStore:
        async with self._opening:
            if not self._pictures:
                least_size = self.min_width, self.min_height
                self._pictures = await PictureStore.open(self.crawler, least_size)
        return self._pictures

    def open_spider(self) -> None:  # type: ignore[override]
        super().open_spider()
        if scrapy.version_info < (2, 20):  # which knows no MEDIA_CACHE_SIZE, and forgets nothing
            self.spiderinfo.downloaded = LRUCache(self._remembered)  # type: ignore[assignment]

    async def close_spider(self) -> None:
        await self._patience.close()

    async def process_item(self, item: Any) -> Any:  # type: ignore[override]
        if isinstance(item, ArticleItem) and (candidates := _take_candidates(item)):
            try:
                await self._add_front_image(item, candidates)
            except Stopped as stop:
                # Stored now, the article would lack its picture for good.
                raise DropItem("the crawl is ending") from stop
        return item

    async def retry_owed(self, seed: Seed, bounds: Bounds, only_late: bool = False) -> None:
        """Fill in the pictures that a seed's stored articles are owed, or just the late ones."""
        await self._debts.retry(seed, bounds, only_late)

    async def _add_front_image(self, item: ArticleItem, candidates: list[str]) -> None:
        try:
            await self.open_store()
        except Fatal as error:
            raise self._lifecycle.abort(error) from error
        download = self._download_in_time if self._debts.can_owe(item) else self._download
        search = await first_good(candidates, partial(download, item["url"]))
        await self._debts.note(search, item)
        item["front_image_url"], item["front_image_path"] = search.front_image

    async def _search_again(self, owed: Owed) -> Search:
        # A late picture's first download counts. One that has failed before is tried afresh.
        download = partial(self._download, owed.article_url, afresh=owed.attempts > 0)
        return await first_good(owed.urls, download)

    async def _download_in_time(self, page_url: str, url: str) -> Outcome | None:
        """An article holds its response while it waits, and so its site waits too."""
        if not absolute_url("", url) or host_of(url) == host_of(page_url):
            return await self._download(page_url, url)
        return await self._patience.unless_late(partial(self._download, page_url), url)

    async def _download(self, page_url: str, url: str, *, afresh: bool = False) -> Outcome:
        try:
            request = self._request(url, page_url)
            key = self.crawler.request_fingerprinter.fingerprint(request)
        except ValueError:
            return Outcome(failure=Failed("not a valid URL"))
        if afresh and not self.spiderinfo.downloaded.get(key):
            self.spiderinfo.downloaded.pop(key, None)
        file: FileInfo | None = await super().process_item(request)
        if file and file["path"]:
            return Outcome(file["path"])
        if self._lifecycle.stopping:
            raise Stopped
        if file:
            return Outcome()
        forgotten = Outcome(failure=Failed("failed", transient=True), is_recorded=True)
        return self._failures.get(key, forgotten)

    def _request(self, url: str, page_url: str) -> Request:
        if not absolute_url("", url):
            raise ValueError(url)
        meta = {
            "allow_offsite": True,
            "download_maxsize": self.crawler.settings.getint("IMAGES_MAXSIZE"),
            # The article is waiting.
            "max_retry_times": min(1, self.crawler.settings.getint("RETRY_TIMES")),
        }
        return Request(url, headers=picture_headers(page_url), meta=meta)

    # Scrapy's hooks. Their `item` is the request for one candidate.

    def get_media_requests(self, item: Request, info: Any) -> list[Request]:
        return [item]

    def media_to_download(self, request: Request, info: Any, *, item: Any = None) -> None:
        """Always download: files are named by content, so a URL does not lead to one."""

    async def media_downloaded(
        self, response: Response, request: Request, info: Any, *, item: Any = None
    ) -> FileInfo:
        if response.status != 200:
            raise status_failure(response)
        store = await self.open_store()
        if not (picture := await store.keep(response)):
            return FileInfo(url=request.url, path="", checksum=None, status="spacer")
        self.inc_stats("downloaded")
        return FileInfo(
            url=request.url, path=picture.path, checksum=picture.sha256, status="downloaded"
        )

    def media_failed(self, failure: Failure, request: Request, info: Any) -> Any:
        # Raising, as the base class does, would log a traceback for every broken picture.
        if failure.value and not self._lifecycle.stopping:
            key = self.crawler.request_fingerprinter.fingerprint(request)
            self._failures[key] = Outcome(failure=failure_of(failure.value, request).detached())

    def item_completed(self, results: list[FileInfoOrError], item: Request, info: Any) -> Any:
        [(is_ok, file)] = results
        return file if is_ok else None


async def _fields_to_change(_: str, search: Search) -> Row:
    return dict(zip(("front_image_url", "front_image_path"), search.front_image, strict=True))


def _take_candidates(item: ArticleItem) -> list[str]:
    """An empty `image_urls` asks for no picture."""
    urls = item.pop("image_urls", None)
    if urls is None and not item.get("front_image_path"):
        urls = item.get("front_image_url")
    return list(arg_to_iter(urls))
