"""What a crawl would know of a page besides its bytes."""

import logging
from dataclasses import dataclass
from datetime import tzinfo
from pathlib import Path

from newscrawler.errors import Fatal, NoArchive
from newscrawler.models import Link
from newscrawler.rules import Rule, RuleBook
from newscrawler.seeds import read_seeds
from newscrawler.storage import pages, rules, stories
from newscrawler.storage.connection import MySQL, SQLite
from newscrawler.storage.reading import open_archive
from newscrawler.urls import host_of, url_id


@dataclass(frozen=True)
class Context:
    book: RuleBook
    zone: tzinfo | None
    # What the list showed of the story, if a crawl has been there.
    hint: Link | None


def context_of(url: str, place: SQLite | MySQL, trial: Rule | None) -> Context:
    """`trial` counts as if it had been added."""
    if trial and not RuleBook([trial]).match(url):
        raise Fatal(f"The rule is for {trial.name}, so it would not apply to {url}.")
    try:
        with open_archive(place, read_only=True) as connection:
            stored = rules.load(connection)
            kept = pages.load(connection, stories.stored_id(connection, url_id(url)) or url_id(url))
    except NoArchive:
        stored, kept = [], None
    book = RuleBook([*stored, *filter(None, [trial])])
    if kept:
        return Context(book, kept.seed.timezone, kept.lead.link)
    return Context(book, _seeds_zone(url), None)


def _seeds_zone(url: str) -> tzinfo | None:
    if not (file := Path("seeds.txt")).is_file():
        return None
    try:
        seeds = read_seeds(file, "news", named=False)
    except Fatal as error:
        logging.getLogger(__name__).warning("%s No seed's timezone is used.", error)
        return None
    zones = {seed.timezone for seed in seeds if host_of(seed.url) == host_of(url)}
    return zones.pop() if len(zones) == 1 else None
