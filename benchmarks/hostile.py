"""Time, with start-up, and peak memory of a crawl that meets a page built to exhaust it."""

import gzip
import time
from argparse import Namespace
from collections.abc import Iterator
from io import BytesIO

from benchmarks.figures import Figure, at_least, at_most
from benchmarks.processes import scratch_crawler, weighed_crawl
from tests.support.server import Reply
from tests.support.sites import SITEMAP_NS, Desk

SECONDS = 10
MEGABYTES = 400


def bomb(opening: str, megabytes: int) -> bytes:
    packed = BytesIO()
    with gzip.open(packed, "wb") as file:
        file.write(opening.encode())
        for _ in range(megabytes):
            file.write(b" " * 2**20)
    return packed.getvalue()


def meet(name: str, reply: Reply, *, as_seed: bool = False) -> Iterator[Figure]:
    site = Desk()
    story = site.add("/an-ordinary-story")
    if as_seed:
        site.routes["/sitemap.xml.gz"] = reply
        url = f"{site.origin}/sitemap.xml.gz"
    else:
        url = site.add("/a-hostile-page", reply)
    with scratch_crawler() as crawler:
        started = time.monotonic()
        peaks = weighed_crawl(crawler.seeds(site, url) if as_seed else crawler.seeds(site))
        seconds = time.monotonic() - started
        reason, stored = crawler.reasons().get(url), crawler.urls()
    yield Figure(name, reason or "not refused", "a recorded refusal", bool(reason))
    yield at_least("  ordinary stories stored beside it", stored.count(story), 1, "{}")
    yield at_most("  time", seconds, SECONDS, "{:.1f} s")
    yield at_most("  main process", peaks.main, MEGABYTES, "{:.0f} MB")
    yield at_most("  largest worker", peaks.worker, MEGABYTES, "{:.0f} MB")


def run(options: Namespace) -> Iterator[Figure]:
    size = options.megabytes
    page = Reply(bomb("<html><body><p>", size), headers={"Content-Encoding": "gzip"})
    yield from meet(f"{size} MB gzip bomb as a page", page)
    sitemap = Reply(bomb(f'<urlset xmlns="{SITEMAP_NS}">', size), "application/x-gzip")
    yield from meet(f"{size} MB gzip bomb as a sitemap", sitemap, as_seed=True)
    nested = Reply(b"<html><body>" + b"<div>" * options.tags + b"text")
    yield from meet(f"{options.tags:,} nested tags", nested)
