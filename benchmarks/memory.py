"""Peak resident memory of each process, and again at ten times the pages."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from benchmarks import generated, pages
from benchmarks.figures import Figure, at_least, at_most
from benchmarks.processes import FLAT, scratch_crawler, stored_count, weighed_crawl
from tests.support.server import Reply, Site

PAGES = 1000
LIMIT = 250


def generating_site(numbers: range) -> Site:
    """Writes each page when it is asked for: all of them would fill gigabytes."""
    site = pages.sitemap_site(map(generated.path_of, numbers))

    def reply(number: int) -> Reply:
        html = generated.page(number)
        return Reply(html.replace(generated.ORIGIN.encode(), site.origin.encode()))

    site.routes |= {generated.path_of(number): partial(reply, number) for number in numbers}
    return site


def run(options: Namespace) -> Iterator[Figure]:
    few, runs = options.pages or PAGES, []
    for count in (few, 10 * few):
        sites = [generating_site(range(host, count, pages.HOSTS)) for host in range(pages.HOSTS)]
        with scratch_crawler() as crawler:
            peaks = weighed_crawl(crawler.seeds(*sites), "images=false", "max_pages=0")
            stored = stored_count(crawler.data / "articles.jsonl")
        yield at_least(f"{count:,} generated pages: stored", stored, count, "{:,}")
        yield at_most("  main process", peaks.main, LIMIT, "{:.0f} MB")
        yield at_most("  largest worker", peaks.worker, LIMIT, "{:.0f} MB")
        runs.append(peaks)
    small, large = runs
    yield at_most("growth of the main process", large.main / small.main, FLAT, "{:.2f}")
    yield at_most("growth of the largest worker", large.worker / small.worker, FLAT, "{:.2f}")
