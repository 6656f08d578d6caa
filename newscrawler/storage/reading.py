"""Open an existing archive outside a crawl."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, Engine, NullPool, create_engine
from sqlalchemy.exc import DBAPIError

from newscrawler.errors import Fatal, NoArchive
from newscrawler.storage.connection import MySQL, SQLite, open_engine, unusable
from newscrawler.storage.migrations import migrate, stored_version

# A search or an upgrade of a large archive may outlast what a crawl's statements are allowed.
_PATIENCE_SECONDS = 3600
# MySQL's codes for: no right on the database, the table or the column; a read-only table, server,
# transaction or storage engine.
_READ_ONLY_CODES = {1044, 1142, 1143, 1036, 1290, 1792, 1836}


@contextmanager
def open_archive(
    place: SQLite | MySQL, *, read_only: bool = False, create: bool = False
) -> Iterator[Connection]:
    """With `read_only`, the database itself refuses any change through this connection."""
    missing = NoArchive(
        f"There is no archive in {place}: run a crawl first, or check the settings."
    )
    if isinstance(place, SQLite) and not place.path.is_file():
        if not create:
            raise missing
        try:
            place.path.parent.mkdir(parents=True, exist_ok=True)
            place.path.touch()
        except OSError as error:
            raise Fatal.cannot_write(place, error) from error
    try:
        with _engine(place) as engine, engine.connect() as connection:
            if not (create or stored_version(connection)):
                raise missing
            _upgrade(connection, place)
            if read_only:
                connection.rollback()
                lite = isinstance(place, SQLite)
                connection.exec_driver_sql(
                    "PRAGMA query_only=ON" if lite else "SET SESSION TRANSACTION READ ONLY"
                )
            yield connection
    except DBAPIError as error:
        raise unusable(place, error) from None


def _upgrade(connection: Connection, place: SQLite | MySQL) -> None:
    try:
        migrate(connection)
    except DBAPIError as error:
        if not is_read_only(error):
            raise
        raise Fatal(
            f"{place} has an earlier format, and cannot be upgraded without the right to write: "
            "run `scrapy status` once as a user who has it, or on a copy."
        ) from None


def is_read_only(error: DBAPIError) -> bool:
    """Whether a statement failed because this connection may not write."""
    if isinstance(error.orig, sqlite3.Error):
        return error.orig.sqlite_errorname.startswith("SQLITE_READONLY")
    return bool(error.orig and error.orig.args and error.orig.args[0] in _READ_ONLY_CODES)


@contextmanager
def _engine(place: SQLite | MySQL) -> Iterator[Engine]:
    if isinstance(place, MySQL):
        yield open_engine(place, read_seconds=_PATIENCE_SECONDS)
    elif _is_sealed(place.path):
        # Read without locks, so a crawl that begins meanwhile has to be noticed afterwards.
        address = f"{place.path.absolute().as_uri()}?immutable=1"
        before = place.path.stat().st_mtime_ns
        yield create_engine(
            "sqlite://", creator=lambda: sqlite3.connect(address, uri=True), poolclass=NullPool
        )
        if place.path.stat().st_mtime_ns != before:
            raise Fatal(f"A crawl changed {place} while it was being read: try again.")
    else:
        yield open_engine(place)


def _is_sealed(path: Path) -> bool:
    """Whether no crawl has the file open, and this user may not set up its write-ahead log."""
    writable = os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)
    return not writable and not Path(f"{path}-wal").exists()
