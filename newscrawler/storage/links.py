"""The links that each seed has shown, and the queue of those still to fetch."""

import json
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import IntEnum

from sqlalchemy import Connection, bindparam, func, select

from newscrawler.core.entries import DAILY, DAY, Entry
from newscrawler.core.models import Link, moment_from_iso
from newscrawler.core.parameters import parameters_of
from newscrawler.core.urls import url_id
from newscrawler.errors import MISSING
from newscrawler.storage import listings, news
from newscrawler.storage.connection import Row, batches, upsert
from newscrawler.storage.records import add_aliases, remove_aliases, rename_failures, stored_among
from newscrawler.storage.schema import aliases, articles, failures, links

# For how long a link that failed is tried again while a list still shows it.
LISTED_RETRY_SECONDS = 15 * DAY
# Only a clock that was ahead puts a retry so far off.
_PAST_ANY_PAUSE = 8 * DAY


class State(IntEnum):
    """The first two are the queue, in its order."""

    FRESH = 0
    BACKFILL = 1
    RETRY = 2
    # Older than the user has asked for so far. A backfill can still take it.
    SKIPPED = 3
    DONE = 4
    # Tried as often as is polite. A backfill can still take it.
    FAILED = 5
    # By a pipeline or a middleware of the user's. A backfill offers it to them again.
    DROPPED = 6
    # Counted as another link's story, only because it has kept giving that. It is followed again.
    MERGED = 7


HAVE_A_STORY = (State.DONE, State.MERGED)


@dataclass(frozen=True, slots=True)
class QueuedLink:
    """A link in the queue."""

    seed_id: str
    url_id: str
    link: Link
    referrer: str
    since: date | None = None
    fresh: bool = False
    attempts: int = 0
    until: date | None = None
    # A backfill met it on the way down to the links that were known.
    is_news: bool = False
    # It is taken for a story of the last week, unless its page has a date.
    is_recent: bool = False
    # The article that it has been counted as, and since when.
    merged_into: str | None = None
    merged_at: float | None = None

    def without_text(self) -> "QueuedLink":
        """For keeping once its story is stored."""
        return replace(self, link=replace(self.link, html=None)) if self.link.html else self


@dataclass(frozen=True, slots=True)
class Sighting:
    """What the table already holds about a link."""

    state: State
    # The list has been read without a gap from this link down, so a visit may stop at it.
    settled: bool
    # The site has said that there is no such page.
    gone: bool
    first_failed_at: float | None = None

    @property
    def has_failed(self) -> bool:
        return self.state in (State.RETRY, State.FAILED)

    @property
    def is_owed_a_retry(self) -> bool:
        """Given up, but so lately that it gets another try for being listed still."""
        age = time.time() - (self.first_failed_at or time.time())
        return self.state == State.FAILED and age < LISTED_RETRY_SECONDS

    @property
    def is_open_to_backfill(self) -> bool:
        return self.state in (State.SKIPPED, State.DROPPED) or (self.has_failed and not self.gone)


def sightings(connection: Connection, seed_id: str, url_ids: Sequence[str]) -> dict[str, Sighting]:
    query = (
        select(links.c.url_id, links.c.state, links.c.settled, failures.c.status)
        .add_columns(links.c.first_failed_at)
        .outerjoin(failures, failures.c.url_id == links.c.url_id)
        .where(links.c.seed_id == seed_id)
    )
    return {
        url_id: Sighting(State(state), settled, status in MISSING, first_failed_at)
        for batch in batches(url_ids)
        for url_id, state, settled, status, first_failed_at in connection.execute(
            query.where(links.c.url_id.in_(batch))
        )
    }


def enqueue(connection: Connection, queued_links: Sequence[QueuedLink], settled: bool) -> None:
    """Queue links that are new to their seed, or that a backfill takes up again."""
    for batch in batches(queued_links):
        rows = [
            {
                "seed_id": queued.seed_id,
                "url_id": queued.url_id,
                "state": int(State.FRESH if queued.fresh else State.BACKFILL),
                "settled": settled,
                "appeared_at": time.time() if queued.fresh or queued.is_news else None,
                "lead": queued_text(queued),
                "address": _address(queued.link),
            }
            for queued in batch
        ]
        upsert(connection, links, rows, ["seed_id", "url_id"], ["state", "lead"])


