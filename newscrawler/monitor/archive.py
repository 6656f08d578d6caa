"""The archive as requests see it. Each opens it anew, so it may come and go at any time."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from flask import current_app
from sqlalchemy import Connection
from werkzeug.exceptions import BadRequest, ServiceUnavailable

from newscrawler import errors
from newscrawler.errors import Fatal
from newscrawler.storage.connection import MySQL, SQLite
from newscrawler.storage.reading import open_archive

T = TypeVar("T")

# An answer that took longer than this is used again, for so many times as long as it took.
_SLOW_SECONDS, _REUSE = 0.2, 30
_LONGEST_REUSE = 120


class NoArchive(ServiceUnavailable):
    """No crawl has run yet."""


class Archive:
    def __init__(
        self, place: SQLite | MySQL, images_store: Path | str, folder: Path | None = None
    ) -> None:
        self.place = place
        # DATA_DIR, which has the attached files.
        self.folder = folder
        # None where the pictures are in a bucket.
        self.pictures = images_store if isinstance(images_store, Path) else None
        self._kept: dict[object, tuple[float, Any]] = {}
        self._locks: dict[object, threading.Lock] = defaultdict(threading.Lock)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with open_archive(self.place, read_only=True) as connection:
                try:
                    yield connection
                except Fatal as error:
                    raise BadRequest(str(error)) from None
        except Fatal as error:
            refusal = NoArchive if isinstance(error, errors.NoArchive) else ServiceUnavailable
            raise refusal(str(error), retry_after=30) from None

    def summary(self, connection: Connection, read: Callable[[Connection], T]) -> T:
        """For what reads a whole table: fresh while that is quick, and seldom once it is slow."""
        with self._locks[read]:
            started = time.monotonic()
            good_until, answer = self._kept.get(read, (0, None))
            if started >= good_until:
                answer = read(connection)
                took = time.monotonic() - started
                if took > _SLOW_SECONDS:
                    self._kept[read] = started + took + min(took * _REUSE, _LONGEST_REUSE), answer
                else:
                    self._kept.pop(read, None)
            result: T = answer
            return result


def archive() -> Archive:
    current: Archive = current_app.extensions["archive"]
    return current
