"""The requests of one seed's walk, and the record of those that fail."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeVar
from urllib.parse import urlsplit

from scrapy.http import Response

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.downloads.responses import content_type
from newscrawler.downloads.streaming import Stream
from newscrawler.errors import Failed
from newscrawler.maven.checksums import Checksum, read_checksum
from newscrawler.maven.jars import Listing
from newscrawler.maven.metadata import Metadata, read_metadata
from newscrawler.maven.paths import METADATA, as_folder, files_view
from newscrawler.middlewares.bans import BanMiddleware
from newscrawler.spiders.base import SeedSpider
from newscrawler.storage import records
from newscrawler.storage.jars import failed_below

T = TypeVar("T")

MAX_LISTING_BYTES = 50 * 2**20
# Up to this size, reading a page costs the reactor less than handing it to a worker.
_SMALL_PAGE = 16 * 2**10


class Client:
    def __init__(self, spider: SeedSpider, seed: Seed) -> None:
        self._spider = spider
        self._seed = seed
        self._bans = spider.crawler.get_downloader_middleware(BanMiddleware)
        self._failed_before: set[str] = set()
        self.has_missed_folders = False
        # Whether 403 is this server's word for "not there", as it is S3's.
        self.hides_files = False
        # Why the walk has to end early, once the server has refused us or asked for a long pause.
        self.halt: Failed | None = None

    async def listing(self, folder: str, *, may_be_hidden: bool) -> tuple[str, Listing]:
        """The folder that answered, after any redirects, and what it lists."""
        # Scrapy imports every spider, and the others have no HTML parser in their main process.
        from newscrawler.maven.listings import read_listing

        async def read(response: Response) -> tuple[str, Listing]:
            found = response.url if response.url == folder else as_folder(response.url)
            kind = content_type(response.headers)
            job = partial(read_listing, response.body, found, kind, self._seed.timezone)
            return found, await self._run(job, response)

        meta = {"may_be_hidden": may_be_hidden, "download_maxsize": MAX_LISTING_BYTES}
        return await self._fetch(folder, read, meta)

    async def metadata(self, folder: str, *, is_guess: bool = False) -> Metadata | None:
        async def read(response: Response) -> Metadata | None:
            return await self._run(partial(read_metadata, response.body), response)

        return await self._optional(files_view(folder) + METADATA, read, is_guess)

    async def checksum(
        self, url: str, algorithm: str, *, is_guess: bool = False
    ) -> Checksum | None:
        async def read(response: Response) -> Checksum | None:
            return read_checksum(response.body, algorithm)

        return await self._optional(f"{url}.{algorithm}", read, is_guess)

    async def stream(self, url: str, stream: Stream) -> None:
        async def read(response: Response) -> None:
            if response.status != 200:
                raise Failed(f"HTTP {response.status}", response.status)

        meta = {"stream": stream, "expects_text": False, "dont_cache": True}
        await self._fetch(url, read, meta, {"Accept": "*/*", "Accept-Encoding": "identity"})
        await stream.finish()

    async def _run(self, job: Callable[[], T], response: Response) -> T:
        is_small = len(response.body) <= _SMALL_PAGE
        return job() if is_small else await self._spider.workers.run(job, response)

    async def _optional(
        self, url: str, read: Callable[[Response], Awaitable[T]], is_guess: bool
    ) -> T | None:
        """None if there is no such file. A 403 for a file that no listing showed is no ban."""
        meta = {"may_be_hidden": is_guess or self.hides_files, "expects_text": False}
        try:
            return await self._fetch(url, read, meta, {"Accept": "*/*"})
        except Failed as failure:
            if self.halt or failure.status not in (400, 403, 404, 410):
                raise
            return None

    async def _fetch(
        self,
        url: str,
        read: Callable[[Response], Awaitable[T]],
        meta: dict[str, Any],
        headers: dict[str, str] | None = None,
    ) -> T:
        if self.halt:
            raise self.halt.detached()
        options = {"meta": meta, "headers": headers, "priority": self._seed.priority * 1000}
        request = self._spider.page_request(url, None, **options)
        try:
            return await self._spider.fetch(self._seed, request, read)
        except Failed as failure:
            is_banned = self._bans and self._bans.has_banned(urlsplit(request.url).netloc)
            if failure.wait or (failure.status == 403 and is_banned):
                self.halt = failure.detached()
            if failure.status == 401:
                raise Failed("HTTP 401: the login is missing or was refused", 401) from None
            raise

    async def recall_failures(self) -> None:
        self._failed_before = await self._spider.database.run(failed_below, self._seed.url)

    async def missed(self, folder: str, failure: Failed, referrer: str | None) -> None:
        self.has_missed_folders = True
        await self._spider.outcomes.failed(self._seed, folder, failure, referrer)

    async def succeeded(self, url: str) -> None:
        """Take back what an earlier run recorded against this URL."""
        if self._failed_before and (key := url_id(url)) in self._failed_before:
            await self._spider.database.write(records.clear_failures, key)
