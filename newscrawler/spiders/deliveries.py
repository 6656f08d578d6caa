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
        self._awaited: dict[str, asyncio.Future[Delivery]] = {}
        crawler.signals.connect(self._scraped, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._error, signals.item_error)

    def expect(self, item: Item) -> asyncio.Future[Delivery]:
        """Call this before yielding the item, and for one item of a `url_id` at a time."""
        delivery = self._awaited[item["url_id"]] = asyncio.get_running_loop().create_future()
        return delivery

    def _end(self, item: Item, outcome: Delivery) -> None:
        delivery = self._awaited.pop(item.get("url_id", ""), None)
        if delivery and not delivery.done():
            delivery.set_result(outcome)

    def _scraped(self, item: Item) -> None:
        self._end(item, None)

    def _dropped(self, item: Item, exception: Exception) -> None:
        stopped = isinstance(exception.__cause__, Stopped)
        self._end(item, Stopped() if stopped else Failed(str(exception) or "dropped by a pipeline"))

    def _error(self, item: Item, failure: Failure) -> None:
        self._end(item, Failed(f"a pipeline failed: {failure.value!r:.200}", passing=True))
