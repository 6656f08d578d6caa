"""The articles that match a query: those in the index, and those that it does not hold yet."""

from array import array
from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, false, func, select

from newscrawler.search.folding import fold
from newscrawler.search.fulltext import Indexed, indexed
from newscrawler.search.index import indexed_up_to
from newscrawler.search.phrases import Phrase, read_query
from newscrawler.storage.connection import batches
from newscrawler.storage.filters import Condition, Filters, Scope
from newscrawler.storage.schema import articles, search_queue

_SCAN_BATCH = 200
# BM25's usual constants, and a usual story's length in characters.
_SATURATION, _LENGTH_WEIGHT, _USUAL_LENGTH = 1.2, 0.75, 2000


class Match(NamedTuple):
    """Read from an article that is not in the index."""

    id: int
    sort_time: int
    in_title: int
    relevance: float


def last_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(articles.c.id))) or 0


class Matches:
    """Read `unindexed` before `indexed`: then what an indexer moves meanwhile is not missed."""

    def __init__(self, connection: Connection, filters: Filters, *conditions: Condition) -> None:
        self.phrases = read_query(filters.q or "")
        self._connection = connection
        self._conditions = [*Scope(connection, filters).by_id(), *conditions]
        self._indexed_up_to = indexed_up_to(connection)
        # What arrives or changes later is left to the next search.
        self._last_queued = connection.scalar(select(func.max(search_queue.c.id))) or 0
        self.last_id = last_id(connection)

    def indexed(self) -> Indexed:
        if not self.phrases:
            return Indexed(select(articles.c.id).where(false()), articles.c.id, articles.c.id)
        dialect = self._connection.dialect.name
        found = indexed(dialect, self.phrases, self._indexed_up_to, self._last_queued)
        return Indexed(found.query.where(*self._conditions), found.in_title, found.relevance)

    def unindexed(self, after: int = 0) -> Iterator[Match]:
        """In order of arrival."""
        if self.phrases:
            for row in chain(self._queued(after), self._new(after)):
                if match := _read(row, self.phrases):
                    yield match

    def ids(self, after: int = 0, limit: int | None = None) -> Iterator[int]:
        """In order of arrival. The connection is busy until the last one is read."""
        scanned = array("q", (match.id for match in islice(self.unindexed(after), limit)))
        if after >= self._indexed_up_to:
            yield from scanned
            return
        query = self.indexed().query.where(articles.c.id + 0 > after)
        query = query.order_by(articles.c.id + 0).limit(limit)
        with self._connection.execute(query.execution_options(yield_per=1000)) as rows:
            merged = (each for each, _ in groupby(merge(rows.scalars(), scanned)))
            yield from islice(merged, limit)

    def _texts(self) -> Select[Any]:
        columns = articles.c.id, articles.c.sort_time, articles.c.title, articles.c.body
        return select(*columns).where(*self._conditions).order_by(articles.c.id)

    def _queued(self, after: int) -> Iterator[Any]:
        article_id = search_queue.c.article_id
        queue = select(article_id).where(article_id > after, article_id <= self._indexed_up_to)
        for batch in batches(self._connection.scalars(queue.distinct().order_by(article_id)).all()):
            yield from self._connection.execute(self._texts().where(articles.c.id.in_(batch))).all()

    def _new(self, after: int) -> Iterator[Any]:
        after = max(after, self._indexed_up_to)
        query = self._texts().where(articles.c.id <= self.last_id).limit(_SCAN_BATCH)
        while after < self.last_id:
            rows = self._connection.execute(query.where(articles.c.id > after)).all()
            yield from rows
            after = rows[-1].id if len(rows) == _SCAN_BATCH else self.last_id


def _read(row: Any, phrases: Sequence[Phrase]) -> Match | None:
    title, body = fold(row.title or ""), fold(row.body)
    damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * len(body) / _USUAL_LENGTH)
    in_title, relevance = 0, 0.0
    for phrase in phrases:
        titled, count = any(phrase.places(title)), sum(1 for _ in phrase.places(body))
        if not titled and not count:
            return None
        in_title += titled
        relevance += count / (count + damping)
    return Match(row.id, row.sort_time, in_title, relevance)
