"""A stored story that its site has given another address."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

from sqlalchemy import Connection, Label, case, func, literal, select

from newscrawler.core.edits import overlap, share_from
from newscrawler.core.entries import DAY, epoch
from newscrawler.core.identity import (
    are_kin,
    are_siblings,
    as_article,
    canonical_of,
    comparable,
    have_one_name,
    is_same_story,
    names_another,
)
from newscrawler.core.models import Article
from newscrawler.core.plain_text import width
from newscrawler.core.sites import site_key
from newscrawler.core.text import iso_text, writable
from newscrawler.core.traits import SHORT, titles_agree
from newscrawler.core.urls import clean_url, host_of, split_row_url, url_id
from newscrawler.frontier import looks
from newscrawler.storage import changes, rechecks, records, stories, versions
from newscrawler.storage.connection import Row
from newscrawler.storage.links import QueuedLink
from newscrawler.storage.ordering import seed_key
from newscrawler.storage.rechecks import CALENDAR, MOST_LOOKS, Watch
from newscrawler.storage.schema import articles

# So many of a seed's stories, from a day after a new one's time backwards, may have moved to it.
_NEAR = 50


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


def note_other_link(connection: Connection, article_id: str, queued: QueuedLink) -> bool:
    """The link has given a stored story, which is not gone while it can be had there.

    True if the story's looks go to this link from now on.
    """
    if not (watch := rechecks.load(connection, [article_id]).get(article_id)):
        return False
    if watch.queued.url_id == queued.url_id:
        return True
    removed_at = select(articles.c.removed_at).where(articles.c.url_id == article_id)
    if watch.missing_since and not connection.scalar(removed_at):
        # The link's own request is as good as the look that would have confirmed its removal.
        watch.queued, watch.missing_since, watch.is_unlisted = queued, None, False
        looks.plan(watch)
    elif watch.missing_since:
        watch.queued, watch.due_at = queued, time.time()
        watch.is_unlisted = watch.looks >= MOST_LOOKS
    elif _differ_in_site_alone(queued.link.url, watch.queued.link.url):
        # The host that its list has left may not answer for long.
        watch.queued, watch.other_url = queued, watch.queued.link.url
    else:
        watch.other_url = queued.link.url
    rechecks.save(connection, [watch])
    return watch.queued is queued


def with_version(connection: Connection, article_id: str, article: Article) -> Row | None:
    """The stored story, if this is one of its versions or an edit of one."""
    read = comparable(article)
    for version in versions.load(connection, article_id):
        is_alike = all(version[name] == read[name] for name in ("title", "published_at"))
        if overlap(version["body"], read["body"]) >= (0.5 if is_alike else 1):
            return stories.find(connection, article_id)
    return None


def look_at_first_address(connection: Connection, article_id: str) -> None:
    """Of a story that a new link gives too. It may have moved there, or been that link's."""
    watch, now = rechecks.load(connection, [article_id]).get(article_id), time.time()
    if watch and not watch.may_be_anothers(now):
        look_now(connection, article_id)
    elif watch and not watch.due_at and watch.looks == 1:
        watch.due_at = now + CALENDAR[0]
        rechecks.save(connection, [watch])


def is_back_home(seed_url: str, stored: Row, url: str) -> bool:
    """Whether the seed's own site has a story at `url` that was stored from another host."""
    return site_key(url) == site_key(seed_url) and _differ_in_site_alone(url, stored["url"])


def readdress(connection: Connection, folder: Path, stored: Row, url: str) -> str:
    """Returns the id that the story has from now on."""
    fields = {"url": clean_url(url), "url_id": url_id(url)}
    changes.make(
        connection, folder, changes.change("move", stored["url"], stored["url_id"], fields)
    )
    return fields["url_id"]


def take_shortcut(watch: Watch, stored: Row, redirects: Sequence[int | str], url: str) -> None:
    """Later looks go straight to where this one has found the story, if that is surely its own."""
    link, is_for_good = watch.queued.link, set(redirects) <= {301, 308}
    is_its_address = url_id(url) == watch.article_id != url_id(link.url)
    is_for_good |= _is_respelt(link.url, url)
    if not (redirects and (is_for_good or is_its_address)) or watch.is_suspect or watch.unconfirmed:
        return
    is_named = bool(link.title) and not names_another(link, stored)
    is_own = is_for_good and (watch.queued.url_id == watch.article_id or are_kin(link.url, url))
    # With no row to go by, a link that has led to one full story for a day is that story's.
    has_lasted = watch.looked_at - watch.stored_at >= looks.A_DAY_APART
    is_settled = has_lasted and is_its_address and width(stored["body"]) >= 2.5 * SHORT
    is_sure = is_named or is_own or (is_settled and not are_siblings(link.url, url))
    if is_sure and (is_for_good or not _differ_in_site_alone(link.url, url)):
        watch.queued = replace(watch.queued, link=replace(link, url=url))
        watch.bounces = 0
        if not _is_respelt(link.url, url):  # which would only lead here again
            watch.other_url = watch.other_url or link.url


def _is_respelt(url: str, other: str) -> bool:
    """With another scheme, or with a `www.` or a last slash more or less."""
    spellings = {
        (host_of(it.geturl()), it.port, it.path.rstrip("/"), it.query)
        for it in map(urlsplit, (url, other))
    }
    return url != other and len(spellings) == 1


def _differ_in_site_alone(url: str, other: str) -> bool:
    return site_key(url) != site_key(other) and urlsplit(url).path == urlsplit(other).path


