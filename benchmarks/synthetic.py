"""Fill an archive with short generated articles, through the product's own storage and index."""

import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from multiprocessing import get_context
from random import Random

from benchmarks.processes import scratch_crawler
from newscrawler.search import index
from newscrawler.storage import records, schema
from newscrawler.storage.connection import Row
from tests.support import mysql
from tests.support.archive import connected
from tests.support.prose import WORDS
from tests.support.runner import Runner

LARGE = 1_000_000
SEEDS = 50
# Each is in this many articles, whatever the archive's size.
RARE_WORDS, RARE_ARTICLES = ("quokka", "鸸鹋"), 20
# A larger archive goes further back, as a real one does. The last article is stored now.
ARTICLES_A_DAY = 1000

_BATCH = 5000


def seed_url(number: int, seeds: int = SEEDS) -> str:
    return f"https://paper{number % seeds}.example/news/"


def articles(size: int, days: int | None = None, seeds: int = SEEDS) -> Iterator[Row]:
    """English and Chinese by turns, with every kind of publication time."""
    a_day = size // days if days else ARTICLES_A_DAY
    rng, now = Random(size), datetime.now(UTC).replace(microsecond=0)
    rare_every = max(1, size // RARE_ARTICLES)
    for number in range(size):
        language, gap = ("en", " ") if number % 2 else ("zh", "")
        words = rng.choices(WORDS[language], k=16)
        if number % rare_every == 0:
            words += RARE_WORDS
        stored = now - timedelta(seconds=(size - 1 - number) * 86400 // a_day)
        published = (stored - timedelta(seconds=rng.randrange(3600))).isoformat()
        body = f"{gap.join(words[4:])}."
        yield {
            "url": f"{seed_url(number, seeds)}{number}",
            # Spread over the whole index as md5s are, but in order, which is quick to insert.
            "url_id": f"{number * 2**128 // size:032x}",
            "title": gap.join(words[:4]),
            "published_at": (None, published[:10], published[:19], published)[min(number % 7, 3)],
            "authors": [],
            "tags": [],
            "language": language,
            "body": body,
            "body_html": f"<p>{body}</p>",
            "seed_title": f"Paper {number % seeds}",
            "seed_url": seed_url(number, seeds),
            "stored_at": stored.isoformat(),
            "extra": {},
        }


def catch_up(crawler: Runner) -> index.Outcome:
    with connected(crawler) as connection:
        return index.catch_up(connection)


def store(crawler: Runner, rows: Iterator[Row]) -> None:
    """Another process indexes meanwhile."""
    indexer = ProcessPoolExecutor(1, get_context("spawn"))
    with connected(crawler) as connection, indexer:
        indexing = indexer.submit(catch_up, crawler)
        while batch := list(islice(rows, _BATCH)):
            records.adder(schema.articles)(connection, batch)
            connection.commit()
            if indexing.done():
                indexing = indexer.submit(catch_up, crawler)
    if catch_up(crawler) is not index.Outcome.LEVEL:
        sys.exit("The archive could not be indexed.")


@contextmanager
def empty_archives(count: int, on_mysql: bool) -> Iterator[list[Runner]]:
    with ExitStack() as stack:
        crawlers = [stack.enter_context(scratch_crawler()) for _ in range(count)]
        if on_mysql:
            if missing := mysql.whats_missing():
                sys.exit(f"--mysql cannot be used: {missing}.")
            server = mysql.Server(stack.enter_context(tempfile.TemporaryDirectory()))
            stack.callback(server.kill)
            for crawler in crawlers:
                crawler.environment |= server.new_database()
        yield crawlers


@contextmanager
def archives(*sizes: int, on_mysql: bool, days: int | None = None) -> Iterator[list[Runner]]:
    """A runner on an indexed archive of each size. With `days`, each spans so many."""
    with empty_archives(len(sizes), on_mysql) as crawlers:
        for crawler, size in zip(crawlers, sizes, strict=True):
            store(crawler, articles(size, days))
        yield crawlers
