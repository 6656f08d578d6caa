"""Listing a generated Maven repository, beside a bare Scrapy spider that fetches the same URLs."""

import resource
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

from benchmarks.figures import Figure, at_least, at_most
from benchmarks.processes import FLAT, scratch_crawler, stored_count, weighed_crawl
from benchmarks.race import STOCK_SETTINGS
from tests.support.repositories import index_page
from tests.support.server import NOT_FOUND, Reply, Site

T = TypeVar("T")

PEER = Path(__file__).resolve().with_name("maven_peer.py")
JARS = 50_000
VERSIONS, ARTIFACTS = 10, 10
# The jars of a version, in turn: two on average.
CLASSIFIERS = (
    [""],
    ["", "-sources"],
    ["", "-sources", "-javadoc"],
    ["", "-sources"],
    ["", "-tests"],
)
JARS_OF_A_GROUP = ARTIFACTS * VERSIONS * 2


class Generated(Site):
    """Writes each listing when it is asked for."""

    seed_path = "/maven2/"
    etags = False

    def __init__(self, groups: int) -> None:
        super().__init__()
        self._groups = groups

    def get(self, path: str) -> Reply:
        match path.split("/")[2:-1]:
            case []:
                names = ["org/"]
            case ["org"]:
                names = [f"group{number}/" for number in range(self._groups)]
            case ["org", _]:
                names = [f"library-{number}/" for number in range(ARTIFACTS)]
            case ["org", _, _]:
                names = [*(f"1.{number}/" for number in range(VERSIONS)), "maven-metadata.xml"]
            case ["org", _, artifact, version]:
                classifiers = CLASSIFIERS[int(version[2:]) % len(CLASSIFIERS)]
                endings = [".pom", *(f"{classifier}.jar" for classifier in classifiers)]
                extras = ("", ".asc", ".md5", ".sha1")
                names = [f"{artifact}-{version}{end}{more}" for end in endings for more in extras]
            case _:
                return NOT_FOUND
        number = len(self.hits)  # so that no cache of times or sizes helps
        day = f"{number % 28 + 1:02}-Mar-{2005 + number % 19} {number % 24:02}:{number % 59:02}"
        rows = {name: "-" if name[-1] == "/" else 10_000 + number + len(name) for name in names}
        return index_page(rows, day)


def timed(work: Callable[[], T]) -> tuple[T, float, float]:
    """The result, the seconds on the clock, and the processor seconds of the child processes."""

    def now() -> tuple[float, float]:
        return time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, result, after = now(), work(), now()
    return result, after[0] - before[0], after[1] - before[1]


def fetch_bare(urls: list[str]) -> None:
    with scratch_crawler() as crawler:
        (crawler.folder / "urls").write_text("\n".join(urls))
        command = [sys.executable, "-m", "scrapy", "runspider", str(PEER), "-aurls=urls"]
        command += [f"-s{k}={v}" for k, v in (crawler.settings | STOCK_SETTINGS).items()]
        subprocess.run(command, cwd=crawler.folder, env=crawler.environment, check=True)


def run(options: Namespace) -> Iterator[Figure]:
    most, runs = max(1, (options.pages or JARS) // JARS_OF_A_GROUP), []
    for groups in (max(1, most // 10), most):
        site, count = Generated(groups), groups * JARS_OF_A_GROUP
        with scratch_crawler() as crawler:
            crawler.running = partial(crawler.running, spider="maven_jars")
            crawl = partial(weighed_crawl, crawler, f"url={site.seed}")
            peaks, seconds, processor = timed(crawl)
            stored = stored_count(crawler.data / "jars.jsonl")
        yield at_least(f"{count:,} generated jars: stored", stored, count, "{:,}")
        yield Figure("  main process", f"{peaks.main:.0f} MB")
        runs.append(peaks.main)
    yield at_most("growth of the main process", runs[1] / runs[0], FLAT, "{:.2f}")

    urls = [site.origin + path for path in site.paths()]
    _, bare_seconds, bare_processor = timed(partial(fetch_bare, urls))
    yield at_least("requests of the bare spider", len(site.hits) - len(urls), len(urls), "{:,}")
    yield Figure("newscrawler, with start-up", f"{len(urls) / seconds:.0f}/s")
    yield Figure("bare Scrapy, with start-up", f"{len(urls) / bare_seconds:.0f}/s")
    yield Figure("share by processor time", f"{bare_processor / processor:.0%}")
    yield at_least("share of the bare request rate", bare_seconds / seconds, 0.75, "{:.0%}")
