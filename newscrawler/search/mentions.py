"""How many articles match, on each day and under each seed."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

from sqlalchemy import Column, Connection, Select, func, select

from newscrawler.search.queries import matching_ids
from newscrawler.storage.connection import batches, is_among
from newscrawler.storage.counts import LOCAL_DAY, WHOLE_ARCHIVE
from newscrawler.storage.filters import MARKS, Filters
from newscrawler.storage.schema import articles, day_counts, listings
from newscrawler.storage.scope import Condition, Scope, is_in_languages

_DAY_0 = date(1970, 1, 1)
_IDS_AT_ONCE = 5000

_Counts = Select[Any, Any]


class Mentions:
    """From the running counts where the filters are only of seeds, days and languages."""

    def __init__(self, connection: Connection, filters: Filters) -> None:
        self._connection, self._scope = connection, Scope(connection, filters)
        self._counted = _in_day_counts(filters)
        self._ids = matching_ids(connection, filters) if filters.q else None
        self._all_and_marked = _all_and_marked(connection, filters)

    def by_day(self) -> Counter[date]:
        """On each publisher's own clock, as the filters read a day."""
        if self._all_and_marked:
            whole, marked = self._all_and_marked
            return whole.by_day() - marked.by_day()
        if self._counted:
            kept, seeds = day_counts.c, self._scope.seed_ids
            query = select(kept.day, kept.number).where(*self._counted)
            query = query.where(kept.seed_id.in_([WHOLE_ARCHIVE] if seeds is None else seeds))
            counts = self._added([query]) - self._counted_again(seeds or [])
        else:
            counts = self._of_matches(
                select(LOCAL_DAY, func.count()).group_by(LOCAL_DAY), articles.c.id
            )
        return Counter({_DAY_0 + timedelta(int(day)): count for day, count in counts.items()})

    def by_seed(self) -> Counter[str]:
        """By the seed's id. An article counts under each seed that lists it."""
        if self._all_and_marked:
            whole, marked = self._all_and_marked
            return whole.by_seed() - marked.by_seed()
        if self._counted:
            kept = day_counts.c
            query = select(kept.seed_id, func.sum(kept.number)).group_by(kept.seed_id)
            counts = self._added([query.where(*self._counted)])
            del counts[WHOLE_ARCHIVE]
        else:
            # As a value, or SQLite walks the whole index of seeds to save itself a sort.
            seed = listings.c.seed_id.concat("").label("seed")
            query = select(seed, func.count()).group_by(seed)
            if self._ids is None:
                query = query.join_from(articles, listings, listings.c.article_id == articles.c.id)
            counts = self._of_matches(query, listings.c.article_id)
        wanted = self._scope.seed_ids
        return counts if wanted is None else Counter({s: counts[s] for s in wanted if counts[s]})

    def _counted_again(self, seeds: list[str]) -> Counter[int]:
        """By day, how often these seeds list an article that another of them lists too."""
        if len(seeds) < 2:
            return Counter()
        article_id = (listings.c.article_id + 0).label("article_id")
        again = select(article_id, (func.count() - 1).label("times"))
        again = again.where(listings.c.seed_id.in_(seeds)).group_by(article_id)
        shared = again.having(func.count() > 1).subquery()
        query = select(LOCAL_DAY, func.sum(shared.c.times)).group_by(LOCAL_DAY)
        query = query.where(*self._scope.as_tests())
        return self._added(
            [query.join_from(shared, articles, articles.c.id == shared.c.article_id)]
        )

    def _of_matches(self, query: _Counts, article_id: Column[int]) -> Counter[Any]:
        if self._ids is None:
            return self._added([query.where(*self._scope.for_counting())])
        parts = batches(self._ids, _IDS_AT_ONCE)
        return self._added(query.where(is_among(article_id, ids)) for ids in parts)

    def _added(self, queries: Iterable[_Counts]) -> Counter[Any]:
        counts: Counter[Any] = Counter()
        for query in queries:
            for key, count in self._connection.execute(query):
                counts[key] += int(count)
        return +counts


def _all_and_marked(connection: Connection, filters: Filters) -> list[Mentions]:
    """Those that lack a mark are nearly all, and so are quicker to count as a difference."""
    lacked = [name for name in MARKS if getattr(filters, name) is False]
    if not (lacked and _in_day_counts(_changed(filters, lacked, None))):
        return []
    return [Mentions(connection, _changed(filters, lacked[:1], to)) for to in (None, True)]


def _changed(filters: Filters, marks: list[str], to: Any) -> Filters:
    return replace(filters, **dict.fromkeys(marks, to))


def _in_day_counts(filters: Filters) -> list[Condition]:
    """Empty where the filters ask for more than that table knows. The seeds are left out."""
    first, last = filters.since or date.min, filters.until or date.max
    others = replace(filters, seed=None, since=None, until=None, languages=())
    if others != Filters() or isinstance(first, datetime) or isinstance(last, datetime):
        return []
    days = day_counts.c.day.between((first - _DAY_0).days, (last - _DAY_0).days)
    if filters.languages:
        return [days, is_in_languages(day_counts.c.language, filters.languages)]
    return [days]
