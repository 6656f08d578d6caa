"""Store each record once, for spiders whose records are known by their URL alone."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from scrapy import Item

from newscrawler.errors import Stopped
from newscrawler.seeds import Seed
from newscrawler.spiders.base import SeedSpider
from newscrawler.storage import records


class Harvest:
    def __init__(self, spider: SeedSpider) -> None:
        self._spider = spider
        # On their way through the pipelines, so the database does not know them yet.
        self._claimed: set[str] = set()
        # These outlast their claim if its seed is cancelled.
        self._sent: set[str] = set()

    @asynccontextmanager
    async def claiming(self, url_ids: Sequence[str]) -> AsyncIterator[set[str]]:
        """Those of the ids that are neither stored nor claimed. The block has them to itself."""
        mine = set(url_ids) - self._claimed - self._sent
        self._claimed |= mine
        try:
            database, table = self._spider.database, self._spider.table
            yield mine and mine - await database.run(records.stored_among, list(mine), table)
        finally:
            self._claimed -= mine

    async def deliver(self, seed: Seed, items: Sequence[Item], referrer: str | None) -> list[Item]:
        """Send claimed items through the pipelines. Returns those stored; the rest are recorded."""
        url_ids = {item["url_id"] for item in items}
        self._sent |= url_ids
        deliveries = asyncio.gather(*map(self._spider.deliveries.send, items))
        deliveries.add_done_callback(lambda _: self._sent.difference_update(url_ids))
        stored = []
        for item, failure in zip(items, await asyncio.shield(deliveries), strict=True):
            if isinstance(failure, Stopped):
                raise failure
            if failure:
                await self._spider.outcomes.failed(seed, item["url"], failure, referrer)
            else:
                self._spider.outcomes.stored(seed)
                stored.append(item)
        return stored
