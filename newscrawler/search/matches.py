"""The articles that match a query: those in the index, and those that it does not hold yet."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache, cached_property, partial
from heapq import merge, nlargest, nsmallest
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, exists, func, select

from newscrawler.search import terms
from newscrawler.search.conditions import (
    NEVER,
    Condition,
    Leaf,
    condition,
    is_among,
    is_met,
    leaves,
    ranks,
)
from newscrawler.search.fulltext import Indexed, indexed, is_costly, is_narrow, pieces
from newscrawler.search.grammar import parse
from newscrawler.search.parts import LongArticles, leaves_in
from newscrawler.search.settling import all_rows
from newscrawler.search.stems import stem_language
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
_SAMPLED_BLOCKS = 2
_ALL = 2**62

# An article's `sort_time` and id.
Key = tuple[int, int]


class Window(NamedTuple):
    """All articles that a page may have, from this key on, have these ids. With no key, all."""

    ids: range
    sure_from: Key | None


class _Read(NamedTuple):
    """An article that no one document of the index answers for."""

    ranks: list[Condition]
    has: Callable[[Leaf], bool]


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
        allowed = scope.Scope(connection, filters)
        self._conditions = [*allowed.as_tests(), *conditions]
        is_folded = filters.fold and filters.q
        # A copy may have words that its original lacks, so it gives way only to another match.
        self._unfolded = Matches(connection, replace(filters, fold=None)) if is_folded else None
        progress = connection.execute(select(search_progress)).one()
        self._languages = (progress.languages or "").split()
        self._condition = condition(self._query, self._languages)
        # What arrives or changes later is left to the next search.
        self._last_queued = connection.scalar(select(func.max(search_queue.c.id))) or 0
        self.last_id = last_id(connection) if up_to is None else min(up_to, last_id(connection))
        self._indexed_up_to: int = min(progress.indexed_up_to, self.last_id)
        self._all_indexed = range(1, self._indexed_up_to + 1)
        self._allowed = allowed.few_ids()
        if self._allowed is not None:
            span = range(self._allowed[0], self._allowed[-1] + 1) if self._allowed else range(0)
            self._all_indexed = _common(self._all_indexed, span)

    def best(self, limit: int, most_counted: int) -> tuple[list[int], int, bool]:
        """The ids by rank, later arrivals first among equals; a count; and whether it is whole."""
        read = [
            (next(n for n, each in enumerate(own.ranks) if is_met(each, own.has)), -row.id)
            for row, own in self._unindexed()
        ]
        kept = set(self._folded((-each for _, each in read), limit))
        read = [(rank, each) for rank, each in read if -each in kept]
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
            found += self._latest(self._condition, older, max(0, most - len(found)))
        return found, len(found) < most

    def _of_rank(
        self, wanted: Condition, counted: list[int], is_whole: bool, limit: int
    ) -> list[int]:
        if wanted == self._condition:
            return counted[:limit]
        if not is_whole:
            return self._latest(wanted, self._all_indexed, limit)
        is_spared = is_costly(self._dialect, self._condition) or self._few is not None
        if is_spared and wanted != NEVER:
            query, arrival = self._indexed(wanted, counted[::-1])
            return list(self._connection.scalars(query.order_by(arrival.desc()).limit(limit)))
        return self._latest(wanted, range(counted[-1], counted[0] + 1), limit)

    def newest(self, limit: int, window: Callable[[int], Window]) -> list[Key]:
        """Times and ids, falling. `window` is asked for so many of the newest articles."""
        keys = self._newest_of(((row.sort_time, row.id) for row, _ in self._unindexed()), limit)
        size, done = min(limit * _LIKELY, _WIDEST), range(0)
        while True:
            ids, sure_from = window(size) if size <= _WIDEST else Window(self._all_indexed, None)
            ids = _common(ids, self._all_indexed)
            parts = (range(ids.start, done.start), range(done.stop, ids.stop)) if done else [ids]
            each = (pieces(self._dialect, self._condition, part) for part in parts)
            for part in filter(None, chain(*each) if self._condition != NEVER else ()):
                query = self._indexed(self._condition, part, with_articles=True).query
                query = query.add_columns(articles.c.sort_time)
                if not self._unfolded:
                    falling = (articles.c.sort_time + 0).desc(), (articles.c.id + 0).desc()
                    query = query.order_by(*falling).limit(limit)
                found = [(row.sort_time, row.id) for row in all_rows(self._connection, query)]
                keys = nlargest(limit, {*keys, *self._newest_of(found, limit)})
            if sure_from is None or (len(keys) == limit and keys[-1] >= sure_from):
                return keys
            is_rare = not keys and not is_costly(self._dialect, self._condition)
            size, done = _WIDEST + 1 if is_rare else size * 2 * limit // max(len(keys), 2), ids

    def _newest_of(self, keys: Iterable[Key], limit: int) -> list[Key]:
        times = {article_id: time for time, article_id in sorted(keys, reverse=True)}
        return [(times[each], each) for each in islice(self._folded(times, limit), limit)]

    def ids(self, within: range | None = None, likely: int = _ALL) -> Iterator[int]:
        """In order of arrival, or in that of `within`. About `likely` will be taken."""
        within = range(1, self.last_id + 1) if within is None else within
        step, mark = within.step, self._indexed_up_to + 1
        # Apart, so that a page that the index fills reads nothing of what follows it.
        parts = [_common(within[::step], part) for part in (range(1, mark), range(mark, _ALL))]
        found = (self._ids_in(part, step, likely) for part in parts[::step] if part)
        return self._folded(chain.from_iterable(found), likely)

    def _ids_in(self, rising: range, step: int, likely: int) -> Iterator[int]:
        scanned = array("q", (row.id for row, _ in self._unindexed(rising)))[::step]
        held = _common(rising, self._all_indexed)[::step]
        both = merge(self._in_order(self._condition, held, likely), scanned, reverse=step < 0)
        return (each for each, _ in groupby(both))

    def _folded(self, ids: Iterable[int], likely: int) -> Iterator[int]:
        """Without those whose text an earlier match has. About `likely` will be wanted."""
        if not self._unfolded:
            yield from ids
            return
        rest = iter(ids)
        while part := list(islice(rest, min(2 * likely, _ROWS_AT_ONCE))):
            later = copies.later_among(self._connection, part, self._unfolded.among)
            yield from (each for each in part if each not in later)
            likely *= 2

    def among(self, ids: list[int]) -> set[int]:
        """Those of these rising ids that match, with no folding."""
        found = self._unindexed_ids.intersection(ids)
        if (held := ids[: bisect_right(ids, self._indexed_up_to)]) and self._condition != NEVER:
            found.update(self._connection.scalars(self._indexed(self._condition, held).query))
        return found

    @cached_property
    def _unindexed_ids(self) -> set[int]:
        return {row.id for row, _ in self._unindexed()}

    @cached_property
    def _few(self) -> list[int] | None:
        """The articles that the filters allow, where a sample shows that more have the words."""
        if not (few := self._allowed) or self._condition == NEVER:
            return None
        stop = (few[-1] // terms.MYSQL_BLOCK + 1) * terms.MYSQL_BLOCK
        blocks = range(max(0, stop - _SAMPLED_BLOCKS * terms.MYSQL_BLOCK), stop)
        allowed = len(_within(few, blocks))
        sample = indexed(self._dialect, self._condition, blocks).query
        return few if scope.count_up_to(self._connection, sample, allowed) == allowed else None

    def _indexed(
        self, wanted: Condition, ids: Sequence[int], with_articles: bool = False
    ) -> Indexed:
        if isinstance(ids, range) and self._few is not None:
            ids = _within(self._few, ids)
        found = indexed(self._dialect, wanted, ids)
        query, arrival = found.with_articles() if with_articles or self._conditions else found
        if self._last_queued:
            entry = search_queue.c
            is_own = entry.article_id == search_documents.c.article_id
            query = query.where(~exists().where(is_own, entry.id + 0 <= self._last_queued))
        return Indexed(query.where(*self._conditions), arrival)

    def _latest(self, wanted: Condition, ids: range, limit: int) -> list[int]:
        """The last indexed ones to arrive. It takes no longer for there being more."""
        with closing(self._in_order(wanted, ids[::-1], limit)) as found:
            return list(islice(self._folded(found, limit), limit))

    def _in_order(self, wanted: Condition, ids: range, likely: int) -> Generator[int, None, None]:
        """That of `ids`, read only as far as it is taken. About `likely` will be."""
        if wanted == NEVER or not ids:
            return
        if self._dialect == "mysql":
            yield from self._by_blocks(wanted, ids, likely)
            return
        query, arrival = self._indexed(wanted, ids[:: ids.step])
        query = query.order_by(arrival if ids.step > 0 else arrival.desc())
        with self._connection.execute(query.execution_options(yield_per=min(likely, 1000))) as rows:
            yield from rows.scalars()

    def _by_blocks(self, wanted: Condition, ids: range, likely: int) -> Iterator[int]:
        found, asked, may_slice = 0, 0, not is_costly(self._dialect, wanted)
        while part := ids[asked:]:
            # As many as are likely to be enough, up to the edge of a slice or block.
            lacking = min(likely - found if found < likely else likely, _ROWS_AT_ONCE)
            enough = part[: 1 + lacking * asked // (found + 1)]
            if may_slice and is_narrow(asked):
                enough = enough[: terms.MYSQL_BLOCK]  # so few are too poor a sample to go further
            is_sliced = may_slice and likely < _ALL and is_narrow(len(enough) + terms.MYSQL_SLICE)
            unit = terms.MYSQL_SLICE if is_sliced else terms.MYSQL_BLOCK
            edge = enough[-1] // unit * unit + (unit if part.step > 0 else -1)
            part = part[: abs(edge - part.start)]
            asked += len(part)
            for piece in pieces(self._dialect, wanted, part[:: part.step])[:: part.step]:
                # Sorted here, since MySQL would read each row a second time.
                matching = all_rows(self._connection, self._indexed(wanted, piece).query)
                yield from sorted((row.id for row in matching), reverse=part.step < 0)
                found += len(matching)

    def _unindexed(self, within: range = range(1, _ALL)) -> Iterator[tuple[Any, _Read]]:
        """In order of arrival."""
        if self._condition == NEVER:
            return
        ranks_in = cache(lambda language: ranks(self._query, [stem_language(language)]))
        article_id, after, last = search_queue.c.article_id, within.start - 1, within.stop - 1
        queue = select(article_id).where(
            article_id.between(after + 1, min(last, self._indexed_up_to))
        )
        queued = self._connection.scalars(queue.distinct().order_by(article_id)).all()
        long = self._long.ids.intersection(queued) if queued else set()
        parts: list[tuple[scope.Condition, int]]
        parts = [
            (articles.c.id.in_(ids), 0) for ids in batches([n for n in queued if n not in long])
        ]
        if (last := min(last, self.last_id)) > self._indexed_up_to:
            parts.append((articles.c.id <= last, max(after, self._indexed_up_to)))
        texts = (
            (row, self._read(text, ranks_in(row.language)))
            for part, start in parts
            for row, text in read_texts(self._connection, part, *self._conditions, after=start)
        )
        rows = select(*articles.c["id", "sort_time", "language"]).where(*self._conditions)
        rows = rows.order_by(articles.c.id)
        in_parts = (
            (row, _Read(ranks_in(row.language), partial(self._long.has, row.id)))
            for ids in batches(sorted(long))
            for row in self._connection.execute(rows.where(articles.c.id.in_(ids))).all()
        )
        for row, own in merge(texts, in_parts, key=lambda pair: pair[0].id):
            if is_met(own.ranks[-1], own.has):
                yield row, own

    @cached_property
    def _long(self) -> LongArticles:
        return LongArticles(self._connection)

    def _read(self, text: terms.Text, conditions: list[Condition]) -> _Read:
        if not text.parts:
            return _Read(conditions, partial(is_among, terms.Terms(text)))
        asked = set(chain(*map(leaves, conditions)))
        return _Read(conditions, leaves_in(self._connection, text, asked).__contains__)


def _common(one: range, other: range) -> range:
    return range(max(one.start, other.start), min(one.stop, other.stop))


def _within(rising: list[int], ids: range) -> list[int]:
    return rising[bisect_left(rising, ids.start) : bisect_left(rising, ids.stop)]
