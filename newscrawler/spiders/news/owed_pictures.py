"""Fill in the front images that could not be had when their articles were stored."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace

from sqlalchemy import Connection

from newscrawler.pipelines.images import FrontImagePipeline
from newscrawler.seeds import Seed
from newscrawler.spiders.base import SeedSpider
from newscrawler.storage import images, records
from newscrawler.urls import url_id
from newscrawler.visits.rhythm import Bounds, retry_pause

_AT_ONCE = 8


@asynccontextmanager
async def filling_in_front_images(
    spider: SeedSpider, seed: Seed, bounds: Bounds
) -> AsyncIterator[None]:
    """Beside the block, try the seed's owed pictures: once, or again and again in a watch."""
    pipeline = spider.crawler.get_item_pipeline(FrontImagePipeline)
    async with asyncio.TaskGroup() as tasks:
        if pipeline and getattr(spider.arguments, "images", True):
            tasks.create_task(_Debts(spider, pipeline, seed, bounds).pay())
        yield


class _Debts:
    def __init__(
        self, spider: SeedSpider, pipeline: FrontImagePipeline, seed: Seed, bounds: Bounds
    ) -> None:
        self._spider = spider
        self._pipeline = pipeline
        self._seed = seed
        self._bounds = bounds

    async def pay(self) -> None:
        run = self._spider.database.run
        while True:
            # What fails from now on waits for the next round.
            began = time.time()
            while due := await run(images.due_front_images, self._seed.id, began, _AT_ONCE):
                async with asyncio.TaskGroup() as tasks:
                    for owed in due:
                        tasks.create_task(self._try_again(owed))
            if not self._spider.watching:
                return
            await asyncio.sleep(self._bounds.shortest)

    async def _try_again(self, owed: images.Owed) -> None:
        search = await self._pipeline.search(owed.urls, owed.article_url, afresh=True)
        await self._pipeline.record_failures(search, self._seed, owed.article_url)
        if urls := search.worth_retrying:
            failure = search.failures[urls[0]]
            attempts = owed.attempts + (not failure.wait)
            if (pause := retry_pause(failure, attempts, self._bounds)) is not None:
                later = replace(owed, urls=urls, attempts=attempts, due_at=time.time() + pause)
                await self._spider.database.write(images.owe, later)
                return
        await self._spider.database.run(_settle, owed, search.saved)


def _settle(connection: Connection, owed: images.Owed, saved: tuple[str, str] | None) -> None:
    images.settle_front_image(connection, owed, saved)
    if saved:
        records.clear_failures(connection, [url_id(saved[0])])
