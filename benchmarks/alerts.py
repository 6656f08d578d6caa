"""What 1,000 saved searches cost a crawl in which every story is news."""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from random import Random
from resource import RUSAGE_CHILDREN, getrusage
from statistics import median

from benchmarks import pages
from benchmarks.figures import Figure, at_most
from benchmarks.processes import scratch_crawler, stored_count, timed_crawl
from newscrawler import extract_article
from newscrawler.monitor.alerts import log, searches
from newscrawler.monitor.alerts.destinations import Destination
from tests.support.archive import connected
from tests.support.runner import wait_until
from tests.support.server import Reply, Site
from tests.support.sites import Desk, story_page

SEARCHES, RECEIVERS = 1000, 10
# The others are of pages that are not crawled, as most names are not in the news on most days.
MATCHING = 100
# In a second run, so many of the others give way to words that are in one story of 12 to 30.
BROAD = 52
# One pair of runs varies by several points.
PAIRS = 5
_KINDS = {
    "word": r"\b[A-Z][a-zà-ÿ]{6,}\b",
    "name": r"\b[A-Z][a-z]{3,} [A-Z][a-z]{3,}\b",
    "chinese": "[一-龥]{4}",
}
_FORMS = ("word", "chinese", "name", '"name"', "(word OR chinese) -word", "title:word* word")
# The pages are old, so these note each as news is noted: on storing it, and closing its link.
_ALL_IS_NEWS = [
    f"""CREATE TRIGGER news_of_{table} AFTER {event} ON {table} BEGIN
    INSERT INTO unmatched_news (article_id, new_at)
    SELECT id, 1e12 FROM articles WHERE url_id = new.url_id; END"""
    for table, event in (("articles", "INSERT"), ("links", "UPDATE OF state"))
]


def _beginnings(text: str) -> set[str]:
    """Of its words, whatever their case and form, and its pairs of Chinese characters."""
    words = re.findall(r"[a-zà-ÿ]+", text.lower())
    return {*(word[:5] for word in words), *re.findall("(?=([一-龥]{2}))", text)}


def queries_for(crawled: dict[str, bytes], others: dict[str, bytes]) -> list[list[str]]:
    """Of words and names that just one page has; and the same with some broad ones."""
    pages_read = (extract_article(html, url) for url, html in (crawled | others).items())
    bodies, rng = [article.body if article else "" for article in pages_read], Random(0)
    found = {
        kind: [set(re.findall(form, body)) for body in bodies] for kind, form in _KINDS.items()
    }

    pages_with = Counter(chain(*map(_beginnings, bodies)))

    def is_rare(text: str) -> bool:
        return any(pages_with[each] == 1 for each in _beginnings(text))

    def of_pages(part: slice, number: int) -> list[str]:
        rare = {}
        for kind, each in found.items():
            rare[kind] = sorted(filter(is_rare, set(chain(*each[part])))) or ["quokka"]
        return [
            re.sub("|".join(rare), lambda kind: rng.choice(rare[kind[0]]), rng.choice(_FORMS))
            for _ in range(number)
        ]

    ours = len(crawled)
    narrow = of_pages(slice(ours), MATCHING) + of_pages(slice(ours, None), SEARCHES - MATCHING)
    counts = Counter(chain(*(set(re.findall(r"\b[a-z]{7,}\b", body)) for body in bodies[:ours])))
    common = sorted(word for word, count in counts.items() if ours / 30 <= count <= ours / 12)
    broad = rng.sample(common, min(BROAD, len(common)))
    return [narrow, narrow[: SEARCHES - len(broad)] + broad]


def crawl(seeds: list[str], queries: list[str], receiver: str) -> tuple[float, int, int]:
    """Processor seconds with the workers', the stories stored, and the matches."""
    with scratch_crawler() as crawler:
        with connected(crawler) as connection:
            with log.logged(connection, crawler.data):
                for number, query in enumerate(queries):
                    to = Destination.parse(f"{receiver}/{number % RECEIVERS}", None, "en", ())
                    searches.save(connection, str(number), {"q": query}, to, None)
            for trigger in _ALL_IS_NEWS if queries else ():
                connection.exec_driver_sql(trigger)
            connection.commit()
            before = sum(getrusage(RUSAGE_CHILDREN)[:2])
            timed_crawl(crawler.seeds(*seeds), "images=false", "max_pages=0")
            seconds = sum(getrusage(RUSAGE_CHILDREN)[:2]) - before
            matches = sum(each.told + each.reprints for each in searches.stored(connection))
        return seconds, stored_count(crawler.data / "articles.jsonl"), matches


def delays(receiver: Site) -> Iterator[float]:
    """Seconds in a watch, from the request for a story to the message about it."""
    site, to = Desk(), Destination.parse(f"{receiver.origin}/0", None, "en", ())
    site.add("/first")
    with scratch_crawler() as crawler:
        timed_crawl(crawler.seeds(site), "images=false")
        with connected(crawler) as connection:
            searches.save(connection, "otters", {"q": "otter"}, to, None)
            connection.commit()
        with crawler.watching("images=false"):
            for path in ("/weir", "/lock", "/mill", "/ford", "/quay"):
                receiver.hits.clear()
                site.add(path, story_page(f"An otter is seen at the {path[1:]}"))
                wait_until(lambda: receiver.hits)
                yield receiver.hits[0].at - next(hit.at for hit in site.hits if hit.path == path)


def run(options: Namespace) -> Iterator[Figure]:
    sample = pages.load(options)
    others = {url: sample.pop(url) for url in list(sample)[::4]}
    queries = queries_for(sample, others)
    yield pages.describe(sample, options)
    sites, receiver = [pages.serve(sample) for _ in range(pages.HOSTS)], Site()
    receiver.routes = {f"/{number}": Reply() for number in range(RECEIVERS)}
    seeds = [f"News {site.seed}" for site in sites]
    for some in queries:
        receiver.hits.clear()
        pairs = []
        for _ in range(PAIRS):
            # Side by side, so that whatever else the machine does slows both alike.
            with ProcessPoolExecutor(2, get_context("spawn")) as both:
                runs = both.map(crawl, [seeds] * 2, [[], some], [receiver.origin] * 2)
                (without, stored, _), (with_searches, _, matches) = runs
            pairs.append((without, with_searches))
        shares = sorted(1 - without / with_searches for without, with_searches in pairs)
        more = median(with_searches - without for without, with_searches in pairs) / stored
        yield Figure(f"matches for each of {stored:,} stories", f"{matches / stored:.1f}")
        yield Figure("  messages sent", f"{len(receiver.hits) // PAIRS:,}")
        yield Figure("  processor time with no search", f"{median(it[0] for it in pairs):.1f} s")
        yield Figure(f"  more for each story with {SEARCHES:,}", f"{more * 1000:.2f} ms")
        yield Figure("  share of its speed lost", ", ".join(map("{:.1%}".format, shares)))
        yield at_most("  the median", median(shares), 0.1, "{:.1%}")
    yield at_most("the longest of five delays in a watch", max(delays(receiver)), 10, "{:.1f} s")
