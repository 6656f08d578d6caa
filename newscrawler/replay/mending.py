"""Put one story's new reading into the archive."""

import time
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from sqlalchemy import Connection, select

from newscrawler.dates import day_of
from newscrawler.identity import canonical_of, is_same_story
from newscrawler.loaders import load_article
from newscrawler.models import Article
from newscrawler.replay.changes import changes_to
from newscrawler.rules import Rule
from newscrawler.storage import images, links, pages, records, stories
from newscrawler.storage.connection import Row
from newscrawler.storage.pages import KeptStory
from newscrawler.storage.schema import articles
from newscrawler.urls import clean_url, url_id


class Verdict(Enum):
    CHANGED = "changed"
    SAME = "unchanged"
    RECOVERED = "recovered from pages that had been refused"
    REQUEUED = "refused before and left to the next crawl, which has to fetch their later pages"
    UNREADABLE = "left as they are, since their pages are now refused"
    STILL_REFUSED = "pages still refused"
    NOT_NEEDED = "refused pages that are no longer needed"


@dataclass
class Outcome:
    url: str
    verdict: Verdict
    # For each field: what it was, and what it is now.
    differences: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    note: str | None = None


def mend(
    connection: Connection, kept: KeptStory, read: Article | str, rule: Rule | None
) -> Outcome:
    """`read` is the new reading, or why there is none. The caller commits or rolls back."""
    query = select(articles).where(articles.c.url_id == kept.owner_id)
    stored = connection.execute(query).mappings().first()
    if isinstance(read, str):
        verdict = Verdict.UNREADABLE if stored else Verdict.STILL_REFUSED
        return Outcome(kept.pages[0].url, verdict, note=read)
    return (
        _update(connection, kept, dict(stored), read, rule)
        if stored
        else _add(connection, kept, read)
    )


def _update(
    connection: Connection, kept: KeptStory, stored: Row, read: Article, rule: Rule | None
) -> Outcome:
    item = load_article(read, stored["url"], kept.seed)
    changes = changes_to(stored, item, picture_is_ruled=bool(rule and rule.article.front_image))
    differences = {name: (stored[name], value) for name, value in changes.items()}
    note = "it goes on to a page that was never fetched" if read.next_page else None
    # The URL and the saved picture change together, once a crawl has the new one.
    if "front_image_url" in changes:
        if not _owe_picture(connection, kept, stored, item["image_urls"][:1]):
            del differences["front_image_url"]
        if stored["front_image_path"]:
            del changes["front_image_url"]
    if changes:
        records.update_article(connection, stored["id"], changes)
    verdict = Verdict.CHANGED if differences else Verdict.SAME
    return Outcome(stored["url"], verdict, differences, note)


def _add(connection: Connection, kept: KeptStory, read: Article) -> Outcome:
    lead, url = kept.lead, clean_url(read.url)
    too_old = lead.since and read.published_at and day_of(read.published_at) < lead.since
    if too_old or records.stored_among(connection, [lead.url_id, url_id(url)]):
        pages.forget(connection, kept.owner_id)
        return Outcome(url, Verdict.NOT_NEEDED)
    if read.next_page:
        links.enqueue(connection, [replace(lead, fresh=True)], settled=True)
        return Outcome(url, Verdict.REQUEUED)
    holder = None
    if canonical := canonical_of(read):
        holder = stories.stored_id(connection, url_id(canonical))
        if holder and not is_same_story(stories.find(connection, holder), read):
            holder = None
        else:
            url = canonical
    article_id = holder or url_id(url)
    addresses = {lead.url_id, url_id(read.url)} - {article_id}
    records.add_aliases(
        connection, [{"url_id": a, "article_url_id": article_id} for a in addresses]
    )
    records.clear_failures(connection, [lead.url_id])
    links.close(connection, [(lead, links.State.DONE)])
    if holder:
        pages.forget(connection, kept.owner_id)
        return Outcome(url, Verdict.NOT_NEEDED)
    item = load_article(read, url, kept.seed)
    records.adder(articles)(connection, [dict(item)])
    pages.hand_over(connection, kept.owner_id, article_id)
    _owe_picture(connection, kept, dict(item), item["image_urls"])
    shown = ("title", "published_at", "body")
    return Outcome(url, Verdict.RECOVERED, {name: (None, item[name]) for name in shown})


def _owe_picture(connection: Connection, kept: KeptStory, article: Row, urls: list[str]) -> bool:
    """Leave it to the next crawl. False if that has been done already."""
    if not urls or images.owed_urls(connection, kept.seed.id, article["url_id"]) == urls:
        return False
    owed = images.Owed(kept.seed.id, article["url_id"], article["url"], urls, 0, time.time())
    images.owe(connection, [owed])
    return True
