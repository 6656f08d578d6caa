"""A run with nothing new against a large archive, beside one against a thousand articles."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator

from sqlalchemy import func, select

from benchmarks import synthetic
from benchmarks.figures import Figure, at_most
from benchmarks.processes import timed_crawl
from newscrawler.storage import journal, records, schema
from newscrawler.storage.links import State
from tests.support.archive import connected
from tests.support.runner import Runner
from tests.support.sites import Blog, NewsSite, Portal, Wire

SMALL = 1000
BATCH = 5000


def fill(crawler: Runner, size: int) -> None:
    """Bring a crawled archive up to `size`, as if its seeds had been followed for years."""
    file, model = crawler.data / "articles.jsonl", crawler.lines()[0]
    model |= {"body": "A short body.", "body_html": "<p>A short body.</p>"}
    with connected(crawler) as connection, file.open("ab") as lines:
        seed_ids = connection.scalars(select(schema.seeds.c.seed_id)).all()
        for start in range(article_count(crawler), size, BATCH):
            # Spread over the whole index as md5s are, but in order, which is quick to insert.
            ids = {n: f"{n * 2**128 // size:032x}" for n in range(start, min(start + BATCH, size))}
            rows = [model | {"url": f"{model['url']}{n}", "url_id": ids[n]} for n in ids]
            done = {"state": int(State.DONE), "settled": True}
            links = [done | {"seed_id": seed_ids[n % len(seed_ids)], "url_id": ids[n]} for n in ids]
            lines.writelines(map(journal.json_line, rows))
            records.adder(schema.articles)(connection, rows)
            connection.execute(schema.links.insert(), links)
            connection.commit()
        lines.flush()
        os.fsync(lines.fileno())  # or the disk would be busy during the timings
        journal.save_checkpoint(connection, file, lines.tell())
        connection.commit()


def article_count(crawler: Runner) -> int:
    with connected(crawler) as connection:
        return connection.execute(select(func.count()).select_from(schema.articles)).scalar_one()


def compare(small: Runner, large: Runner, sites: list[NewsSite], repeats: int) -> Iterator[Figure]:
    for etags, name in ((True, "unchanged lists"), (False, "lists with no ETag")):
        for site in sites:
            site.etags = etags
            site.hits.clear()
        rounds = [(timed_crawl(small), timed_crawl(large)) for _ in range(repeats)]
        few, many = map(min, zip(*rounds, strict=True))
        # Without an ETag the links are really looked up, so the statuses show what was timed.
        asked = [hit for site in sites for hit in site.hits if hit.path == site.seed_path]
        if {hit.status for hit in asked} != {304 if etags else 200}:
            sys.exit(f"The {name} were not answered as this benchmark expects.")
        again = sum(path in site.by_path for site in sites for path in site.paths())
        yield Figure(f"{name}: small archive, best of {repeats}", f"{few:.2f} s")
        yield Figure("  large archive", f"{many:.2f} s")
        yield at_most("  large over small", many / few, 1.2, "{:.2f}")
        yield at_most("  known articles fetched again", again, 0, "{}")


def run(options: Namespace) -> Iterator[Figure]:
    sites: list[NewsSite] = [kind(20) for kind in (Blog, Portal, Wire) for _ in range(7)]
    with synthetic.empty_archives(2, options.mysql) as (small, large):
        for crawler, size in ((small, SMALL), (large, options.articles or synthetic.LARGE)):
            timed_crawl(crawler.seeds(*sites), "images=false")
            fill(crawler, size)
            name = f"articles of {len(sites)} seeds in {'MySQL' if options.mysql else 'SQLite'}"
            yield Figure(name, f"{article_count(crawler):,}")
        yield from compare(small, large, sites, options.repeats)
