"""The crawl's one way to its database: a Twisted adbapi pool that outlasts outages."""

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.defer import maybe_deferred_to_future
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError
from twisted.enterprise import adbapi
from twisted.internet.defer import Deferred

from newscrawler.errors import Fatal, Refused
from newscrawler.extensions.config import data_dir, database_place
from newscrawler.extensions.lifecycle import Lifecycle, extension
from newscrawler.extensions.workers import Workers
from newscrawler.storage.connection import (
    MySQL,
    SQLite,
    cause,
    is_bad_row,
    is_transient,
    open_engine,
    unusable,
)
from newscrawler.storage.files import sync
from newscrawler.storage.migrations import current_version, migrate, stored_version
from newscrawler.storage.mounts import require_mounted
from newscrawler.storage.reading import open_archive

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
BatchWork = Callable[[Connection, Sequence[Any]], None]
Write = tuple[BatchWork, Any, asyncio.Future[None]]

# A frozen node must not keep the others waiting for its locks.
SILENT_SECONDS = 15
_LONGEST_RETRY_PAUSE = 5.0
_REMINDER_SECONDS = 60.0
# So many times in its interval, a batch looks whether anything is under way that could join it.
_LOOKS = 10


class RowRefused(Refused):
    """By the database, and not by a step before it."""


class _PutOff(Exception):
    """The work was not tried, since the database is known to be away."""


