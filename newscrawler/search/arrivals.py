"""Articles in the order in which they came to a list.

A position is an article's id. Under a filter by seed it is the id of its listing, since a seed may
list a story long after another has led to it.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, exists, func, select

from newscrawler.search.matches import Matches
from newscrawler.storage.filters import Filters
from newscrawler.storage.schema import articles, listings
from newscrawler.storage.scope import Scope

# Words are looked for in a stretch of positions, and then in one so many times as long.
_FIRST_STRETCH, _GROWTH = 5000, 8


class Arrival(NamedTuple):
    position: int
    article_id: int


class Arrivals:
    def __init__(self, connection: Connection, filters: Filters) -> None:
        connection.rollback()
        self._connection, self._filters = connection, filters
        self._position = (listings if filters.seeds else articles).c.id
        self.last: int = connection.scalar(select(func.max(self._position))) or 0
        self._scope = Scope(connection, filters)

    def after(self, position: int, limit: int) -> list[Arrival]:
        """The earliest first."""
        return self._find(range(position + 1, self.last + 1), limit)

    def before(self, position: int | None, limit: int) -> list[Arrival]:
        """The latest first."""
        return self._find(range(min(self.last, (position or 2**62) - 1), 0, -1), limit)

    def _find(self, positions: range, limit: int) -> list[Arrival]:
        if not positions:
            return []
        if self._filters.q:
            return list(islice(self._matching(positions), limit))
        query = self._within(positions)
        if self._filters.seeds:
            query = query.join(articles, articles.c.id == listings.c.article_id + 0)
            query = query.where(*self._scope.as_tests())
        else:
            query = query.where(*self._scope.by_id())
        return [Arrival(*row) for row in self._connection.execute(query.limit(limit))]

    def _within(self, positions: range) -> Select[Any]:
        position, seeds = self._position, self._scope.seed_ids
        query = select(position, position if seeds is None else listings.c.article_id)
        if seeds is not None:
            query = query.where(listings.c.seed_id.in_(seeds))
        if seeds and len(seeds) > 1:
            other = listings.alias()
            same = (
                other.c.article_id == listings.c.article_id,
                other.c.seed_id.concat("").in_(seeds),
            )
            query = query.where(~exists().where(*same, other.c.id + 0 < position))
        query = query.where(position.between(*sorted((positions[0], positions[-1]))))
        return query.order_by(position if positions.step > 0 else position.desc())

    def _matching(self, positions: range) -> Iterator[Arrival]:
        length = _FIRST_STRETCH
        while stretch := positions[:length]:
            positions, length = positions[length:], length * _GROWTH
            if not self._filters.seeds:
                ids = self._ids_between(*sorted((stretch[0], stretch[-1])))
                yield from (Arrival(each, each) for each in ids[:: stretch.step])
            elif listed := [Arrival(*r) for r in self._connection.execute(self._within(stretch))]:
                ids = [each.article_id for each in listed]
                matching = set(self._ids_between(min(ids), max(ids)))
                yield from (each for each in listed if each.article_id in matching)

    def _ids_between(self, first: int, last: int) -> list[int]:
        return list(Matches(self._connection, self._filters, up_to=last).ids(first - 1))
