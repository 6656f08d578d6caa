"""Processor time to read a list, an unchanged list and a large sitemap, each beside a peer."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime, timedelta
from multiprocessing import get_context
from random import Random

from lxml import etree
from scrapy.http import HtmlResponse
from scrapy.linkextractors import LinkExtractor

from benchmarks import pages
from benchmarks.figures import Figure, at_least, at_most
from newscrawler import discover
from newscrawler.core.markup import parse
from newscrawler.workers.jobs import Fetched, read_list, read_list_if_changed
from tests.support.sites import SITEMAP_NS

NOW = datetime(2024, 3, 20, tzinfo=UTC)
SITEMAP_URLS = 100_000
_GENERATED = 50
_WORDS = ["harbour", "council", "bridge", "reopens", "school", "budget", "winter", "market", "plan"]
# Times one pass over the pages, and counts what it found.
Work = Callable[[dict[str, bytes]], tuple[float, int]]


def list_page(number: int) -> bytes:
    """A section with a large menu, twenty cards, a sidebar and a pager."""
    rng = Random(number)

    def link() -> str:
        words = rng.choices(_WORDS, k=7)
        path = f"/2024/03/{'-'.join(words)}-{rng.randrange(10**6)}/"
        return f'<a href="{path}">{" ".join(words).capitalize()}</a>'

    menu = "".join(
        f'<li class="menu-item"><a href="/{word}/{number}{letter}/">{word}</a></li>'
        for word in _WORDS
        for letter in "abcdefghijkl"
    )
    cards = "".join(
        f'<article class="card"><img src="/photos/{number}-{n}.jpg"><h2>{link()}</h2>'
        f'<time datetime="2024-03-{20 - n:02}T10:00:00Z">{20 - n} March</time>'
        f"<p>{' '.join(rng.choices(_WORDS, k=40))}.</p></article>"
        for n in range(20)
    )
    side = "".join(f"<li>{link()}</li>" for _ in range(15))
    return f"""<!doctype html><html lang="en"><title>City</title><nav><ul>{menu}</ul></nav>
        <main><h1>City</h1>{cards}<div class="pager"><a href="?page=2">Next</a></div></main>
        <aside><ul>{side}</ul></aside><script>{"var a = 1;" * 3000}</script></html>""".encode()


def sitemap() -> bytes:
    entries = (
        f"<url><loc>https://news.example.org/city/harbour-bridge-reopens-{n}/</loc>"
        f"<lastmod>{(NOW - timedelta(minutes=n)).isoformat()}</lastmod></url>\n"
        for n in range(SITEMAP_URLS)
    )
    return f'<urlset xmlns="{SITEMAP_NS}">{"".join(entries)}</urlset>'.encode()


def _fetched(url: str, body: bytes) -> Fetched:
    return Fetched(body, url, None, None, NOW)


def _timed(read: Callable[[str, bytes], int], sample: dict[str, bytes]) -> tuple[float, int]:
    started = time.process_time()
    found = sum(read(url, body) for url, body in sample.items())
    return (time.process_time() - started) * 1000 / len(sample), found


def _warm(read: Callable[[str, bytes], int], sample: dict[str, bytes]) -> tuple[float, int]:
    read("https://warm.example.org/city/", list_page(-1))
    return _timed(read, sample)


def by_discover(sample: dict[str, bytes]) -> tuple[float, int]:
    return _warm(lambda url, body: bool(discover(body, url).articles), sample)


def by_link_extractor(sample: dict[str, bytes]) -> tuple[float, int]:
    extract = LinkExtractor().extract_links
    return _warm(lambda url, body: bool(extract(HtmlResponse(url, body=body))), sample)


def by_parse(sample: dict[str, bytes]) -> tuple[float, int]:
    return _warm(lambda url, body: parse(body, url) is not None, sample)


def unchanged(sample: dict[str, bytes]) -> tuple[float, int]:
    known = {url: read_list(_fetched(url, body), None).fingerprint for url, body in sample.items()}

    def visit(url: str, body: bytes) -> bool:
        return read_list_if_changed(_fetched(url, body), None, known[url]) is None

    return _timed(visit, {url: body + b"<!-- served at noon -->" for url, body in sample.items()})


def by_read_list(sample: dict[str, bytes]) -> tuple[float, int]:
    return _warm(lambda url, body: len(read_list(_fetched(url, body), None).entries), sample)


def by_lxml(sample: dict[str, bytes]) -> tuple[float, int]:
    def read(_: str, body: bytes) -> int:
        return len([[field.text for field in entry] for entry in etree.fromstring(body)])

    return _timed(read, sample)


def best(work: Work, sample: dict[str, bytes], repeats: int) -> tuple[float, int]:
    """Each time in a new process, whose caches have seen no page."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        return min(pool.map(work, [sample] * repeats))


def run(options: Namespace) -> Iterator[Figure]:
    numbers = range(options.pages or _GENERATED)
    generated = {f"https://site{n}.example.org/city/": list_page(n) for n in numbers}
    lists = pages.load(options) if options.corpus else generated
    yield pages.describe(lists, options)
    large = {"https://news.example.org/sitemap.xml": sitemap()}
    for name, work, peer_name, peer, sample, expected, limit in (
        ("discover", by_discover, "LinkExtractor", by_link_extractor, lists, len(lists), 1),
        ("an unchanged list", unchanged, "its parse", by_parse, lists, len(lists), 3),
        ("a sitemap of 100,000", by_read_list, "lxml", by_lxml, large, SITEMAP_URLS, 5),
    ):
        (own, found), (peers, _) = (best(it, sample, options.repeats) for it in (work, peer))
        # Finding nothing is quick, so it must not pass for speed.
        yield at_least(f"{name}: recognised", found / expected, 0.9, "{:.1%}")
        yield Figure(f"  beside {peer_name}", f"{own:.1f} / {peers:.1f} ms")
        yield at_most(f"  {name}: ratio", own / peers, limit, "{:.2f}")
