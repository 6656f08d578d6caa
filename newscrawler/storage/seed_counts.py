"""What has become of the stories, jars or pictures that each seed has listed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, case, func, select

from newscrawler.errors import Failed
from newscrawler.storage.connection import batches
from newscrawler.storage.counts import ALL_TIME
from newscrawler.storage.links import HAVE_A_STORY, State
from newscrawler.storage.schema import failure_sources, failures, links, seed_health, stored_counts

OUTCOMES = ("listed", "stored", "waiting", "failed")
_UNSTORED = [int(state) for state in (State.FRESH, State.BACKFILL, State.RETRY, State.FAILED)]


@dataclass(slots=True)
class SeedCounts:
    stored: int = 0
    # Queued, or held up by something that is likely to pass.
    waiting: int = 0
    failed: int = 0
    last_stored_at: float | None = None
    # By the UTC day of storage, counted from 1970.
    by_day: dict[int, int] = field(default_factory=dict)

    @property
    def listed(self) -> int:
        return self.stored + self.waiting + self.failed

    def by_outcome(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in OUTCOMES}


def seed_counts(
    connection: Connection, seed_ids: Sequence[str], first_day: int
) -> defaultdict[str, SeedCounts]:
    """By the seed's id. It reads no article, and of the links only the open and the failed."""
    found: defaultdict[str, SeedCounts] = defaultdict(SeedCounts)
    kept = stored_counts.c
    totals = select(kept.seed_id, kept.number, kept.latest).where(kept.day == ALL_TIME)
    for seed, number, latest in connection.execute(totals.where(kept.number > 0)).all():
        found[seed] = SeedCounts(stored=number, last_stored_at=latest)
    days = select(kept.seed_id, kept.day, kept.number).where(kept.day >= first_day)
    for seed, day, number in connection.execute(days).all():
        found[seed].by_day[day] = number
    for batch in batches(seed_ids):
        _count_links(connection, batch, found)
    _count_files(connection, found)
    return found


def last_stored_at(connection: Connection, seed_id: str) -> float | None:
    kept = stored_counts.c
    query = select(kept.latest).where(kept.day == ALL_TIME, kept.seed_id == seed_id)
    latest: float | None = connection.scalar(query)
    return latest


def unstored(connection: Connection, seed_id: str, limit: int) -> int:
    """How many of its links are waiting or have failed."""
    query = select(links.c.id).where(links.c.seed_id == seed_id, links.c.state.in_(_UNSTORED))
    return len(connection.execute(query.limit(limit)).all())


def _count_links(
    connection: Connection, seed_ids: Sequence[str], found: defaultdict[str, SeedCounts]
) -> None:
    # With the seeds named, each state is one step in the index of the queue.
    theirs = links.c.seed_id.in_(seed_ids)
    groups = links.c.seed_id, links.c.state
    open_links = select(*groups, func.count()).where(theirs, links.c.state.in_(_UNSTORED))
    for seed, state, number in connection.execute(open_links.group_by(*groups)).all():
        if state <= State.BACKFILL:
            found[seed].waiting += number
        else:
            found[seed].failed += number
    passing = (
        select(links.c.seed_id, func.count())
        .join(failures, failures.c.url_id == links.c.url_id)
        .where(theirs, links.c.state == int(State.RETRY), failures.c.is_transient)
    )
    for seed, number in connection.execute(passing.group_by(links.c.seed_id)).all():
        found[seed].waiting += number
        # Each read sees a running crawl at another moment.
        found[seed].failed = max(0, found[seed].failed - number)


def _count_files(connection: Connection, found: defaultdict[str, SeedCounts]) -> None:
    """The other spiders queue nothing between runs."""
    of_files = select(seed_health.c.seed_id).where(seed_health.c.spider != "news")
    seed = failure_sources.c.seed_id
    query = select(seed, func.count(failure_sources.c.url_id.distinct())).where(seed.in_(of_files))
    for seed_id, number in connection.execute(query.group_by(seed)).all():
        found[seed_id].failed = number


class HeldUp(NamedTuple):
    """A seed's links that have failed for a reason that may pass, and are still tried."""

    number: int
    # Those of them that have had `held_up`'s number of tries.
    tried_often: int
    since: float


def held_up(connection: Connection, seed_ids: Sequence[str], tries: int) -> dict[str, HeldUp]:
    """It goes by the failures, which are few however long a queue is."""
    source = failure_sources.c
    is_its_link = (links.c.seed_id == source.seed_id) & (links.c.url_id == source.url_id)
    often = case((links.c.attempts >= tries, links.c.id))
    query = (
        select(source.seed_id, func.count(links.c.id.distinct()), func.count(often.distinct()))
        .add_columns(func.min(links.c.first_failed_at))
        .join_from(failure_sources, links, is_its_link)
        .join(failures, failures.c.url_id == source.url_id)
        .where(source.seed_id.in_(seed_ids), failures.c.is_transient)
        .where(links.c.state + 0 <= int(State.RETRY), links.c.first_failed_at.is_not(None))
    )
    return {seed: HeldUp(*row) for seed, *row in connection.execute(query.group_by(source.seed_id))}


class Ended(NamedTuple):
    url_id: str
    # Both are None for a link that gave its story.
    failed_at: float | None
    failure: Failed | None


def first_endings(connection: Connection, seed_id: str, limit: int) -> list[Ended]:
    """Of a seed's first links, those that gave a story and those that have more than a hiccup."""
    query = (
        select(links.c.url_id, links.c.state, links.c.first_failed_at)
        .add_columns(failures.c.reason, failures.c.status, failures.c.is_transient)
        .outerjoin(failures, failures.c.url_id == links.c.url_id)
        .where(links.c.seed_id == seed_id, links.c.state != int(State.SKIPPED))
    )
    endings = []
    for link in connection.execute(query.order_by(links.c.id + 0).limit(limit)):
        if link.state in HAVE_A_STORY:
            endings.append(Ended(link.url_id, None, None))
        elif link.reason and link.first_failed_at and not link.is_transient:
            endings.append(
                Ended(link.url_id, link.first_failed_at, Failed(link.reason, link.status))
            )
    return endings
