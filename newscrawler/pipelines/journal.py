"""One table's JSON-lines file during a run: its lock, its lines, and how far the database is."""

import asyncio
import logging
import time
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import product
from pathlib import Path

from scrapy.crawler import Crawler
from sqlalchemy import Connection, Table

from newscrawler.errors import Fatal, Refused, Stopped
from newscrawler.extensions.config import records_file
from newscrawler.extensions.database import BatchWork, Database
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.frontier.batching import Batcher
from newscrawler.monitor.alerts import private_file
from newscrawler.storage import (
    change_log,
    changes,
    journal,
    news,
    rechecks,
    records,
    refused,
    shared_changes,
)
from newscrawler.storage.connection import MySQL, Row, batches
from newscrawler.storage.schema import articles

logger = logging.getLogger(__name__)

CHECKPOINT_SECONDS = 2.0
FOLLOWING_SECONDS = 30.0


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
        # Those that are in the file, and that the database has refused.
        self._refused: set[str] = set()
        self._end = self._saved = 0
        self._checkpoint_at = time.monotonic()
        self._following: asyncio.Task[None] | None = None
        self._alerts_seen: object = None

    async def open(self) -> None:
        """Take the file over, and bring the database level with it. Raises `Stopped`."""
        try:
            await asyncio.to_thread(journal.take_over, self._path, self._lock)
        except Fatal as error:
            raise self._lifecycle.abort(error) from error
        await self._offer_again()
        position = await self._database.run(journal.stored_up_to, self._path)
        has_nodes = self._table is articles and isinstance(self._database.place, MySQL)
        add = shared_changes.add_articles if has_nodes else records.adder(self._table)
        while lines := await asyncio.to_thread(journal.read_lines, self._path, position):
            added = await asyncio.gather(*(self._replay(add, line) for line in lines))
            if self._table is articles:
                for batch in batches(list(filter(None, added))):
                    await self._database.run(rechecks.watch_recent, batch)
            position += sum(map(len, lines))
            await self._database.run(journal.save_checkpoint, self._path, position)
        if self._table is articles:
            await self._apply_changes()
            await self._level_alerts()
            self._following = asyncio.create_task(self._keep_following())

    async def _apply_changes(self) -> None:
        while await self._database.run(change_log.catch_up, self._path.parent):
            pass

    async def _level_alerts(self) -> None:
        self._alerts_seen = await self._database.run(_level_alerts, self._path, self._alerts_seen)

    async def _keep_following(self) -> None:
        while True:
            await asyncio.sleep(FOLLOWING_SECONDS)
            if self._end > self._saved:  # the alerts log by it how far they have come
                await self._save_checkpoint()
            await self._follow()

    async def _follow(self) -> None:
        """Log what reaches the database first: listings, and other nodes' changes to alerts."""
        try:
            while await self._database.run(change_log.log_listings, self._path.parent):
                pass
            if isinstance(self._database.place, MySQL):
                await self._level_alerts()
        except Stopped:
            pass  # the next run logs them
        except Fatal as error:
            self._lifecycle.abort(error)

    async def _replay(self, add: BatchWork, line: bytes) -> str | None:
        """The `url_id` of its record, if the database has taken that."""
        if record := journal.parse_line(line):
            return str(record["url_id"]) if await self._store(add, record) else None
        if line.strip():
            logger.warning("Left out a line of %s, %r: it is not a record.", self._path, line[:80])
        return None

    async def _store(self, work: BatchWork, line: Row) -> bool:
        try:
            await self._database.write(work, line)
        except Refused as refusal:
            logger.warning("Left out a line of %s, %r: %s.", self._path, line["url"], refusal)
            await self.note_refusal(line["url_id"])
            return False
        return True

    async def _offer_again(self) -> None:
        """Store what was refused by a server that has more room now, with its later changes."""
        run = self._database.run
        waiting = await run(refused.of_file, self._path)
        self._refused = set(waiting)
        if not (due := {key for key, has_room in waiting.items() if has_room}):
            return
        firsts, later = [
            await asyncio.to_thread(refused.lines_about, path, due)
            for path in (self._path, self._path.with_name(changes.FILE))
        ]
        for key in due:
            edits = await run(refused.still_due, [it for it in later if it["url_id"] == key])
            steps = [(records.adder(self._table), it) for it in firsts if it["url_id"] == key]
            if all([await self._store(*it) for it in (*steps, *product([changes.apply], edits))]):
                await run(refused.settle, key)
                self._refused.remove(key)

    async def note_refusal(self, key: str) -> None:
        await self._database.run(refused.note, self._path, key)
        self._refused.add(key)

    async def add(self, record: Row, *, may_be_stored: bool) -> bool:
        """False for a record that the archive has, or is about to have."""
        key = record["url_id"]
        if key in self._refused:
            return True  # for the database to take it now, or to say again why not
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
            self._saved = position

    async def close(self) -> None:
        if self._end:
            await self._save_checkpoint()
        if self._following:
            self._following.cancel()
            await self._follow()
        self._writer.shutdown()
        self._lock.release()


def _level_alerts(connection: Connection, path: Path, seen: object) -> object:
    if not (path.with_name(private_file.FILE).exists() or news.is_wanted(connection)):
        return seen
    # Here, so that a crawl with no saved search does not even load it.
    from newscrawler.monitor.alerts import log

    return log.catch_up(connection, path, seen)
