"""Store the jars that the walks find, downloading them first if that is asked for."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from newscrawler.core.seeds import Seed
from newscrawler.core.text import iso_text
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed
from newscrawler.loaders import JarLoader
from newscrawler.maven.coordinates import SNAPSHOT
from newscrawler.maven.jars import Jar
from newscrawler.maven.local import local_path
from newscrawler.maven.report import Report, Sighting
from newscrawler.spiders.base import SeedSpider
from newscrawler.spiders.harvest import Harvest
from newscrawler.spiders.maven.client import Client
from newscrawler.spiders.maven.downloads import Downloads
from newscrawler.storage.connection import Row
from newscrawler.storage.jars import find_jars, update_jars

# The walk waits while this many folders' jars are still to be stored.
_WAITING_FOLDERS = 200
# Of one folder.
_DOWNLOADS_AT_ONCE = 8


class Records:
    def __init__(self, spider: SeedSpider, report: Report, downloads: Downloads | None) -> None:
        self._spider = spider
        self._report = report
        self._downloads = downloads
        self._batch_size = spider.settings.getint("DATABASE_BATCH_SIZE")
        self._harvest = Harvest(spider)
        self._places: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def receiving(
        self, seed: Seed, client: Client
    ) -> AsyncIterator[Callable[[list[Jar]], Awaitable[None]]]:
        """A function that takes a folder's jars. All are stored by the end of the block."""
        if self._downloads:
            yield partial(self._download_all, seed, client)
            return
        folders: asyncio.Queue[list[Jar]] = asyncio.Queue(_WAITING_FOLDERS)
        async with asyncio.TaskGroup() as tasks:
            storing = tasks.create_task(self._store_from(folders, seed))
            yield folders.put
            await folders.join()
            storing.cancel()

    async def _store_from(self, folders: asyncio.Queue[list[Jar]], seed: Seed) -> None:
        """Many folders at a time: a question to the database costs as much as a request."""
        while True:
            taken = [await folders.get()]
            taken += [folders.get_nowait() for _ in range(folders.qsize())]
            jars = [jar for folder in taken for jar in folder]
            for start in range(0, len(jars), self._batch_size):
                await self._store(seed, jars[start : start + self._batch_size])
            for _ in taken:
                folders.task_done()

    async def _store(self, seed: Seed, jars: Sequence[Jar], **saved: Any) -> None:
        by_id = {url_id(jar.url): jar for jar in jars}
        async with self._harvest.claiming(list(by_id)) as unknown:
            items = [_item(jar, seed, saved) for key, jar in by_id.items() if key in unknown]
            stored = {item["url_id"] for item in await self._harvest.deliver(seed, items, None)}
        if known := {key: jar for key, jar in by_id.items() if key not in unknown}:
            self._spider.outcomes.known(seed, len(known))
            await self._update(known, saved)
        sightings = [Sighting(jar.url, jar.release, key in stored) for key, jar in by_id.items()]
        await self._report.add(sightings)

    async def _update(self, known: dict[str, Jar], saved: Row) -> None:
        """A row gains its download, and better coordinates once a root has been stated."""
        database, changes = self._spider.database, []
        for key, row in (await database.run(find_jars, list(known))).items():
            jar, change = known[key], dict(saved)
            if jar.coordinates and jar.coordinates.purl != row["purl"]:
                change |= jar.identity()
            if saved and jar.modified_at:
                change["modified_at"] = iso_text(jar.modified_at)
            if change:
                changes.append(change | {"url_id": key})
        if changes:
            await database.run(update_jars, changes)

    async def _download_all(self, seed: Seed, client: Client, jars: list[Jar]) -> None:
        waiting = iter(jars)

        async def work() -> None:
            for jar in waiting:
                path = local_path(jar.url, jar.coordinates)
                # Seeds may overlap or mirror each other, and many disks ignore the case of names.
                async with self._places.setdefault(path.casefold(), asyncio.Lock()):
                    await self._store(seed, [jar], **await self._download(seed, client, jar, path))

        async with asyncio.TaskGroup() as tasks:
            for _ in jars[:_DOWNLOADS_AT_ONCE]:
                tasks.create_task(work())

    async def _download(self, seed: Seed, client: Client, jar: Jar, path: str) -> Row:
        """What the jar's record gains: nothing if it was saved before, or cannot be."""
        assert self._downloads
        key = url_id(jar.url)
        row = (await self._spider.database.run(find_jars, [key])).get(key)
        if row and _is_current(row, jar, path) and await self._downloads.has(row["path"]):
            return {}
        try:
            saved = await self._downloads.save(client, jar, path)
        except Failed as failure:
            await self._spider.outcomes.failed(seed, jar.url, failure, jar.folder)
            return {}
        await client.succeeded(jar.url)
        return saved


def _item(jar: Jar, seed: Seed, saved: Row) -> Any:
    listed = {"size": jar.size, "modified_at": jar.modified_at}
    return JarLoader.load(jar.url, seed, **jar.identity() | listed | saved)


def _is_current(row: Row, jar: Jar, path: str) -> bool:
    if not jar.coordinates:
        return bool(row["path"])  # perhaps from a run that knew the root
    # Only a snapshot with no timestamp in its name is ever published again.
    may_change = jar.coordinates.version.endswith(SNAPSHOT)
    is_newer = may_change and jar.modified_at and iso_text(jar.modified_at) != row["modified_at"]
    return row["path"] == path and not is_newer
