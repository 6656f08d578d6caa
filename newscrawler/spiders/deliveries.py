"""Send items through the pipelines, and let the spider know what became of each."""

import asyncio
from collections.abc import Sequence

from scrapy import Item, signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from newscrawler.core.seeds import Seed
from newscrawler.errors import AlreadyStored, Failed, Stopped
from newscrawler.extensions.lifecycle import extension
from newscrawler.extensions.outcomes import Outcomes

# None for an item that is stored.
Delivery = Failed | Stopped | AlreadyStored | None


class Deliveries:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._outcomes = extension(crawler, Outcomes)
        self._awaited: dict[str, tuple[Seed, asyncio.Future[Delivery]]] = {}
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._error, signals.item_error)

    async def send(self, seed: Seed, items: Sequence[Item]) -> list[Delivery]:
        """For one item of a `url_id` at a time. Those stored or known are counted here.

        Cancelling waits for the pipelines, so whoever follows the seed next finds the items stored.
        """
        loop, deliveries = asyncio.get_running_loop(), []
        for item in items:
            deliveries.append(loop.create_future())
            self._awaited[item["url_id"]] = seed, deliveries[-1]
            self._crawler.engine.scraper._start_itemproc_nowait(item)
        everything = asyncio.gather(*deliveries)
        try:
            return await asyncio.shield(everything)
        except asyncio.CancelledError:
            await asyncio.shield(everything)
            raise

    def _end(self, item: Item, outcome: Delivery) -> None:
        if awaited := self._awaited.pop(item.get("url_id", ""), None):
            _, delivery = awaited
            delivery.set_result(outcome)

    def _scraped(self, item: Item) -> None:
        self._end(item, None)

    def _dropped(self, item: Item, exception: Exception) -> None:
        if isinstance(cause := exception.__cause__, Stopped | AlreadyStored):
            self._end(item, type(cause)())
        else:
            self._end(item, Failed(str(exception) or "dropped by a pipeline"))

    def _error(self, item: Item, failure: Failure) -> None:
        self._end(item, Failed(f"a pipeline failed: {failure.value!r:.200}", transient=True))
