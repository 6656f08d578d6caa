"""Read articles: best match first, newest first, or in order of arrival.

These only read, and find everything stored. Each begins a fresh transaction, so a connection
that is kept sees what is new. A bad query or cursor raises `Fatal`.
"""

import re
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy import Connection, func, select

from newscrawler.errors import Fatal
from newscrawler.search.arrivals import Arrivals
from newscrawler.search.grammar import Query as Query
from newscrawler.search.grammar import parse as parse
from newscrawler.search.matches import Matches, Window
from newscrawler.search.parts import likely_parts
from newscrawler.search.snippets import Marker, Piece
from newscrawler.storage.connection import Row, batches
from newscrawler.storage.copies import REPRINTS
from newscrawler.storage.filters import Filters
from newscrawler.storage.records import fields
from newscrawler.storage.schema import articles
from newscrawler.storage.scope import Scope

# How far down a ranked search can be read. An export has no such limit.
MAX_RESULTS = 10_000

# Matches are counted only to the next multiple of this past the page, since
# MySQL reads two rows for each.
_COUNTED_IN_MYSQL = 1000

_COLUMNS = [*(articles.c[name] for name in ("id", "sort_time", *fields(articles))), REPRINTS]
_ARRIVAL_CURSOR = re.compile(r"[0-9]{1,18}")
_NEWEST_CURSOR = re.compile(r"(-?[0-9]{1,18})_([0-9]{1,18})")


@dataclass(frozen=True)
class Hit:
    # The record's fields, with `id`, `sort_time` and `reprints`, as has every article from here.
    article: Row
    title: list[Piece]
    snippet: list[Piece]


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    # How many match; or, with `has_more`, the number at which the count stopped.
    counted: int
    has_more: bool
    # Given to the search for a further page, it keeps out the articles that arrive meanwhile.
    up_to: int
    _count_all: Callable[[], int] = field(repr=False, compare=False)

    @cached_property
    def total(self) -> int:
        """Exact. With `has_more` it is counted when first read, which takes longer."""
        return self._count_all() if self.has_more else self.counted


@dataclass(frozen=True)
class Page:
    articles: list[Row]
    # Asks for what follows this page. By arrival there always is one, since more may come.
    cursor: str | None
    more: bool
    # A folded list by arrival leaves the articles that are not grouped yet to a later call.
    is_held: bool = False


