"""What 1,000 saved searches cost a crawl in which every story is news."""

import re
from argparse import Namespace
from collections.abc import Iterator
from random import Random
from resource import RUSAGE_CHILDREN, getrusage

from benchmarks import pages
from benchmarks.figures import Figure, at_most
from benchmarks.processes import scratch_crawler, stored_count, timed_crawl
from newscrawler import extract_article
from newscrawler.monitor.alerts import searches
from newscrawler.monitor.alerts.destinations import Destination
from tests.support.archive import connected
from tests.support.server import Reply, Site

SEARCHES, RECEIVERS = 1000, 10
# The others match nothing, as most names do on most days.
MATCHING = 100
# The pages are old, so these note each as news is noted: on storing it, and closing its link.
_ALL_IS_NEWS = [
    f"""CREATE TRIGGER news_of_{table} AFTER {event} ON {table} BEGIN
    INSERT INTO unmatched_news (article_id, new_at)
    SELECT id, 1e12 FROM articles WHERE url_id = new.url_id; END"""
    for table, event in (("articles", "INSERT"), ("links", "UPDATE OF state"))
]


def queries_for(sample: dict[str, bytes]) -> list[str]:
    rng, openings = Random(0), []
    for url, html in sample.items():
        if article := extract_article(html, url):
            openings += re.findall(r"(?<!\w)\w[\w ]{20,30}(?= )|[一-龥]{10}", article.body)[:1]

    def name() -> str:
        return "".join(rng.choices("abcdefghiklmnoprstu", k=8))

    def chinese() -> str:
        return "".join(chr(rng.randrange(0x4E00, 0x6000)) for _ in range(4))

    forms = (
        name,
        chinese,
        lambda: f'"{name()} {name()}"',
        lambda: f"({name()} OR {chinese()}) -{name()}",
        lambda: f"title:{name()}* {name()}",
    )
    found = [f'"{rng.choice(openings)}"' for _ in range(MATCHING)]
    return found + [rng.choice(forms)() for _ in range(SEARCHES - MATCHING)]


def crawl(sites: list[Site], queries: list[str], receiver: Site) -> tuple[float, int, int]:
    """Processor seconds with the workers', the stories stored, and the matches."""
    with scratch_crawler() as crawler:
        with connected(crawler) as connection:
            for number, query in enumerate(queries):
                to = Destination.parse(f"{receiver.origin}/{number % RECEIVERS}", None, "en", ())
                searches.save(connection, str(number), {"q": query}, to, None)
            for trigger in _ALL_IS_NEWS if queries else ():
                connection.exec_driver_sql(trigger)
            connection.commit()
            before = sum(getrusage(RUSAGE_CHILDREN)[:2])
            timed_crawl(crawler.seeds(*sites), "images=false", "max_pages=0")
            seconds = sum(getrusage(RUSAGE_CHILDREN)[:2]) - before
            matches = sum(each.told + each.reprints for each in searches.stored(connection))
        return seconds, stored_count(crawler.data / "articles.jsonl"), matches


def run(options: Namespace) -> Iterator[Figure]:
    sample = pages.load(options)
    yield pages.describe(sample, options)
    sites, receiver = [pages.serve(sample) for _ in range(pages.HOSTS)], Site()
    receiver.routes = {f"/{number}": Reply() for number in range(RECEIVERS)}
    without, stored, _ = crawl(sites, [], receiver)
    with_searches, _, matches = crawl(sites, queries_for(sample), receiver)
    yield Figure("stories stored", f"{stored:,}")
    yield Figure("matches, and messages sent", f"{matches:,}, {len(receiver.hits):,}")
    yield Figure("processor time with none", f"{without:.1f} s")
    yield Figure(f"with {SEARCHES:,}", f"{with_searches:.1f} s")
    yield at_most("share of its speed lost", 1 - without / with_searches, 0.1, "{:.1%}")
