"""The files that a walk needs beside its listings, and the record of what it has missed.

They go straight to the downloader, as robots.txt and the files of Scrapy's media pipelines do.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast
from urllib.parse import urlsplit

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.downloads.requests import page_request
from newscrawler.downloads.responses import content_type
from newscrawler.downloads.slots import PerHostDownloader
from newscrawler.downloads.streaming import Stream
from newscrawler.errors import Failed, Refused, Stopped
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.extensions.workers import Workers
from newscrawler.maven.checksums import Checksum, read_checksum
from newscrawler.maven.jars import Listing
from newscrawler.maven.metadata import Metadata, read_metadata
from newscrawler.maven.paths import METADATA, files_view
from newscrawler.storage import records
from newscrawler.storage.jars import failed_below

T = TypeVar("T")

# Up to this size, reading a page costs the reactor less than handing it to a worker.
_SMALL_PAGE = 16 * 2**10


class MavenClient:
    """One for each walk of a seed."""

    def __init__(self, crawler: Crawler, seed: Seed, has_banned: Callable[[str], bool]) -> None:
        self.seed = seed
        self._crawler, self._has_banned = crawler, has_banned
        self._database = extension(crawler, Database)
        self._outcomes = extension(crawler, Outcomes)
        self._streams: set[Stream] = set()
        self._is_closed = False
        self._failed_before: set[str] = set()
        self.has_missed_folders = False
        self.hides_files = False
        self.halt: Failed | None = None

    async def open(self) -> None:
        self._failed_before = await self._database.run(failed_below, self.seed.url)

    def close(self) -> None:
        """Break off the downloads. They, and any later request, raise `Stopped`."""
        self._is_closed = True
        for stream in list(self._streams):
            stream.close()
        if self.halt and (tally := self._outcomes.tally(self.seed)).readable:
            tally.problem = f"stopped early: {self.halt.reason}"

    async def listing(self, response: Response, folder: str) -> Listing:
        # Scrapy imports every spider, and the others have no HTML parser in their main process.
        from newscrawler.maven.listings import read_listing

        kind = content_type(response.headers)
        job = partial(read_listing, response.body, folder, kind, self.seed.timezone)
        return await self._run(job, response)

    async def metadata(self, folder: str, *, is_guess: bool = False) -> Metadata | None:
        response = await self._optional(files_view(folder) + METADATA, is_guess)
        return (
            await self._run(partial(read_metadata, response.body), response) if response else None
        )

    async def checksum(
        self, url: str, algorithm: str, *, is_guess: bool = False
    ) -> Checksum | None:
        response = await self._optional(f"{url}.{algorithm}", is_guess)
        return read_checksum(response.body, algorithm) if response else None

    async def exists(self, url: str) -> bool:
        return await self._optional(url, False, "HEAD") is not None

    async def stream(self, url: str, stream: Stream, *, is_guess: bool = False) -> None:
        self._streams.add(stream)
        try:
            meta = {"stream": stream, "dont_cache": True, "may_be_hidden": is_guess}
            response = await self._download(url, meta, {"Accept-Encoding": "identity"})
        finally:
            self._streams.remove(stream)
        if response.status != 200:
            raise status_failure(response)
        await stream.finish()

    async def _run(self, job: Callable[[], T], response: Response) -> T:
        if len(response.body) <= _SMALL_PAGE:
            return job()
        try:
            return await extension(self._crawler, Workers).run(job, response)
        except (Refused, RuntimeError) as error:
            assert response.request
            raise failure_of(error, response.request) from None

    async def _optional(self, url: str, is_guess: bool, method: str = "GET") -> Response | None:
        """None if there is no such file. A 403 for a file that no listing showed is no ban."""
        meta = {"may_be_hidden": is_guess or self.hides_files}
        try:
            return await self._download(url, meta, {}, method)
        except Failed as failure:
            if self.halt or failure.status not in (400, 403, 404, 410):
                raise
            return None

    async def _download(
        self, url: str, meta: dict[str, Any], headers: dict[str, str], method: str = "GET"
    ) -> Response:
        limit = self._crawler.settings.getint("DOWNLOAD_MAXSIZE")
        options = {"meta": meta | {"expects_text": False}, "headers": {"Accept": "*/*"} | headers}
        request = page_request(url, None, limit, method=method, callback=NO_CALLBACK, **options)
        engine = self._crawler.engine
        # A request that waits inside the downloader would still be sent after a ban.
        await cast(PerHostDownloader, engine.downloader).wait_for_room(request)
        self._check_open()
        if self.halt:
            raise self.halt.detached()
        try:
            response = await engine.download_async(request)
        except Stopped:
            raise
        except Exception as error:
            self._check_open()
            raise self.noted(url, failure_of(error, request).detached()) from None
        self._check_open()
        if not 200 <= response.status < 300:
            raise self.noted(url, status_failure(response))
        return response

    def _check_open(self) -> None:
        if self._is_closed:
            raise Stopped

    def noted(self, url: str, failure: Failed) -> Failed:
        """Halt if a request's failure calls for it. Returns the failure to record."""
        if failure.wait or (failure.status == 403 and self._has_banned(urlsplit(url).netloc)):
            self.halt = failure.detached()
        if failure.status == 401:
            return Failed("HTTP 401: the login is missing or was refused", 401)
        return failure

    def visited(self, failure: Failed | None) -> None:
        self._outcomes.visited(self.seed, failure)

    async def failed(self, url: str, failure: Failed, referrer: str | None) -> None:
        await self._outcomes.failed(self.seed, url, failure, referrer)

    async def missed(self, folder: str, failure: Failed, referrer: str | None) -> None:
        self.has_missed_folders = True
        await self.failed(folder, failure, referrer)

    async def succeeded(self, url: str) -> None:
        """Take back what an earlier run recorded against this URL."""
        if self._failed_before and (key := url_id(url)) in self._failed_before:
            await self._database.write(records.clear_failures, key)
