"""`scrapy export TABLE`: the database's records as JSON lines."""

import argparse
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from newscrawler.command import PlainCommand
from newscrawler.config import data_dir, database_place
from newscrawler.errors import Fatal


class Command(PlainCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "<table> [--format jsonl] [-o FILE]"

    def short_desc(self) -> str:
        return "Write a table of the archive: articles, jars, images or failures"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--format", default="jsonl", help="jsonl, the default")
        parser.add_argument("-o", "--output", metavar="FILE", help="default: standard output")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        # Here, since Scrapy imports every command's module whichever command is run.
        from newscrawler.storage.journal import json_line
        from newscrawler.storage.reading import open_archive
        from newscrawler.storage.records import EXPORTED, all_records

        assert self.settings
        if len(args) != 1 or args[0] not in EXPORTED:
            raise Fatal(f"Name one table to export: {', '.join(EXPORTED)}.")
        if opts.format != "jsonl":
            raise Fatal(f'The format must be jsonl, not "{opts.format}".')
        with open_archive(database_place(self.settings)) as connection:
            lines = map(json_line, all_records(connection, EXPORTED[args[0]]))
            if opts.output in (None, "-"):
                _print(lines)
            else:
                _save(lines, Path(opts.output).expanduser(), data_dir(self.settings))


def _print(lines: Iterable[bytes]) -> None:
    try:
        sys.stdout.buffer.writelines(lines)
        sys.stdout.flush()
    except OSError as error:
        # Or Python would fail once more when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has had enough
            raise Fatal.cannot_write("standard output", error) from error


def _save(lines: Iterable[bytes], target: Path, archive: Path) -> None:
    from newscrawler.storage.files import replacing

    own = re.fullmatch(r"(articles|jars|images)\.jsonl|newscrawler\.sqlite3.*", target.name)
    if own and target.resolve().parent == archive.resolve():
        raise Fatal(f"{target} is part of the archive itself: export to another file.")
    try:
        with replacing(target, target.parent, "export") as file:
            file.writelines(lines)
    except OSError as error:
        raise Fatal.cannot_write(target, error) from error
