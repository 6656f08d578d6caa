"""Requests a story over two weeks: on sites that behave, and with a week of mishaps."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from multiprocessing import get_context

from benchmarks.figures import Figure, at_most


def two_weeks(has_mishaps: bool) -> tuple[int, ...]:
    """The stories, their requests, those answered 304, the lists', faults, and one story's most."""
    from tests.support import newsroom
    from tests.support.warm import WarmRunner

    if not has_mishaps:
        newsroom.Newsroom.go_wrong = lambda site, random: None
    with tempfile.TemporaryDirectory() as folder:
        crawler = WarmRunner(folder)
        sites, most = newsroom.live_through(crawler, "benchmark", lambda *_: crawler.attempt())
        faults = newsroom.faults(crawler.table(), sites)
    asked = [hit for site in sites for hit in site.hits if hit.path.startswith("/a/")]
    lists = sum(hit.path.startswith(site.seed_path) for site in sites for hit in site.hits)
    stories = sum(len(site.stories) for site in sites)
    unchanged = sum(hit.status == 304 for hit in asked)
    return stories, len(asked), unchanged, lists, len(faults), most


def run(options: Namespace) -> Iterator[Figure]:
    for name, has_mishaps in (("calm", False), ("with mishaps", True)):
        # In a process of its own, whose clock is moved on.
        with get_context("spawn").Pool(1) as pool:
            stories, requests, unchanged, lists, faults, most = pool.apply(two_weeks, [has_mishaps])
        each = f"{name}: requests a story, of {stories}"
        if has_mishaps:
            yield Figure(each, f"{requests / stories:.1f}")
        else:
            yield at_most(each, requests / stories, 5, "{:.1f}")
        yield Figure("  of those, answered 304", f"{unchanged / stories:.1f}")
        yield at_most("  most for one story, once it is stored", most, 5, "{:.0f}")
        yield Figure("  list pages a story", f"{lists / stories:.1f}")
        yield at_most("  stories missing or wrong, and junk", faults, 0, "{:.0f}")
