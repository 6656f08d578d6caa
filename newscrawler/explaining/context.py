"""What a crawl would know of a page besides its bytes."""

from dataclasses import dataclass
from datetime import tzinfo

from newscrawler.core.models import DateHabits, KnownSheets, Link
from newscrawler.core.render_modes import RenderMode
from newscrawler.core.seeds import Seed, local_news_seeds
from newscrawler.core.sites import site_key
from newscrawler.core.urls import host_of, url_id
from newscrawler.errors import Fatal, NoArchive
from newscrawler.rules import Rule, RuleBook
from newscrawler.storage import pages, rules, sites, stories
from newscrawler.storage.connection import MySQL, SQLite
from newscrawler.storage.reading import open_archive


@dataclass(frozen=True)
class Context:
    url: str
    book: RuleBook
    zone: tzinfo | None
    # What the list showed of the story, if a crawl has been there.
    hint: Link | None
    habits: DateHabits | None
    sheets: KnownSheets
    render: RenderMode | None = None


def context_of(url: str, place: SQLite | MySQL, trial: Rule | None) -> Context:
    """`trial` counts as if it had been added."""
    # By the host alone, since the URL may redirect into the rule's path.
    if trial and not RuleBook([trial._replace(path="/")]).match(url):
        raise Fatal(f"The rule is for {trial.name}, so it would not apply to {url}.")
    try:
        with open_archive(place, read_only=True) as connection:
            stored = rules.load(connection)
            kept = pages.load(connection, stories.stored_id(connection, url_id(url)) or url_id(url))
            memory = sites.load(connection, site_key(url))
    except NoArchive:
        stored, kept, memory = [], None, sites.SiteMemory()
    known = memory.date_habits_of(kept.seed.id if kept else ""), memory.sheet_rules
    book = RuleBook([*stored, *filter(None, [trial])])
    seeds = local_news_seeds()
    if kept:
        seed = seeds.get(kept.seed.id, kept.seed)
        return Context(url, book, seed.timezone, kept.queued.link, *known, seed.render)
    zones = {seed.timezone for seed in seeds.values() if host_of(seed.url) == host_of(url)}
    render = seeds.get(Seed(url).id, Seed(url)).render
    return Context(url, book, zones.pop() if len(zones) == 1 else None, None, *known, render)
