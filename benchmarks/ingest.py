"""Pages a second from a WARC file into the archive, beside warcio with trafilatura."""

import json
import os
import time
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from warcio import ArchiveIterator

from benchmarks import generated, pages
from benchmarks.extraction import WARM_UP, peer
from benchmarks.figures import Figure, at_least, at_most
from benchmarks.processes import FLAT, Peaks, scratch_crawler, stored_count, weighed
from tests.support import clock, warcs

PAGES = 2000
# The peer reads about so many of them, evenly spread.
PEER_PAGES = 200


class Run(NamedTuple):
    # Of a page.
    seconds: float
    processor_seconds: float


def _write(file: Path, sample: Iterable[tuple[str, bytes]]) -> Path:
    with file.open("wb") as stream:
        for url, html in sample:
            stream.write(warcs.zipped([warcs.response(url, html, clock.now())]))
    return file


def _ours(sample: Iterable[tuple[str, bytes]], count: int) -> tuple[Run, int, Peaks]:
    """With start-up. Also returns how many articles it stored."""
    with scratch_crawler() as crawler:
        file = _write(crawler.folder / "pages.warc.gz", sample)
        began, used = time.monotonic(), sum(os.times()[2:4])
        with crawler.background("ingest", file) as process:
            peaks = weighed(process)
        run = Run((time.monotonic() - began) / count, (sum(os.times()[2:4]) - used) / count)
        return run, stored_count(crawler.data / "articles.jsonl"), peaks


def _peers(sample: list[tuple[str, bytes]]) -> Run:
    """One process, as the usual script has, and warm. It writes only JSON lines."""
    for number in WARM_UP:
        peer(generated.page(number), generated.url_of(number))
    with scratch_crawler() as crawler:
        file = _write(crawler.folder / "pages.warc.gz", sample)
        began, used = time.monotonic(), time.process_time()
        with file.open("rb") as stream, (crawler.folder / "out.jsonl").open("w") as lines:
            for record in ArchiveIterator(stream):
                url = record.rec_headers["WARC-Target-URI"]
                if found := peer(record.content_stream().read(), url):
                    print(json.dumps([url, found.title, found.date, found.text]), file=lines)
        count = len(sample)
        return Run((time.monotonic() - began) / count, (time.process_time() - used) / count)


def _sample(options: Namespace) -> dict[str, bytes]:
    """A small corpus is repeated under other hosts, or start-up would be most of the time."""
    count = options.pages or PAGES
    loaded = pages.load(Namespace(**vars(options) | {"pages": count}))
    copies = (
        (url.replace("://", f"://copy{number}.", 1) if number else url, html)
        for number in range(count)
        for url, html in loaded.items()
    )
    return dict(islice(copies, count))


def run(options: Namespace) -> Iterator[Figure]:
    sample = _sample(options)
    yield pages.describe(sample, options)
    own, stored, peaks = _ours(sample.items(), len(sample))
    peers = _peers(list(sample.items())[:: max(1, len(sample) // PEER_PAGES)])
    # A refusal is quick, so it must not pass for speed.
    yield at_least("pages stored", stored / len(sample), 0.97, "{:.1%}")
    yield Figure("newscrawler, pages a second", f"{1 / own.seconds:.0f}")
    yield Figure("warcio with trafilatura, pages a second", f"{1 / peers.seconds:.0f}")
    yield at_least("times as many", peers.seconds / own.seconds, 5, "{:.1f}")
    ratio = peers.processor_seconds / own.processor_seconds
    yield Figure("times as many, for the same processor time", f"{ratio:.1f}")
    if not options.corpus:
        quarter = len(sample) // 4
        *_, lesser = _ours(islice(sample.items(), quarter), quarter)
        yield Figure("main process and largest worker", f"{peaks.main:.0f}, {peaks.worker:.0f} MB")
        yield at_most(
            "main process, beside a quarter of the pages", peaks.main / lesser.main, FLAT, "{:.2f}"
        )
