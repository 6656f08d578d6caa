"""Read articles: best match first, newest first, or in order of arrival.

These only read, and find everything stored. Each begins a fresh transaction, so a connection
that is kept sees what is new. A bad query or cursor raises `Fatal`.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest

from sqlalchemy import Connection, func, select

from newscrawler.errors import Fatal
from newscrawler.search.matches import Matches, last_id
from newscrawler.search.phrases import read_query
from newscrawler.search.snippets import Piece, highlight, snippet
from newscrawler.storage.connection import Row, batches
from newscrawler.storage.filters import Filters, Scope
from newscrawler.storage.records import fields
from newscrawler.storage.schema import articles

# How far down a ranked search can be read. An export has no such limit.
MAX_RESULTS = 10_000

_COLUMNS = [articles.c[name] for name in ("id", "sort_time", *fields(articles))]
_ARRIVAL_CURSOR = re.compile(r"[0-9]{1,18}")
_NEWEST_CURSOR = re.compile(r"(-?[0-9]{1,18})_([0-9]{1,18})")


@dataclass(frozen=True)
class Hit:
    # The record's fields, with `id` and `sort_time`, as are all articles from this module.
    article: Row
    title: list[Piece]
    snippet: list[Piece]


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    total: int


@dataclass(frozen=True)
class Page:
    articles: list[Row]
    # Asks for what follows this page. By arrival there always is one, since more may come.
    cursor: str | None
    more: bool


def search(connection: Connection, filters: Filters, limit: int = 20, offset: int = 0) -> Results:
    """Those with more of the words in their title first, and among equals the more relevant."""
    _check_window(limit, offset)
    connection.rollback()
    matches, wanted, total = Matches(connection, filters), offset + limit, 0

    def unindexed() -> Iterator[tuple[int, bool, float, int]]:
        nonlocal total
        for match in matches.unindexed():
            total += 1
            # The two kinds of relevance cannot be compared, so the fresher kind leads.
            yield match.in_title, True, match.relevance, match.id

    ranks = nlargest(wanted, unindexed())
    found = matches.indexed()
    in_title, relevance = found.in_title.label("in_title"), found.relevance.label("relevance")
    best = found.query.add_columns(in_title, relevance).limit(wanted)
    best = best.order_by(in_title.desc(), relevance.desc(), (articles.c.id + 0).desc())
    rows = connection.execute(best).all()
    ranks += [(row.in_title, False, row.relevance, row.id) for row in rows]
    if len(rows) < wanted:
        total += len(rows)
    else:
        total += connection.execute(found.query.with_only_columns(func.count())).scalar_one()
    ids = list(dict.fromkeys(rank[-1] for rank in sorted(ranks, reverse=True)))
    return Results(as_hits(_fetch(connection, ids[offset:wanted]), filters), total)


def as_hits(found: Sequence[Row], filters: Filters) -> list[Hit]:
    """Articles with their matches marked. With no words to match, the snippet is the opening."""
    phrases = read_query(filters.q or "")
    return [
        Hit(article, highlight(article["title"] or "", phrases), snippet(article["body"], phrases))
        for article in found
    ]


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
    return Page(_fetch(connection, [key[1] for key in keys]), following, more)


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
    matches = Matches(connection, filters, earlier)
    keys = set(nlargest(limit, ((match.sort_time, match.id) for match in matches.unindexed())))
    query = matches.indexed().query.add_columns(articles.c.sort_time)
    rows = connection.execute(query.order_by(sort_time.desc(), article_id.desc()).limit(limit))
    return nlargest(limit, keys | {(row.sort_time, row.id) for row in rows})


def arrived(
    connection: Connection, filters: Filters, limit: int = 100, cursor: str | None = None
) -> Page:
    """In the order stored. Passing each page's cursor on gives every article exactly once."""
    _check_window(limit)
    after = int(_read_cursor(_ARRIVAL_CURSOR, cursor)[0]) if cursor else 0
    connection.rollback()
    if filters.q:
        matches = Matches(connection, filters)
        last, ids = matches.last_id, list(matches.ids(after, limit + 1))
    else:
        last = last_id(connection)
        query = select(articles.c.id).where(articles.c.id > after, articles.c.id <= last)
        query = query.where(*Scope(connection, filters).by_id())
        ids = list(connection.scalars(query.order_by(articles.c.id).limit(limit + 1)))
    more, ids = len(ids) > limit, ids[:limit]
    # Past all that was looked at, so the next call does not go over the same misses.
    return Page(_fetch(connection, ids), str(ids[-1] if more else max(after, last)), more)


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


def _fetch(connection: Connection, ids: Sequence[int]) -> list[Row]:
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
