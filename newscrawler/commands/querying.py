"""What `search` and `export` share: the filters, and a way to standard output."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from newscrawler.errors import Fatal, printable

if TYPE_CHECKING:
    from sqlalchemy import Connection, Table

    from newscrawler.storage.filters import Filters, Typed

# How long a command indexes before it answers. It reads through whatever is left.
CATCH_UP_SECONDS = 5.0
# A word to leave out, such as -sanctions, unlike the options -sNAME=VALUE and -LINFO.
_LEFT_OUT = re.compile(r"^-(?!s\w+=|L(?i:debug|info|warning|error|critical)$)(?=[^-].)")
_MARKS = {
    "edited": "that their publisher has edited",
    "removed": "that are gone from their site",
    "partial": "whose body is not the whole story",
}


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    """Repeats are all kept, so that none is dropped without a word."""
    add = partial(parser.add_argument, action="append")
    add("--seed", help="only what the seed with this URL or title lists; repeat it for more")
    when = "such as 2024-05-31 or 2024-05-31T18:00+08:00"
    add("--since", metavar="WHEN", help=f"the first day or time, {when}")
    add("--until", metavar="WHEN", help="the last day or time")
    add("--language", metavar="CODE", help="only in this language, such as zh or en,pt-BR")
    for mark, meaning in _MARKS.items():
        add(f"--{mark}", action=argparse.BooleanOptionalAction, help=f"only those {meaning}")
    add("--fold", action="store_true", help="a story and its reprints as one, with their count")


def allow_left_out_words(parser: argparse.ArgumentParser) -> None:
    # Or argparse would take -Lebanon for a log level. A query reads the wide minus alike.
    parse = parser.parse_known_args
    parser.parse_known_args = lambda args: parse(  # type: ignore[method-assign,assignment]
        [_LEFT_OUT.sub("－", each) for each in args]
    )


def query_of(args: list[str], command: str) -> str:
    """Scrapy passes on the options that it does not know. After `--`, all is words."""
    options_end = args.index("--") if "--" in args else len(args)
    for word in args[:options_end]:
        if re.match("--[a-z]", word):
            raise Fatal(
                f"There is no option {printable(word.partition('=')[0])}: see `{command} --help`."
            )
    return " ".join(args[:options_end] + args[options_end + 1 :])


def written_filters(opts: argparse.Namespace, words: str | None) -> dict[str, Any]:
    """Those that were given, as `Filters.parse` and the monitor's addresses take them."""
    values = {name: getattr(opts, name) for name in ("seed", "since", "until", "language")}
    marks = {mark: {True: "true", False: "false"}.get(getattr(opts, mark)) for mark in _MARKS}
    return {name: value for name, value in ({"q": words} | values | marks).items() if value}


def filters_from(opts: argparse.Namespace, words: "Typed") -> "Filters":
    from newscrawler.storage.filters import Filters

    marks = {mark: getattr(opts, mark) for mark in (*_MARKS, "fold")}
    return Filters.parse(words, opts.seed, opts.since, opts.until, opts.language, **marks)


def note_unknown_seed(connection: "Connection", filters: "Filters", table: "Table") -> None:
    """No error, since a seed may simply have nothing yet; but it may be a slip of the pen."""
    from newscrawler.storage.known_seeds import unknown

    for seed in unknown(connection, filters.seeds, table):
        what = "at" if "://" in seed else "titled"
        note = f'Nothing is stored from a seed {what} "{printable(seed)}"'
        print(f"{note}: `scrapy status --json` has each seed's title and URL.", file=sys.stderr)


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
