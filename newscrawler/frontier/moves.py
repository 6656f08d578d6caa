"""A stored story that its site has given another address."""

import time
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import Connection

from newscrawler.core.identity import canonical_of, have_one_name
from newscrawler.core.models import Article
from newscrawler.core.sites import site_key
from newscrawler.core.urls import clean_url, url_id
from newscrawler.storage import changes, rechecks, records, stories, versions
from newscrawler.storage.connection import Row
from newscrawler.storage.links import QueuedLink
from newscrawler.storage.rechecks import CALENDAR, MOST_LOOKS


def has_left_its_host(seed_url: str, queued: QueuedLink, url: str) -> bool:
    """Whether the seed's list came from another site, which has the story at `url` too."""
    return site_key(seed_url) != site_key(queued.referrer) == site_key(url)


def addresses_elsewhere(url: str, sites: Sequence[str]) -> list[str]:
    """What the story's address would be on the hosts of these URLs."""
    parts = urlsplit(clean_url(url))
    return [
        parts._replace(scheme=other.scheme, netloc=other.netloc).geturl()
        for other in map(urlsplit, sites)
    ]


def note_other_link(connection: Connection, article_id: str, queued: QueuedLink) -> None:
    """The link has given a stored story, which is not gone while it can be had there."""
    if not (watch := rechecks.load(connection, [article_id]).get(article_id)):
        return
    if watch.missing_since:
        watch.queued, watch.due_at = queued, time.time()
        watch.is_unlisted = watch.looks >= MOST_LOOKS
    elif _differ_in_site_alone(queued.link.url, watch.queued.link.url):
        # The host that its list has left may not answer for long.
        watch.queued, watch.other_url = queued, watch.queued.link.url
    else:
        watch.other_url = queued.link.url
    rechecks.save(connection, [watch])


def _differ_in_site_alone(url: str, other: str) -> bool:
    return site_key(url) != site_key(other) and urlsplit(url).path == urlsplit(other).path


def new_address(url: str, redirects: Sequence[int | str], article: Article) -> str | None:
    """Where the page that `url` has led to says that it is from now on."""
    if redirects:
        is_for_good = set(redirects) <= {301, 308}
        return clean_url(article.url) if is_for_good else None
    # Where a number names the story, any slug beside it may work.
    canonical = canonical_of(article) or url
    return canonical if url_id(canonical) != url_id(url) and have_one_name(url, canonical) else None


def may_have_moved(stored: Row, later: Row, url: str) -> bool:
    """Whether a later story, which is at `url`, has a stored one's time or name."""
    is_same_time = stored["published_at"] and stored["published_at"] == later["published_at"]
    return bool(is_same_time) or have_one_name(stored["url"], url)


def look_now(connection: Connection, article_id: str) -> None:
    """Unless it has just been seen, or needs the looks that it has left."""
    watch, now = rechecks.load(connection, [article_id]).get(article_id), time.time()
    if watch and watch.looks < MOST_LOOKS - 1 and watch.looked_at < now - CALENDAR[0]:
        watch.due_at = now
        rechecks.save(connection, [watch])


def second_record(connection: Connection, stored: Row, url: str) -> Row | None:
    """What was stored later under the story's new address."""
    other = stories.find(connection, url_id(url))
    if not other or not may_have_moved(stored, other, url):
        return None
    return other if versions.load(connection, other["url_id"])[-1]["id"] > stored["id"] else None


def take_in(connection: Connection, folder: Path, article_id: str, second: Row) -> None:
    """Make the two one, unless a version would be lost by it."""
    ours, theirs = (
        {(version["title"], version["body"]) for version in versions.load(connection, key)}
        for key in (article_id, second["url_id"])
    )
    if theirs <= ours:
        merge(connection, folder, second, article_id)


def merge(connection: Connection, folder: Path, copy: Row, article_id: str) -> None:
    """The copy's record goes, and its address leads to the article."""
    changes.make(connection, folder, changes.change("deletion", copy["url"], copy["url_id"], {}))
    records.add_aliases(connection, [{"url_id": copy["url_id"], "article_url_id": article_id}])
