"""Figures for an overview. None of them costs more as the archive grows older."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from sqlalchemy import Connection, Table, bindparam, func, select

from newscrawler.storage.ordering import seconds, seed_key
from newscrawler.storage.schema import articles

COUNTED_EXACTLY = 20_000
DELAY_SAMPLE = 500
# A publisher's clock may be this far ahead. A story dated later than that has a wrong time.
_CLOCK_ERROR = 300


@dataclass(frozen=True)
class Total:
    count: int
    is_exact: bool


def count_rows(connection: Connection, table: Table) -> int:
    """Reads a whole index."""
    return connection.execute(select(func.count()).select_from(table)).scalar_one()


def total(connection: Connection, table: Table) -> Total:
    """A large table is measured by its ids, of which a few may have gone unused."""
    first, last = (connection.scalar(select(end(table.c.id))) or 0 for end in (func.min, func.max))
    if last - first < COUNTED_EXACTLY:
        return Total(count_rows(connection, table), is_exact=True)
    return Total(last - first + 1, is_exact=False)


def counts_between(
    connection: Connection, edges: Sequence[int], seed_url: str | None = None
) -> list[int]:
    """How many articles were published from each of these times up to the next."""
    time = articles.c.sort_time
    query = select(func.count()).where(time >= bindparam("start"), time < bindparam("end"))
    if seed_url:
        query = query.where(articles.c.seed_key == seed_key(seed_url))
    return [
        connection.execute(query, {"start": start, "end": end}).scalar_one()
        for start, end in pairwise(edges)
    ]


def last_published(connection: Connection, seed_url: str | None = None) -> int | None:
    query = select(func.max(articles.c.sort_time))
    if seed_url:
        query = query.where(articles.c.seed_key == seed_key(seed_url))
    latest: int | None = connection.scalar(query)
    return latest


def last_stored(connection: Connection) -> int | None:
    text = connection.scalar(select(articles.c.stored_at).order_by(articles.c.id.desc()).limit(1))
    return seconds(datetime.fromisoformat(text)) if text else None


def delays(connection: Connection) -> list[int]:
    """Seconds from publication to storage, rising, of those latest articles that have a zone."""
    query = select(articles.c.published_utc, articles.c.stored_at)
    rows = connection.execute(query.order_by(articles.c.id.desc()).limit(DELAY_SAMPLE))
    gaps = (
        seconds(datetime.fromisoformat(stored)) - seconds(published)
        for published, stored in rows
        if published
    )
    return sorted(max(gap, 0) for gap in gaps if gap >= -_CLOCK_ERROR)


def quantile(rising: Sequence[int], share: float) -> int:
    return rising[min(int(len(rising) * share), len(rising) - 1)]
