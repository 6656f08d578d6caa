"""How many articles match, on each day and under each seed."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta

from sqlalchemy import Connection, func, select

from newscrawler.core.entries import DAY
from newscrawler.search.queries import matching_ids
from newscrawler.storage.connection import batches
from newscrawler.storage.filters import Filters
from newscrawler.storage.schema import articles, listings
from newscrawler.storage.scope import Condition, Scope

_FIRST_DAY = date(1, 1, 1)
_BEFORE_1970 = (date(1970, 1, 1) - _FIRST_DAY).days * DAY


class Mentions:
    def __init__(self, connection: Connection, filters: Filters) -> None:
        self._connection = connection
        self._ids = matching_ids(connection, filters) if filters.q else None
        self._scope = Scope(connection, filters)

    def by_day(self) -> Counter[date]:
        """On each publisher's own clock, as the filters read a day."""
        # From the year 1, since SQL rounds a negative number towards zero.
        day = ((articles.c.local_time + _BEFORE_1970) // DAY).label("day")
        query = select(day, func.count()).group_by("day")
        counts: Counter[date] = Counter()
        for part in self._parts():
            for number, count in self._connection.execute(query.where(*part)):
                counts[_FIRST_DAY + timedelta(int(number))] += count
        return counts

    def by_seed(self) -> Counter[str]:
        """By the seed's id. An article counts under each seed that lists it."""
        query = select(listings.c.seed_id, func.count()).group_by(listings.c.seed_id)
        query = query.join_from(articles, listings, listings.c.article_id == articles.c.id)
        counts: Counter[str] = Counter()
        for part in self._parts():
            counts.update(dict(self._connection.execute(query.where(*part)).all()))
        wanted = self._scope.seed_ids
        return counts if wanted is None else Counter({s: counts[s] for s in wanted if counts[s]})

    def _parts(self) -> Iterator[list[Condition]]:
        if self._ids is None:
            yield self._scope.by_id()
        else:
            for ids in batches(self._ids):
                yield [articles.c.id.in_(list(ids))]
