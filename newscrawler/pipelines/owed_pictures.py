"""Record the front images that could not be had for their articles, and fill them in later."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path

from sqlalchemy import Connection

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.extensions.database import Database
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.frontier.revisits import Bounds, retry_pause
from newscrawler.pipelines.candidates import Search
from newscrawler.storage import changes, images, records
from newscrawler.storage.connection import Row

_AT_ONCE = 8


@dataclass(frozen=True)
class OwedPictures:
    database: Database
    outcomes: Outcomes
    # DATA_DIR
    folder: Path
    search_again: Callable[[images.Owed], Awaitable[Search]]

    async def owe(self, search: Search, seed: Seed, page_url: str, article_id: str) -> None:
        """In one batch with the failures."""
        attempts = 0 if search.late else 1
        owed = images.Owed(seed.id, article_id, page_url, search.owed, attempts, time.time())
        await asyncio.gather(
            self.record_failures(search, seed, page_url), self.database.write(images.owe, owed)
        )

    async def record_failures(self, search: Search, seed: Seed, page_url: str) -> None:
        await asyncio.gather(
            *(
                self.outcomes.failed(seed, url, search.failures[url], page_url, kind="picture")
                for url in search.to_record
            )
        )

    async def retry(self, seed: Seed, bounds: Bounds, only_late: bool) -> None:
        # What fails from now on waits for the next visit.
        asked = seed.id, time.time(), _AT_ONCE, only_late
        while due := await self.database.run(images.due_front_images, *asked):
            async with asyncio.TaskGroup() as tasks:
                for owed in due:
                    tasks.create_task(self._try_again(seed, bounds, owed))

    async def _try_again(self, seed: Seed, bounds: Bounds, owed: images.Owed) -> None:
        search = await self.search_again(owed)
        await self.record_failures(search, seed, owed.article_url)
        if urls := search.owed:
            failure = search.failures[urls[0]]
            attempts = owed.attempts + (not failure.wait)
            if (pause := retry_pause(failure, attempts, bounds)) is not None:
                later = replace(owed, urls=urls, attempts=attempts, due_at=time.time() + pause)
                await self.database.write(images.owe, later)
                return
        change = None
        if search.saved:
            fields = dict(zip(("front_image_url", "front_image_path"), search.saved, strict=True))
            change = changes.change("correction", owed.article_url, owed.article_id, fields)
            await asyncio.to_thread(changes.log, self.folder, change)
        await self.database.run(_settle, owed, change)


def _settle(connection: Connection, owed: images.Owed, change: Row | None) -> None:
    images.settle_front_image(connection, owed)
    if change:
        changes.apply(connection, [change])
        records.clear_failures(connection, [url_id(change["fields"]["front_image_url"])])
