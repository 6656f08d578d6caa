"""Save each article's front image, with its original bytes."""

import asyncio
import hashlib
import socket
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from scrapy.http import Response
from scrapy.pipelines.files import FSFilesStore
from scrapy.pipelines.images import ImagesPipeline
from scrapy.pipelines.media import FileInfo, FileInfoOrError, MediaPipeline
from scrapy.utils.datatypes import LocalCache
from scrapy.utils.defer import ensure_awaitable
from twisted.python.failure import Failure
from w3lib.url import safe_url_string

from newscrawler.config import data_dir
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.errors import Failed, Fatal, Stopped
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.extensions.workers import Workers
from newscrawler.items import ArticleItem
from newscrawler.lifecycle import Lifecycle, extension
from newscrawler.pictures import Picture, inspect_picture
from newscrawler.seeds import Seed
from newscrawler.storage.files import remove_drafts, write_whole

_SPACER = "too small to be a story's picture"


@dataclass
class _Attempt:
    """One candidate, in the place where Scrapy's pipeline expects an item."""

    request: Request | None
    path: str | None = None
    is_spacer: bool = False
    failure: Failed | None = None


class FrontImagePipeline(ImagesPipeline):
    """Scrapy's downloading, sharing of equal requests and stores, without its re-encoding."""

    def __init__(self, store_uri: str, *, crawler: Crawler) -> None:
        try:
            super().__init__(store_uri, crawler=crawler)
        except OSError as error:
            raise Fatal.cannot_write(store_uri, error) from error
        except KeyError:
            raise Fatal("IMAGES_STORE must be a folder, or an s3, gs or ftp URL.") from None
        self._lifecycle = extension(crawler, Lifecycle)
        self._workers = extension(crawler, Workers)
        self._outcomes = extension(crawler, Outcomes)
        # Other machines and other spiders may be writing to the same folder.
        run = f"{socket.gethostname()} {data_dir(crawler.settings)} {crawler.spidercls.name}"
        self._writer_id = hashlib.md5(run.encode(), usedforsecurity=False).hexdigest()[:12]

    def open_spider(self) -> None:  # type: ignore[override]
        super().open_spider()
        self.spiderinfo.downloaded = LocalCache(500)
        if isinstance(self.store, FSFilesStore):
            remove_drafts(Path(self.store.basedir), self._writer_id)

    async def process_item(self, item: ArticleItem) -> ArticleItem:  # type: ignore[override]
        if not (candidates := item.pop("image_urls", None)):
            return item
        item["front_image_url"] = None
        try:
            for url in candidates:
                attempt = await self._try(url, item)
                if attempt.path:
                    item["front_image_url"], item["front_image_path"] = url, attempt.path
                    break
                if not attempt.is_spacer:
                    item["front_image_url"] = item["front_image_url"] or url
        except Stopped as stop:
            # Stored now, the article would lack its picture for good.
            raise DropItem("the crawl is ending") from stop
        return item

    async def _try(self, url: str, item: ArticleItem) -> _Attempt:
        try:
            attempt = _Attempt(self._request(url, item["url"]))
        except ValueError:
            attempt = _Attempt(None, failure=Failed("not a valid URL"))
        await super().process_item(attempt)
        if self._lifecycle.stopping and not attempt.path:
            raise Stopped
        if attempt.failure:
            seed = Seed(item["seed_url"], item["seed_title"])
            await self._outcomes.failed(seed, url, attempt.failure, item["url"], kind="picture")
        return attempt

    def _request(self, url: str, page_url: str) -> Request:
        headers = {"Referer": safe_url_string(page_url), "Accept": "image/*,*/*;q=0.8"}
        meta = {
            "download_maxsize": self.crawler.settings.getint("IMAGES_MAXSIZE"),
            # The article is waiting.
            "max_retry_times": min(1, self.crawler.settings.getint("RETRY_TIMES")),
        }
        return Request(url, headers=headers, meta=meta)

    def get_media_requests(self, item: _Attempt, info: MediaPipeline.SpiderInfo) -> list[Request]:
        return [item.request] if item.request else []

    def media_to_download(self, request: Request, info: Any, *, item: Any = None) -> None:
        """Always download: files are named by content, so a URL does not lead to one."""

    def media_failed(self, failure: Failure, request: Request, info: Any) -> Any:
        # Raising, as the base class does, would log a traceback for every broken picture.
        if failure.value and not failure.check(Stopped):
            request.meta["failure"] = failure_of(failure.value, request).detached()

    async def media_downloaded(
        self, response: Response, request: Request, info: Any, *, item: Any = None
    ) -> FileInfo:
        if response.status != 200:
            raise status_failure(response)
        picture = await self._workers.run(partial(inspect_picture, response.body), response)
        if picture.width < self.min_width or picture.height < self.min_height:
            request.meta["failure"] = Failed(_SPACER)
            return FileInfo(url=request.url, path="", checksum=None, status=_SPACER)
        await self._save(picture, response.body)
        self.inc_stats("downloaded")
        return FileInfo(
            url=request.url, path=picture.path, checksum=picture.sha256, status="downloaded"
        )

    async def _save(self, picture: Picture, content: bytes) -> None:
        try:
            if isinstance(self.store, FSFilesStore):
                # Scrapy's own write blocks the reactor, and a kill would leave half a file.
                folder = Path(self.store.basedir)
                await asyncio.to_thread(write_whole, folder, picture.path, content, self._writer_id)
            else:
                headers = {"Content-Type": picture.media_type}
                await ensure_awaitable(
                    self.store.persist_file(
                        picture.path, BytesIO(content), self.spiderinfo, {}, headers
                    )
                )
        except OSError as error:
            store = self.crawler.settings["IMAGES_STORE"]
            raise self._lifecycle.abort(Fatal.cannot_write(store, error)) from error

    def item_completed(self, results: list[FileInfoOrError], item: _Attempt, info: Any) -> _Attempt:
        for _, result in results:
            if isinstance(result, dict):
                item.path, item.is_spacer = result["path"], result["status"] == _SPACER
        # Only the first article to ask for a picture has its failure; the others share the result.
        if item.request:
            item.failure = item.request.meta.get("failure")
        return item
