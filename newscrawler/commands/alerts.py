"""`scrapy alerts`: saved searches, whose new matches every crawl on the database tells of."""

import argparse
import json
import re
import shlex
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from newscrawler.commands.base import PlainCommand
from newscrawler.commands.querying import (
    add_filter_options,
    allow_left_out_words,
    filters_from,
    note_unknown_seed,
    printing,
    query_of,
    written_filters,
)
from newscrawler.errors import Fatal, printable
from newscrawler.extensions.config import data_dir, database_place

if TYPE_CHECKING:
    from sqlalchemy import Connection

    from newscrawler.monitor.alerts.destinations import Destination
    from newscrawler.monitor.alerts.searches import SavedSearch
    from newscrawler.storage.connection import MySQL, SQLite

_USAGE = "add NAME QUERY --to URL | list | test NAME | remove NAME"
_UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60}
LONGEST_NAME = 60
TEST_STORIES = 3


class Command(PlainCommand, ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return _USAGE

    def short_desc(self) -> str:
        return "Add, list, test or remove saved searches"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--to", action="append", metavar="URL", help="a webhook, or any URL of Apprise's")
        add("--every", metavar="SPAN", help="send a digest so often, such as 30m, 6h, 1d or 1w")
        add("--to-format", metavar="NAME", help="for a webhook whose host does not tell it")
        add("--to-language", metavar="CODE", help="en or zh; default: WEBHOOK_LANGUAGE")
        add("--json", action="store_true", help="list as JSON")
        add_filter_options(parser)
        allow_left_out_words(parser)

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings
        place, folder = database_place(self.settings), data_dir(self.settings)
        with printing():
            match args:
                case ["add", name, *words]:
                    language = opts.to_language or self.settings["WEBHOOK_LANGUAGE"]
                    _add(place, folder, name, query_of(words, "alerts"), language, opts)
                case ["list"]:
                    _list(place, opts.json)
                case ["test", name]:
                    _test(place, name)
                case ["remove", name]:
                    _remove(place, folder, name)
                case _:
                    raise Fatal(f"Say what to do: alerts {_USAGE}.")


def _add(
    place: "SQLite | MySQL",
    folder: Path,
    name: str,
    words: str,
    language: str,
    opts: argparse.Namespace,
) -> None:
    # Here and below, since Scrapy imports every command's module whichever command is run.
    from newscrawler.monitor.alerts import log, searches
    from newscrawler.search import queries
    from newscrawler.storage.reading import open_archive
    from newscrawler.storage.schema import articles

    name, filters = name.strip(), filters_from(opts, words)
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()) or "://" in name:
        raise Fatal(f"An alert's name must be 1 to {LONGEST_NAME} printable characters, not a URL.")
    has_words = queries.parse(filters.q or "") != queries.parse("")
    if not (has_words if filters.q else filters.seeds):
        raise Fatal("Give a name, and then the words to watch for or a --seed.")
    if words != words.encode(errors="replace").decode():
        raise Fatal("The words are not valid UTF-8: check the terminal's encoding.")
    every, to = _span(opts.every), _destination(opts, language)
    with open_archive(place, create=True) as connection:
        note_unknown_seed(connection, filters, articles)
        with log.logged(connection, folder):
            replaced = searches.save(connection, name, written_filters(opts, filters.q), to, every)
    what = f"A digest every {_shown_span(every)} goes" if every else "New matches go"
    print(f"{'Replaced' if replaced else 'Added'} the alert {name}. {what} to {to}")
    print(f"To try it: scrapy alerts test {shlex.quote(name)}")


