"""Articles in the order in which they came to a list.

A position is an article's id. Under a filter by seed it is the id of its listing, since a seed may
list a story long after another has led to it.

Folding keeps the first copy of a text to arrive, since a reader may have had it before one that was
published earlier came. For that reader's sake too, the list ends at an article with no group yet.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from sqlalchemy import Connection, Select, exists, func, select

from newscrawler.search.matches import Matches
from newscrawler.search.reprints import all_grouped_up_to
from newscrawler.storage import copies
from newscrawler.storage.connection import is_among
from newscrawler.storage.filters import Filters
from newscrawler.storage.schema import articles, listings
from newscrawler.storage.scope import Scope

# Words are looked for in a stretch of positions, and then in one so many times as long.
_FIRST_STRETCH, _GROWTH = 5000, 8
_MOST_FOLDED_AT_ONCE = 2000
_LISTINGS = select(listings.c.id, listings.c.article_id)


class Arrival(NamedTuple):
    position: int
    article_id: int


class Arrivals:
    def __init__(self, connection: Connection, filters: Filters) -> None:
        connection.rollback()
        self._connection, self._filters = connection, replace(filters, fold=None)
        self._find = self._folded if filters.fold else self._unfolded
        self._position = (listings if filters.seeds else articles).c.id
        self.last: int = connection.scalar(select(func.max(self._position))) or 0
        ready = self._last_grouped() if filters.fold else self.last
        # Whether some that have arrived are waiting for their groups.
        self.is_held, self.last = ready < self.last, min(ready, self.last)
        self._scope = Scope(connection, self._filters)

    def _last_grouped(self) -> int:
        article_id = all_grouped_up_to(self._connection)
        if not self._filters.seeds:
            return article_id
        first = select(func.min(listings.c.id + 0)).where(listings.c.article_id > article_id)
        return int(self._connection.scalar(first) or self.last + 1) - 1

    @cached_property
    def _matches(self) -> Matches:
        return Matches(self._connection, self._filters)

    def after(self, position: int, limit: int) -> list[Arrival]:
        """The earliest first."""
        return self._find(range(position + 1, self.last + 1), limit)

    def before(self, position: int | None, limit: int) -> list[Arrival]:
        """The latest first."""
        return self._find(range(min(self.last, (position or 2**62) - 1), 0, -1), limit)

    def _folded(self, positions: range, limit: int) -> list[Arrival]:
        found: list[Arrival] = []
        size = limit
        while len(found) < limit and (some := self._unfolded(positions, size)):
            groups = copies.groups_with(self._connection, [each.article_id for each in some])
            firsts: dict[int, int] = {}
            for each in sorted(self._allowed(sorted(groups))):
                firsts.setdefault(groups[each.article_id], each.article_id)
            later = groups.keys() - firsts.values()
            found += (each for each in some if each.article_id not in later)
            if len(some) < size:
                break
            positions = positions[positions.index(some[-1].position) + 1 :]
            size = min(2 * size, _MOST_FOLDED_AT_ONCE)
        return found[:limit]

    def _allowed(self, ids: list[int]) -> list[Arrival]:
        """Those of these rising ids that the list has."""
        if ids and self._filters.q:
            ids = list(self._matches.among(ids))
        elif ids:
            query = select(articles.c.id).where(is_among(articles.c.id, ids))
            ids = list(self._connection.scalars(query.where(*self._scope.as_tests())))
        if not (ids and self._filters.seeds):
            return [Arrival(each, each) for each in ids]
        is_theirs = listings.c.seed_id.concat("").in_(self._scope.seed_ids or [])
        listed = _LISTINGS.where(is_among(listings.c.article_id, ids), is_theirs)
        return [Arrival(*row) for row in self._connection.execute(listed)]

    def _unfolded(self, positions: range, limit: int) -> list[Arrival]:
        if not positions:
            return []
        if self._filters.q:
            return list(islice(self._matching(positions, limit), limit))
        if not self._filters.seeds:
            query = select(articles.c.id, articles.c.id).where(*self._scope.by_id())
            return self._read(query.limit(limit), positions)
        query = _LISTINGS.join(articles, articles.c.id == listings.c.article_id + 0)
        return self._listed(query.where(*self._scope.as_tests()).limit(limit), positions)[:limit]

    def _read(self, query: Select[int, int], positions: range) -> list[Arrival]:
        first, last = sorted((positions[0], positions[-1]))
        query = query.where(self._position.between(first, last))
        query = query.order_by(self._position if positions.step > 0 else self._position.desc())
        return [Arrival(*row) for row in self._connection.execute(query)]

    def _listed(self, query: Select[int, int], positions: range) -> list[Arrival]:
        """Seed by seed, since the index has each one's listings in order. An article comes once."""
        seeds = self._scope.seed_ids or []
        if len(seeds) > 1:
            other = listings.alias()
            is_theirs = other.c.seed_id.concat("").in_(seeds)
            is_earlier = other.c.article_id == listings.c.article_id, other.c.id + 0 < listings.c.id
            query = query.where(~exists().where(is_theirs, *is_earlier))
        each = (self._read(query.where(listings.c.seed_id == seed), positions) for seed in seeds)
        return sorted(chain.from_iterable(each), reverse=positions.step < 0)

    def _matching(self, positions: range, likely: int) -> Iterator[Arrival]:
        matches, length = self._matches, _FIRST_STRETCH
        while stretch := positions[:length]:
            positions, length = positions[length:], length * _GROWTH
            if not self._filters.seeds:
                yield from (Arrival(each, each) for each in matches.ids(stretch, likely))
            elif listed := self._listed(_LISTINGS, stretch):
                ids = [each.article_id for each in listed]
                matching = set(matches.ids(range(min(ids), max(ids) + 1)))
                yield from (each for each in listed if each.article_id in matching)
