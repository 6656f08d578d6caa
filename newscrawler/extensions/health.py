"""Record the run, and what it observes of each seed."""

import asyncio
import logging
import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self
from uuid import uuid4

from scrapy import signals
from scrapy.crawler import Crawler

from newscrawler.core.seeds import Seed
from newscrawler.errors import Refused, Stopped, printable
from newscrawler.extensions.alerting import Alerting
from newscrawler.extensions.config import data_dir, records_file
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, crawl_began, extension
from newscrawler.extensions.outcomes import Outcomes
from newscrawler.frontier.arguments import SeedArguments
from newscrawler.frontier.cluster.node import digest, nap
from newscrawler.items import is_change, table_of
from newscrawler.monitor.alerts.destinations import Destination
from newscrawler.monitor.health import recording
from newscrawler.monitor.health.observations import Observation, Reporter, RunTotals, Shape
from newscrawler.storage import runs
from newscrawler.storage.connection import Row, batches
from newscrawler.storage.schema import articles

logger = logging.getLogger(__name__)

GATHERING_SECONDS = 2.0
_WEBHOOK_SETTINGS = ("WEBHOOK_URL", "WEBHOOK_FORMAT", "WEBHOOK_LANGUAGE")


class Health:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        url, format, language = (crawler.settings[name] for name in _WEBHOOK_SETTINGS)
        names = tuple(f"The setting {name}" for name in _WEBHOOK_SETTINGS)
        self._webhook = Destination.parse(url, format, language, names) if url else None
        self._records = records_file(crawler.settings, articles.name)
        self._alerting: Alerting | None = None
        self._task: asyncio.Task[None] | None = None
        self._has_begun = False
        self._has_entries, self._closing = asyncio.Event(), asyncio.Event()
        self._seeds: Sequence[Seed] = ()
        self._seed_ids: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        health = cls(crawler)
        crawler.signals.connect(health._open, crawl_began)
        crawler.signals.connect(health._close, signals.spider_closed)
        return health

    def _open(self, spider: Any) -> None:
        crawler = self._crawler
        self._lifecycle = extension(crawler, Lifecycle)
        self._spider, self._outcomes = spider, extension(crawler, Outcomes)
        self._database = extension(crawler, Database)
        if not hasattr(spider, "follow"):
            crawler.signals.connect(self._own_item_stored, signals.item_scraped)
            return
        if spider.table is articles:
            crawler.signals.connect(self._article_stored, signals.item_scraped)
        self._observations = self._outcomes.observations
        self._observations.on_entry = self._has_entries.set
        self._reporter = self._observations.reporter = Reporter(
            uuid4().hex,
            socket.gethostname(),
            _seed_file(spider.arguments),
            self._webhook is not None,
        )
        self._task = asyncio.create_task(self._keep_recording())
        self._keep_database()

    def _keep_database(self) -> None:
        # Scrapy runs a signal's receivers side by side, so `_close` closes it after its last write.
        self._crawler.signals.disconnect(self._database.shut_down, signals.spider_closed)

    def _own_item_stored(self, item: Any) -> None:
        """A user's own spider has no seeds to judge, but its articles may match a saved search."""
        if not self._alerting and table_of(item, self._spider) is articles:
            self._keep_database()
            self._alerting = Alerting(
                self._database, self._records, None, uuid4().hex, watching=False, groups=True
            )

    def _article_stored(self, item: Any) -> None:
        if table_of(item, self._spider) is articles and not is_change(item):
            self._observations.article_stored(item.get("seed_url"), Shape.of(item))

    async def _keep_recording(self) -> None:
        try:
            await self._begin()
            beat_at = time.monotonic() + runs.BEAT_SECONDS
            while not self._closing.is_set():
                await nap(self._has_entries, beat_at - time.monotonic())
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._closing.wait(), GATHERING_SECONDS)
                    return
                await self._write_observations()
                if time.monotonic() >= beat_at:
                    beat_at = time.monotonic() + runs.BEAT_SECONDS
                    await self._write_run({"state": "running"})
        except Stopped:
            pass
        except Exception:
            logger.exception("Health is no longer recorded; the crawl goes on without it")

    async def _begin(self) -> None:
        spider, reporter = self._spider, self._reporter
        row: Row = {
            "id": reporter.run_id,
            "place": digest(reporter.host, str(data_dir(self._crawler.settings)), spider.name),
            "spider": spider.name,
            "host": reporter.host,
            "process_id": os.getpid(),
            "arguments": _without_secrets(spider.arguments),
            "seed_file": reporter.seed_file,
        }
        await self._database.run(runs.begin, row)
        self._has_begun = True
        await self._enrol()
        is_watch = bool(row["arguments"].get("watch"))
        self._alerting = Alerting(
            self._database, self._records, self._webhook, reporter.run_id, is_watch
        )

    async def _enrol(self) -> None:
        """A watch replaces its list of seeds when the file is edited."""
        if (seeds := self._spider.seeds) is not self._seeds:
            if seeds != self._seeds:
                await self._database.run(recording.enrol, seeds, self._reporter)
            self._seeds, self._seed_ids = seeds, {seed.id for seed in seeds}

    async def _write_observations(self) -> None:
        await self._enrol()
        for batch in batches(self._observations.take()):
            # Every write is seen to its end, even when the crawl stops.
            for error in await asyncio.gather(*map(self._write, batch), return_exceptions=True):
                if error:
                    raise error
            if self._alerting:
                self._alerting.wake.set()

    async def _write(self, observation: Observation) -> None:
        observation.is_listed = observation.seed.id in self._seed_ids
        try:
            await self._database.write(recording.record, observation)
        except Refused as refusal:
            logger.error("Cannot record the health of %s: %s.", observation.seed.url, refusal)

    async def _write_run(self, changes: Row) -> None:
        await self._database.run(
            runs.update, self._reporter.run_id, changes | self._outcomes.totals
        )

    async def _close(self, reason: str) -> None:
        if not (self._task or self._alerting):
            return
        self._lifecycle.stop()
        self._closing.set()
        self._has_entries.set()
        try:
            if self._task:
                await self._task
            # With the database away, the run is later seen to have died.
            with suppress(Stopped):
                if self._has_begun:
                    await self._finish(reason == "finished")
        finally:
            if self._alerting:
                await self._alerting.close(is_hurried=reason == "shutdown")
            await self._database.shut_down()

    async def _finish(self, is_complete: bool) -> None:
        if is_complete and self._spider.table is not articles:
            self._note_totals()
        await self._write_observations()
        if error := self._lifecycle.error or self._outcomes.all_items_failed():
            await self._write_run({"state": "failed", "error": printable(str(error))})
        else:
            await self._write_run({"state": "finished" if is_complete else "stopped"})

    def _note_totals(self) -> None:
        for tally in self._outcomes.tallies.values():
            if tally.readable:
                commonest = max(tally.reasons, key=tally.reasons.__getitem__, default="")
                halted_by = tally.problem and printable(tally.problem)
                totals = RunTotals(
                    tally.new + tally.known + tally.dropped,
                    tally.failed,
                    printable(commonest),
                    halted_by,
                )
                self._observations.page(tally.seed).totals = totals


def _seed_file(arguments: SeedArguments) -> str | None:
    if arguments.seeds_url:
        # The rest of the address may be a secret, but tells two files on one host apart.
        return f"{arguments.source} ({digest(arguments.seeds_url.partition('?')[0])[:8]})"
    return None if arguments.url else printable(arguments.source)


def _without_secrets(arguments: SeedArguments) -> Row:
    given = arguments.model_dump(mode="json", exclude_defaults=True)
    if arguments.seeds_url:
        given["seeds"] = arguments.source
    if arguments.url:
        given["url"] = arguments.url.partition("?")[0]
    return given
