"""`scrapy search WORDS`: the best matches among the stored articles."""

import argparse
import json
import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from newscrawler.commands.base import PlainCommand
from newscrawler.commands.querying import (
    CATCH_UP_SECONDS,
    add_filter_options,
    allow_left_out_words,
    filters_from,
    note_unknown_seed,
    printing,
    query_of,
)
from newscrawler.errors import Fatal, printable
from newscrawler.extensions.config import database_place

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from newscrawler.search.queries import Results
    from newscrawler.search.snippets import Piece

# JSON allows these raw, but a terminal may act on them.
_CONTROLS = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class Command(PlainCommand, ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return "[options] <words>"

    def short_desc(self) -> str:
        return "Search the articles"

    def long_desc(self) -> str:
        return (
            'Find the articles that have all the words. A query can also have "a phrase", OR, '
            "NOT or -word, (parentheses), a prefix*, and title:, author:, source: or tag:."
        )

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_filter_options(parser)
        add = parser.add_argument
        add("--limit", default="10", metavar="N", help="how many to show; default: 10")
        add("--json", action="store_true", help="print a JSON list of whole records")
        add("--index", action="store_true", help="index all that is waiting; needs no words")
        add("--reindex", action="store_true", help="build the index anew; needs no words")
        allow_left_out_words(parser)

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        # Here, since Scrapy imports every command's module whichever command is run.
        from newscrawler.search import queries
        from newscrawler.storage.reading import open_archive
        from newscrawler.storage.schema import articles

        assert self.settings
        filters = filters_from(opts, query_of(args, "search"))
        if not (filters.q or opts.index or opts.reindex):
            raise Fatal("Give the words to search for.")
        limit = int(opts.limit) if re.fullmatch("[0-9]{1,9}", opts.limit) else 0
        if not 0 < limit <= queries.MAX_RESULTS:
            raise Fatal(f"--limit must be 1 to {queries.MAX_RESULTS}; an export gives them all.")
        queries.parse(filters.q or "")  # before any time is spent on indexing
        with open_archive(database_place(self.settings)) as connection:
            if opts.index or opts.reindex:
                _index_everything(connection, anew=opts.reindex)
            else:
                _index_a_while(connection)
            if not filters.q:
                return
            note_unknown_seed(connection, filters, articles)
            results = queries.search(connection, filters, limit)
        with printing():
            (_print_json if opts.json else _print_results)(results, opts.fold)


def _index_a_while(connection: "Connection") -> None:
    from newscrawler.search import index

    outcome = index.catch_up(connection, CATCH_UP_SECONDS)
    if outcome is not index.Outcome.LEVEL and sys.stderr.isatty():
        who = ", run by a user who may write," * (outcome is index.Outcome.READ_ONLY)
        print(
            f"Reading through {index.waiting(connection):,} articles that are not indexed yet; "
            f"`search --index`{who} indexes them.",
            file=sys.stderr,
        )


def _index_everything(connection: "Connection", anew: bool) -> None:
    from newscrawler.search import index, reprints

    if anew:
        reprints.clear(connection)
        index.clear(connection)
        connection.commit()
    before = index.waiting(connection)
    while (outcome := index.catch_up(connection, CATCH_UP_SECONDS)) is index.Outcome.BEHIND:
        print(f"{index.waiting(connection):,} articles to go", file=sys.stderr)
    if outcome is index.Outcome.READ_ONLY:
        raise Fatal("This user may only read the archive, and so cannot index it.")
    print(f"The index is up to date ({before:,} added).", file=sys.stderr)


def _print_json(results: "Results", is_folded: bool) -> None:
    from newscrawler.storage.records import as_record
    from newscrawler.storage.schema import articles

    records = [
        as_record(articles, hit.article, is_folded)
        | {"snippet": "".join(piece.text for piece in hit.snippet)}
        for hit in results.hits
    ]
    text = json.dumps(records, ensure_ascii=False, indent=2)
    text = _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
    sys.stdout.buffer.write(f"{text}\n".encode())


def _print_results(results: "Results", is_folded: bool) -> None:
    from rich.console import Console
    from rich.text import Text

    def marked(pieces: Iterable["Piece"], style: str = "") -> Text:
        parts = ((printable(text), "bold magenta" * is_match) for text, is_match in pieces)
        return Text.assemble(*parts, style=style)

    console = Console(highlight=False, markup=False, emoji=False)
    # In a pipe, each part stays on one line for grep.
    console.soft_wrap = not console.is_terminal
    with console.capture() as shown:
        for hit in results.hits:
            record = hit.article
            when = (record["published_at"] or "")[:16].replace("T", " ")
            count = is_folded and record["reprints"]
            reprints = f"{count:,} reprint{'s' * (count > 1)}" if count else None
            about = " · ".join(filter(None, (when, record["seed_title"], reprints)))
            console.print(marked(hit.title, "bold") or Text("(no title)", "bold"))
            if about:
                console.print(Text(printable(about), "dim"))
            console.print(marked(hit.snippet))
            console.print(Text(printable(record["url"]), "cyan"), soft_wrap=True)
            console.print()
        console.print(Text(_summary(results), "dim"))
    encoding = sys.stdout.encoding
    sys.stdout.write(shown.get().encode(encoding, "replace").decode(encoding))


def _summary(results: "Results") -> str:
    shown, total = len(results.hits), results.counted
    if results.has_more:
        return f"The best {shown:,} of more than {total:,} articles; an export gives them all."
    if shown < total:
        return f"The best {shown:,} of {total:,} articles; --limit shows more."
    return {0: "No article matches.", 1: "1 article."}.get(total, f"{total:,} articles.")
