"""Store each record once, for spiders whose records are known by their URL alone."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from scrapy import Item

from newscrawler.core.seeds import Seed
from newscrawler.errors import Failed, Stopped
from newscrawler.spiders.base import SeedSpider
from newscrawler.spiders.deliveries import Deliveries
from newscrawler.storage import records


class Harvest:
    def __init__(self, spider: SeedSpider) -> None:
        self._spider = spider
        self._deliveries = Deliveries(spider.crawler)
        # On their way through the pipelines, so the database does not know them yet.
        self._claimed: set[str] = set()

    @asynccontextmanager
    async def claiming(self, url_ids: Sequence[str]) -> AsyncIterator[set[str]]:
        """Those of the ids that are neither stored nor claimed. The block has them to itself."""
        mine = set(url_ids) - self._claimed
        self._claimed |= mine
        try:
            database, table = self._spider.database, self._spider.table
            yield mine and mine - await database.run(records.stored_among, list(mine), table)
        finally:
            self._claimed -= mine

    async def deliver(self, seed: Seed, items: Sequence[Item], referrer: str | None) -> list[Item]:
        """Send claimed items through the pipelines. Returns those stored; the rest are recorded."""
        stored = []
        deliveries = await self._deliveries.send(seed, items)
        for item, delivery in zip(items, deliveries, strict=True):
            if isinstance(delivery, Stopped):
                raise delivery
            if isinstance(delivery, Failed):
                await self._spider.outcomes.failed(seed, item["url"], delivery, referrer)
            elif delivery is None:
                stored.append(item)
        return stored
