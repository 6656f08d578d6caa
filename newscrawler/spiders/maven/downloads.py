"""Bring a jar into the local repository, verified against its published checksum."""

import asyncio
import errno
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from newscrawler.core.urls import url_id
from newscrawler.downloads.streaming import Stream, TooLarge
from newscrawler.errors import Failed, Fatal, Refused
from newscrawler.extensions.config import data_dir
from newscrawler.maven.checksums import MOST_USUAL_FIRST, Checksum
from newscrawler.maven.jars import Jar
from newscrawler.maven.local import LocalRepository, too_large
from newscrawler.spiders.base import SeedSpider
from newscrawler.spiders.maven.client import Client
from newscrawler.storage.jars import other_jar_at

T = TypeVar("T")

# The fault of one jar's name. Any other error of the disk would fail every jar.
_BAD_PLACE = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.EEXIST, errno.EILSEQ)


class Downloads:
    def __init__(self, spider: SeedSpider) -> None:
        self._spider = spider
        self._max_size = spider.settings.getint("JARS_MAXSIZE")
        self._seconds = spider.settings.getfloat("JARS_TIMEOUT")
        self._disk = ThreadPoolExecutor(1, "jars")
        self.repository = LocalRepository(data_dir(spider.settings) / "repository")
        self.count = 0
        self._disk.submit(self.repository.remove_drafts)

    async def close(self) -> None:
        """Wait until the drafts of broken-off downloads are gone."""
        await asyncio.to_thread(self._disk.shutdown)

    async def has(self, path: str) -> bool:
        return await self._on_disk(self.repository.has, path)

    async def save(self, client: Client, jar: Jar, path: str) -> dict[str, Any]:
        """The fields that a saved jar's record gains. Raises `Failed`."""
        try:
            published = await self._published_checksum(client, jar)
            if not (published and await self._is_saved(jar, path, published)):
                await self._download(client, jar, path, published)
            size = await self._on_disk(self.repository.index, path, jar.coordinates, published)
        except TooLarge:
            raise Failed(str(too_large(self._max_size))) from None
        except Refused as refusal:
            raise Failed(str(refusal)) from None
        except OSError as error:
            if error.errno in _BAD_PLACE:
                raise Failed(f"cannot be saved under its name: {error.strerror}") from None
            fatal = Fatal.cannot_write(self.repository.folder, error)
            raise self._spider.lifecycle.abort(fatal) from error
        return {"path": path, "size": size, "checksum": str(published) if published else None}

    async def _published_checksum(self, client: Client, jar: Jar) -> Checksum | None:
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
        if not await self.has(path):
            return False
        if await self._on_disk(self.repository.holds, path, checksum):
            return True
        if other := await self._spider.database.run(other_jar_at, path, url_id(jar.url)):
            raise Failed(f"differs from {other}, which is saved in its place")
        return False

    async def _download(
        self, client: Client, jar: Jar, path: str, published: Checksum | None
    ) -> None:
        draft = self.repository.draft(published, self._max_size)
        stream = Stream(draft, self._disk, self._max_size, self._seconds)
        try:
            await client.stream(jar.url, stream)
            await self._on_disk(draft.check, published)
            if published or not await self._is_saved(jar, path, draft.checksum):
                await self._on_disk(self.repository.place, draft, path)
            self.count += 1
        finally:
            stream.close()

    def _on_disk(self, work: Callable[..., T], *args: Any) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._disk, work, *args)
