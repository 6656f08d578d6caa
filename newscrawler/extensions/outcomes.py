"""Count what became of every URL, and record the failures."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, Self

from scrapy.crawler import Crawler

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.errors import Failed, Refused
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import extension
from newscrawler.loaders import writable
from newscrawler.monitor.health.pending import PendingObservations
from newscrawler.storage import records

logger = logging.getLogger(__name__)

# Both keep a watch of months in bounded memory. The failures table has everything.
MAX_FAILED_URLS = 1000
MAX_REASONS = 20


@dataclass
class Tally:
    seed: Seed
    new: int = 0
    known: int = 0
    failed: int = 0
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

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        crawler.stats.set_value("failed_url", 0)
        crawler.stats.set_value("failed_urls", [])
        return cls(crawler)

    @cached_property
    def _database(self) -> Database:
        return extension(self._crawler, Database)

    def tally(self, seed: Seed) -> Tally:
        if seed.id not in self.tallies:
            self.tallies[seed.id] = Tally(seed)
        return self.tallies[seed.id]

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
        self, seed: Seed, url: str, failure: Failed, referrer: str | None, *, kind: str = ""
    ) -> None:
        """`kind` says what the URL was to be, if not one of the spider's own records."""
        logger.info("Failed: %s (%s)", url, failure.reason)
        tally = self.tally(seed)
        tally.failed += 1
        self.totals["failed"] += 1
        self.observations.page(seed).failed += 1
        reason = f"{kind}: {failure.reason}" if kind else failure.reason
        fits = reason in tally.reasons or len(tally.reasons) < MAX_REASONS
        tally.reasons[reason if fits else "other reasons"] += 1
        if failure.status == 404:
            self._count_404(url)
        row = {
            "url": url,
            "url_id": url_id(url),
            "status": failure.status,
            "reason": writable(failure.reason),
            "referrer": referrer,
            "seed_url": seed.url,
        }
        try:
            await self._database.write(records.add_failures, row)
        except Refused as refusal:
            logger.error("Cannot record that %r failed (%s): %s.", url, failure.reason, refusal)

    def _count_404(self, url: str) -> None:
        stats = self._crawler.stats
        stats.inc_value("failed_url")
        urls = stats.get_value("failed_urls")
        if url not in urls:
            stats.set_value("failed_urls", [*urls[1 - MAX_FAILED_URLS :], url])
