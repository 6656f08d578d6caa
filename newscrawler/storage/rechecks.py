"""For each story: what tells its copies and its edits, and when to look at it again."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, exists, select, union

from newscrawler.core.entries import DAY
from newscrawler.core.models import Link, Moment
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.storage.connection import Row, batches, upsert
from newscrawler.storage.links import QueuedLink, queued_from_text, queued_text
from newscrawler.storage.ordering import seed_key, sort_times
from newscrawler.storage.schema import articles, listings, rechecks, seed_health

HOUR = 3600
# After it was stored. Each a little early, so that an hourly or daily run does not just miss it.
CALENDAR = (0.9 * HOUR, DAY - HOUR, 7 * DAY - HOUR)
# The look that stored it, and five more. The last is a reserve, above all to confirm a removal.
MOST_LOOKS = 6


@dataclass
class Watch:
    """What is known of one stored story."""

    article_id: str
    # The link that leads to it, with its row as last seen.
    queued: QueuedLink
    due_at: float | None
    # When this story first stood at the address. None for one that the calendar leaves alone.
    first_at: float | None = None
    # Within its site, for finding copies.
    text_key: str | None = None
    title_key: str | None = None
    # Of the title and text as they were last read, and of the release and rule that read them.
    reading_key: str | None = None
    reader: str | None = None
    etag: str | None = None
    last_modified: str | None = None
    pages: int = 0
    # How many more it links to after its first, with one that proved to be another story.
    later_pages: int = 0
    looks: int = 1
    # Requests for later pages that `looks` leaves out, since they went to settle a change.
    overdrawn: int = 0
    # Its later pages and files have been asked for since the end of its week.
    are_parts_checked: bool = False
    # Its row has changed since the last look.
    has_new_row: bool = False
    # How often the last look was sent back to its own address, as the next may be too.
    bounces: int = 0
    stored_at: float = 0
    looked_at: float = 0
    # When its text was last replaced, if it has been.
    replaced_at: float = 0
    # When a look last had its link with a current token, or needed none.
    linked_at: float = 0
    # Its link was not on the list at the visit before.
    has_appeared: bool = False
    # What the last look found, in words.
    outcome: str | None = None
    # It was believed only because it stayed the same, so it may yet give way to the story.
    is_suspect: bool = False
    # The doubt was that other addresses gave its text, or were sent to it.
    is_shared: bool = False
    # Its text is its feed's, since its page could not be had.
    is_from_feed: bool = False
    # The user has asked for today's text, whatever an earlier release made of the page.
    is_audited: bool = False
    # The address of a later page that could not be had.
    missing_page: str | None = None
    # Since when its address has said that it is not there, and how.
    missing_since: float | None = None
    gone_as: str | None = None
    # The keys of the addresses that it was redirected to then.
    gone_to: Sequence[str] = ()
    # No list showed it between the last two looks that found it gone.
    is_unlisted: bool = False
    # Since when its row has named another story, which the address has yet to answer for.
    awaited_since: float | None = None
    # The ids of a few links that an audit has parted from it, to be followed anew.
    parted_links: Sequence[str] = ()
    # The key of a change that counts only if the next look finds it too.
    unconfirmed: str | None = None
    # The later pages that showed it. The second page is 1.
    unconfirmed_pages: Sequence[int] = ()
    # The `reading_key` from before its last edit.
    earlier_key: str | None = None
    # Another address that has given it.
    other_url: str | None = None
    # When it was revised to an unrelated text, which the site may yet take back.
    strayed_at: float | None = None
    # A page of it lacked its end, and passed for whole on a site that had just begun so.
    is_left_open: bool = False
    # It was read while a style sheet of its site was down, and may hold what that hides.
    awaits_sheet: bool = False
    # The selectors of linked style sheets that hid some of its text, as it was last read.
    hidden_by: Sequence[str] = ()

    @property
    def needs_later_pages(self) -> bool:
        return bool(self.missing_page or self.unconfirmed_pages)

    def link_age(self, at: float) -> float:
        return at - (self.linked_at or self.stored_at)

    def may_be_anothers(self, contested_at: float) -> bool:
        """With no headline in its row, only having had the page for long speaks for its address."""
        return not self.queued.link.title and contested_at < self.stored_at + DAY


_COLUMNS = ("due_at", "text_key", "title_key")
_TIMES = [f.name for f in fields(Watch) if f.name.endswith(("_at", "_since"))]
_REMEMBERED = [f.name for f in fields(Watch) if f.name not in ("article_id", "queued", *_COLUMNS)]


def _row(watch: Watch) -> Row:
    memory = {name: value for name in _REMEMBERED if (value := getattr(watch, name))}
    queued = watch.queued.without_text()
    return {name: getattr(watch, name) for name in _COLUMNS} | {
        "url_id": watch.article_id,
        "seed_id": watch.queued.seed_id,
        "memory": json.dumps(
            memory | {"link": queued_text(queued), "id": queued.url_id}, separators=(",", ":")
        ),
    }


def _watch(row: Row) -> Watch:
    memory = json.loads(row["memory"])
    queued = replace(queued_from_text(row["seed_id"], memory.pop("link")), url_id=memory.pop("id"))
    return Watch(row["url_id"], queued, **{name: row[name] for name in _COLUMNS}, **memory)


def save(connection: Connection, watches: Sequence[Watch]) -> None:
    rows = [_row(watch) for watch in watches]
    upsert(connection, rechecks, rows, ["url_id"], ["seed_id", "memory", *_COLUMNS])


def forget(connection: Connection, article_ids: Sequence[str]) -> None:
    connection.execute(rechecks.delete().where(rechecks.c.url_id.in_(article_ids)))


def due(connection: Connection, seed_id: str, before: float, count: int) -> list[tuple[Watch, Row]]:
    """Each with its article."""
    query = select(rechecks).join(articles, articles.c.url_id == rechecks.c.url_id)
    query = query.where(rechecks.c.seed_id == seed_id, rechecks.c.due_at <= before)
    rows = connection.execute(query.order_by(rechecks.c.due_at).limit(count)).mappings()
    if not (watches := {row["url_id"]: _watch(dict(row)) for row in rows}):
        return []
    stored = connection.execute(select(articles).where(articles.c.url_id.in_(watches))).mappings()
    return [(watches[row["url_id"]], dict(row)) for row in stored]


def shift(connection: Connection, seed_id: str, seconds: float) -> None:
    """Move the times of a seed's stories that have looks to come, after the clock has jumped."""
    pending = rechecks.c.seed_id == seed_id, rechecks.c.due_at.is_not(None)
    now = time.time()
    for batch in batches(connection.scalars(select(rechecks.c.url_id).where(*pending)).all()):
        # A link that was left in the queue may have been stored since the jump.
        watches = [it for it in load(connection, batch).values() if abs(now - it.looked_at) > HOUR]
        for watch in watches:
            for name in _TIMES:
                if at := getattr(watch, name):
                    setattr(watch, name, at + seconds)
            watch.due_at = now if watch.is_audited else watch.due_at
        if watches:
            save(connection, watches)


