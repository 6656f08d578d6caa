"""Open an existing archive outside a crawl."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from newscrawler.errors import Fatal
from newscrawler.storage.connection import MySQL, SQLite, open_engine, unusable
from newscrawler.storage.migrations import migrate, stored_version


@contextmanager
def open_archive(place: SQLite | MySQL) -> Iterator[Connection]:
    missing = Fatal(f"There is no archive in {place}: run a crawl first, or check the settings.")
    if isinstance(place, SQLite) and not place.path.is_file():
        raise missing
    try:
        with open_engine(place).connect() as connection:
            if not stored_version(connection):
                raise missing
            migrate(connection)
            yield connection
    except DBAPIError as error:
        raise unusable(place, error) from None