class Database(adbapi.ConnectionPool):
    """One thread, whose connection takes SQLAlchemy Core statements and reopens by itself."""

    def __init__(self, crawler: Crawler, *, quiet: bool = False) -> None:
        require_mounted(data_dir(crawler.settings))  # before anything is written there
        self.place = database_place(crawler.settings)
        engine = open_engine(self.place, SILENT_SECONDS)
        super().__init__(engine.dialect.loaded_dbapi.__name__, cp_min=1, cp_max=1)
        self.dbapi = engine
        self.connectionFactory = adbapi.ConnectionPool.connect  # type: ignore[assignment]
        self._crawler = crawler
        self._say = logger.debug if quiet else logger.warning
        self._batch_size = crawler.settings.getint("DATABASE_BATCH_SIZE")
        self._flush_interval = crawler.settings.getfloat("DATABASE_FLUSH_INTERVAL")
        self._opening: asyncio.Task[None] | None = None
        self._is_open = False
        self._trouble: DBAPIError | None = None
        self._persisting = asyncio.Lock()
        self._writes: list[Write] = []
        self._timer: asyncio.TimerHandle | None = None
        self._flushes: set[asyncio.Task[None]] = set()
        # The write-ahead logs that have grown. One sync serves all the lines of a batch.
        self.logs: set[str] = set()
        self._syncing = asyncio.Lock()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        database = cls(crawler)
        crawler.signals.connect(database.shut_down, signals.spider_closed)
        return database

    @cached_property
    def _lifecycle(self) -> Lifecycle:
        return extension(self._crawler, Lifecycle)

    @property
    def is_away(self) -> bool:
        return self._trouble is not None

    @property
    def exists(self) -> bool:
        """False until the first thing is stored in a new SQLite archive."""
        return self._is_open or not isinstance(self.place, SQLite) or self.place.path.exists()

    async def open(self) -> None:
        """Connect and migrate, once, or stop the crawl. At the start an outage is an error."""
        self._opening = self._opening or asyncio.create_task(self._open())
        await asyncio.shield(self._opening)

    async def _open(self) -> None:
        try:
            if isinstance(self.place, SQLite):
                self.place.path.parent.mkdir(parents=True, exist_ok=True)
            await self._attempt(_prepare, self.place)
            self._is_open = True
        except OSError as error:
            raise self._lifecycle.abort(Fatal.cannot_write(self.place, error)) from error
        except DBAPIError as error:
            raise self._lifecycle.abort(unusable(self.place, error)) from error
        except Fatal as error:
            raise self._lifecycle.abort(error) from error

    async def run(
        self, work: Callable[Concatenate[Connection, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work` in a transaction. It may be run again, so it must not mind that."""

        def bound(connection: Connection) -> T:
            return work(connection, *args, **kwargs)

        if not self._is_open:
            await self.open()
        try:
            return await self._attempt(self._unless_in_trouble, bound)
        except _PutOff:
            pass
        except DBAPIError as error:
            self._note_trouble(error)
        async with self._persisting:
            return await self._persist(bound)

    async def write(self, work: Callable[[Connection, Sequence[T]], None], row: T, /) -> None:
        """Commit a row with the next batch. Raises `Refused` if this row alone is rejected."""
        loop = asyncio.get_running_loop()
        committed = loop.create_future()
        self._writes.append((work, row, committed))
        if len(self._writes) >= self._batch_size:
            self._flush()
        elif not self._timer:
            self._flush_within(self._flush_interval)
        await committed

    def _flush_within(self, seconds: float) -> None:
        """The end of a run is a chain of writes, each of which would wait for company in vain."""
        loop, pause = asyncio.get_running_loop(), self._flush_interval / _LOOKS
        if seconds <= pause or getattr(self._crawler.spider, "watching", False):
            self._timer = loop.call_later(seconds, self._flush)
        else:
            self._timer = loop.call_later(pause, self._look, loop.time() + seconds)

    def _look(self, due_at: float) -> None:
        workers = self._crawler.get_extension(Workers)
        if self._crawler.engine.downloader.active or (workers and workers.jobs_under_way):
            self._flush_within(due_at - asyncio.get_running_loop().time())
        else:
            self._flush()

    async def _sync_logs(self) -> None:
        async with self._syncing:
            folder, grown, self.logs = data_dir(self._crawler.settings), self.logs, set()
            try:
                if grown:
                    await asyncio.to_thread(sync, folder, grown)
            except OSError as error:
                self.logs |= grown
                raise self._lifecycle.abort(Fatal.cannot_write(folder, error)) from error

    async def _attempt(self, work: Callable[..., T], /, *args: Any, **kwargs: Any) -> T:
        done: Deferred[T] = self.runWithConnection(_transaction, work, *args, **kwargs)
        return await maybe_deferred_to_future(done)

    def _unless_in_trouble(self, connection: Connection, work: Callable[[Connection], T]) -> T:
        # In the pool's thread, where each piece of waiting work would sit out its own time-out.
        if self._trouble:
            raise _PutOff
        return work(connection)

    async def _persist(self, work: Callable[[Connection], T]) -> T:
        """Try until it works. The work itself is the probe: a locked database can still be read."""
        # The first try is silent: it is all that a connection dropped for idleness needs.
        pause, reported_at = 0.05, None
        while True:
            if self._trouble:
                await self._lifecycle.unless_stopped(asyncio.sleep(pause))
            try:
                result = await self._attempt(work)
            except DBAPIError as error:
                self._trouble = None
                self._note_trouble(error)
                if reported_at is None or time.monotonic() - reported_at > _REMINDER_SECONDS:
                    reported_at = time.monotonic()
                    self._say("Waiting for %s, which is away: %s", self.place, cause(error))
                pause = min(pause * 2, _LONGEST_RETRY_PAUSE)
                continue
            if reported_at:
                self._say("%s is back, and the crawl carries on.", self.place)
            self._trouble = None
            return result

    def _note_trouble(self, error: DBAPIError) -> None:
        """Raises unless waiting may help."""
        if is_bad_row(error):
            raise error
        if not is_transient(error):
            raise self._lifecycle.abort(unusable(self.place, error)) from error
        self._trouble = error

    def _flush(self) -> None:
        if self._timer:
            self._timer.cancel()
        writes, self._writes, self._timer = self._writes, [], None
        if writes:
            task = asyncio.create_task(self._commit(writes))
            self._flushes.add(task)
            task.add_done_callback(self._flushes.discard)

    async def _commit(self, writes: list[Write]) -> None:
        failure: Exception | None = None
        try:
            await self._sync_logs()
            await self.run(_write_all, writes)
        except Exception as error:
            if is_bad_row(error) and len(writes) > 1:
                for write in writes:
                    await self._commit([write])
                return
            refusal = RowRefused(f"the database refused it: {cause(error)}")
            failure = refusal if is_bad_row(error) else error
        for _, _, committed in writes:
            if committed.done():
                continue
            if failure:
                committed.set_exception(failure)
            else:
                committed.set_result(None)

    async def shut_down(self) -> None:
        self._lifecycle.stop()
        self._flush()
        await asyncio.gather(*self._flushes)
        self.close()


def _transaction(connection: Connection, work: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    try:
        result = work(connection, *args, **kwargs)
        connection.commit()
    except BaseException:
        # A server that is shutting down refuses this too, and adbapi would log a traceback.
        try:
            connection.rollback()
        except DBAPIError:
            connection.invalidate()
            connection.rollback()
        raise
    return result


def _prepare(connection: Connection, place: SQLite | MySQL) -> None:
    if isinstance(place, MySQL) and 0 < stored_version(connection) < current_version():
        # An upgrade outlasts the time-outs of the crawl's own connection.
        connection.invalidate()
        connection.rollback()
        with open_archive(place):
            pass
    migrate(connection)
    if connection.dialect.name == "sqlite":
        # From here on a lock is waited out in the open, and a stop need not wait for it.
        connection.exec_driver_sql("PRAGMA busy_timeout = 2000")


def _write_all(connection: Connection, writes: list[Write]) -> None:
    rows = defaultdict(list)
    for work, row, _ in writes:
        rows[work].append(row)
    for work, batch in rows.items():
        work(connection, batch)