def _destination(opts: argparse.Namespace, language: str) -> "Destination":
    from dataclasses import replace

    from newscrawler.monitor.alerts.destinations import APPRISE, Destination

    if len(opts.to or ()) != 1:
        raise Fatal("Give one --to URL. For another destination, add another alert.")
    names = tuple(f"The option --to{part}" for part in ("", "-format", "-language"))
    to = Destination.parse(opts.to[0], opts.to_format, language, names)
    if to.format != APPRISE:
        return to
    from newscrawler.monitor.alerts.services import room_at

    if not (room := room_at(to.url)):
        raise Fatal(
            f"Apprise cannot use this {printable(str(to))} URL: see its page on the service."
        )
    return replace(to, room=min(room, to.room))


def _span(typed: str | None) -> int | None:
    if typed is None:
        return None
    text = unicodedata.normalize("NFKC", typed).strip().lower()
    found = re.fullmatch(r"([0-9]{1,5}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)", text)
    seconds = int(found[1]) * _UNITS[found[2][0]] if found else 0
    if not 0 < seconds <= 366 * _UNITS["d"]:
        raise Fatal("The option --every must be a span of up to a year, such as 30m, 6h, 1d or 1w.")
    return seconds


def _shown_span(seconds: int) -> str:
    return next(f"{seconds // size}{unit}" for unit, size in _UNITS.items() if not seconds % size)


def _list(place: "SQLite | MySQL", as_json: bool) -> None:
    from newscrawler.monitor.alerts import searches
    from newscrawler.storage.reading import open_archive

    with open_archive(place, read_only=True) as connection:
        found = searches.stored(connection)
    if as_json:
        print(json.dumps([vars(search) for search in found], indent=2, default=str))
        return
    for search in found:
        print(printable(f"{search.name}: {search.as_typed}"))
        facts = [f"to {search.destination}"]
        facts += [f"every {_shown_span(search.every)}"] if search.every else []
        facts += [f"{search.told:,} told", f"{search.reprints:,} reprints"]
        if search.unsent:
            why = f" ({search.problem})" if search.problem else ""
            facts.append(f"{search.unsent:,} unsent{why}")
        print(printable(f"  {', '.join(facts)}"))
    if not found:
        print("There are no alerts. To add one: scrapy alerts add NAME QUERY --to URL")


def _named(connection: "Connection", name: str) -> "SavedSearch":
    from newscrawler.monitor.alerts import searches

    if not (found := searches.stored(connection, name)):
        raise Fatal("There is no alert of that name: see `alerts list`.")
    return found[0]


def _test(place: "SQLite | MySQL", name: str) -> None:
    """Past the queue, so that the receiver's answer can be shown."""
    import asyncio
    import time

    from newscrawler.monitor.alerts import (
        delivery,
        messages,
        private_file,
        queue,
        searches,
        telling,
    )
    from newscrawler.search import queries
    from newscrawler.storage.filters import Filters
    from newscrawler.storage.reading import open_archive

    with open_archive(place, read_only=True) as connection:
        search = _named(connection, name)
        latest = queries.newest(connection, Filters.parse(**search.filters), TEST_STORIES).articles
        receiver = searches.receiver_of(connection, search.id)
        if not (to := queue.whole_destinations(connection, [receiver]).get(receiver["id"])):
            raise Fatal(
                f"Nothing can be sent to {search.destination}, since {private_file.MISSING}."
            )
    stories = next(messages.in_messages(list(map(telling.story_of, latest)), to), [])
    event = telling.event("test", search.name, search.filters, stories, time.time())
    if failure := asyncio.run(delivery.deliver_alone(event, to)):
        raise Fatal(f"{to} did not take the test ({failure.reason}).")
    print(f"{to} took this:", *filter(None, messages.text_of(event, to)), sep="\n")


def _remove(place: "SQLite | MySQL", folder: Path, name: str) -> None:
    from newscrawler.monitor.alerts import log, private_file, searches
    from newscrawler.storage.reading import open_archive

    # Also while the database is deleted, or the next crawl would bring the alert back.
    is_logged = bool(private_file.read(folder))
    with open_archive(place, create=is_logged) as connection, log.logged(connection, folder):
        search = _named(connection, name)
        searches.remove(connection, search.id)
    print(f"Removed the alert {search.name}.")
