"""One table's JSON-lines file during a run: its lock, its lines, and how far the database is."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from scrapy.crawler import Crawler
from sqlalchemy import Table

from newscrawler.errors import Fatal, Refused, Stopped
from newscrawler.extensions.config import records_file
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.frontier.batching import Batcher
from newscrawler.pipelines.database import insert
from newscrawler.storage import changes, journal, records
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import articles

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 2.0


class Journal:
    def __init__(self, crawler: Crawler, table: Table) -> None:
        self._table = table
        self._path = records_file(crawler.settings, table.name)
        self._database = extension(crawler, Database)
        self._lifecycle = extension(crawler, Lifecycle)
        self._lock = journal.lock_for(self._path)
        self._writer = ThreadPoolExecutor(1, "jsonlines")
        self._lines = Batcher(self._append, 0.02)
        self._arriving: set[str] = set()
        # Where each line starts that is in the file but not yet in the database.
        self._ahead: dict[str, int] = {}
        self._end = 0
        self._checkpoint_at = time.monotonic()

    async def open(self) -> None:
        """Take the file over, and bring the database level with it. Raises `Stopped`."""
        try:
            await asyncio.to_thread(journal.take_over, self._path, self._lock)
        except Fatal as error:
            raise self._lifecycle.abort(error) from error
        position = await self._database.run(journal.stored_up_to, self._path)
        while lines := await asyncio.to_thread(journal.read_lines, self._path, position):
            await asyncio.gather(*map(self._replay, lines))
            position += sum(map(len, lines))
            await self._database.run(journal.save_checkpoint, self._path, position)
        while self._table is articles and await self._database.run(
            changes.catch_up, self._path.parent
        ):
            pass

    async def _replay(self, line: bytes) -> None:
        try:
            if record := journal.parse_line(line):
                await insert(self._database, self._table, record)
            elif line.strip():
                raise Refused("it is not a record")
        except Refused as refusal:
            logger.warning("Left out a line of %s, %r: %s.", self._path, line[:80], refusal)

    async def add(self, record: Row, *, may_be_stored: bool) -> bool:
        """False for a record that the archive has, or is about to have."""
        key = record["url_id"]
        if key in self._arriving or key in self._ahead:
            return False
        self._arriving.add(key)
        try:
            if may_be_stored:
                stored = await self._database.run(records.stored_among, [key], self._table)
                if stored:
                    return False
            await self._lines.ask([record])
        finally:
            self._arriving.discard(key)
        return True

    async def _append(self, records: list[Row]) -> None:
        loop = asyncio.get_running_loop()
        try:
            *starts, self._end = await loop.run_in_executor(
                self._writer, journal.append, self._path, *records
            )
        except OSError as error:
            raise self._lifecycle.abort(Fatal.cannot_write(self._path, error)) from error
        self._ahead.update(zip((record["url_id"] for record in records), starts, strict=True))
        self._database.logs.add(self._path.name)

    async def log(self, change: Row) -> None:
        """A later version goes into the file of changes: this one is a log of first arrivals."""
        try:
            await asyncio.to_thread(changes.log, self._path.parent, change)
        except Fatal as error:
            raise self._lifecycle.abort(error) from error

    def settle(self, key: str) -> Awaitable[None] | None:
        """The record has left the pipelines, so the database has it or never will."""
        self._ahead.pop(key, None)
        if self._end and time.monotonic() - self._checkpoint_at > CHECKPOINT_SECONDS:
            self._checkpoint_at = time.monotonic()
            return self._save_checkpoint()
        return None

    async def _save_checkpoint(self) -> None:
        position = min(self._ahead.values(), default=self._end)
        # Without it, the next run only goes over more lines than it needs to.
        with suppress(Stopped):
            await self._database.run(journal.save_checkpoint, self._path, position)

    async def close(self) -> None:
        if self._end:
            await self._save_checkpoint()
        self._writer.shutdown()
        self._lock.release()
