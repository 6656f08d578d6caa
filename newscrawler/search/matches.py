"""The articles that match a query: those in the index, and those that it does not hold yet."""

from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import merge, nlargest, nsmallest
from itertools import groupby, islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, exists, func, select

from newscrawler.search import terms
from newscrawler.search.conditions import NEVER, Condition, condition, holds, ranks
from newscrawler.search.fulltext import Indexed, indexed, is_costly
from newscrawler.search.grammar import parse
from newscrawler.search.texts import read_texts
from newscrawler.storage import copies, scope
from newscrawler.storage.connection import batches
from newscrawler.storage.filters import Filters
from newscrawler.storage.schema import articles, search_documents, search_progress, search_queue

# A costly query is counted over so many blocks, and further back only to so many past the page.
_COUNTED_BLOCKS, _COUNTED_PAST_PAGE = 3, 40
# MySQL reads its matches' rows in no order, so their pages should fit into its cache.
_ROWS_AT_ONCE = 2000
# The newest matches are first looked for among so many times as many articles, then among as many
# as are likely to be enough. Past the widest window it is quicker to ask for all.
_LIKELY, _WIDEST = 100, 100_000

# An article's `sort_time` and id.
Key = tuple[int, int]


class Window(NamedTuple):
    """All articles that a page may have, from this key on, have these ids. With no key, all."""

    ids: range
    sure_from: Key | None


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

    def best(self, limit: int, most_counted: int) -> tuple[list[int], int, bool]:
        """The ids by rank, later arrivals first among equals; a count; and whether it is whole."""
        ranks_in = cache(lambda language: ranks(self._query, [language]))
        read = [
            (next(n for n, each in enumerate(ranks_in(own.language)) if holds(each, own)), -row.id)
            for row, own in self._unindexed()
        ]
        counted, is_whole = self._counted(limit, most_counted)
        found: dict[int, int] = {}
        conditions = ranks(self._query, self._languages)
        for rank, each in enumerate(conditions):
            if len(found) < min(limit, len(counted)) and each not in conditions[:rank]:
                for article_id in self._of_rank(each, counted, is_whole, limit):
                    found.setdefault(article_id, rank)
        ranked = nsmallest(2 * limit, [*read, *((rank, -each) for each, rank in found.items())])
        count = len({*counted, *(-each for _, each in read)})
        return list(dict.fromkeys(-each for _, each in ranked))[:limit], count, is_whole

    def _counted(self, limit: int, most: int) -> tuple[list[int], bool]:
        """The latest matches, and whether they are all."""
        ids = self._all_indexed
        if not is_costly(self._dialect, self._condition):
            return (found := self._latest(self._condition, ids, most)), len(found) < most
        recent = _COUNTED_BLOCKS * terms.MYSQL_BLOCK
        found = self._latest(self._condition, ids[-recent:], most)
        if older := ids[:-recent]:
            most = min(most, limit + _COUNTED_PAST_PAGE)
            found += self._latest(self._condition, older, most - len(found))
        return found, len(found) < most

    def _of_rank(
        self, wanted: Condition, counted: list[int], is_whole: bool, limit: int
    ) -> list[int]:
        if wanted == self._condition:
            return counted[:limit]
        if not is_whole:
            return self._latest(wanted, self._all_indexed, limit)
        if is_costly(self._dialect, self._condition) and wanted != NEVER:
            query, arrival = self._indexed(wanted, counted)
            return list(self._connection.scalars(query.order_by(arrival.desc()).limit(limit)))
        return self._latest(wanted, range(counted[-1], counted[0] + 1), limit)

    def newest(self, limit: int, window: Callable[[int], Window]) -> list[Key]:
        """Times and ids, falling. `window` is asked for so many of the newest articles."""
        keys = nlargest(limit, ((row.sort_time, row.id) for row, _ in self._unindexed()))
        size, done = min(limit * _LIKELY, _WIDEST), range(0)
        while True:
            ids, sure_from = window(size) if size <= _WIDEST else Window(self._all_indexed, None)
            ids = range(ids.start, min(ids.stop, self._all_indexed.stop))
            parts = (range(ids.start, done.start), range(done.stop, ids.stop)) if done else [ids]
            for part in filter(None, parts if self._condition != NEVER else ()):
                query = self._indexed(self._condition, part, with_articles=True).query
                query = query.add_columns(articles.c.sort_time)
                query = query.order_by(
                    (articles.c.sort_time + 0).desc(), (articles.c.id + 0).desc()
                )
                rows = self._connection.execute(query.limit(limit))
                keys = nlargest(limit, {*keys, *((row.sort_time, row.id) for row in rows)})
            if sure_from is None or (len(keys) == limit and keys[-1] >= sure_from):
                return keys
            is_rare = not keys and not is_costly(self._dialect, self._condition)
            size, done = _WIDEST + 1 if is_rare else size * 2 * limit // max(len(keys), 2), ids

    def ids(self, after: int = 0, limit: int | None = None) -> Iterator[int]:
        """In order of arrival. The connection is busy until the last one is read."""
        scanned = array("q", (row.id for row, _ in islice(self._unindexed(after), limit)))
        indexed_ids = self._in_order(self._condition, self._all_indexed[after:], limit)
        yield from islice((each for each, _ in groupby(merge(indexed_ids, scanned))), limit)

    def _indexed(
        self, wanted: Condition, ids: Sequence[int], with_articles: bool = False
    ) -> Indexed:
        found = indexed(self._dialect, wanted, ids)
        query, arrival = found.with_articles() if with_articles or self._conditions else found
        if self._last_queued:
            entry = search_queue.c
            is_own = entry.article_id == search_documents.c.article_id
            query = query.where(~exists().where(is_own, entry.id + 0 <= self._last_queued))
        return Indexed(query.where(*self._conditions), arrival)

    def _latest(self, wanted: Condition, ids: range, limit: int) -> list[int]:
        """The last indexed ones to arrive. It takes no longer for there being more."""
        return list(self._in_order(wanted, ids[::-1], limit))

    def _in_order(self, wanted: Condition, ids: range, limit: int | None) -> Iterator[int]:
        """That of `ids`. SQLite stops by itself, and MySQL is asked for some blocks at a time."""
        most, found, asked, block = 2**62 if limit is None else limit, 0, 0, terms.MYSQL_BLOCK
        while (part := ids[asked:]) and found < most and wanted != NEVER:
            if self._dialect == "mysql":
                # As many as are likely to be enough, up to the edge of a block.
                last = part[: 1 + min(most - found, _ROWS_AT_ONCE) * asked // (found + 1)][-1]
                edge = last // block * block + (block if part.step > 0 else -1)
                part = part[: abs(edge - part.start)]
            query, arrival = self._indexed(wanted, part[:: part.step])
            query = query.order_by(arrival if part.step > 0 else arrival.desc()).limit(most - found)
            with self._connection.execute(query.execution_options(yield_per=1000)) as rows:
                for article_id in rows.scalars():
                    found += 1
                    yield article_id
            asked += len(part)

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
