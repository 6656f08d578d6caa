"""Figures for an overview. None of them costs more as the archive grows older."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import pairwise

from sqlalchemy import ColumnElement, Connection, Table, bindparam, func, select

from newscrawler.storage.counts import DAY, QUARTER, WHOLE_ARCHIVE
from newscrawler.storage.filters import Filters
from newscrawler.storage.known_seeds import stored_from
from newscrawler.storage.ordering import seconds, seed_id
from newscrawler.storage.schema import articles, published_counts
from newscrawler.storage.scope import Scope, count_up_to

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


def count_articles(connection: Connection, filters: Filters, most: int) -> Total:
    """Those that the filters allow, whatever their words. It may stop counting at `most`."""
    scope = Scope(connection, filters)
    if replace(filters, seed=None) == Filters() and len(scope.seed_ids or ()) == 1:
        return Total(sum(stored_from(connection, key) for key in scope.seed_ids or ()), True)
    if filters == Filters():
        return Total(counts_between(connection, [-(2**62), 2**62])[0], is_exact=True)
    count = count_up_to(connection, select(articles.c.id).where(*scope.by_time()), most + 1)
    return Total(min(count, most), is_exact=count <= most)


def _of_seed(seed_url: str | None) -> ColumnElement[bool]:
    return published_counts.c.seed_id == (seed_id(seed_url) if seed_url else WHOLE_ARCHIVE)


def counts_between(
    connection: Connection, edges: Sequence[int], seed_url: str | None = None
) -> list[int]:
    """How many were published from each of these times up to the next, in whole quarter hours."""
    quarter = published_counts.c.quarter
    query = select(func.coalesce(func.sum(published_counts.c.number), 0)).where(
        _of_seed(seed_url), quarter >= bindparam("start"), quarter < bindparam("end")
    )
    return [
        int(connection.execute(query, {"start": start, "end": end}).scalar_one())
        for start, end in pairwise(edge // QUARTER for edge in edges)
    ]


def published_in_last_day(connection: Connection, now: int) -> int:
    """To the second: the two broken quarters are counted from the articles."""

    def into_quarter(at: int) -> int:
        within = articles.c.sort_time.between(at - at % QUARTER, at - 1)
        return connection.execute(select(func.count()).where(within)).scalar_one()

    start, end = now - DAY, now + 1
    return counts_between(connection, [start, end])[0] - into_quarter(start) + into_quarter(end)


def last_published(connection: Connection, seed_url: str | None = None) -> int | None:
    """To a quarter of an hour."""
    query = select(published_counts.c.quarter).where(_of_seed(seed_url))
    query = query.where(published_counts.c.number > 0).order_by(published_counts.c.quarter.desc())
    latest: int | None = connection.scalar(query.limit(1))
    return None if latest is None else latest * QUARTER


def latest_languages(connection: Connection) -> list[str]:
    query = select(articles.c.language).order_by(articles.c.id.desc()).limit(DELAY_SAMPLE)
    return sorted({tag.partition("-")[0] for tag in connection.scalars(query) if tag})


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