def search(
    connection: Connection,
    filters: Filters,
    limit: int = 20,
    offset: int = 0,
    up_to: int | None = None,
) -> Results:
    """Best first, by `conditions.ranks`, and among equals the last to arrive."""
    _check_window(limit, offset)
    connection.rollback()
    matches = Matches(connection, filters, up_to=up_to)
    most = MAX_RESULTS
    if connection.dialect.name == "mysql":
        most = min(most, ((offset + limit) // _COUNTED_IN_MYSQL + 1) * _COUNTED_IN_MYSQL)
    ids, counted, is_whole = matches.best(offset + limit, most + 1)

    def count_all() -> int:
        # The caller's connection may be closed by now.
        with connection.engine.connect() as own:
            return sum(1 for _ in Matches(own, filters, up_to=matches.last_id).ids())

    hits = as_hits(by_ids(connection, ids[offset:]), filters, connection)
    shown = min(counted if is_whole else counted - 1, most)
    return Results(hits, shown, counted > shown, matches.last_id, count_all)


def as_hits(
    found: Sequence[Row], filters: Filters, connection: Connection | None = None
) -> list[Hit]:
    """Articles with their matches marked. With no words to match, the snippet is the opening.

    Given a connection, it shows a passage of an attached file where the body has no match.
    """
    query, hits = parse(filters.q or ""), []
    markers = {each: Marker(query, each) for each in {row.get("language") for row in found}}
    for row in found:
        marker = markers[row.get("language")]
        snippet = marker.snippet(row["body"])
        if connection and marker.leaves and not _has_match(snippet):
            files = likely_parts(connection, row["url_id"], row.get("language"), marker.leaves)
            snippet = next(filter(_has_match, map(marker.snippet, files)), snippet)
        hits.append(Hit(row, marker.title(row["title"] or ""), snippet))
    return hits


def _has_match(pieces: list[Piece]) -> bool:
    return any(piece.is_match for piece in pieces)


def newest(
    connection: Connection, filters: Filters, limit: int = 20, cursor: str | None = None
) -> Page:
    """Newest publication first. A page deep in the list costs what the first one does."""
    _check_window(limit)
    time, before_id = _read_cursor(_NEWEST_CURSOR, cursor).groups() if cursor else (2**62, 0)
    connection.rollback()
    find = _newest_matching if filters.q else _newest_of_all
    keys = find(connection, filters, int(time), int(before_id), limit + 1)
    more, keys = len(keys) > limit, keys[:limit]
    following = "{}_{}".format(*keys[-1]) if more else None
    return Page(by_ids(connection, [key[1] for key in keys]), following, more)


def _newest_of_all(
    connection: Connection, filters: Filters, time: int, before_id: int, limit: int
) -> list[tuple[int, int]]:
    scope = Scope(connection, filters)
    query = select(articles.c.sort_time, articles.c.id).limit(limit)
    # In two steps, since thousands of articles with a bare date can share one time.
    ties = query.where(*scope.by_time(time, time), articles.c.id < before_id)
    older = query.where(*scope.by_time(latest=time - 1))
    steps = [older.order_by(articles.c.sort_time.desc(), articles.c.id.desc())]
    if before_id:
        steps.insert(0, ties.order_by(articles.c.id.desc()))
    return [(row.sort_time, row.id) for step in steps for row in connection.execute(step)][:limit]


def _newest_matching(
    connection: Connection, filters: Filters, time: int, before_id: int, limit: int
) -> list[tuple[int, int]]:
    sort_time, article_id = articles.c.sort_time + 0, articles.c.id + 0
    earlier = (sort_time < time) | ((sort_time == time) & (article_id < before_id))
    query = select(articles.c.sort_time, articles.c.id)
    query = query.where(*Scope(connection, filters).by_time(latest=time))

    def window(size: int) -> Window:
        some = query.order_by(articles.c.sort_time.desc()).limit(size).subquery().c
        ends = func.count(), func.min(some.id), func.max(some.id), func.min(some.sort_time)
        count, first, last, earliest = connection.execute(select(*ends)).one()
        # Of those that share the earliest time, some may be left out.
        sure_from = (earliest + 1, 0) if count == size else None
        return Window(range(first, last + 1) if count else range(0), sure_from)

    return Matches(connection, filters, earlier).newest(limit, window)


def arrived(
    connection: Connection, filters: Filters, limit: int = 100, cursor: str | None = None
) -> Page:
    """In the order stored. Passing each page's cursor on gives every article exactly once."""
    _check_window(limit)
    after = arrival_position(cursor)
    arrivals = Arrivals(connection, filters)
    found = arrivals.after(after, limit + 1)
    more, found = len(found) > limit, found[:limit]
    # Past all that was looked at, so the next call does not go over the same misses.
    following = found[-1].position if more else max(after, arrivals.last)
    rows = by_ids(connection, [each.article_id for each in found])
    return Page(rows, str(following), more, arrivals.is_held)


def arrival_position(cursor: str | None) -> int:
    return int(_read_cursor(_ARRIVAL_CURSOR, cursor)[0]) if cursor else 0


def matching_ids(connection: Connection, filters: Filters) -> Sequence[int]:
    """Every article that has the filters' words, in order of arrival, at eight bytes each."""
    connection.rollback()
    return array("q", Matches(connection, filters).ids())


def article(connection: Connection, url_id: str) -> Row | None:
    if not re.fullmatch("[0-9a-f]{32}", url_id):
        return None
    connection.rollback()
    query = select(*_COLUMNS).where(articles.c.url_id == url_id)
    row = connection.execute(query).mappings().first()
    return dict(row) if row else None


def by_ids(connection: Connection, ids: Sequence[int]) -> list[Row]:
    rows = {
        row["id"]: dict(row)
        for batch in batches(ids)
        for row in connection.execute(select(*_COLUMNS).where(articles.c.id.in_(batch))).mappings()
    }
    return [rows[each] for each in ids if each in rows]


def _check_window(limit: int, offset: int = 0) -> None:
    if limit < 1 or offset < 0 or offset + limit > MAX_RESULTS:
        raise Fatal(f"Ask for 1 to {MAX_RESULTS:,} results; an export gives them all.")


def _read_cursor(form: re.Pattern[str], cursor: str) -> re.Match[str]:
    if found := form.fullmatch(cursor):
        return found
    raise Fatal("The cursor is not one that this list gave out.")
