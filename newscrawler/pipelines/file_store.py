"""The one way into DATA_DIR/attachments: stream a file to disk, check it, name it by content."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.http.request import NO_CALLBACK

from newscrawler.core.documents import READABLE, ending_of, name_in_header, name_in_url
from newscrawler.core.drafts import Draft, too_large
from newscrawler.core.urls import url_id
from newscrawler.core.validators import conditions, validators
from newscrawler.downloads.causes import failure_of, status_failure
from newscrawler.downloads.requests import page_request
from newscrawler.downloads.responses import fetched
from newscrawler.downloads.streaming import Stream, TooLarge
from newscrawler.errors import Failed, Fatal, Refused, Stopped
from newscrawler.extensions.config import data_dir
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.extensions.workers import Workers
from newscrawler.pipelines.candidates import Outcome
from newscrawler.pipelines.file_texts import read_parts
from newscrawler.storage import attachments
from newscrawler.storage.attachments import Download
from newscrawler.storage.files import remove_drafts, sync
from newscrawler.workers import file_jobs

_LIMIT = "ATTACHMENTS_MAXSIZE"
# Only one run at a time writes articles into a DATA_DIR.
_WRITER = "files"


class FileStore:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._lifecycle = extension(crawler, Lifecycle)
        self._database = extension(crawler, Database)
        self._folder = data_dir(crawler.settings)
        self._max_size = crawler.settings.getint(_LIMIT)
        self._disk = ThreadPoolExecutor(1, "files")
        self._disk.submit(remove_drafts, self._folder / attachments.FOLDER, _WRITER)

    async def close(self) -> None:
        await asyncio.to_thread(self._disk.shutdown)

    async def download(
        self, url: str, name: str | None, page_url: str, meta: dict[str, Any]
    ) -> Outcome:
        """`name` is what the page calls it. A file that is on the disk comes only if changed."""
        last = await self._database.run(attachments.last_download, url_id(url))
        if last and not await self._on_disk((self._folder / last.path).is_file):
            last = None  # another node has it
        return await self._save(url, name, partial(self._request, url, page_url, meta, last), last)

    async def keep(self, url: str, response: Response) -> Outcome:
        """A file that has come already."""

        async def fill(stream: Stream) -> Response:
            stream.begin(gzipped=False)
            await stream.write(response.body)
            return response

        return await self._save(url, None, fill)

    async def are_alike(self, one: str, other: str) -> bool:
        """Whether two saved files are one document, which its server makes anew each time."""
        paths = self._folder / one, self._folder / other
        if not await self._on_disk(partial(file_jobs.are_of_a_size, *paths)):
            return False
        if paths[0].suffix[1:] not in READABLE:
            return True
        try:
            first, second = [await read_parts(self._crawler, path) for path in paths]
            return first == second
        except (Refused, RuntimeError):
            return False

    async def _request(
        self,
        url: str,
        page_url: str,
        more_meta: dict[str, Any],
        last: Download | None,
        stream: Stream,
    ) -> Response:
        settings = self._crawler.settings
        meta = {"stream": stream, "expects_text": False, "dont_cache": True, "allow_offsite": True}
        # The article is waiting, and a later visit tries again.
        meta["max_retry_times"] = min(1, settings.getint("RETRY_TIMES"))
        headers = {"Accept": b"*/*", "Accept-Encoding": b"identity"}
        if last:
            headers |= conditions(last.etag, last.last_modified)
        options = {"meta": meta | more_meta, "headers": headers, "callback": NO_CALLBACK}
        request = page_request(url, page_url, settings.getint("DOWNLOAD_MAXSIZE"), **options)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            if self._lifecycle.stopping:
                raise Stopped from None
            raise failure_of(error, request) from None
        if response.status != 200 and not (last and response.status == 304):
            raise status_failure(response)
        return response

    async def _save(
        self,
        url: str,
        name: str | None,
        fill: Callable[[Stream], Awaitable[Response]],
        last: Download | None = None,
    ) -> Outcome:
        place = self._folder / attachments.FOLDER / f".{_WRITER}-{uuid4().hex}.part"
        draft = Draft(place, "sha256", self._max_size, _LIMIT)
        seconds = self._crawler.settings.getfloat("ATTACHMENTS_TIMEOUT")
        stream = Stream(draft, self._disk, self._max_size, seconds)
        try:
            response = await fill(stream)
            if last and response.status == 304:
                return Outcome(last.path, name=last.name)
            if not (stream.error or await self._on_disk(place.exists)):
                raise Failed(file_jobs.NOT_THE_FILE, transient=True)  # it had no body
            await stream.finish()
            given = name_in_header(response.headers.get("Content-Disposition"))
            names = (given, name, name_in_url(response.url), name_in_url(url, or_plain=True))
            said = next(filter(None, (ending_of(it, or_plain=True) for it in names)), None)
            ending = await self._ending(draft, response, said, bool(given))
            path = attachments.path_for(draft.digest, ending)
            await self._on_disk(partial(_move, place, self._folder / path))
            await asyncio.to_thread(sync, self._folder, [path])
        except TooLarge:
            return Outcome(failure=Failed(str(too_large(self._max_size, _LIMIT))))
        except Refused as refusal:
            return Outcome(failure=Failed(str(refusal)))
        except Failed as failure:
            return Outcome(failure=failure.detached())
        except OSError as error:
            raise self._lifecycle.abort(Fatal.cannot_write(place.parent, error)) from error
        finally:
            stream.close()
        self._crawler.stats.inc_value("attachments/saved")
        name = given or name_in_url(response.url)
        saved = Download(url_id(url), path, name, *validators(fetched(response, None).headers))
        await self._database.write(attachments.note_downloads, saved)
        return Outcome(path, name=name)

    async def _ending(
        self, draft: Draft, response: Response, said: str | None, is_named: bool
    ) -> str:
        may_be_cut_off = "partial" in response.flags
        job = partial(file_jobs.ending_for, draft.path, said, is_named, may_be_cut_off)
        try:
            return await extension(self._crawler, Workers).run(job, response)
        except (Refused, RuntimeError) as error:
            raise Failed(str(error).strip().rpartition("\n")[2], transient=True) from None

    def _on_disk(self, work: Callable[[], object]) -> asyncio.Future[object]:
        return asyncio.get_running_loop().run_in_executor(self._disk, work)


def _move(draft: Path, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    draft.replace(target)