def left_behind(connection: Connection) -> Sequence[str]:
    """The retired seeds that have looks still to come."""
    has_looks = exists().where(
        rechecks.c.seed_id == seed_health.c.seed_id, rechecks.c.due_at.is_not(None)
    )
    query = select(seed_health.c.seed_id).where(seed_health.c.retired_at.is_not(None), has_looks)
    return connection.scalars(query).all()


def take_over(connection: Connection, seed_id: str, owners: Sequence[str]) -> None:
    """Their looks that are due, at the stories which this seed lists too."""
    is_listed = exists().where(
        listings.c.article_id == articles.c.id, listings.c.seed_id == seed_id
    )
    is_its_own = exists().where(articles.c.url_id == rechecks.c.url_id, is_listed)
    for batch in batches(owners):
        is_left = rechecks.c.seed_id.in_(batch), rechecks.c.due_at <= time.time()
        for ids in batches(
            connection.scalars(select(rechecks.c.url_id).where(*is_left, is_its_own)).all()
        ):
            change = rechecks.update().values(seed_id=seed_id)
            connection.execute(change.where(*is_left, rechecks.c.url_id.in_(ids)))


def load(connection: Connection, article_ids: Sequence[str]) -> dict[str, Watch]:
    """A stored story that has none, as in an upgraded archive, gets one that is not saved yet."""
    found: dict[str, Watch] = {}
    for batch in batches(article_ids):
        rows = connection.execute(select(rechecks).where(rechecks.c.url_id.in_(batch))).mappings()
        found |= {row["url_id"]: _watch(dict(row)) for row in rows}
        if others := [key for key in batch if key not in found]:
            stored = connection.execute(_BEGINNINGS.where(articles.c.url_id.in_(others))).mappings()
            found |= {row["url_id"]: _first_watch(dict(row)) for row in stored}
    return found


