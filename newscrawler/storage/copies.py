"""Read the groups of stories with the same text, which search/reprints.py makes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, exists, func, select, tuple_

from newscrawler.storage.connection import is_among
from newscrawler.storage.schema import articles, sketches

_own, _other = sketches.alias("own"), sketches.alias("other")
_GROUP = _own.join(_other, _other.c.original_id == _own.c.original_id)
_IS_OWN = _own.c.article_id == articles.c.id

# A column for a query of articles: how many others have the same text.
REPRINTS = (
    select(func.count())
    .select_from(_GROUP)
    .where(_IS_OWN, _other.c.article_id != _own.c.article_id)
    .correlate(articles)
    .scalar_subquery()
    .label("reprints")
)


def is_first_among(tests: Sequence[ColumnElement[bool]]) -> ColumnElement[bool]:
    """Whether no article that passes these tests has published the text before this one."""
    places = (tuple_(each.c.time, each.c.article_id) for each in (_other, _own))
    earlier = exists().select_from(_GROUP).where(_IS_OWN, next(places) < next(places))
    if tests:
        # In here, `articles` is the other one's row.
        passes = exists().select_from(articles).where(articles.c.id == _other.c.article_id, *tests)
        earlier = earlier.where(passes.correlate(_other))
    return ~earlier.correlate(articles)


def later_among(
    connection: Connection, article_ids: Sequence[int], wanted: Callable[[list[int]], Iterable[int]]
) -> set[int]:
    """Those whose text was published before by one of them, or by another that `wanted` keeps."""
    # Nothing comes before an original.
    is_copy = is_among(_own.c.article_id, article_ids), _own.c.original_id != _own.c.article_id
    groups = connection.scalars(select(_own.c.original_id).where(*is_copy)).all()
    if not groups:
        return set()
    query = select(*sketches.c["time", "article_id", "original_id"])
    members = connection.execute(query.where(is_among(sketches.c.original_id, set(groups)))).all()
    asked = set(article_ids)
    counted = asked.union(wanted(sorted({key for _, key, _ in members} - asked)))
    firsts: dict[int, int] = {}
    places = sorted((time, key, group) for time, key, group in members if key in counted)
    return asked & {key for _, key, group in places if firsts.setdefault(group, key) != key}


def groups_with(connection: Connection, article_ids: Sequence[int]) -> dict[int, int]:
    """For those that have copies, and for all their copies, the id of the original."""
    is_copy = _other.c.original_id == _own.c.original_id, _other.c.article_id != _own.c.article_id
    wanted = is_among(_own.c.article_id, article_ids), exists().where(*is_copy)
    groups = set(connection.scalars(select(_own.c.original_id).where(*wanted)))
    query = select(*sketches.c["article_id", "original_id"])
    return dict(connection.execute(query.where(is_among(sketches.c.original_id, groups))).all())


def others(connection: Connection, article_id: int, limit: int) -> Sequence[Row[Any]]:
    """The other articles with this one's text, the earliest published first."""
    names = "url url_id title language published_at stored_at original_url".split()
    query = select(*(articles.c[name] for name in names))
    query = query.select_from(_GROUP.join(articles, articles.c.id == _other.c.article_id))
    query = query.where(_own.c.article_id == article_id, _other.c.article_id != article_id)
    query = query.order_by(_other.c.time, _other.c.article_id)
    return connection.execute(query.limit(limit)).all()
