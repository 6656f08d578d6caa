"""Fill in the front images that could not be had when their articles were stored."""

import asyncio
import time
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.extensions.database import Database
from newscrawler.frontier.revisits import Bounds, retry_pause
from newscrawler.pipelines.images import FrontImagePipeline
from newscrawler.storage import images, records

_AT_ONCE = 8


@dataclass(frozen=True)
class OwedPictures:
    database: Database
    pipeline: FrontImagePipeline
    bounds: Bounds

    async def retry(self, seed: Seed) -> None:
        # What fails from now on waits for the next visit.
        began = time.time()
        while due := await self.database.run(images.due_front_images, seed.id, began, _AT_ONCE):
            async with asyncio.TaskGroup() as tasks:
                for owed in due:
                    tasks.create_task(self._try_again(seed, owed))

    async def _try_again(self, seed: Seed, owed: images.Owed) -> None:
        search = await self.pipeline.search(owed.urls, owed.article_url, afresh=True)
        await self.pipeline.record_failures(search, seed, owed.article_url)
        if urls := search.worth_retrying:
            failure = search.failures[urls[0]]
            attempts = owed.attempts + (not failure.wait)
            if (pause := retry_pause(failure, attempts, self.bounds)) is not None:
                later = replace(owed, urls=urls, attempts=attempts, due_at=time.time() + pause)
                await self.database.write(images.owe, later)
                return
        await self.database.run(_settle, owed, search.saved)


def _settle(connection: Connection, owed: images.Owed, saved: tuple[str, str] | None) -> None:
    images.settle_front_image(connection, owed, saved)
    if saved:
        records.clear_failures(connection, [url_id(saved[0])])