# With no HTML, an article is from a user's own spider, and no reading of ours compares with it.
_BEGINNINGS = select(
    *(articles.c[name] for name in ("url", "url_id", "seed_url", "stored_at"))
).where(articles.c.seed_url.is_not(None), articles.c.body_html.is_not(None))


def _first_watch(article: Row) -> Watch:
    link, seed_url = Link(article["url"]), article["seed_url"]
    queued = QueuedLink(Seed(seed_url).id, url_id(link.url), link, seed_url)
    stored_at = datetime.fromisoformat(article["stored_at"]).timestamp()
    return Watch(article["url_id"], queued, None, None, stored_at=stored_at, looked_at=stored_at)


def watch_recent(connection: Connection, url_ids: Sequence[str] | None = None) -> None:
    """Put the last week's stories on the calendar, if they are not: all, or those with these ids.

    They are not in an upgraded archive, nor where the database got them from the file.
    """
    query = _BEGINNINGS.where(articles.c.sort_time + 0 > time.time() - 7 * DAY)
    if url_ids is None:
        query = query.where(articles.c.sort_time > time.time() - 7 * DAY)
    else:
        query = query.where(articles.c.url_id.in_(url_ids))
    for batch in batches(connection.execute(query).mappings().all()):
        watches = [_first_watch(dict(row)) for row in batch]
        for watch in watches:
            watch.first_at, watch.due_at = watch.stored_at, watch.stored_at + CALENDAR[0]
        upsert(connection, rechecks, [_row(watch) for watch in watches], ["url_id"])


# Built once, since it runs for every story.
_COPIES = union(
    *(
        select(query.limit(3).subquery())
        for query in (
            select(rechecks.c.url_id).where(rechecks.c.text_key == bindparam("text_key")),
            select(rechecks.c.url_id).where(rechecks.c.title_key == bindparam("title_key")),
            # A rebuilt or upgraded archive has no keys until a look has read the story.
            select(articles.c.url_id).where(
                articles.c.seed_key == bindparam("seed_key"),
                articles.c.sort_time.between(bindparam("start"), bindparam("end")),
                articles.c.title == bindparam("title"),
                ~exists().where(
                    rechecks.c.url_id == articles.c.url_id, rechecks.c.text_key.is_not(None)
                ),
            ),
        )
    )
)


class Marks(NamedTuple):
    """What a story's copies are found by."""

    text_key: str
    title_key: str | None = None
    seed_url: str = ""
    title: str | None = None
    published: Moment | None = None


def possible_copies(connection: Connection, marks: Marks) -> list[str]:
    """The ids of a few stories that have this text, or this title and day."""
    start, end = sort_times(marks.published) if marks.published else (None, None)
    values = marks._asdict() | {"seed_key": seed_key(marks.seed_url), "start": start, "end": end}
    return list(connection.scalars(_COPIES, values))


def has_a_twin(connection: Connection, watch: Watch) -> bool:
    """Whether another story is stored with its text, title and day."""
    same = rechecks.c.text_key == watch.text_key, rechecks.c.title_key == watch.title_key
    query = select(rechecks.c.url_id).where(*same, rechecks.c.url_id != watch.article_id)
    return bool(watch.text_key and connection.scalar(query.limit(1)))
