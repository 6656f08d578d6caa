"""The filters that searches, lists and exports share."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time
from typing import Self

from sqlalchemy import ColumnElement, Connection, Table, select

from newscrawler.core.models import Moment, typed_day
from newscrawler.core.urls import absolute_url
from newscrawler.errors import Fatal, printable
from newscrawler.storage.ordering import CLOCK_SLACK, seconds, seed_key
from newscrawler.storage.schema import articles, failures, images, jars

Condition = ColumnElement[bool]

# In a URL, an offset's unescaped plus arrives as a space.
_LOST_PLUS = re.compile(r"(?<=:\d\d) (?=\d\d(?::?\d\d)?$)")
_YEARS = range(1000, 9999)


@dataclass(frozen=True)
class Filters:
    """Both ends count. A day, or a time with no zone, is read on each publisher's own clock."""

    q: str | None = None
    # A seed's URL or title.
    seed: str | None = None
    since: Moment | None = None
    until: Moment | None = None

    @classmethod
    def parse(
        cls,
        q: str | None = None,
        seed: str | None = None,
        since: str | None = None,
        until: str | None = None,
    ) -> Self:
        """From a command line or a form, where blank means unset. Raises `Fatal`."""
        q, seed, since, until = ((text or "").strip() or None for text in (q, seed, since, until))
        first, last = _moment("since", since), _moment("until", until)
        if first and last and seconds(_start(first)) > seconds(_end(last)):
            raise Fatal("The filter since must not be later than until.")
        return cls(q, seed, first, last)


def _moment(name: str, written: str | None) -> Moment | None:
    if written is None:
        return None
    text = _LOST_PLUS.sub("+", unicodedata.normalize("NFKC", written))
    try:
        moment = typed_day(text) or datetime.fromisoformat(text)
        if moment.year in _YEARS:
            return moment
    except ValueError:
        pass
    raise Fatal(
        f"The filter {name} must be a day such as 2024-05-31 or a time such as "
        f'2024-05-31T18:00+08:00, not "{printable(written[:60])}".'
    )


def _start(moment: Moment) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time.min)


def _end(moment: Moment) -> datetime:
    return moment if isinstance(moment, datetime) else datetime.combine(moment, time(23, 59, 59))


@dataclass(frozen=True)
class StoredSeed:
    url: str
    title: str | None


def article_seeds(connection: Connection) -> Iterator[StoredSeed]:
    """Every seed that has an article, with its latest title. One step in an index for each."""
    key = articles.c.seed_key
    query = select(key, articles.c.seed_url, articles.c.seed_title)
    query = query.order_by(key.desc(), articles.c.id.desc()).limit(1)
    below = "g"  # above any md5
    while row := connection.execute(query.where(key < below)).first():
        below = row.seed_key
        yield StoredSeed(row.seed_url, row.seed_title)


def seed_keys(connection: Connection, seed: str, table: Table = articles) -> set[str]:
    """The keys of the seeds with this URL or title. None at all for a title that is not known."""
    if seed.lower().startswith(("http://", "https://")) and absolute_url(seed, seed):
        return {seed_key(seed)}
    # A failure does not record its seed's title.
    sources = (articles, jars, images) if table is failures else (table,)
    return {
        seed_key(known.url)
        for source in sources
        for known in _seeds_of(connection, source)
        if known.title and known.title.casefold() == seed.casefold()
    }


def _seeds_of(connection: Connection, table: Table) -> list[StoredSeed]:
    if table is articles:
        return list(article_seeds(connection))
    query = select(table.c.seed_url, table.c.seed_title).where(table.c.seed_url.is_not(None))
    return [StoredSeed(*row) for row in connection.execute(query.distinct())]


class Scope:
    """The articles that the seed and the dates of some filters allow."""

    def __init__(self, connection: Connection, filters: Filters) -> None:
        self._others: list[Condition] = []
        self.earliest, self.latest = -(2**62), 2**62
        if filters.seed:
            keys = seed_keys(connection, filters.seed)
            self._others.append(articles.c.seed_key.in_(sorted(keys)))
        if filters.since:
            self.earliest = seconds(start := _start(filters.since))
            if not start.tzinfo:
                self._others.append(articles.c.local_time >= self.earliest)
                self.earliest -= CLOCK_SLACK
        if filters.until:
            self.latest = seconds(end := _end(filters.until))
            if not end.tzinfo:
                self._others.append(articles.c.local_time <= self.latest)
                self.latest += CLOCK_SLACK

    def by_time(self, earliest: int = -(2**62), latest: int = 2**62) -> list[Condition]:
        """For a walk along the index of times. One range, so no planner can pick the wider one."""
        earliest, latest = max(earliest, self.earliest), min(latest, self.latest)
        column = articles.c.sort_time
        span = column == latest if earliest == latest else column.between(earliest, latest)
        return [*self._others, span]

    def by_id(self) -> list[Condition]:
        """For a walk along the ids. The sum keeps the planner from sorting anew for each page."""
        return [*self._others, (articles.c.sort_time + 0).between(self.earliest, self.latest)]


def record_conditions(connection: Connection, table: Table, filters: Filters) -> list[Condition]:
    """For jars and images, by when they were stored, and failures, by when they were last seen."""
    if filters.q:
        raise Fatal(f"Only articles can be searched for words, not {table.name}.")
    conditions: list[Condition] = []
    if filters.seed:
        keys = seed_keys(connection, filters.seed, table)
        spellings = connection.scalars(select(table.c.seed_url).distinct())
        conditions.append(table.c.seed_url.in_([s for s in spellings if s and seed_key(s) in keys]))
    when = table.c.last_seen if table is failures else table.c.stored_at
    if filters.since:
        conditions.append(when >= _utc_text(_start(filters.since)))
    if filters.until:
        conditions.append(when <= _utc_text(_end(filters.until)))
    return conditions


def _utc_text(moment: datetime) -> str:
    utc = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    return utc.isoformat(timespec="seconds")
