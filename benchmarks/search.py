"""Lists, searches and exports of a large archive, beside one of ten thousand articles."""

import importlib.util
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial

from sqlalchemy import Connection

from benchmarks import synthetic
from benchmarks.figures import Figure, at_most
from benchmarks.processes import FLAT, megabytes
from newscrawler.search import queries
from newscrawler.storage.filters import Filters
from newscrawler.storage.reading import open_archive
from tests.support.archive import place_of
from tests.support.runner import COMMAND, Runner

SMALL = 10_000
PAGE = 20
LIMIT = 3
# Each of these words is in about one article of eight.
COMMON = ("council", "城市", "counc*", "council budget", "council OR budget", "council -budget")
COMMON += ('"council budget"', "城市发展", "城市 OR 发展")
COMMON_MILLISECONDS = 160
RARE_TOGETHER = ("council budget river bridge", '"council budget river"', "城市发展群众")

# Each returns how many articles it gave.
Read = Callable[[], int]


def deep_page(connection: Connection, size: int, filters: Filters) -> Read:
    """The page that is half-way down the list."""
    (middle,) = queries.arrived(connection, Filters(), 1, str(size // 2)).articles
    cursor = queries.newest(connection, Filters.parse(until=middle["stored_at"]), 1).cursor
    return lambda: len(queries.newest(connection, filters, PAGE, cursor).articles)


def word_search(connection: Connection, _size: int, word: str) -> Read:
    return lambda: len(queries.search(connection, Filters(word), PAGE).hits)


def newest_with(connection: Connection, word: str) -> Read:
    return lambda: len(queries.newest(connection, Filters(word), PAGE).articles)


def seconds(read: Read, must_be_full: bool = True) -> float:
    started = time.perf_counter()
    if read() != PAGE and must_be_full:
        sys.exit("A page came back short, so its time means nothing.")
    return time.perf_counter() - started


def export_peak(crawler: Runner, name: str, size: int) -> float:
    """In megabytes."""
    file, peak = crawler.folder / f"export.{name}", 0.0
    command = [*COMMAND, "export", "articles", "-o", str(file)]
    with subprocess.Popen(command, cwd=crawler.folder, env=crawler.environment) as process:
        while process.poll() is None:
            peak = megabytes(process.pid, "VmHWM") or peak
            time.sleep(0.02)
    if process.returncode or file.stat().st_size < 10 * size:
        sys.exit(f"The {name} export failed.")
    file.unlink()
    return peak


def compare_reads(crawlers: list[Runner], sizes: tuple[int, int], rounds: int) -> Iterator[Figure]:
    cases = {
        "a deep page": partial(deep_page, filters=Filters()),
        "a deep page of one seed": partial(deep_page, filters=Filters(seed=synthetic.seed_url(1))),
        "a rare word": partial(word_search, word=synthetic.RARE_WORDS[0]),
        "a rare Chinese word": partial(word_search, word=synthetic.RARE_WORDS[1]),
    }
    small, large = (open_archive(place_of(crawler), read_only=True) for crawler in crawlers)
    with small as few, large as many:
        for name, prepare in cases.items():
            reads = list(map(prepare, (few, many), sizes))
            times = [list(map(seconds, reads)) for _ in range(rounds)]
            quick, slow = map(min, zip(*times, strict=True))
            yield Figure(f"{name}: small archive, best of {rounds}", f"{quick * 1000:.1f} ms")
            yield Figure("  large archive", f"{slow * 1000:.1f} ms")
            yield at_most("  large over small", slow / quick, LIMIT, "{:.2f}")
        for word in (*COMMON, *RARE_TOGETHER):
            orders = {"best": word_search(many, sizes[1], word), "newest": newest_with(many, word)}
            for order, read in orders.items():
                best = 1000 * min(seconds(read, word in COMMON) for _ in range(rounds))
                name = f"{word}, {order} first: large archive"
                if word in COMMON:
                    yield at_most(name, best, COMMON_MILLISECONDS, "{:.0f} ms")
                else:
                    yield Figure(name, f"{best:.0f} ms")


def run(options: Namespace) -> Iterator[Figure]:
    sizes, started = (SMALL, options.articles or synthetic.LARGE), time.monotonic()
    with synthetic.archives(*sizes, on_mysql=options.mysql) as crawlers:
        name = f"{SMALL:,} and {sizes[1]:,} articles in {'MySQL' if options.mysql else 'SQLite'}"
        yield Figure(name, f"built in {time.monotonic() - started:.0f} s")
        yield from compare_reads(crawlers, sizes, 5 * options.repeats)
        for name in ("jsonl", "csv", "parquet"):
            if name == "parquet" and not importlib.util.find_spec("pyarrow"):
                yield Figure("parquet export", "not measured", "needs pyarrow", met=False)
                continue
            few, many = map(export_peak, crawlers, (name, name), sizes)
            yield Figure(f"{name} export: peak memory, small archive", f"{few:.0f} MB")
            yield at_most("  large over small", many / few, FLAT, "{:.2f}")
