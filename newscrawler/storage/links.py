"""The links that each seed has shown, and the queue of those still to fetch."""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from enum import IntEnum

from sqlalchemy import Connection, bindparam, select

from newscrawler.core.models import Link, moment_from_iso
from newscrawler.core.urls import url_id
from newscrawler.storage.connection import Row, batches, upsert
from newscrawler.storage.records import stored_among
from newscrawler.storage.schema import failures, links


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


@dataclass(frozen=True, slots=True)
class Sighting:
    """What the table already holds about a link."""

    state: State
    # The list has been read without a gap from this link down, so a visit may stop at it.
    settled: bool
    # The site has said that there is no such page.
    gone: bool

    @property
    def has_failed(self) -> bool:
        return self.state in (State.RETRY, State.FAILED)

    @property
    def is_open_to_backfill(self) -> bool:
        return self.state in (State.SKIPPED, State.DROPPED) or (self.has_failed and not self.gone)


def sightings(connection: Connection, seed_id: str, url_ids: Sequence[str]) -> dict[str, Sighting]:
    query = (
        select(links.c.url_id, links.c.state, links.c.settled, failures.c.status)
        .outerjoin(failures, failures.c.url_id == links.c.url_id)
        .where(links.c.seed_id == seed_id)
    )
    return {
        url_id: Sighting(State(state), settled, status in (404, 410))
        for batch in batches(url_ids)
        for url_id, state, settled, status in connection.execute(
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
                "lead": queued_text(queued),
            }
            for queued in batch
        ]
        upsert(connection, links, rows, ["seed_id", "url_id"], ["state", "lead"])


def skip(connection: Connection, seed_id: str, url_ids: Sequence[str]) -> None:
    """Remember links as too old, so that a later visit does not take them for new."""
    skipped = {"seed_id": seed_id, "state": int(State.SKIPPED), "settled": True}
    for batch in batches(url_ids):
        rows = [skipped | {"url_id": url_id} for url_id in batch]
        upsert(connection, links, rows, ["seed_id", "url_id"])


def settle(connection: Connection, seed_id: str, url_ids: Sequence[str]) -> None:
    statement = links.update().where(links.c.seed_id == seed_id).values(settled=True)
    for batch in batches(url_ids):
        connection.execute(statement.where(links.c.url_id.in_(batch)))


def requeue_due(connection: Connection, seed_id: str) -> int:
    """Queue the failed links whose pause is over, and count them."""
    due = (links.c.seed_id == seed_id, links.c.state == State.RETRY, links.c.due_at <= time.time())
    return connection.execute(links.update().where(*due).values(state=int(State.BACKFILL))).rowcount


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
    return replace(queued, fresh=fresh, attempts=row["attempts"])


def queued_text(queued: QueuedLink) -> str:
    kept = {"link": asdict(queued.link), "referrer": queued.referrer, "since": queued.since}
    return json.dumps(kept, default=str)


def queued_from_text(seed_id: str, text: str) -> QueuedLink:
    kept = json.loads(text)
    moments = {
        name: moment_from_iso(kept["link"][name]) for name in ("published_at", "modified_at")
    }
    link = Link(**kept["link"] | moments)
    return QueuedLink(
        seed_id, url_id(link.url), link, kept["referrer"], moment_from_iso(kept["since"])
    )


_ONE_LINK = links.update().where(
    links.c.seed_id == bindparam("seed"), links.c.url_id == bindparam("link")
)


def close(connection: Connection, endings: Sequence[tuple[QueuedLink, State]]) -> None:
    """Take links out of the queue, as done, skipped, dropped or failed."""
    rows = [
        {"seed": queued.seed_id, "link": queued.url_id, "state": int(state), "lead": None}
        for queued, state in endings
    ]
    connection.execute(_ONE_LINK, rows)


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
    connection.execute(_ONE_LINK.values(state=int(State.RETRY)), rows)
