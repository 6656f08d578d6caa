"""What `search` and `export` share: the filters, and a way to standard output."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from newscrawler.errors import Fatal, printable

if TYPE_CHECKING:
    from sqlalchemy import Connection, Table

    from newscrawler.storage.filters import Filters

# How long a command indexes before it answers. It reads through whatever is left.
CATCH_UP_SECONDS = 5.0


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", help="only from the seed with this URL or title")
    when = "such as 2024-05-31 or 2024-05-31T18:00+08:00"
    parser.add_argument("--since", metavar="WHEN", help=f"the first day or time, {when}")
    parser.add_argument("--until", metavar="WHEN", help="the last day or time")


def note_unknown_seed(connection: "Connection", filters: "Filters", table: "Table") -> None:
    """No error, since a seed may simply have nothing yet; but it may be a slip of the pen."""
    from newscrawler.storage.filters import seed_keys

    if filters.seed and not seed_keys(connection, filters.seed, table):
        title = printable(filters.seed)
        print(f'Nothing is stored from a seed titled "{title}": try its URL.', file=sys.stderr)


@contextmanager
def printing() -> Iterator[None]:
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Or Python would fail once more when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # a reader such as `head` has had enough
            raise Fatal.cannot_write("standard output", error) from error
