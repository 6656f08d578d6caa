"""Each command, library call and page of the monitor, on a small and a large archive."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, text

from benchmarks import synthetic, uses
from benchmarks.figures import Figure, at_most
from benchmarks.furnished import Furnished, furnish
from benchmarks.processes import own_seconds
from benchmarks.search import LIMIT
from benchmarks.uses import Growth, Use
from tests.support.archive import connected
from tests.support.monitor import monitoring

SMALL, LARGE = 2000, 100_000
# Bulk work may cost so much more for each article, as indexes deepen and outgrow the caches.
_LINEAR = 1.5
# What takes longer than this is not tried again.
_LONG_SECONDS = 1


class Bench(NamedTuple):
    uses: list[Use]
    # The ids of the processes that work for this one.
    servers: list[int]


@contextmanager
def bench(archive: Furnished) -> Iterator[Bench]:
    with connected(archive.crawler) as connection, monitoring(archive.crawler) as monitor:
        found = [
            *uses.requests(monitor, connection),
            *uses.commands(archive, connection),
            *uses.library(archive, connection),
        ]
        yield Bench(found, [monitor.process.pid, *_database_server(connection)])


def _database_server(connection: Connection) -> list[int]:
    if connection.dialect.name == "sqlite":
        return []
    return [int(Path(connection.execute(text("SELECT @@pid_file")).scalar_one()).read_text())]


def seconds(use: Use, servers: list[int], repeats: int) -> float:
    """The least processor time, of this process and its servers together."""

    def spent() -> float:
        return time.process_time() + sum(map(own_seconds, servers))

    times: list[float] = []
    while len(times) < repeats and min(times, default=0) < _LONG_SECONDS:
        started = spent()
        if not use.act():
            sys.exit(f"{use.name} came back short, so its time means nothing.")
        times.append(spent() - started)
    return min(times)


def compare(small: Furnished, large: Furnished, options: Namespace) -> Iterator[Figure]:
    limits = {Growth.NONE: LIMIT, Growth.LINEAR: _LINEAR * large.size / small.size}
    with bench(small) as few, bench(large) as many:
        for use, same in zip(few.uses, many.uses, strict=True):
            if options.only in use.name:
                quick = seconds(use, few.servers, options.repeats)
                slow = seconds(same, many.servers, options.repeats)
                form = f"{quick * 1000:,.0f} and {slow * 1000:,.0f} ms"
                figure = at_most(use.name, slow / quick, limits[use.growth], "{:.1f}")
                yield Figure(use.name, f"{form:>22}{figure.value:>7}", figure.target, figure.met)


def run(options: Namespace) -> Iterator[Figure]:
    sizes, started = (SMALL, options.articles or LARGE), time.monotonic()
    with synthetic.empty_archives(len(sizes), options.mysql) as crawlers:
        small, large = map(furnish, crawlers, sizes)
        name = f"{SMALL:,} and {sizes[1]:,} articles in {'MySQL' if options.mysql else 'SQLite'}"
        yield Figure(name, f"built in {time.monotonic() - started:.0f} s")
        yield Figure("processor time in each, and large over small", "")
        yield from compare(small, large, options)