def _address(link: Link) -> str | None:
    return link.url if parameters_of(link.url) else None


def rename(connection: Connection, seed_id: str, id_of: Callable[[str], str]) -> dict[str, str]:
    """Give a seed's links the ids that `id_of` gives their URLs. Returns these, by the old ones."""
    own = links.c.seed_id == seed_id
    stored_as = func.coalesce(articles.c.url_id, aliases.c.article_url_id)
    query = (
        select(links.c.url_id, links.c.address, stored_as)
        .outerjoin(articles, articles.c.url_id == links.c.url_id)
        .outerjoin(aliases, aliases.c.url_id == links.c.url_id)
        .where(own, links.c.address.is_not(None))
        .order_by(links.c.id)
    )
    rows = [(old, id_of(url), story) for old, url, story in connection.execute(query)]
    taken = set(sightings(connection, seed_id, [new for _, new, _ in rows]))
    changes = {new: old for old, new, _ in reversed(rows) if new not in taken}
    if changes:
        values = [{"seed": seed_id, "link": old, "url_id": new} for new, old in changes.items()]
        connection.execute(_ONE_LINK, values)
        rename_failures(connection, {old: new for new, old in changes.items() if old != new})
    stored = stored_among(connection, list(changes)) if changes else set()
    found = [(new, story) for _, new, story in rows if story and new in changes]
    for batch in batches([pair for pair in found if pair[0] not in stored]):
        add_aliases(connection, [{"url_id": new, "article_url_id": story} for new, story in batch])
    return {old: new for old, new, _ in rows}


def retry_listed(connection: Connection, queued_links: Sequence[QueuedLink]) -> None:
    """Take up links that had been given up: each is due a day after its last try."""
    now = time.time()
    statement = _ONE_LINK.where(links.c.state == int(State.FAILED)).values(
        state=int(State.RETRY),
        due_at=func.coalesce(links.c.due_at, now),
        first_failed_at=func.coalesce(links.c.first_failed_at, now),
    )
    rows = [{"seed": q.seed_id, "link": q.url_id, "lead": queued_text(q)} for q in queued_links]
    connection.execute(statement, rows)


def skip(
    connection: Connection, seed_id: str, url_ids: Sequence[str], shown: Sequence[Entry] = ()
) -> None:
    """Remember links as too old, so that a later visit does not take them for new."""
    skipped = {"seed_id": seed_id, "state": int(State.SKIPPED), "settled": True}
    addresses = {entry.url_id: _address(entry.link) for entry in shown}
    for batch in batches(url_ids):
        rows = [skipped | {"url_id": each, "address": addresses.get(each)} for each in batch]
        upsert(connection, links, rows, ["seed_id", "url_id"])


def settle(connection: Connection, seed_id: str, url_ids: Sequence[str]) -> None:
    statement = links.update().where(links.c.seed_id == seed_id).values(settled=True)
    for batch in batches(url_ids):
        connection.execute(statement.where(links.c.url_id.in_(batch)))


def requeue_due(connection: Connection, seed_id: str) -> int:
    """Queue the failed and the merged links whose pause is over, and count them."""
    now = time.time()
    is_misdated = (links.c.state == int(State.RETRY)) & (links.c.due_at > now + _PAST_ANY_PAUSE)
    due = links.c.seed_id == seed_id, (links.c.due_at <= now) | is_misdated
    merged = select(links.c.url_id).where(*due, links.c.state == int(State.MERGED))
    for batch in batches(connection.scalars(merged).all()):
        remove_aliases(connection, batch)
    paused = links.update().where(*due, links.c.state.in_([int(State.RETRY), int(State.MERGED)]))
    return connection.execute(paused.values(state=int(State.BACKFILL))).rowcount


