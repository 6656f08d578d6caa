"""The time of a short command, beside `scrapy version` outside any project."""

import shutil
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure, at_most
from benchmarks.processes import scratch_crawler
from tests.support.runner import ROOT, Runner
from tests.support.sites import Blog

COMMANDS = {
    "status": ["status"],
    "search": ["search", "council"],
    "export": ["export", "articles"],
    "a run with nothing new": ["crawl", "news"],
}
ONE_REQUEST = """
import scrapy

class OneRequest(scrapy.Spider):
    name, start_urls = "one_request", [{url!r}]

    def parse(self, response):
        pass
"""


def _seconds(crawler: Runner, folder: Path, program: str, words: list[str]) -> float:
    command = [str(Path(sys.executable).with_name(program)), *words]
    command += [f"-s{name}={value}" for name, value in crawler.settings.items()]
    began = time.monotonic()
    subprocess.run(command, cwd=folder, env=crawler.environment, check=True, capture_output=True)
    return time.monotonic() - began


def run(options: Namespace) -> Iterator[Figure]:
    with scratch_crawler() as crawler, scratch_crawler() as outside:
        crawler.seeds(Blog(100)).crawl()
        crawler.says("search", "--index")
        shutil.copy(ROOT / "scrapy.cfg", crawler.folder)
        url = (crawler.folder / "seeds.txt").read_text().split()[-1]
        (outside.folder / "one.py").write_text(ONE_REQUEST.format(url=url))
        commands = {
            "version": (outside.folder, "scrapy", ["version"]),
            "one request": (outside.folder, "scrapy", ["runspider", "one.py"]),
        } | {
            f"{name}, with `{program}`": (crawler.folder, program, words)
            for name, words in COMMANDS.items()
            for program in ("scrapy", "newscrawler")
        }
        # In turns, so that a slow minute of the machine's is slow for all of them.
        rounds = [
            [_seconds(crawler, *command) for command in commands.values()]
            for _ in range(4 * options.repeats)
        ]
    seconds = dict(zip(commands, map(min, *rounds), strict=True))
    version, one_request = seconds.pop("version"), seconds.pop("one request")
    yield Figure("scrapy version", f"{version:.2f} s")
    yield Figure("a stock spider that sends one request", f"{one_request / version:.2f}")
    for name, taken in seconds.items():
        yield at_most(name, taken / version, 1.3, "{:.2f}")
