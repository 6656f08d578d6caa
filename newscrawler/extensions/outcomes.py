"""Count what became of every URL, and record the failures."""

import asyncio
import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self
from weakref import WeakSet

from cachetools import LRUCache
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from newscrawler.core.identity import comparable
from newscrawler.core.models import Article
from newscrawler.core.seeds import Seed
from newscrawler.core.text import writable
from newscrawler.core.urls import url_id
from newscrawler.errors import AlreadyStored, Failed, Fatal, Refused, Stopped
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.frontier.tasks import Ending
from newscrawler.items import RecordItem, is_change, table_of
from newscrawler.monitor.health.observations import Shape, Story
from newscrawler.monitor.health.pending import PendingObservations
from newscrawler.storage import records

logger = logging.getLogger(__name__)

# These keep a watch of months in bounded memory. The failures table has everything.
MAX_FAILED_URLS = 1000
MAX_REASONS = 20
MAX_COUNTED = 100_000


@dataclass(slots=True)
class Tally:
    seed: Seed
    new: int = 0
    known: int = 0
    failed: int = 0
    dropped: int = 0
    edited: int = 0
    removed: int = 0
    reasons: Counter[str] = field(default_factory=Counter)
    # None before the first visit has ended.
    readable: bool | None = None
    problem: str | None = None


