"""`scrapy rules`: the site rules in the database, which every node and running watch picks up."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from scrapy.commands import ScrapyCommand

from newscrawler.commands.base import PlainCommand
from newscrawler.commands.querying import printing
from newscrawler.errors import Fatal, printable
from newscrawler.extensions.config import data_dir, database_place

if TYPE_CHECKING:
    from newscrawler.storage.connection import MySQL, SQLite

_USAGE = "add FILE... | list | show HOST[/PATH] | remove HOST[/PATH]"


class Command(PlainCommand, ScrapyCommand):
    requires_crawler_process = False

    def syntax(self) -> str:
        return _USAGE

    def short_desc(self) -> str:
        return "Add, list, show or remove site rules"

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        assert self.settings
        place = database_place(self.settings)
        with printing():
            match args:
                case ["add", *files] if files:
                    _add(place, data_dir(self.settings), files)
                case ["list"]:
                    _list(place)
                case ["show", name]:
                    print(_stored(place, name)["source"], end="")
                case ["remove", name]:
                    _remove(place, data_dir(self.settings), name)
                case _:
                    raise Fatal(f"Say what to do: rules {_USAGE}.")


def _add(place: "SQLite | MySQL", folder: Path, files: list[str]) -> None:
    # Here and below, since Scrapy imports every command's module whichever command is run.
    from newscrawler.rules.parsing import read_rule
    from newscrawler.rules.writing import to_toml
    from newscrawler.storage import changes, rules
    from newscrawler.storage.reading import open_archive

    # All are read first, so that one bad file leaves the database as it was.
    added = [read_rule(Path(file)) for file in files]
    names = [rule.name for rule in added]
    if twice := [file for file, name in zip(files, names, strict=True) if names.count(name) > 1]:
        raise Fatal(f"{twice[0]} and {twice[1]} are rules for the same host and path: join them.")
    with open_archive(place, create=True) as connection:
        before = {row["name"] for row in rules.stored(connection)}
        for rule in added:
            changes.make(connection, folder, changes.rule_change(rule.name, to_toml(rule)))
        connection.commit()
    for rule in added:
        done = f"{'Replaced' if rule.name in before else 'Added'} the rule for {rule.name}."
        print(f"{done} To correct what is stored: scrapy replay {rule.host}")


def _list(place: "SQLite | MySQL") -> None:
    from newscrawler.storage import rules
    from newscrawler.storage.reading import open_archive

    with open_archive(place, read_only=True) as connection:
        rows = rules.stored(connection)
    width = max((len(row["name"]) for row in rows), default=0)
    for row in rows:
        print(f"{printable(row['name']):{width}}  added {row['added_at']}")
    if not rows:
        print("There are no rules. `scrapy explain URL --suggest` writes one to start from.")


def _stored(place: "SQLite | MySQL", typed: str) -> dict[str, str]:
    from newscrawler.rules.parsing import rule_name
    from newscrawler.storage import rules
    from newscrawler.storage.reading import open_archive

    name = rule_name(typed)
    with open_archive(place, read_only=True) as connection:
        rows = {row["name"]: row for row in rules.stored(connection)}
    if name not in rows:
        near = [other for other in rows if other.partition("/")[0] == name.partition("/")[0]]
        hint = f"there are rules for {', '.join(near)}" if near else "see `rules list`"
        raise Fatal(printable(f"There is no rule for {name}: {hint}."))
    return rows[name]


def _remove(place: "SQLite | MySQL", folder: Path, typed: str) -> None:
    from newscrawler.storage import changes
    from newscrawler.storage.reading import open_archive

    name = _stored(place, typed)["name"]
    with open_archive(place) as connection:
        changes.make(connection, folder, changes.rule_change(name, None))
        connection.commit()
    print(f"Removed the rule for {name}.")
