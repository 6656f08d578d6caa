"""Processor time a page, beside trafilatura."""

import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

from trafilatura import bare_extraction

from benchmarks import generated, pages
from benchmarks.figures import Figure, at_least, at_most
from newscrawler import extract_article
from newscrawler.errors import Refused

Extractor = Callable[[bytes, str], object]
WARM_UP = range(10**5, 10**5 + 5)


def ours(html: bytes, url: str) -> object:
    with suppress(Refused):
        return extract_article(html, url)
    return None


def peer(html: bytes, url: str) -> object:
    """Set to find the time of publication, as it is where its accuracy is compared."""
    dates = {"outputformat": "%Y-%m-%dT%H:%M:%S%z", "original_date": True, "extensive_search": True}
    return bare_extraction(
        html, url=url, with_metadata=True, include_comments=False, date_extraction_params=dates
    )


def _one_pass(extract: Extractor, sample: dict[str, bytes]) -> tuple[float, int]:
    for number in WARM_UP:
        extract(generated.page(number), generated.url_of(number))
    started = time.process_time()
    read = sum(extract(html, url) is not None for url, html in sample.items())
    return (time.process_time() - started) * 1000 / len(sample), read


def measure(extract: Extractor, sample: dict[str, bytes]) -> tuple[float, int]:
    """Milliseconds a page, and pages read. In a new process, whose caches have seen no page."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_one_pass, extract, sample).result()


def run(options: Namespace) -> Iterator[Figure]:
    sample = pages.load(options)
    yield pages.describe(sample, options)
    rounds = [(measure(ours, sample), measure(peer, sample)) for _ in range(options.repeats)]
    (own, read), (peers, _) = map(min, zip(*rounds, strict=True))
    # A refusal is quick, so it must not pass for speed.
    yield at_least("pages read", read / len(sample), 0.97, "{:.1%}")
    yield Figure(f"newscrawler, best of {options.repeats}", f"{own:.1f} ms")
    yield Figure(f"trafilatura, best of {options.repeats}", f"{peers:.1f} ms")
    yield at_most("share of trafilatura's time", own / peers, 0.1, "{:.3f}")