def next_queued(
    connection: Connection, seed_id: str, count: int, taken: Collection[str]
) -> tuple[list[QueuedLink], set[str]]:
    """The head of a seed's queue, and the ids among it of articles that are stored already."""
    query = (
        select(links)
        .where(links.c.seed_id == seed_id, links.c.state <= int(State.BACKFILL))
        .order_by(links.c.state, links.c.id)
        .limit(count + len(taken))
    )
    rows = [row for row in connection.execute(query).mappings() if row["url_id"] not in taken]
    queued_links = [_queued_link(dict(row)) for row in rows[:count]]
    return queued_links, stored_among(
        connection, [queued.url_id for queued in queued_links]
    ) if queued_links else set()


def _queued_link(row: Row) -> QueuedLink:
    queued = queued_from_text(row["seed_id"], row["lead"])
    fresh = row["state"] == State.FRESH
    return replace(queued, url_id=row["url_id"], fresh=fresh, attempts=row["attempts"])


_RARE = ("until", "is_recent", "merged_into", "merged_at")


def queued_text(queued: QueuedLink) -> str:
    link = {name: getattr(queued.link, name) for name in Link.__match_args__}
    kept = {"link": link, "referrer": queued.referrer, "since": queued.since}
    rare = {name: value for name in _RARE if (value := getattr(queued, name))}
    return json.dumps(kept | rare, default=str)


def queued_from_text(seed_id: str, text: str) -> QueuedLink:
    kept = json.loads(text)
    moments = {
        name: moment_from_iso(kept["link"][name]) for name in ("published_at", "modified_at")
    }
    link = Link(**kept["link"] | moments)
    since, until = (moment_from_iso(kept.get(name)) for name in ("since", "until"))
    rare = {name: kept[name] for name in _RARE if name in kept}
    rare["until"] = until
    return QueuedLink(seed_id, url_id(link.url), link, kept["referrer"], since, **rare)


_ONE_LINK = links.update().where(
    links.c.seed_id == bindparam("seed"), links.c.url_id == bindparam("link")
)


def close(connection: Connection, endings: Sequence[tuple[QueuedLink, State]]) -> None:
    """Take links out of the queue, as done, merged, skipped, dropped or failed."""
    # For one that has failed: the soonest that `retry_listed` lets it be tried again.
    closed = {"lead": None, "due_at": time.time() + DAILY}
    rows = [
        closed | {"seed": queued.seed_id, "link": queued.url_id, "state": int(state)}
        for queued, state in endings
        if state != State.MERGED
    ]
    if rows:
        connection.execute(_ONE_LINK, rows)
    done = [(queued.seed_id, queued.url_id) for queued, state in endings if state in HAVE_A_STORY]
    listings.list_linked(connection, done)
    news.note_linked(connection, done)
    # One that lay outside a backfill's days may be news to a later visit.
    for queued, state in endings:
        if queued.until and state == State.SKIPPED:
            one = links.c.seed_id == queued.seed_id, links.c.url_id == queued.url_id
            connection.execute(links.delete().where(*one, links.c.settled.is_(False)))


def merge(connection: Connection, merged: Sequence[tuple[QueuedLink, float]]) -> None:
    """Each stays merged until its time."""
    rows = [
        {"seed": queued.seed_id, "link": queued.url_id, "lead": queued_text(queued), "due_at": at}
        for queued, at in merged
    ]
    connection.execute(_ONE_LINK.values(state=int(State.MERGED)), rows)


def postpone(connection: Connection, retries: Sequence[tuple[QueuedLink, float]]) -> None:
    """Set links aside, each until its time."""
    rows = [
        {
            "seed": queued.seed_id,
            "link": queued.url_id,
            "attempts": queued.attempts,
            "due_at": due_at,
        }
        for queued, due_at in retries
    ]
    first = func.coalesce(links.c.first_failed_at, time.time())
    connection.execute(_ONE_LINK.values(state=int(State.RETRY), first_failed_at=first), rows)
