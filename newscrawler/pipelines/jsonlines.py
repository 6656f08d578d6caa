"""Append records to their JSON-lines file, and bring the database level with it at the start."""

import asyncio
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Self

from filelock import FileLock, Timeout
from scrapy import Item, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem
from sqlalchemy import Table

from newscrawler.errors import AlreadyStored, Fatal, Refused, Stopped
from newscrawler.extensions.cluster import Cluster
from newscrawler.extensions.config import records_file
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.pipelines.database import store_record
from newscrawler.storage import journal, records

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 2.0


class JsonLinesPipeline:
    def __init__(self, crawler: Crawler) -> None:
        table: Table = crawler.spidercls.table  # type: ignore[attr-defined]
        self._path = records_file(crawler.settings, table.name)
        self._fields, self._add = records.fields(table), records.adder(table)
        self._database = extension(crawler, Database)
        self._lifecycle = extension(crawler, Lifecycle)
        self._cluster = extension(crawler, Cluster)
        self._table = table
        self._lock = FileLock(self._path.with_suffix(".lock"), blocking=False, thread_local=False)
        self._writer = ThreadPoolExecutor(1, "jsonlines")
        # Where each line starts that is in the file but not yet in the database.
        self._ahead: dict[str, int] = {}
        self._end = 0
        self._checkpoint_at = time.monotonic()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        pipeline = cls(crawler)
        pipeline._take_over_file()
        crawler.signals.connect(pipeline._caught_up, signals.item_scraped)
        crawler.signals.connect(pipeline._dropped, signals.item_dropped)
        return pipeline

    def _take_over_file(self) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.acquire()
            journal.mend(self._path)
        except Timeout:
            raise Fatal(
                f"Another run is already writing {self._path}: wait, or set another DATA_DIR."
            ) from None
        except OSError as error:
            raise Fatal.cannot_write(self._path, error) from error

    async def open_spider(self) -> None:
        with suppress(Stopped):  # the command ends with the reason
            await self._database.open()
            position = await self._database.run(journal.stored_up_to, self._path)
            while lines := await asyncio.to_thread(journal.read_lines, self._path, position):
                await asyncio.gather(*map(self._replay, lines))
                position += sum(map(len, lines))
                await self._database.run(journal.save_checkpoint, self._path, position)

    async def _replay(self, line: bytes) -> None:
        try:
            if record := journal.parse_line(line):
                await store_record(self._database, self._add, record)
            elif line.strip():
                raise Refused("it is not a record")
        except Refused as refusal:
            logger.warning("Left out a line of %s, %r: %s.", self._path, line[:80], refusal)

    async def process_item(self, item: Item) -> Item:
        if self._cluster.has_company:
            await self._require_new(item)
        record = {name: item.get(name) for name in self._fields}
        loop = asyncio.get_running_loop()
        try:
            start, self._end = await loop.run_in_executor(
                self._writer, journal.append, self._path, record
            )
        except OSError as error:
            stop = self._lifecycle.abort(Fatal.cannot_write(self._path, error))
            raise DropItem("the crawl is ending") from stop
        self._ahead[item["url_id"]] = start
        return item

    async def _require_new(self, item: Item) -> None:
        try:
            if await self._database.run(records.stored_among, [item["url_id"]], self._table):
                raise AlreadyStored
        except (AlreadyStored, Stopped) as error:
            raise DropItem("another node has stored it, or the crawl is ending") from error

    async def _caught_up(self, item: Item) -> None:
        self._ahead.pop(item["url_id"], None)
        if time.monotonic() - self._checkpoint_at > CHECKPOINT_SECONDS:
            await self._save_checkpoint()

    def _dropped(self, item: Item, exception: DropItem) -> None:
        if not isinstance(exception.__cause__, Stopped):
            self._ahead.pop(item["url_id"], None)

    async def _save_checkpoint(self) -> None:
        self._checkpoint_at = time.monotonic()
        position = min(self._ahead.values(), default=self._end)
        # Without it, the next run only goes over more lines than it needs to.
        with suppress(Stopped):
            await self._database.run(journal.save_checkpoint, self._path, position)

    async def close_spider(self) -> None:
        if self._end:
            await self._save_checkpoint()
        self._writer.shutdown()
        self._lock.release()
