"""What a seed, a visit and an article cost a watching node and its MariaDB."""

import resource
import sys
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from benchmarks import generated, processes
from benchmarks.figures import Figure
from tests.support import mysql
from tests.support.runner import Runner, wait_until
from tests.support.server import Reply
from tests.support.sites import Desk

# Long enough for a node to give a host back between visits, as it does in a real watch.
INTERVAL = 30
ARTICLES = 300


def article(number: int) -> Reply:
    """Of a real page's size. Its own links lead to another host, and are not followed."""
    return Reply(generated.page(number))


def wait_for_articles(crawler: Runner, count: int) -> None:
    file = crawler.data / "articles.jsonl"
    deadline = time.monotonic() + 10 * INTERVAL + count / 10
    while processes.stored_count(file) < count:
        if time.monotonic() > deadline:
            sys.exit(f"The watch did not store {count:,} articles.")
        time.sleep(1)


def measure(server: mysql.Server, sites: list[Desk]) -> Iterator[Figure]:
    arguments = (
        "watch=true",
        "images=false",
        *(f"{x}_interval={INTERVAL}" for x in ("min", "max")),
    )
    with processes.scratch_crawler() as crawler:
        crawler.environment |= server.new_database()
        with crawler.seeds(sites[0]).running(*arguments) as node:
            wait_until(crawler.lines)
            bare = processes.megabytes(node.pid, "VmRSS")
        with crawler.seeds(*sites).running(*arguments) as node:

            def reading() -> tuple[int, float, float]:
                visits = sum(site.paths().count(site.seed_path) for site in sites)
                return visits, *map(processes.processor_seconds, (node.pid, server._process.pid))

            wait_for_articles(crawler, len(sites))
            start = reading()
            time.sleep(INTERVAL)
            quiet, memory = reading(), processes.megabytes(node.pid, "VmRSS")
            for number in range(ARTICLES):
                sites[number % len(sites)].add(generated.path_of(number), partial(article, number))
            wait_for_articles(crawler, len(sites) + ARTICLES)
            busy = reading()
    yield Figure("main process, with one seed", f"{bare:.0f} MB")
    yield Figure(f"  each of {len(sites):,} more", f"{(memory - bare) * 1000 / len(sites):.0f} kB")
    for place, name in ((1, "node"), (2, "MariaDB")):
        visit = (quiet[place] - start[place]) / (quiet[0] - start[0])
        stories = busy[place] - quiet[place] - visit * (busy[0] - quiet[0])
        yield Figure(f"{name}: processor time of a visit with no news", f"{visit * 1000:.1f} ms")
        yield Figure("  of an article, without its picture", f"{stories / ARTICLES * 1000:.1f} ms")


def run(options: Namespace) -> Iterator[Figure]:
    if missing := mysql.whats_missing():
        sys.exit(f"This benchmark cannot run: {missing}.")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    sites = [Desk() for _ in range(options.seeds)]
    for site in sites:
        site.add("/first")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        server = mysql.Server(folder)
        stack.callback(server.kill)
        yield from measure(server, sites)