def new_address(url: str, redirects: Sequence[int | str], article: Article) -> str | None:
    """Where the page that `url` has led to says that it is from now on."""
    if split_row_url(url)[1]:
        return url  # see `retitled_row`
    if redirects:
        is_for_good = set(redirects) <= {301, 308}
        return clean_url(article.url) if is_for_good else None
    # Where a number names the story, any slug beside it may work.
    canonical = canonical_of(article) or url
    return canonical if url_id(canonical) != url_id(url) and have_one_name(url, canonical) else None


def retitled_row(connection: Connection, seed_url: str, stored: Row) -> str | None:
    """The address of a later story with this one's time and text. A row's has its headline."""
    own = articles.c.seed_key == seed_key(seed_url), articles.c.id > stored["id"]
    query = select(*articles.c["url", "title", "published_at", "body"]).where(*own)
    query = query.where(articles.c.published_at == stored["published_at"])
    later = connection.execute(query.order_by(articles.c.id.desc()).limit(_NEAR)).mappings().all()
    rows = (it for it in later if split_row_url(it["url"])[1])
    return next((it["url"] for it in rows if is_same_story(dict(it), as_article(stored))), None)


def may_have_moved(stored: Row, later: Row, url: str) -> bool:
    """Whether a later story, which is at `url`, has a stored one's time or name."""
    is_same_time = stored["published_at"] and stored["published_at"] == later["published_at"]
    return bool(is_same_time) or have_one_name(stored["url"], url)


def look_at_forerunner(connection: Connection, seed_url: str, article: Article) -> None:
    """At a stored story that this new one may be an edit of, before both have spent their looks."""
    if not (at := article.published_at):
        return
    own = articles.c.seed_key == seed_key(seed_url), articles.c.sort_time <= epoch(at) + DAY
    query = select(*articles.c["url", "url_id", "title", "published_at"], _has_text_of(article))
    query = query.where(*own).order_by(articles.c.sort_time.desc()).limit(_NEAR)
    near = connection.execute(query).all()
    of_its_time = [it for it in near if it.published_at == iso_text(at)]
    # Many stories have one day, and those that are put up together one minute.
    if len(of_its_time) > 1 or not isinstance(at, datetime) or not (at.hour or at.minute):
        title = article.title or ""
        of_its_time = [it for it in of_its_time if titles_agree(it.title or "", title)]
    named = [it for it in near if have_one_name(it.url, article.url)]
    quoted = [it for it in near if it.has_text]
    # What several have in their addresses is a day or a section, and in their texts a form.
    for other in {*of_its_time, *(some[0] for some in (named, quoted) if len(some) == 1)}:
        look_now(connection, other.url_id)


def _has_text_of(article: Article) -> Label[bool]:
    """Whether a stored story has two of its three longest paragraphs, by their beginnings."""
    longest = sorted(writable(article.body).split("\n"), key=len)[-3:]
    found = (case((func.instr(articles.c.body, it[:80]) > 0, 1), else_=0) for it in longest)
    return (sum(found, literal(0)) >= 2).label("has_text")


def look_now(connection: Connection, article_id: str) -> None:
    """Unless it has just been seen, or needs the looks that it has left."""
    watch, now = rechecks.load(connection, [article_id]).get(article_id), time.time()
    if watch and watch.looks < MOST_LOOKS - 2 and watch.looked_at < now - CALENDAR[0]:
        watch.due_at = now
        rechecks.save(connection, [watch])


def second_record(connection: Connection, stored: Row, url: str) -> Row | None:
    """What was stored later under the story's new address."""
    other = stories.find(connection, url_id(url))
    if not other or not (may_have_moved(stored, other, url) or _is_mostly(stored, other)):
        return None
    return other if versions.load(connection, other["url_id"])[-1]["id"] > stored["id"] else None


def _is_mostly(stored: Row, other: Row) -> bool:
    return width(stored["body"]) >= 2.5 * SHORT and overlap(stored["body"], other["body"]) >= 0.7


def take_in(connection: Connection, folder: Path, article_id: str, second: Row) -> int:
    """Make the two one, unless a version would be lost by it. Returns the looks that adds."""
    ours, theirs = (
        {(version["title"], version["body"]) for version in versions.load(connection, key)}
        for key in (article_id, second["url_id"])
    )
    if not theirs <= ours:
        return 0
    watch = rechecks.load(connection, [second["url_id"]]).get(second["url_id"])
    merge(connection, folder, second, article_id)
    return watch.looks - 1 if watch else 0


def take_in_pages(
    connection: Connection, folder: Path, article_id: str, later: Sequence[Article]
) -> None:
    """A sitemap may list a story's later pages, which have then been stored as stories."""
    text = "\n".join(page.body for page in later)
    for key in {url_id(page.url) for page in later} - {article_id}:
        other = stories.find(connection, key)
        is_a_page = other and other["url_id"] == key and share_from(other["body"], text) >= 0.9
        if other and is_a_page and len(versions.load(connection, key)) == 1:
            merge(connection, folder, other, article_id)


def merge(connection: Connection, folder: Path, copy: Row, article_id: str) -> None:
    """The copy's record goes, and its address leads to the article."""
    changes.make(connection, folder, changes.change("deletion", copy["url"], copy["url_id"], {}))
    records.add_aliases(connection, [{"url_id": copy["url_id"], "article_url_id": article_id}])
