"""Running counts of the records. They change in the same transaction as the records themselves."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Connection, Label, Table, case, func, literal, select

from newscrawler.storage.connection import exact, upsert
from newscrawler.storage.ordering import seconds, seed_id
from newscrawler.storage.schema import (
    LANGUAGE_LENGTH,
    articles,
    day_counts,
    images,
    jars,
    listings,
    published_counts,
    stored_counts,
)

# Every time zone's hours and days begin on a quarter of an hour.
QUARTER, DAY = 900, 86400
# In place of a seed's id, and of a day.
WHOLE_ARCHIVE, ALL_TIME = "0" * 32, -1
SPIDERS = {articles: "news", jars: "maven_jars", images: "images"}


class Stored(NamedTuple):
    seed_id: str
    stored_at: str
    # Negative for records that are taken out.
    number: int = 1


class Published(NamedTuple):
    """The columns of an article by which it is counted."""

    sort_time: int
    local_time: int
    language: str | None

    @classmethod
    def of(cls, article: Mapping[Any, Any]) -> Self:
        return cls(*(article[name] for name in cls._fields))


def count_stored(connection: Connection, records: Iterable[Stored]) -> None:
    sums: Counter[tuple[int, str]] = Counter()
    latest: dict[tuple[int, str], int] = defaultdict(int)
    for seed, stored_at, number in records:
        at = seconds(datetime.fromisoformat(stored_at))
        for key in ((at // DAY, seed), (ALL_TIME, seed)):
            sums[key] += number
            latest[key] = max(latest[key], at)
    rows = [
        {"day": day, "seed_id": seed, "number": number, "latest": latest[day, seed]}
        for (day, seed), number in sorted(sums.items())
    ]
    total = _summing(stored_counts)
    upsert(connection, stored_counts, rows, ["day", "seed_id"], number=total, latest=_later)


def _later(new: Any) -> Any:
    old = stored_counts.c
    return case((new.latest > old.latest, new.latest), else_=old.latest)


def count_published(
    connection: Connection, listed: Sequence[tuple[str, Published]], change: int = 1
) -> None:
    """Takes a seed's id with each."""
    quarters = ((seed, it.sort_time // QUARTER) for seed, it in listed)
    days = (
        (seed, it.local_time // DAY, str(it.language or "")[:LANGUAGE_LENGTH])
        for seed, it in listed
    )
    for table, keys in ((published_counts, quarters), (day_counts, days)):
        names, sums = table.primary_key.columns.keys(), sorted(Counter(keys).items())
        rows = [dict(zip(names, key, strict=True), number=n * change) for key, n in sums]
        upsert(connection, table, rows, names, number=_summing(table))


@cache
def _summing(table: Table) -> Callable[[Any], Any]:
    return lambda new: table.c.number + new.number


def whole_spans(time: ColumnElement[int], length: int) -> ColumnElement[int]:
    """Rounded down also before 1970, as in Python."""
    return (time - (time % length + length) % length) // length


LOCAL_DAY = whole_spans(articles.c.local_time, DAY).label("day")


def recount(connection: Connection) -> None:
    """From the records and the listings."""
    for table in (published_counts, day_counts, stored_counts):
        connection.execute(table.delete())
    quarter = whole_spans(articles.c.sort_time, QUARTER).label("quarter")
    _recount_published(connection, published_counts, quarter)
    language = func.substr(func.coalesce(articles.c.language, ""), 1, LANGUAGE_LENGTH).label("tag")
    _recount_published(connection, day_counts, LOCAL_DAY, language)
    listed = listings.join(articles, articles.c.id == listings.c.article_id)
    day = func.substr(articles.c.stored_at, 1, 10)
    query = select(listings.c.seed_id, func.max(articles.c.stored_at), func.count())
    rows = connection.execute(query.select_from(listed).group_by(listings.c.seed_id, day)).all()
    count_stored(connection, (Stored(*row) for row in rows))
    for table in (jars, images):
        _recount_files(connection, table)


def _recount_published(connection: Connection, table: Table, *keys: Label[Any]) -> None:
    listed = listings.join(articles, articles.c.id == listings.c.article_id)
    of_seeds = select(listings.c.seed_id, *keys, func.count()).select_from(listed)
    for query in (
        of_seeds.group_by(listings.c.seed_id),
        select(literal(WHOLE_ARCHIVE), *keys, func.count()),
    ):
        connection.execute(table.insert().from_select(table.c.keys(), query.group_by(*keys)))


def _recount_files(connection: Connection, table: Table) -> None:
    url = exact(connection, table.c.seed_url)
    query = select(url, func.max(table.c.stored_at), func.count())
    rows = connection.execute(query.group_by(url, func.substr(table.c.stored_at, 1, 10))).all()
    count_stored(connection, (Stored(seed_id(r[0], SPIDERS[table]), r[1], r[2]) for r in rows))
