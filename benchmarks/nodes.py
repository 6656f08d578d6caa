"""Three nodes beside one on slow hosts, and how many articles a second one MariaDB accepts."""

import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context

from benchmarks import processes
from benchmarks.figures import Figure, at_least
from newscrawler.core.urls import url_id
from newscrawler.settings import DATABASE_BATCH_SIZE
from newscrawler.storage import records, schema
from newscrawler.storage.connection import Row
from tests.support import mysql
from tests.support.archive import connected
from tests.support.runner import Runner, story_urls
from tests.support.sites import Wire

NODES, HOSTS, STORIES = 3, 24, 30
LATENCY, CONCURRENCY = 1.0, 4
WRITING_SECONDS = 10
# A node commits what has come in within DATABASE_FLUSH_INTERVAL: from a few rows to a full batch.
BATCH_SIZES = (5, DATABASE_BATCH_SIZE)


def crawl(database: dict[str, str], count: int, sites: list[Wire]) -> tuple[float, list[Row]]:
    """Articles a second, from the first node's start to the last one's end, and the articles."""
    with ExitStack() as stack:
        nodes = [stack.enter_context(processes.scratch_crawler()) for _ in range(count)]
        for node in nodes:
            node.seeds(*sites).environment |= database
            node.settings |= {"CONCURRENT_REQUESTS": CONCURRENCY, "WORKERS": 1}
            node.settings["CONCURRENT_REQUESTS_PER_DOMAIN"] = 2
        started = time.monotonic()
        for process in [stack.enter_context(node.running("images=false")) for node in nodes]:
            processes.check_finish(process)
        seconds = time.monotonic() - started
        rows = [row for node in nodes for row in node.lines()]
    if sorted(row["url"] for row in rows) != sorted(story_urls(*sites)):
        sys.exit(f"{count} nodes did not store every story once.")
    return len(rows) / seconds, rows


def write(crawler: Runner, models: list[Row], name: str, size: int) -> float:
    """Store articles as the pipeline does, with keys in no order. Returns how many a second."""
    count, started = 0, time.monotonic()
    with connected(crawler) as connection:
        while time.monotonic() - started < WRITING_SECONDS:
            rows = []
            for number in range(count, count + size):
                model = models[number % len(models)]
                url = f"{model['url']}{name}/{number}"
                rows.append(model | {"url": url, "url_id": url_id(url)})
            records.adder(schema.articles)(connection, rows)
            connection.commit()
            count += size
    return count / (time.monotonic() - started)


def intake(database: dict[str, str], models: list[Row]) -> Iterator[Figure]:
    text = sum(len(row["body"].encode()) + len(row["body_html"].encode()) for row in models)
    yield Figure("an article's text and HTML", f"{text / len(models) / 1000:.1f} kB")
    writers = ProcessPoolExecutor(NODES, get_context("spawn"))
    with processes.scratch_crawler() as crawler, writers:
        crawler.environment |= database
        for size in BATCH_SIZES:
            names = (f"{size}-{number}" for number in range(NODES))
            rates = [writers.submit(write, crawler, models, name, size) for name in names]
            total = sum(rate.result() for rate in rates)
            yield Figure(f"accepted from {NODES} writers, {size} to a commit", f"{total:,.0f}/s")


def run(options: Namespace) -> Iterator[Figure]:
    if missing := mysql.whats_missing():
        sys.exit(f"This benchmark cannot run: {missing}.")
    sites = [Wire(options.pages or STORIES) for _ in range(HOSTS)]
    for site in sites:
        site.latency = LATENCY
    name = f"articles on {HOSTS} hosts that answer in {LATENCY:g} s"
    yield Figure(name, f"{len(story_urls(*sites)):,}")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        server = mysql.Server(folder)
        stack.callback(server.kill)
        alone, _ = crawl(server.new_database(), 1, sites)
        yield Figure(f"one node, {CONCURRENCY} requests at a time", f"{alone:.1f}/s")
        database = server.new_database()
        together, rows = crawl(database, NODES, sites)
        yield Figure(f"{NODES} such nodes", f"{together:.1f}/s")
        yield at_least("  over one", together / alone, 2.5, "{:.2f}")
        yield from intake(database, rows)
