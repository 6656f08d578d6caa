"""A live display on a terminal, plain lines elsewhere, and a summary at the end."""

import logging
import os
import sys
import time
from datetime import timedelta
from typing import Any, Self, TextIO

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Column, Table
from rich.text import Text
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call
from scrapy.utils.log import get_scrapy_root_handler

from newscrawler.core.redaction import without_login
from newscrawler.errors import printable
from newscrawler.extensions.config import records_file
from newscrawler.extensions.database import Database
from newscrawler.extensions.lifecycle import Lifecycle, crawl_began, extension
from newscrawler.extensions.outcomes import Outcomes, Tally

LIVE_SECONDS = 0.5
LINE_SECONDS = 10.0
LIVE_SEEDS = 10


class Progress:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._started_at: float | None = None
        self._last_counts = (0, 0)
        self._ticks = create_looping_call(self._tick)
        self._spinner = Spinner("dots")
        self._live: Live | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        progress = cls(crawler)
        if crawler.settings.getbool("LOG_ENABLED"):
            crawler.signals.connect(progress._open, crawl_began)
            crawler.signals.connect(progress._close, signals.spider_closed)
        return progress

    def _open(self, spider: Any) -> None:
        self._started_at = time.monotonic()
        self._outcomes = extension(self._crawler, Outcomes)
        self._tallies = self._outcomes.tallies
        self._database = extension(self._crawler, Database)
        # Where the log goes, so that a job's log file holds the summary.
        handler = get_scrapy_root_handler()
        stream: TextIO = (
            handler.stream if isinstance(handler, logging.StreamHandler) else sys.stderr
        )
        # Plain text, whatever FORCE_COLOR says.
        plain: dict[str, Any] = {} if stream.isatty() else {"width": 160, "force_terminal": False}
        self._console = Console(file=stream, highlight=False, markup=False, emoji=False, **plain)
        # Rich would exit from the middle of whatever is printing, and leave the reactor running.
        self._console.on_broken_pipe = self._reader_left  # type: ignore[method-assign]
        if self._console.is_interactive:
            self._live = Live(console=self._console, auto_refresh=False, transient=True)
            self._live.start()
            if isinstance(handler, logging.StreamHandler):
                handler.setStream(sys.stderr)  # now Live's stand-in, which prints above it
        elif hasattr(spider, "table"):
            self._say(f"Collecting into {self._database.place}")
        self._ticks.start(LIVE_SECONDS if self._live else LINE_SECONDS, now=False)

    def _reader_left(self) -> None:
        """As `head` does once it has had enough. The crawl ends, as any program in a pipe does."""
        self._console.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self._console.file.fileno())
        extension(self._crawler, Lifecycle).close("broken_pipe")

    def _tick(self) -> None:
        tallies = list(self._tallies.values())
        if self._live:
            away = ", waiting for the database" if self._database.is_away else ""
            self._spinner.update(text=Text(f"{self._elapsed()}  {self._totals(tallies)}{away}"))
            self._live.update(Group(self._spinner, seed_table(_busiest(tallies))), refresh=True)
            return
        counts = sum(t.new for t in tallies), sum(t.failed for t in tallies)
        # A quiet watch stays quiet in its log too.
        if counts != self._last_counts:
            self._last_counts = counts
            self._say(f"{self._elapsed()}  {self._totals(tallies)}")

    def _close(self, spider: Any) -> None:
        if self._started_at is None:
            return
        if self._ticks.running:
            self._ticks.stop()
        if self._live:
            self._live.stop()
        tallies, settings = list(self._tallies.values()), self._crawler.settings
        is_own = hasattr(spider, "table")
        if not (is_own or tallies):
            return
        self._console.print(seed_table(tallies if is_own else _busiest(tallies)))
        missing = self._crawler.stats.get_value("failed_url")
        self._say(f"\n{self._totals(tallies)} in {self._elapsed()}; 404s (failed_url): {missing}")
        places: dict[str, object] = {"Database": self._database.place}
        if is_own:
            name = spider.table.name
            places = {name.title(): records_file(settings, name)} | places | spider.places()
        for label, place in places.items():
            self._say(f"{label:10}{without_login(place)}")

    def _totals(self, tallies: list[Tally]) -> str:
        sums = {name: sum(getattr(tally, name) for tally in tallies) for name in _counted(tallies)}
        # A URL that fails under two seeds is one failure.
        sums["failed"] = self._outcomes.totals["failed"]
        return ", ".join(f"{number:,} {name}" for name, number in sums.items())

    def _say(self, line: str) -> None:
        self._console.print(line, soft_wrap=True)

    def _elapsed(self) -> timedelta:
        return timedelta(seconds=round(time.monotonic() - (self._started_at or 0)))


def _busiest(tallies: list[Tally]) -> list[Tally]:
    return sorted(tallies, key=lambda tally: (not tally.problem, -tally.new))[:LIVE_SEEDS]


def _counted(tallies: list[Tally]) -> list[str]:
    rare = ("dropped", "edited", "removed")
    return ["new", "known", "failed", *(n for n in rare if any(getattr(t, n) for t in tallies))]


def seed_table(tallies: list[Tally]) -> RenderableType:
    names = _counted(tallies)
    counts = (Column(name.title(), justify="right", no_wrap=True) for name in names)
    seed, why = Column("Seed", overflow="fold"), Column("Why", overflow="fold")
    table = Table(seed, *counts, why, box=None, pad_edge=False)
    for tally in tallies:
        reasons = "; ".join(f"{count} × {reason}" for reason, count in tally.reasons.most_common())
        table.add_row(
            Text(printable(tally.seed.label)),
            *(f"{getattr(tally, name):,}" for name in names),
            Text(printable(tally.problem or reasons)),
            style="red" if tally.problem else None,
        )
    return table
