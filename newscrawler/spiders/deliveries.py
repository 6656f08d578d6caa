"""Let a spider know what the pipelines made of each of its items."""

import asyncio

from scrapy import Item, signals
from scrapy.crawler import Crawler
from twisted.python.failure import Failure

from newscrawler.errors import Failed, Stopped

# None for an item that is stored.
Delivery = Failed | Stopped | None


class Deliveries:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._awaited: dict[str, asyncio.Future[Delivery]] = {}
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._error, signals.item_error)

    def expect(self, item: Item) -> asyncio.Future[Delivery]:
        """Call this before yielding the item, and for one item of a `url_id` at a time."""
        delivery = self._awaited[item["url_id"]] = asyncio.get_running_loop().create_future()
        return delivery

    def send(self, item: Item) -> asyncio.Future[Delivery]:
        """For an item that no callback is there to yield."""
        delivery = self.expect(item)
        self._crawler.engine.scraper._start_itemproc_nowait(item)
        return delivery

    def _end(self, item: Item, outcome: Delivery) -> None:
        delivery = self._awaited.pop(item.get("url_id", ""), None)
        if delivery and not delivery.done():
            delivery.set_result(outcome)
        # Scrapy looks whether a closing spider has gone idle only when a response is finished.
        scraper = self._crawler.engine.scraper
        if scraper.slot and scraper.slot.closing and not self._awaited:
            asyncio.get_running_loop().create_task(self._let_scraper_close())

    async def _let_scraper_close(self) -> None:
        scraper = self._crawler.engine.scraper
        while scraper.slot and scraper.slot.closing and not scraper.slot.closing.called:
            scraper._check_if_closing()
            await asyncio.sleep(0.05)

    def _scraped(self, item: Item) -> None:
        self._end(item, None)

    def _dropped(self, item: Item, exception: Exception) -> None:
        stopped = isinstance(exception.__cause__, Stopped)
        self._end(item, Stopped() if stopped else Failed(str(exception) or "dropped by a pipeline"))

    def _error(self, item: Item, failure: Failure) -> None:
        self._end(item, Failed(f"a pipeline failed: {failure.value!r:.200}", passing=True))
