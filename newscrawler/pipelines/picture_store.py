"""The one way into IMAGES_STORE: check a picture in a worker, and save its original bytes."""

import asyncio
import logging
import socket
from dataclasses import dataclass, field
from functools import cached_property, partial
from io import BytesIO
from pathlib import Path
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.pipelines.files import FilesStoreProtocol, FSFilesStore, S3FilesStore
from scrapy.pipelines.images import ImagesPipeline
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.request import RequestFingerprinter
from w3lib.url import safe_url_string

from newscrawler.core.redaction import without_login
from newscrawler.core.urls import origin_of
from newscrawler.core.utils import md5
from newscrawler.errors import Fatal, Refused, Stopped, printable
from newscrawler.extensions.config import data_dir, images_store
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.extensions.workers import Workers
from newscrawler.gallery.pictures import Picture
from newscrawler.pipelines.buckets import suit_other_vendors
from newscrawler.storage import mounts
from newscrawler.storage.files import remove_drafts
from newscrawler.workers.picture_jobs import Kept, keep_pictures

logger = logging.getLogger(__name__)

# A trip to a worker costs the reactor about as much as a download, so small pictures share one.
_BATCH_SECONDS = 0.03
_BATCH_BYTES = 2**20
_RETRY_SECONDS, _FIRST_RETRIES, _TRIES_A_WARNING = 2, 2, 30


def picture_headers(page_url: str | None) -> dict[str, str]:
    """With the page as the referrer, for checks on hotlinking. Its query may hold a key."""
    referrer = {"Referer": safe_url_string(page_url.partition("?")[0])} if page_url else {}
    return {"Accept": "image/*,*/*;q=0.8"} | referrer


@dataclass
class _Batch:
    url: str
    contents: list[bytes] = field(default_factory=list)
    results: list[asyncio.Future[Kept | Exception]] = field(default_factory=list)
    size: int = 0


