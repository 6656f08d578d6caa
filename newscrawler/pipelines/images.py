"""Save each article's front image, with its original bytes."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem, NotConfigured
from scrapy.http import Response
from scrapy.pipelines.files import FilesStoreProtocol
from scrapy.pipelines.images import ImagesPipeline
from scrapy.pipelines.media import FileInfo, FileInfoOrError, MediaPipeline
from scrapy.utils.datatypes import LocalCache
from scrapy.utils.httpobj import urlparse_cached
from twisted.python.failure import Failure

from newscrawler.core.seeds import Seed
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.errors import Failed, Stopped
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.items import ArticleItem
from newscrawler.pipelines.picture_store import PictureStore, picture_headers
from newscrawler.storage import images
from newscrawler.storage.schema import articles

_REMEMBERED = 500


@dataclass
class _Attempt:
    """One candidate, in the place where Scrapy's pipeline expects an item."""

    request: Request
    path: str | None = None
    is_spacer: bool = False


@dataclass
class Search:
    """What came of an article's candidates."""

    # The URL and the path of the first good one.
    saved: tuple[str, str] | None = None
    failures: dict[str, Failed] = field(default_factory=dict)
    # Those that failed just now. Articles that share a picture share its failure too.
    to_record: list[str] = field(default_factory=list)

    @property
    def worth_retrying(self) -> list[str]:
        return [] if self.saved else [url for url, why in self.failures.items() if why.transient]


class FrontImagePipeline(ImagesPipeline):
    """Scrapy's downloading, sharing of equal requests and stores, without its re-encoding."""

    def __init__(self, store_uri: str, *, crawler: Crawler) -> None:
        if getattr(crawler.spidercls, "table", None) is not articles:
            raise NotConfigured
        width, height = (crawler.settings.getint(f"IMAGES_MIN_{s}") for s in ("WIDTH", "HEIGHT"))
        self._pictures = PictureStore(crawler, (width, height))
        super().__init__(store_uri, crawler=crawler)
        self._lifecycle = extension(crawler, Lifecycle)
        self._database = extension(crawler, Database)
        self._outcomes = extension(crawler, Outcomes)
        self._failures: LocalCache[bytes, Failed] = LocalCache(2 * _REMEMBERED)
        self._places: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def _get_store(self, uri: str) -> FilesStoreProtocol:
        return self._pictures.backend

    def open_spider(self) -> None:  # type: ignore[override]
        super().open_spider()
        self.spiderinfo.downloaded = LocalCache(_REMEMBERED)
        self._pictures.remove_drafts()

    async def process_item(self, item: ArticleItem) -> ArticleItem:  # type: ignore[override]
        if not (candidates := item.pop("image_urls", None)):
            return item
        try:
            search = await self.search(candidates, item["url"])
            if search.failures:
                await self._note_failures(search, item)
        except Stopped as stop:
            # Stored now, the article would lack its picture for good.
            raise DropItem("the crawl is ending") from stop
        unsaved = next(iter(search.failures), None), None
        item["front_image_url"], item["front_image_path"] = search.saved or unsaved
        return item

    async def _note_failures(self, search: Search, item: ArticleItem) -> None:
        """In one batch, and before the article, so that no kill can leave it without its debt."""
        seed = Seed(item["seed_url"], item["seed_title"])
        writes = [self.record_failures(search, seed, item["url"])]
        if urls := search.worth_retrying:
            owed = images.Owed(seed.id, item["url_id"], item["url"], urls, 1, time.time())
            writes.append(self._database.write(images.owe, owed))
        await asyncio.gather(*writes)

    async def record_failures(self, search: Search, seed: Seed, page_url: str) -> None:
        await asyncio.gather(
            *(
                self._outcomes.failed(seed, url, search.failures[url], page_url, kind="picture")
                for url in search.to_record
            )
        )

    async def search(self, urls: Sequence[str], page_url: str, *, afresh: bool = False) -> Search:
        """Try candidates until one is saved. `afresh` sets aside what is remembered of them."""
        search = Search()
        for url in urls:
            try:
                request = self._request(url, page_url)
                key = self._fingerprinter.fingerprint(request)
            except ValueError:
                search.failures[url] = Failed("not a valid URL")
                search.to_record.append(url)
                continue
            if afresh and not self.spiderinfo.downloaded.get(key):
                self.spiderinfo.downloaded.pop(key, None)
            async with self._places_at(urlparse_cached(request).netloc):
                attempt = await super().process_item(_Attempt(request))
            if attempt.path:
                search.saved = url, attempt.path
                break
            if self._lifecycle.stopping:
                raise Stopped
            if not attempt.is_spacer:
                search.failures[url] = self._failures.get(key) or Failed("failed", transient=True)
                if request.meta.get("failed"):
                    search.to_record.append(url)
        return search

    def _places_at(self, host: str) -> asyncio.Semaphore:
        """Pictures bypass the scheduler, so those of a hung host could fill the downloader."""
        places = 2 * self.crawler.settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
        return self._places.setdefault(host, asyncio.Semaphore(places))

    def _request(self, url: str, page_url: str) -> Request:
        meta = {
            "download_maxsize": self.crawler.settings.getint("IMAGES_MAXSIZE"),
            # The article is waiting.
            "max_retry_times": min(1, self.crawler.settings.getint("RETRY_TIMES")),
        }
        return Request(url, headers=picture_headers(page_url), meta=meta)

    def get_media_requests(self, item: _Attempt, info: MediaPipeline.SpiderInfo) -> list[Request]:
        return [item.request]

    def media_to_download(self, request: Request, info: Any, *, item: Any = None) -> None:
        """Always download: files are named by content, so a URL does not lead to one."""

    def media_failed(self, failure: Failure, request: Request, info: Any) -> Any:
        # Raising, as the base class does, would log a traceback for every broken picture.
        if failure.value and not self._lifecycle.stopping:
            key = self._fingerprinter.fingerprint(request)
            self._failures[key] = failure_of(failure.value, request).detached()
            request.meta["failed"] = True

    async def media_downloaded(
        self, response: Response, request: Request, info: Any, *, item: Any = None
    ) -> FileInfo:
        if response.status != 200:
            raise status_failure(response)
        if not (picture := await self._pictures.keep(response)):
            return FileInfo(url=request.url, path="", checksum=None, status="spacer")
        self.inc_stats("downloaded")
        return FileInfo(
            url=request.url, path=picture.path, checksum=picture.sha256, status="downloaded"
        )

    def item_completed(self, results: list[FileInfoOrError], item: _Attempt, info: Any) -> _Attempt:
        for _, result in results:
            if isinstance(result, dict):
                item.path, item.is_spacer = result["path"], result["status"] == "spacer"
        return item
