"""The jars that a run met, kept in a temporary database until they are printed."""

import asyncio
import os
import sqlite3
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import chain
from typing import NamedTuple, TextIO

from newscrawler.errors import printable

_BATCH = 500


class Sighting(NamedTuple):
    url: str
    # group:artifact:version, or None for a jar outside the layout.
    release: str | None
    is_new: bool


class Report:
    def __init__(self, *, is_first: bool) -> None:
        self._is_first = is_first
        self._waiting: list[Sighting] = []
        self._batches: list[Future[None]] = []
        self._thread = ThreadPoolExecutor(1, "report")
        # With no name, SQLite keeps a small cache in memory and the rest in a file of its own.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE jars (url PRIMARY KEY, release, is_new) WITHOUT ROWID")

    def add(self, sighting: Sighting) -> None:
        self._waiting.append(sighting)
        if len(self._waiting) >= _BATCH:
            self._flush()

    async def finish(self, out: TextIO, remark: str) -> None:
        """Print the jars, the new versions and the count, which `remark` follows."""
        with closing(self._database), self._thread:
            self._flush()
            await asyncio.gather(*map(asyncio.wrap_future, self._batches))
            try:
                await asyncio.wrap_future(self._thread.submit(self._print, out, remark))
            except BrokenPipeError:
                # The reader has had enough, as `head` does. Python would try again as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), out.fileno())

    def _flush(self) -> None:
        if self._waiting:
            self._batches.append(self._thread.submit(self._add, self._waiting))
        self._waiting = []

    def _add(self, sightings: Sequence[Sighting]) -> None:
        """Seeds may overlap: a jar counts once, and as new if any of them stored it."""
        # One statement, since after each this thread has to win the interpreter back.
        rows = ", ".join(["(?, ?, ?)"] * len(sightings))
        with self._database:
            self._database.execute(
                f"INSERT INTO jars VALUES {rows}"
                " ON CONFLICT (url) DO UPDATE SET is_new = max(is_new, excluded.is_new)",
                list(chain.from_iterable(sightings)),
            )

    def _print(self, out: TextIO, remark: str) -> None:
        count, new = self._database.execute("SELECT count(*), total(is_new) FROM jars").fetchone()
        out.writelines(f"{url}\n" for url in self._column("SELECT url FROM jars ORDER BY url"))
        # On a first run every version is new, and the list has just named them all.
        if not self._is_first:
            out.writelines(f"New version: {printable(name)}\n" for name in self._new_versions())
        out.write(f"{count:,} jar{'s' * (count != 1)}, {new:,.0f} new{remark}\n")
        out.flush()

    def _new_versions(self) -> Iterator[str]:
        """Those of which no jar was known before."""
        return self._column(
            "SELECT release FROM jars WHERE release NOT NULL"
            " GROUP BY release HAVING min(is_new) ORDER BY release"
        )

    def _column(self, query: str) -> Iterator[str]:
        return (value for (value,) in self._database.execute(query))
