"""The monitor's pages over HTTP on a large archive, beside one of ten thousand articles."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from urllib.parse import urlencode

from benchmarks import synthetic
from benchmarks.figures import Figure, at_most
from benchmarks.search import LIMIT, SMALL
from newscrawler.monitor.articles import PAGE_SIZE
from newscrawler.search import queries
from newscrawler.storage.filters import Filters
from tests.support.archive import connected
from tests.support.monitor import Client, monitoring
from tests.support.runner import Runner

# So that a million articles are 100,000 a day, all within the charts' period.
DAYS = 10

# A page's address, and a selector that must find at least so much on it.
Case = tuple[str, str, int]


def cases(crawler: Runner, size: int) -> dict[str, Case]:
    with connected(crawler) as connection:
        (middle,) = queries.arrived(connection, Filters(), 1, str(size // 2)).articles
        cursor = queries.newest(connection, Filters.parse(until=middle["stored_at"]), 1).cursor
    lists = {
        "a deep page": {"cursor": cursor},
        "a rare word": {"q": synthetic.RARE_WORDS[0]},
        "a rare Chinese word": {"q": synthetic.RARE_WORDS[1]},
    }
    charts = {"the overview": "/", "mentions with no words": "/mentions"}
    return {name: (path, ".chart .bar", DAYS) for name, path in charts.items()} | {
        name: (f"/articles?{urlencode(query)}", ".stories li", PAGE_SIZE)
        for name, query in lists.items()
    }


def seconds(monitor: Client, case: Case) -> float:
    path, selector, least = case
    started = time.perf_counter()
    reply = monitor.get(path)
    took = time.perf_counter() - started
    if len(reply.texts(selector)) < least:
        sys.exit(f"{path} came back short, so its time means nothing.")
    return took


def run(options: Namespace) -> Iterator[Figure]:
    sizes, rounds = (SMALL, options.articles or synthetic.LARGE), 5 * options.repeats
    with (
        synthetic.archives(*sizes, on_mysql=options.mysql, days=DAYS) as (small, large),
        monitoring(small) as few,
        monitoring(large) as many,
    ):
        yield Figure(f"{SMALL:,} and {sizes[1]:,} articles", "MySQL" if options.mysql else "SQLite")
        of_few, of_many = map(cases, (small, large), sizes)
        for name in of_few:
            times = [
                (seconds(few, of_few[name]), seconds(many, of_many[name])) for _ in range(rounds)
            ]
            quick, slow = map(min, zip(*times, strict=True))
            yield Figure(f"{name}: small archive, best of {rounds}", f"{quick * 1000:.1f} ms")
            yield Figure("  large archive", f"{slow * 1000:.1f} ms")
            yield at_most("  large over small", slow / quick, LIMIT, "{:.2f}")
            # Whatever a later request might be spared, the first has to do.
            yield Figure("  the same for the first request", f"{times[0][1] / times[0][0]:.2f}")