class PictureStore:
    def __init__(
        self, crawler: Crawler, least_size: tuple[int, int], backend: FilesStoreProtocol
    ) -> None:
        self._crawler = crawler
        self._least_size = least_size
        self.backend = backend
        # None for a store that is not on this machine.
        self.folder = Path(self.backend.basedir) if isinstance(self.backend, FSFilesStore) else None
        # Other machines and other spiders may be writing to the same folder.
        run = f"{socket.gethostname()} {data_dir(crawler.settings)} {crawler.spidercls.name}"
        self.writer_id = md5(run)[:12]
        self._filling: dict[str, _Batch] = {}
        self._trips: set[asyncio.Task[None]] = set()
        self._has_uploaded = False
        self._retrying, self._looking = asyncio.Lock(), asyncio.Lock()
        self._has_looked = False
        self._mount_point: str | None = None

    @classmethod
    async def open(cls, crawler: Crawler, least_size: tuple[int, int]) -> Self:
        """A bucket's client may look up names and keys, and a folder may be on a slow share."""
        store = cls(crawler, least_size, await asyncio.to_thread(_open_backend, crawler))
        await store._remove_drafts()
        # A stop ends the workers wherever they are, and by then all of them are gone.
        crawler.signals.connect(store._remove_drafts, signals.engine_stopped)
        return store

    async def _remove_drafts(self) -> None:
        if self.folder:
            await asyncio.to_thread(remove_drafts, self.folder, self.writer_id)

    @cached_property
    def _workers(self) -> Workers:
        return extension(self._crawler, Workers)

    async def keep(self, response: Response) -> Picture | None:
        """None for a spacer, which is not saved. Raises `Refused` for what is no whole picture."""
        kept = await self._join_batch(response)
        if isinstance(kept, OSError):
            unwritable = Fatal.cannot_write(self.folder, kept)
            raise extension(self._crawler, Lifecycle).abort(unwritable) from kept
        if isinstance(kept, Exception):
            raise kept
        if kept.is_spacer(self._least_size):
            return None
        if not self.folder:
            await self._upload(kept, response.body)
        return kept

    def _join_batch(self, response: Response) -> asyncio.Future[Kept | Exception]:
        loop, host = asyncio.get_running_loop(), origin_of(response.url)
        batch = self._filling.get(host)
        if batch and batch.size + len(response.body) > _BATCH_BYTES:
            self._send(host, batch)
        if not (batch := self._filling.get(host)):
            batch = self._filling[host] = _Batch(response.url)
            loop.call_later(_BATCH_SECONDS, self._send, host, batch)
        batch.contents.append(response.body)
        batch.results.append(loop.create_future())
        batch.size += len(response.body)
        return batch.results[-1]

    def _send(self, host: str, batch: _Batch) -> None:
        if self._filling.get(host) is batch:
            trip = asyncio.create_task(self._hand_out(self._filling.pop(host)))
            self._trips.add(trip)
            trip.add_done_callback(self._trips.discard)

    async def _hand_out(self, batch: _Batch) -> None:
        results: list[Kept | Exception]
        try:
            await self._require_mounted()
            results = await self._in_worker(batch.contents, batch.url)
        except Stopped as stop:
            results = [stop] * len(batch.contents)
        for waiting, result in zip(batch.results, results, strict=True):
            if not waiting.done():
                waiting.set_result(result)

    async def _require_mounted(self) -> None:
        """For each batch, since a share may go away under a watch. Raises `Stopped`."""
        if not self.folder:
            return
        database = extension(self._crawler, Database)
        async with self._looking:
            try:
                if not self._has_looked:
                    last = await database.run(mounts.last_point, self.folder)
                    await asyncio.to_thread(mounts.require_mounted, self.folder, last)
                    self._mount_point = await asyncio.to_thread(mounts.point_of, self.folder)
                    if self._mount_point != last:
                        await database.run(mounts.note_point, self.folder, self._mount_point)
                    self._has_looked = True
                elif self._mount_point:
                    await asyncio.to_thread(mounts.require_mounted, self.folder, self._mount_point)
            except Fatal as error:
                raise extension(self._crawler, Lifecycle).abort(error) from error

    async def _in_worker(self, contents: list[bytes], url: str) -> list[Kept | Exception]:
        job = partial(keep_pictures, contents, self._least_size, self.folder, self.writer_id)
        try:
            return [*await self._workers.run_for(job, url)]
        except (Refused, RuntimeError) as error:
            if len(contents) == 1:
                return [error]
        except Exception as error:
            return [error] * len(contents)
        # One of them hung or broke the worker, and must not take the others with it.
        return [(await self._in_worker([content], url))[0] for content in contents]

    async def _upload(self, picture: Picture, content: bytes) -> None:
        """A store that fails is not the picture's fault, so the picture never counts as failed."""
        lifecycle = extension(self._crawler, Lifecycle)
        put = partial(self._put, picture, content)
        if not await put():
            return
        place = without_login(images_store(self._crawler.settings))
        async with self._retrying:
            tries = 0
            while trouble := await lifecycle.unless_stopped(put()):
                # A store that has never worked is more likely set up wrongly than away.
                if not self._has_uploaded and tries == _FIRST_RETRIES:
                    raise lifecycle.abort(Fatal(f"Cannot write to {place}: {trouble}."))
                if self._has_uploaded and tries % _TRIES_A_WARNING == 0:
                    logger.warning("Waiting for %s, which takes no pictures: %s", place, trouble)
                tries += 1
                await lifecycle.unless_stopped(asyncio.sleep(_RETRY_SECONDS))
            if tries:
                logger.warning("%s is back, and the crawl carries on.", place)

    async def _put(self, picture: Picture, content: bytes) -> str | None:
        """What went wrong, if anything."""
        headers, info = {"Content-Type": picture.media_type}, None
        persist: Any = self.backend.persist_file  # no store uses the pipeline's `info`
        try:
            await ensure_awaitable(persist(picture.path, BytesIO(content), info, {}, headers))
        except Exception as error:  # each store's library has errors of its own
            return _cause(error)
        self._has_uploaded = True
        return None


def _cause(error: Exception) -> str:
    return printable(without_login(error))[:300].rstrip(". ") or type(error).__name__


def _open_backend(crawler: Crawler) -> FilesStoreProtocol:
    place = images_store(crawler.settings)
    try:
        if isinstance(place, Path):
            place.mkdir(parents=True, exist_ok=True)  # Scrapy's fails if another job does it too
            return FSFilesStore(place)
        # Only a pipeline can give a store its keys and options, and `crawler` may not be ready.
        scratch = Crawler(Spider, crawler.settings.copy_to_dict() | {"IMAGES_STORE": place})
        scratch.request_fingerprinter = RequestFingerprinter()
        store = ImagesPipeline.from_crawler(scratch).store
        if isinstance(store, S3FilesStore):
            suit_other_vendors(store)
        return store
    except KeyError:
        raise Fatal(
            "IMAGES_STORE must be a folder, or an s3, gs or ftp URL such as s3://bucket/images/."
        ) from None
    except OSError as error:
        raise Fatal.cannot_write(without_login(place), error) from error
    except (NotConfigured, ImportError) as error:
        raise Fatal(f"IMAGES_STORE needs a package that is not installed: {error}.") from None
    except Exception as error:
        raise Fatal(f"Cannot use IMAGES_STORE: {_cause(error)}.") from None