class Outcomes:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.tallies: dict[str, Tally] = {}
        self.totals = {"stored": 0, "known": 0, "failed": 0}
        self.observations = PendingObservations()
        # Items that pass through the pipelines although the archive has their records.
        self.known_items: WeakSet[RecordItem] = WeakSet()
        self._items: Counter[bool] = Counter()
        self._item_problem = ""
        self._counted: LRUCache[int, None] = LRUCache(MAX_COUNTED)
        self._clearing: set[asyncio.Task[None]] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawler.stats.set_value("failed_url", 0)
        crawler.stats.set_value("failed_urls", [])
        outcomes = cls(crawler)
        crawler.signals.connect(outcomes._scraped, signals.item_scraped)
        crawler.signals.connect(outcomes._dropped, signals.item_dropped)
        crawler.signals.connect(outcomes._broke, signals.item_error)
        return outcomes

    @cached_property
    def _database(self) -> Database:
        return extension(self._crawler, Database)

    def tally(self, seed: Seed) -> Tally:
        if seed.id not in self.tallies:
            self.tallies[seed.id] = Tally(seed)
        return self.tallies[seed.id]

    def is_known(self, item: object) -> bool:
        return isinstance(item, RecordItem) and item in self.known_items

    async def _scraped(self, item: Any, response: Response | Failure | None) -> None:
        ending = Ending.KNOWN if self.is_known(item) else Ending.STORED
        is_record = table_of(item, self._crawler.spider) is not None
        await self._item_ended(item, response, ending if is_record else Ending.PASSED_ON)

    async def _dropped(
        self, item: Any, response: Response | Failure | None, exception: Exception
    ) -> None:
        """The project's own pipelines give a cause. Any other drop is the user's wish."""
        match exception.__cause__:
            case Stopped() as stop:
                await self._item_ended(item, response, stop)
            case AlreadyStored():
                await self._item_ended(item, response, Ending.KNOWN)
            case Refused():
                await self._item_ended(item, response, Failed(str(exception)))
            case _:
                await self._item_ended(item, response, Ending.DROPPED)

    async def _broke(
        self, item: Any, response: Response | Failure | None, failure: Failure
    ) -> None:
        failed = Failed(f"a pipeline failed: {failure.value!r:.200}", transient=True)
        await self._item_ended(item, response, failed)

    async def _item_ended(
        self, item: Any, response: Response | Failure | None, ending: Ending | Failed | Stopped
    ) -> None:
        request = getattr(response, "request", None)
        meta = request.meta if request else {}
        task = meta.get("task")
        try:
            if isinstance(ending, Stopped):
                raise ending
            seed = task.seed if task else _seed_of(item, meta)
            # A later version of a story is counted as a recheck.
            self._count_item(None if is_change(item) else seed, ending)
            if task:
                await task.on_item(item, ending)
            elif seed:
                await self.record_item(seed, item, ending)
        except Stopped:
            if task:
                task.cancel()
        finally:
            if task:
                task.end_item()

    def _count_item(self, seed: Seed | None, ending: Ending | Failed) -> None:
        self._items[isinstance(ending, Failed)] += 1
        if isinstance(ending, Failed):
            self._item_problem = ending.reason
        elif seed and ending is Ending.STORED:
            self.stored(seed)
        elif seed and ending is Ending.KNOWN:
            self.known(seed, 1)
        elif seed and ending is Ending.DROPPED:
            self.dropped(seed)

    async def record_item(self, seed: Seed, item: Any, ending: Ending | Failed) -> None:
        """Note an item's failure under its own URL."""
        if isinstance(ending, Failed) and table_of(item, self._crawler.spider) is not None:
            url = item.get("url")
            await self.failed(seed, str(url or seed.url), ending, item.get("page_url"))

    def all_items_failed(self) -> Fatal | None:
        if self._items[True] and not self._items[False]:
            return Fatal(f"Every item failed, {self._items[True]:,} in all: {self._item_problem}.")
        return None

    def worked(self, url_id: str) -> None:
        """Take back what an earlier run recorded against a URL, without waiting for it."""

        async def clear() -> None:
            with suppress(Stopped):
                await self._database.write(records.clear_failures, url_id)

        if self._database.exists:
            self._clearing.add(task := asyncio.create_task(clear()))
            task.add_done_callback(self._clearing.discard)

    def rechecked(self, seed: Seed, outcome: str) -> None:
        tally = self.tally(seed)
        tally.edited += outcome == "edited"
        tally.removed += outcome == "removed"
        is_counted = outcome in ("unchanged", "edited", "completed", "removed", "moved")
        self._crawler.stats.inc_value(f"rechecks/{outcome if is_counted else 'unsettled'}")

    def completed(self, seed: Seed, url_id: str, article: Article) -> None:
        """It takes the place of what stood in for it, in the seed's health too."""
        self.observations.page(seed).stories.append(Story(url_id, Shape.of(comparable(article))))

    def dropped(self, seed: Seed) -> None:
        self.tally(seed).dropped += 1

    def stored(self, seed: Seed) -> None:
        self.tally(seed).new += 1
        self.totals["stored"] += 1
        self.observations.page(seed).stored += 1

    def known(self, seed: Seed, count: int) -> None:
        self.tally(seed).known += count
        self.totals["known"] += count
        self.observations.page(seed).known += count

    def visited(
        self, seed: Seed, failure: Failed | None, new_links: int = 0, due_at: float | None = None
    ) -> None:
        """`due_at` is the time of a watch's next visit."""
        self.observations.visited(seed, failure, new_links, due_at)
        tally = self.tally(seed)
        tally.readable, tally.problem = failure is None, failure.reason if failure else None

    def followed(
        self, seed: Seed, url_id: str, failure: Failed | None, counts_for_health: bool
    ) -> None:
        """A link has ended. It counts if it says something about the site as it is now."""
        self.observations.followed(seed, url_id, failure, counts_for_health)

    def caught_up(self, seed: Seed) -> None:
        self.observations.caught_up(seed)

    def rule_applied(
        self, seed: Seed, part: Literal["list", "article"], missed: Sequence[str]
    ) -> None:
        """Report each page with the keys of its rule that did not match, also if there are none."""
        self.observations.rule_applied(seed, part, missed)

    async def failed(
        self,
        seed: Seed,
        url: str,
        failure: Failed,
        referrer: str | None,
        *,
        kind: str = "",
        key: str = "",
    ) -> None:
        """`kind` says what the URL was to be, if not one of the spider's own records.

        `key` is its link's id, which leaves out the site's tokens.
        """
        is_crawl = extension(self._crawler, Lifecycle).is_crawl
        logger.log(logging.INFO if is_crawl else logging.WARNING, "Failed: %s (%s)", url, failure)
        self._count_failure(seed, url, failure, kind)
        if not is_crawl:
            return
        row = {
            "url": url,
            "url_id": key or url_id(url),
            "status": failure.status,
            "reason": writable(failure.reason),
            "referrer": referrer,
            "seed_url": seed.url,
            "spider": seed.section,
            "is_transient": failure.transient,
        }
        try:
            await self._database.write(records.add_failures, row)
        except Refused as refusal:
            logger.error("Cannot record that %r failed (%s): %s.", url, failure.reason, refusal)

    def _count_failure(self, seed: Seed, url: str, failure: Failed, kind: str) -> None:
        """Each URL counts once, as in the failures table, however many seeds and tries meet it."""
        key = url_id(url)
        self.observations.page(seed).failed += 1
        if self._is_first(key, seed.id):
            tally = self.tally(seed)
            tally.failed += 1
            reason = f"{kind}: {failure.reason}" if kind else failure.reason
            fits = reason in tally.reasons or len(tally.reasons) < MAX_REASONS
            tally.reasons[reason if fits else "other reasons"] += 1
        self.totals["failed"] += self._is_first(key, "in all")
        if failure.status == 404 and self._is_first(key, "404"):
            stats = self._crawler.stats
            stats.inc_value("failed_url")
            urls = stats.get_value("failed_urls")
            stats.set_value("failed_urls", [*urls[1 - MAX_FAILED_URLS :], url])

    def _is_first(self, url_key: str, count: str) -> bool:
        key = hash((url_key, count))
        is_first, self._counted[key] = key not in self._counted, None
        return is_first


def _seed_of(item: Any, meta: dict[str, Any]) -> Seed | None:
    url = (isinstance(item, RecordItem) and item.get("seed_url")) or meta.get("seed_url")
    url = url or (isinstance(item, RecordItem) and item.get("url"))
    return Seed(url) if isinstance(url, str) else None
