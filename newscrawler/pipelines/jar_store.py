"""Bring a jar into the local repository, verified against its published checksum."""

import asyncio
import errno
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from cachetools import LRUCache
from scrapy.crawler import Crawler

from newscrawler.core.drafts import too_large
from newscrawler.core.text import iso_text
from newscrawler.core.urls import url_id
from newscrawler.downloads.maven_client import MavenClient
from newscrawler.downloads.streaming import Stream, TooLarge
from newscrawler.errors import Failed, Fatal, Refused
from newscrawler.extensions.config import data_dir
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.frontier.batching import Batcher
from newscrawler.maven.checksums import MOST_USUAL_FIRST, Checksum
from newscrawler.maven.coordinates import SNAPSHOT
from newscrawler.maven.jars import Jar
from newscrawler.maven.local import LocalRepository, files_around, local_path
from newscrawler.pipelines.pom_store import PomStore
from newscrawler.storage.connection import Row
from newscrawler.storage.files import sync
from newscrawler.storage.jars import other_jar_at

T = TypeVar("T")

# The fault of one jar's name. Any other error of the disk would fail every jar.
_BAD_PLACE = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.EILSEQ)


class JarStore:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._max_size = crawler.settings.getint("JARS_MAXSIZE")
        self._seconds = crawler.settings.getfloat("JARS_TIMEOUT")
        self._disk = ThreadPoolExecutor(1, "jars")
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        # The URL and the fields of the jars last saved, which the database may not have yet.
        self._recent: LRUCache[str, tuple[str, Row]] = LRUCache(2000)
        self.repository = LocalRepository(data_dir(crawler.settings) / "repository")
        self._syncs = Batcher[str, None](
            lambda paths: asyncio.to_thread(sync, self.repository.folder, paths), 0
        )
        self._poms = PomStore(self.repository, self._save)
        self.count = 0
        self._disk.submit(self.repository.remove_drafts)

    async def close(self) -> None:
        """Wait until the drafts of broken-off downloads are gone."""
        await asyncio.to_thread(self._disk.shutdown)

    async def save(self, client: MavenClient, jar: Jar, row: Row | None) -> Row:
        """What the jar's record gains: nothing if it was saved before, or cannot be."""
        path = local_path(jar.url, jar.coordinates)
        if (saved := await self._save_if_new(client, jar, path, row)) is not None:
            await self._poms.add(client, jar)
        return saved or {}

    async def _save_if_new(
        self, client: MavenClient, jar: Jar, path: str, row: Row | None
    ) -> Row | None:
        """None if it has failed."""
        if row and _is_current(row, jar, path) and await self._has(row["path"]):
            return {}
        # Seeds may overlap or mirror each other, and many disks ignore the case of names.
        async with self._locks.setdefault(place := path.casefold(), asyncio.Lock()):
            url, saved = self._recent.get(place, ("", {}))
            if url == jar.url:
                return saved
            try:
                saved = await self._save(client, jar, path)
            except Failed as failure:
                await client.failed(jar.url, failure, jar.folder)
                return None
            self._recent[place] = jar.url, saved
        await client.succeeded(jar.url)
        return saved

    async def _has(self, path: str) -> bool:
        return await self._on_disk(self.repository.has, path)

    async def _save(self, client: MavenClient, jar: Jar, path: str) -> Row:
        try:
            published = await self._published_checksum(client, jar)
            if not (published and await self._is_saved(jar, path, published)):
                await self._download(client, jar, path, published)
            size = await self._on_disk(self.repository.index, path, jar.coordinates, published)
            await self._syncs.ask(files_around(path))
        except TooLarge:
            raise Failed(str(too_large(self._max_size, "JARS_MAXSIZE"))) from None
        except Refused as refusal:
            raise Failed(str(refusal)) from None
        except OSError as error:
            if error.errno in _BAD_PLACE:
                raise Failed(f"cannot be saved under its name: {error.strerror}") from None
            fatal = Fatal.cannot_write(self.repository.folder, error)
            raise extension(self._crawler, Lifecycle).abort(fatal) from error
        return {"path": path, "size": size, "checksum": str(published) if published else None}

    async def _published_checksum(self, client: MavenClient, jar: Jar) -> Checksum | None:
        for algorithm in jar.checksums or MOST_USUAL_FIRST:
            try:
                if published := await client.checksum(
                    jar.url, algorithm, is_guess=not jar.checksums
                ):
                    return published
            except Failed as failure:
                reason = f"its {algorithm} checksum: {failure.reason}"
                raise Failed(reason, failure.status, transient=failure.transient) from None
        if jar.checksums:
            raise Failed("its published checksum cannot be read")
        return None

    async def _is_saved(self, jar: Jar, path: str, checksum: Checksum) -> bool:
        """By a killed run, or from a mirror. Another repository's jar is never replaced."""
        if not await self._has(path):
            return False
        if await self._on_disk(self.repository.holds, path, checksum):
            return True
        other: str | None = self._recent.get(path.casefold(), ("", {}))[0]
        database = extension(self._crawler, Database)
        if other := other or await database.run(other_jar_at, path, url_id(jar.url)):
            raise Failed(f"differs from {other}, which is saved in its place")
        return False

    async def _download(
        self, client: MavenClient, jar: Jar, path: str, published: Checksum | None
    ) -> None:
        is_pom = path.endswith(".pom")
        draft = self.repository.draft(published, self._max_size)
        stream = Stream(draft, self._disk, self._max_size, self._seconds)
        try:
            await client.stream(jar.url, stream, is_guess=is_pom and not published)
            await self._on_disk(draft.check, published, is_pom)
            if published or not await self._is_saved(jar, path, draft.checksum):
                await self._on_disk(self.repository.place, draft, path)
            self.count += not is_pom
        finally:
            stream.close()

    def _on_disk(self, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._disk, work, *args)


def _is_current(row: Row, jar: Jar, path: str) -> bool:
    if not jar.coordinates:
        return bool(row["path"])  # perhaps from a run that knew the root
    # Only a snapshot with no timestamp in its name is ever published again.
    may_change = jar.coordinates.version.endswith(SNAPSHOT)
    is_newer = may_change and jar.modified_at and iso_text(jar.modified_at) != row["modified_at"]
    return row["path"] == path and not is_newer
