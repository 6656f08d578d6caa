"""`scrapy ingest FILE...`: read WARC files into the archive."""

import argparse
import asyncio
import signal
import sqlite3
from collections.abc import Iterable
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

from scrapy.commands import ScrapyCommand

from newscrawler.commands.base import PlainCommand
from newscrawler.commands.querying import printing
from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal, printable
from newscrawler.extensions.config import database_place, records_file

if TYPE_CHECKING:
    from newscrawler.ingest.captures import Found
    from newscrawler.ingest.run import Ingest
    from newscrawler.workers.pool import WorkerPool


class Command(PlainCommand, ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "<file>... [--timezone ZONE]"

    def short_desc(self) -> str:
        return "Store the articles in WARC or WACZ files, with no request"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        meaning = "of times that name none, such as Asia/Shanghai; a seed's own comes first"
        parser.add_argument("--timezone", metavar="ZONE", help=meaning)

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from newscrawler.workers.pool import WorkerPool

        assert self.settings
        pool = WorkerPool(self.settings.getint("WORKERS"), self.settings.getfloat("WORKER_TIMEOUT"))
        for _ in range(2):
            pool.start("newscrawler.extraction")
        self._ingest(args, opts, pool)

    def _ingest(self, args: list[str], opts: argparse.Namespace, pool: "WorkerPool") -> None:
        # Here, since Scrapy imports every command's module whichever command is run.
        from newscrawler.core.seeds import local_news_seeds
        from newscrawler.core.sites import site_key
        from newscrawler.ingest.captures import read_captures, total_size
        from newscrawler.ingest.report import Report
        from newscrawler.ingest.run import Ingest
        from newscrawler.ingest.stories import Reader
        from newscrawler.ingest.writing import Writer
        from newscrawler.rules import RuleBook
        from newscrawler.storage import rules
        from newscrawler.storage.reading import open_archive

        assert self.settings
        settings, paths, zone = self.settings, list(map(user_path, args)), _zone(opts.timezone)
        if unknown := [word for word in args if word.startswith("-")]:
            raise Fatal(f"There is no option {printable(unknown[0])}: see `ingest --help`.")
        if not paths:
            raise Fatal("Name the WARC files to read, such as crawl.warc.gz.")
        report, largest = Report(total_size(paths)), settings.getint("DOWNLOAD_MAXSIZE") or 2**30
        zones = {site_key(s.url): s.timezone for s in local_news_seeds().values() if s.timezone}
        with open_archive(database_place(settings), create=True) as connection:
            keeps_pages = settings.getfloat("KEEP_PAGES_DAYS") > 0
            writer = Writer(connection, records_file(settings, "articles"), keeps_pages, report)
            with writer.taking_over():
                reader = Reader(pool, RuleBook(rules.load(connection)), zones, zone, largest)
                ingest = Ingest(writer, reader, _record, report)
                asyncio.run(_go_through(ingest, read_captures(paths, largest, report)))
        with printing():
            print(*report.lines(), sep="\n")
        if ingest.is_stopped:
            raise Fatal("The ingest was interrupted. What it stored is kept: run it again.")
        if report.faults:
            raise Fatal(f"Records that could not be used: {report.faults:,}. The rest was read.")


def _zone(typed: str | None) -> tzinfo | None:
    from newscrawler.core.seeds import parse_timezone

    try:
        return parse_timezone(typed) if typed is not None else None
    except ValueError as error:
        raise Fatal(f"The {error}.") from None


def _record(*given: Any, **fields: Any) -> dict[str, Any]:
    from newscrawler.loaders import load_article
    from newscrawler.pipelines.records import record_of
    from newscrawler.storage.schema import articles

    return record_of(load_article(*given, **fields), articles)


async def _go_through(ingest: "Ingest", captures: "Iterable[Found | None]") -> None:
    def stop(*_: object) -> None:
        ingest.is_stopped = True
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # so that a second one ends it at once

    before = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        await ingest.run(captures)
    except sqlite3.OperationalError as error:
        raise Fatal(f"Cannot write a temporary file ({error}): set TMPDIR to more room.") from None
    finally:
        ingest.report.clear_progress()
        await ingest.reader.pool.close()
        for number, handler in before.items():
            signal.signal(number, handler)
