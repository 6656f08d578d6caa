"""The records that an export is to hold."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Select, Table, exists, func, select

from newscrawler.storage.connection import Row, batches
from newscrawler.storage.copies import REPRINTS
from newscrawler.storage.filters import Filters
from newscrawler.storage.records import all_fields, as_record, fields
from newscrawler.storage.schema import articles, revisions
from newscrawler.storage.scope import Condition, Scope, record_conditions

_BATCH = 200


class Selection:
    """What the filters allow among the records stored by now. It can be read more than once."""

    def __init__(
        self,
        connection: Connection,
        table: Table,
        filters: Filters,
        matching: Sequence[int] | None = None,
    ) -> None:
        """Articles with words to match need `matching`: the ids that the search found."""
        self.table, self.fields = table, all_fields(table, filters.fold)
        self.columns: list[Any] = [table.c[name] for name in fields(table)]
        self._is_folded = REPRINTS.name in self.fields
        self.columns += [REPRINTS] * self._is_folded
        self.connection, self._matching = connection, matching
        ends = func.min(table.c.id), func.max(table.c.id)
        # Apart, or SQLite would read a whole index for them.
        span = select(*(select(end).scalar_subquery() for end in ends))
        if table is articles:
            assert not filters.q or matching is not None
            scope = Scope(connection, filters)
            self._conditions = scope.by_id() if matching is None else scope.as_tests()
            if filters.since or filters.until:
                span = select(*ends).where(*scope.by_time())
        elif table is revisions:
            # The filters choose the articles, and so their earlier versions.
            own = articles.c.url_id == revisions.c.url_id
            self._conditions = [exists().where(own, *Scope(connection, filters).as_tests())]
            if matching is not None:
                self._matching = _versions_of(connection, matching)
        else:
            self._conditions = record_conditions(connection, table, filters)
        first, last = connection.execute(span).one()
        self._first, self._last = first or 0, last or 0

    def records(self, *conditions: Condition) -> Iterator[Row]:
        """Oldest first, in short reads that hold neither much memory nor a lock."""
        key = self.table.c.id
        query = select(*self.columns, key).order_by(key)
        for rows in self._batches(query.where(*self._conditions, *conditions)):
            self.connection.rollback()
            yield from (as_record(self.table, row._asdict(), self._is_folded) for row in rows)

    def url_ids(self) -> Iterator[list[str]]:
        """Of the same records, some at a time."""
        query = select(*self.table.c["id", "url_id"]).order_by(self.table.c.id)
        for rows in self._batches(query.where(*self._conditions)):
            self.connection.rollback()
            yield [row.url_id for row in rows]

    def _batches(self, query: Select[Any]) -> Iterator[Sequence[Any]]:
        key, execute = self.table.c.id, self.connection.execute
        if self._matching is not None:
            for ids in batches(self._matching, _BATCH):
                yield execute(query.where(key.in_(list(ids)))).all()
            return
        start = self._first
        while rows := execute(query.where(key.between(start, self._last)).limit(_BATCH)).all():
            yield rows
            start = rows[-1].id + 1


def _versions_of(connection: Connection, article_ids: Sequence[int]) -> list[int]:
    query = select(revisions.c.id).join(articles, articles.c.url_id == revisions.c.url_id)
    found = (
        connection.scalars(query.where(articles.c.id.in_(ids))) for ids in batches(article_ids)
    )
    return sorted(key for keys in found for key in keys)
