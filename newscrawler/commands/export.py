"""`scrapy export TABLE`: the database's records as JSON lines, CSV, Parquet, Markdown or WARC."""

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from scrapy.commands import ScrapyCommand

from newscrawler.commands.base import PlainCommand
from newscrawler.commands.querying import (
    CATCH_UP_SECONDS,
    add_filter_options,
    filters_from,
    note_unknown_seed,
    printing,
)
from newscrawler.core.utils import user_path
from newscrawler.errors import Fatal, printable
from newscrawler.extensions.config import data_dir, database_place


class Command(PlainCommand, ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "<table> [options]"

    def short_desc(self) -> str:
        return "Write a table of the archive: articles, revisions, jars, images or failures"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--format", help="jsonl, csv, parquet, markdown or warc; default: by the suffix")
        add("-o", "--output", metavar="FILE", help="default: standard output")
        add(
            "-q",
            "--query",
            "--q",
            action="append",
            metavar="WORDS",
            help="only articles that this search finds; if repeated, all of them",
        )
        add_filter_options(parser)

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        # Here, since Scrapy imports every command's module whichever command is run.
        from newscrawler.search import index
        from newscrawler.storage import exports
        from newscrawler.storage.exports.selection import Selection
        from newscrawler.storage.reading import open_archive
        from newscrawler.storage.records import EXPORTED

        assert self.settings
        if unknown := [word for word in args if word.startswith("-")]:
            raise Fatal(f"There is no option {printable(unknown[0])}: see `export --help`.")
        if len(args) != 1 or args[0] not in EXPORTED:
            raise Fatal(f"Name one table to export: {', '.join(EXPORTED)}.")
        table = EXPORTED[args[0]]
        filters = filters_from(opts, opts.query)
        chosen = exports.choose_format(opts.format, opts.output)
        write, to_file = exports.writer(chosen, opts.output), opts.output not in (None, "-")
        if chosen == "parquet" and not to_file and sys.stdout.isatty():
            raise Fatal("Parquet is not for a terminal: name a file with -o.")
        with (
            _saving(opts.output, data_dir(self.settings))
            if to_file
            else _standard_output() as file,
            open_archive(database_place(self.settings)) as connection,
        ):
            note_unknown_seed(connection, filters, table)
            matching = None
            if filters.q and table.name in ("articles", "revisions"):
                from newscrawler.search import queries

                index.catch_up(connection, CATCH_UP_SECONDS)
                matching = queries.matching_ids(connection, filters)
            elif table.name == "articles":
                index.catch_up(connection, CATCH_UP_SECONDS, only_reprints=True)
            write(Selection(connection, table, filters, matching), file)


@contextmanager
def _standard_output() -> Iterator[BinaryIO]:
    with printing():
        yield sys.stdout.buffer


@contextmanager
def _saving(name: str, archive: Path) -> Iterator[BinaryIO]:
    from newscrawler.storage.files import replacing

    target = user_path(name)
    real = target.resolve()
    names = r"(articles|jars|images|changes)\.jsonl|alerts\.secret|newscrawler\.sqlite3.*"
    own = re.fullmatch(names, real.name)
    if own and real.parent == archive.resolve():
        raise Fatal(f"{target} is part of the archive itself: export to another file.")
    # A link's file is replaced whole as well, so that an export that fails does not empty it.
    place = real if real.is_file() and target.parts[1:2] != ("dev",) else target
    try:
        with replacing(place, place.parent, "export") as file:
            yield file
    except OSError as error:
        raise Fatal.cannot_write(target, error) from error
