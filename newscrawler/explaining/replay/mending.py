"""Put one story's new reading into the archive."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, select

from newscrawler.core.dates import day_of
from newscrawler.core.identity import canonical_of, is_same_story, is_spelling_of
from newscrawler.core.models import Article, Link
from newscrawler.core.recurring import without_recurring
from newscrawler.core.seeds import Seed
from newscrawler.core.sites import site_key
from newscrawler.core.urls import clean_url, url_id
from newscrawler.explaining.replay.changes import changes_to
from newscrawler.rules import Rule
from newscrawler.storage import changes as change_log
from newscrawler.storage import debts, links, pages, records, sites, stories
from newscrawler.storage.connection import Row
from newscrawler.storage.pages import KeptStory
from newscrawler.storage.schema import articles


class Verdict(Enum):
    CHANGED = "changed"
    SAME = "unchanged"
    RECOVERED = "recovered from pages that had been refused"
    REQUEUED = "refused before and left to the next crawl, which has to fetch their later pages"
    UNREADABLE = "left as they are, since their pages are now refused"
    STILL_REFUSED = "pages still refused"
    NOT_NEEDED = "refused pages that are no longer needed"


# The story and how many of the kept pages it has, or why there is no story.
Reading = tuple[Article, int] | str
# The item loader that a crawl uses: from an article, its URL and its seed to its record.
Load = Callable[[Article, str, Seed], Mapping[str, Any]]


@dataclass
class Outcome:
    url: str
    verdict: Verdict
    # For each field: what it was, and what it is now.
    differences: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    note: str | None = None
    # The keys of the site's rule that found nothing.
    missed: Sequence[str] = ()


def mend(
    connection: Connection,
    kept: KeptStory,
    read: Reading,
    rule: Rule | None,
    load: Load,
    folder: Path | None,
) -> Outcome:
    """The caller commits or rolls back. Changes are logged in `folder`, if there is one."""
    query = select(articles).where(articles.c.url_id == kept.owner_id)
    stored = connection.execute(query).mappings().first()
    if isinstance(read, str):
        verdict = Verdict.UNREADABLE if stored else Verdict.STILL_REFUSED
        return Outcome(kept.pages[0].url, verdict, note=read)
    article, pages_used = read
    memory = sites.load(connection, site_key(kept.queued.link.url))
    article = without_recurring(
        article, sites.recurring_in(list(memory.samples.values()), kept.seed.id)
    )
    if not stored:
        return _add(connection, kept, article, load, folder)
    outcome = _update(connection, kept, dict(stored), article, rule, load, folder)
    if "body" in outcome.differences and pages_used < len(kept.pages):
        _give_back(connection, kept, pages_used)
    return outcome


def _give_back(connection: Connection, kept: KeptStory, pages_used: int) -> None:
    """Pages that were wrongly joined to the story may be stories themselves."""
    urls = {url_id(page.url): clean_url(page.url) for page in kept.pages[pages_used:]}
    records.remove_aliases(connection, list(urls))
    listed = links.sightings(connection, kept.seed.id, list(urls))
    queued_links = [
        replace(kept.queued, url_id=key, link=Link(urls[key]), fresh=True) for key in listed
    ]
    links.enqueue(connection, queued_links, settled=True)
    pages.forget_later(connection, kept.owner_id, pages_used)


def _update(
    connection: Connection,
    kept: KeptStory,
    stored: Row,
    read: Article,
    rule: Rule | None,
    load: Load,
    folder: Path | None,
) -> Outcome:
    item = load(read, stored["url"], kept.seed)
    is_ruled = bool(rule and rule.article.front_image)
    changes = changes_to(stored, item, read.missed, picture_is_ruled=is_ruled)
    differences = {name: (stored[name], value) for name, value in changes.items()}
    note = "it goes on to a page that was never fetched" if read.next_page else None
    # The URL and the saved picture change together, once a crawl has the new one.
    if "front_image_url" in changes:
        if not _owe_picture(connection, kept, stored, item["image_urls"][:1]):
            del differences["front_image_url"]
        if stored["front_image_path"]:
            del changes["front_image_url"]
    if "attachments" in changes:
        _owe_files(connection, kept, stored | changes)
    if changes.keys() - {"front_image_url"}:
        changes["crawler_version"] = item["crawler_version"]
    if changes:
        entry = change_log.change("correction", stored["url"], stored["url_id"], changes)
        change_log.make(connection, folder, entry)
    verdict = Verdict.CHANGED if differences else Verdict.SAME
    return Outcome(stored["url"], verdict, differences, note, read.missed)


def _add(
    connection: Connection, kept: KeptStory, read: Article, load: Load, folder: Path | None
) -> Outcome:
    queued, url = kept.queued, clean_url(read.url)
    too_old = queued.since and read.published_at and day_of(read.published_at) < queued.since
    if too_old or records.stored_among(connection, [queued.url_id, url_id(url)]):
        pages.forget(connection, kept.owner_id)
        return Outcome(url, Verdict.NOT_NEEDED)
    if read.next_page:
        links.enqueue(connection, [replace(queued, fresh=True)], settled=True)
        return Outcome(url, Verdict.REQUEUED)
    holder = None
    if canonical := canonical_of(read):
        holder = stories.stored_id(connection, url_id(canonical))
        if holder and not is_same_story(stories.find(connection, holder), read):
            holder = None
        elif holder or is_spelling_of(url, canonical):  # any other would take a request to check
            url = canonical
    article_id = holder or url_id(url)
    addresses = {queued.url_id, url_id(read.url)} - {article_id}
    records.add_aliases(
        connection, [{"url_id": a, "article_url_id": article_id} for a in addresses]
    )
    records.clear_failures(connection, [queued.url_id])
    links.close(connection, [(queued, links.State.DONE)])
    if holder:
        pages.forget(connection, kept.owner_id)
        return Outcome(url, Verdict.NOT_NEEDED)
    item = load(read, url, kept.seed)
    record = records.as_record(articles, item)
    change_log.make(connection, folder, change_log.change("arrival", url, article_id, record))
    pages.hand_over(connection, kept.owner_id, article_id)
    _owe_picture(connection, kept, dict(item), item["image_urls"])
    _owe_files(connection, kept, dict(item))
    shown = ("title", "published_at", "body")
    return Outcome(url, Verdict.RECOVERED, {name: (None, item[name]) for name in shown})


def _owe_picture(connection: Connection, kept: KeptStory, article: Row, urls: list[str]) -> bool:
    return _owe(connection, debts.FRONT_IMAGES, kept, article, urls)


def _owe_files(connection: Connection, kept: KeptStory, article: Row) -> None:
    unsaved = [file["url"] for file in article["attachments"] if not file["path"]]
    _owe(connection, debts.FILES, kept, article, unsaved)


def _owe(
    connection: Connection, queue: str, kept: KeptStory, article: Row, urls: list[str]
) -> bool:
    """Leave them to the next crawl. False if that has been done already."""
    whose = queue, kept.seed.id, article["url_id"]
    if not urls or debts.owed_urls(connection, *whose) == urls:
        return False
    debts.owe(connection, [debts.Owed(*whose, article["url"], urls, 0, time.time())])
    return True
