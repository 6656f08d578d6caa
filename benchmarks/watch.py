"""Memory, delay and processor use while many seeds are watched with the default manners."""

import resource
import sqlite3
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle, islice
from random import Random
from statistics import fmean, median, quantiles

from benchmarks import processes
from benchmarks.figures import Figure, at_least, at_most
from tests.support.sites import Blog, NewsSite, Portal, Wire

FIRST_STORIES = 6
# In the whole watch, on average.
STORIES_A_SEED = 3
DEAD_SHARE = 0.1
TICK = 0.25
SPANS = 5


class Newsroom:
    """Publishes on the sites, and times each story until it is in the database."""

    def __init__(self, sites: list[NewsSite], database: sqlite3.Connection) -> None:
        self._sites, self._database, self._random = sites, database, Random(0)
        (self._last_id,) = database.execute("SELECT max(id) FROM articles").fetchone()
        self.published = self.dead = 0
        self.awaited: dict[str, float] = {}
        self.delays: list[float] = []

    def publish_up_to(self, total: float) -> None:
        while self.published < total:
            site = self._random.choice(self._sites)
            path = site.publish().path
            self.published += 1
            if self._random.random() < DEAD_SHARE:
                site.dead.add(path)
                self.dead += 1
            else:
                self.awaited[site.origin + path] = time.monotonic()

    def note_arrivals(self) -> None:
        query = "SELECT id, url FROM articles WHERE id > ? ORDER BY id"
        for row_id, url in self._database.execute(query, [self._last_id]).fetchall():
            self._last_id = row_id
            if url in self.awaited:
                self.delays.append(time.monotonic() - self.awaited.pop(url))


def observe(process_id: int, newsroom: Newsroom, seconds: float, stories: int) -> Iterator[Figure]:
    started, spent = time.monotonic(), processes.processor_seconds(process_id)
    means, peak = [], 0.0
    for span in range(1, SPANS + 1):
        totals = []
        while (elapsed := time.monotonic() - started) < seconds * span / SPANS:
            newsroom.publish_up_to(stories * elapsed / seconds)
            newsroom.note_arrivals()
            family = processes.family(process_id)
            totals.append(sum(processes.megabytes(each, "VmRSS") for each in family))
            peak = max(peak, *(processes.megabytes(each, "VmHWM") for each in family))
            time.sleep(TICK)
        means.append(fmean(totals))
        yield Figure(f"mean memory of all processes, up to {elapsed:.0f} s", f"{means[-1]:.0f} MB")
    # The first span is the warm-up, in which workers start and connections open.
    yield at_most("growth from second span to last", means[-1] / means[1], processes.FLAT, "{:.2f}")
    yield at_most("peak of the largest process", peak, 250, "{:.0f} MB")
    spent = processes.processor_seconds(process_id) - spent
    yield Figure("processor use, of one core", f"{spent / seconds:.0%}")


def run(options: Namespace) -> Iterator[Figure]:
    seconds = options.minutes * 60
    # The default in a full run. A shorter watch is the same one, sped up.
    shortest = min(60, seconds / 10)
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    sites = [kind(FIRST_STORIES) for kind in islice(cycle((Blog, Portal, Wire)), options.seeds)]
    yield Figure(f"seeds, each on its own host; min_interval {shortest:g} s", f"{len(sites):,}")
    with processes.scratch_crawler() as crawler:
        # In a run of its own: the memory that the first visits take would hide a leak.
        processes.timed_crawl(crawler.seeds(*sites), "images=false")
        crawler.settings.clear()
        with (
            closing(sqlite3.connect(crawler.data / "newscrawler.sqlite3")) as database,
            crawler.running("watch=true", f"min_interval={shortest}") as process,
        ):
            newsroom = Newsroom(sites, database)
            yield from observe(process.pid, newsroom, seconds, STORIES_A_SEED * len(sites))
            # The last stories count too, or the longest delays would be left out.
            deadline = time.monotonic() + seconds
            while newsroom.awaited and process.poll() is None and time.monotonic() < deadline:
                time.sleep(TICK)
                newsroom.note_arrivals()
            process.terminate()
            processes.check_finish(process)
        recorded = sum(row["status"] == 404 for row in crawler.table("failures"))
    delays = newsroom.delays
    yield at_least("new stories stored", len(delays), newsroom.published - newsroom.dead, "{:,}")
    yield Figure(f"404s recorded, of {newsroom.dead:,}", f"{recorded:,}")
    if len(delays) > 1:
        yield Figure("delay from publication to storage: median", f"{median(delays):.1f} s")
        yield Figure(
            "  95th percentile", f"{quantiles(delays, n=20, method='inclusive')[-1]:.1f} s"
        )
        yield Figure("  longest", f"{max(delays):.1f} s")
