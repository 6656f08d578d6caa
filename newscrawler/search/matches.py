"""The articles that match a query: those in the index, and those that it does not hold yet."""

from array import array
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from heapq import merge, nlargest, nsmallest
from itertools import groupby, islice
from typing import Any

from sqlalchemy import Connection, bindparam, exists, func, select

from newscrawler.search import terms
from newscrawler.search.conditions import NEVER, Condition, condition, holds, ranks
from newscrawler.search.fulltext import Indexed, indexed, reads_in_blocks
from newscrawler.search.grammar import parse
from newscrawler.search.texts import read_texts
from newscrawler.storage import copies, scope
from newscrawler.storage.connection import batches
from newscrawler.storage.filters import Filters
from newscrawler.storage.schema import articles, search_progress, search_queue


def last_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(articles.c.id))) or 0


class Matches:
    """The unindexed are read first: then what an indexer moves meanwhile is not missed."""

    def __init__(
        self,
        connection: Connection,
        filters: Filters,
        *conditions: scope.Condition,
        up_to: int | None = None,
    ) -> None:
        self._query = parse(filters.q or "")
        self._connection, self._dialect = connection, connection.dialect.name
        self._conditions = [*scope.Scope(connection, filters).as_tests(), *conditions]
        if filters.fold and filters.q:
            self._conditions.append(_is_first_match(connection, filters))
        progress = connection.execute(select(search_progress)).one()
        self._languages = (progress.languages or "").split()
        self._condition = condition(self._query, self._languages)
        # What arrives or changes later is left to the next search.
        self._last_queued = connection.scalar(select(func.max(search_queue.c.id))) or 0
        self.last_id = last_id(connection) if up_to is None else min(up_to, last_id(connection))
        self._indexed_up_to: int = min(progress.indexed_up_to, self.last_id)
        self._all_indexed = range(1, self._indexed_up_to + 1)

    def best(self, limit: int, most_counted: int) -> tuple[list[int], int]:
        """The ids by rank, later arrivals first among equals; and a count that may stop short."""
        ranks_in = cache(lambda language: ranks(self._query, [language]))
        read = [
            (next(n for n, each in enumerate(ranks_in(own.language)) if holds(each, own)), -row.id)
            for row, own in self._unindexed()
        ]
        counted = self._latest(self._condition, self._all_indexed, most_counted)
        ids, expected = self._all_indexed, limit
        if len(counted) < most_counted:
            ids = range(counted[-1], counted[0] + 1) if counted else range(0)
            expected = min(limit, len(counted))
        found: dict[int, int] = {}
        conditions = ranks(self._query, self._languages)
        for rank, each in enumerate(conditions):
            if len(found) < expected and each not in conditions[:rank]:
                is_last = each == self._condition
                for article_id in counted[:limit] if is_last else self._latest(each, ids, limit):
                    found.setdefault(article_id, rank)
        ranked = nsmallest(2 * limit, [*read, *((rank, -each) for each, rank in found.items())])
        count = len({*counted, *(-each for _, each in read)})
        return list(dict.fromkeys(-each for _, each in ranked))[:limit], count

    def newest(
        self, limit: int, likely: range, sure_from: tuple[int, int]
    ) -> list[tuple[int, int]]:
        """Times and ids, falling. All articles from the key `sure_from` on have `likely` ids."""
        read = nlargest(limit, ((row.sort_time, row.id) for row, _ in self._unindexed()))
        keys = read
        likely = range(likely.start, min(likely.stop, self._all_indexed.stop))
        for ids in dict.fromkeys((likely, self._all_indexed)):
            if ids and self._condition != NEVER:
                query = self._indexed(self._condition, ids).query.add_columns(articles.c.sort_time)
                query = query.order_by(
                    (articles.c.sort_time + 0).desc(), (articles.c.id + 0).desc()
                )
                rows = self._connection.execute(query.limit(limit))
                keys = nlargest(limit, {*read, *((row.sort_time, row.id) for row in rows)})
            if len(keys) == limit and keys[-1] >= sure_from:
                break
        return keys

    def ids(self, after: int = 0, limit: int | None = None) -> Iterator[int]:
        """In order of arrival. The connection is busy until the last one is read."""
        scanned = array("q", (row.id for row, _ in islice(self._unindexed(after), limit)))
        ids = self._all_indexed[after:]
        if not ids or self._condition == NEVER:
            yield from scanned
            return
        query, arrival = self._indexed(self._condition, ids)
        query = query.order_by(arrival).limit(limit)
        with self._connection.execute(query.execution_options(yield_per=1000)) as rows:
            merged = (each for each, _ in groupby(merge(rows.scalars(), scanned)))
            yield from islice(merged, limit)

    def _indexed(self, wanted: Condition, ids: range) -> Indexed:
        query, arrival = indexed(self._dialect, wanted, ids)
        if self._last_queued:
            entry = search_queue.c
            queued = entry.article_id == articles.c.id, entry.id + 0 <= self._last_queued
            query = query.where(~exists().where(*queued))
        return Indexed(query.where(*self._conditions), arrival)

    def _latest(self, wanted: Condition, ids: range, limit: int) -> list[int]:
        """The last indexed ones to arrive. It takes no longer for there being more."""
        found: list[int] = []
        block, end, start = terms.MYSQL_BLOCK, ids.stop, ids.stop - 1
        in_blocks = reads_in_blocks(self._dialect, wanted)
        while end > ids.start and len(found) < limit and wanted != NEVER:
            # As many blocks as are likely to be enough.
            start = max(ids.start, start // block * block if in_blocks else 0)
            query, arrival = self._indexed(wanted, range(start, end))
            query = query.order_by(arrival.desc()).limit(limit - len(found))
            found += self._connection.scalars(query).all()
            ids_a_match = (ids.stop - start) / (len(found) + 1)
            end, start = start, start - 1 - int((limit - len(found)) * ids_a_match)
        return found

    def _unindexed(self, after: int = 0) -> Iterator[tuple[Any, terms.Terms]]:
        """In order of arrival."""
        if self._condition == NEVER:
            return
        condition_in = cache(lambda language: condition(self._query, [language]))
        article_id = search_queue.c.article_id
        queue = select(article_id).where(article_id > after, article_id <= self._indexed_up_to)
        queued = self._connection.scalars(queue.distinct().order_by(article_id)).all()
        parts: list[tuple[scope.Condition, int]]
        parts = [(articles.c.id.in_(batch), 0) for batch in batches(queued)]
        if self.last_id > self._indexed_up_to:
            parts.append((articles.c.id <= self.last_id, max(after, self._indexed_up_to)))
        for part, start in parts:
            for row, text in read_texts(self._connection, part, *self._conditions, after=start):
                own = terms.Terms(text)
                if holds(condition_in(own.language), own):
                    yield row, own


def _is_first_match(connection: Connection, filters: Filters) -> scope.Condition:
    """It takes all the matches to tell, since a copy may have words that its original lacks."""
    matching = array("q", Matches(connection, replace(filters, fold=None)).ids())
    # Written out, since they may be more than a statement can have bound.
    later: Any = bindparam(None, copies.later_among(connection, matching), literal_execute=True)
    return (articles.c.id + 0).not_in(later)
