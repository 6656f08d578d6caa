"""Read what a search looks through from the archive: articles' texts, and those of their files."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, select

from newscrawler.search import terms
from newscrawler.search.terms import Text
from newscrawler.storage.schema import articles, attachment_texts

_FILES = attachment_texts.c
_IN_ORDER = _FILES.sha256, _FILES.part
_BATCH = 100


def read_texts(
    connection: Connection, *conditions: ColumnElement[bool], after: int = 0
) -> Iterator[tuple[Any, Text]]:
    """In order of arrival, each after a row that has its `id` and `sort_time`."""
    names = "id sort_time url_id title body authors source tags language".split()
    length = select(func.sum(_FILES.length)).where(_FILES.url_id == articles.c.url_id)
    query = select(*articles.c[tuple(names)], length.label("attached")).where(*conditions)
    query = query.order_by(articles.c.id).limit(_BATCH)
    while rows := connection.execute(query.where(articles.c.id > after)).all():
        for row in rows:
            text = Text(row.title, row.body, row.authors, row.source, row.tags, row.language)
            # One article's at a time, since they can be long.
            if row.attached and text.size + row.attached > terms.LONGEST_INDEXED:
                text = text._replace(parts=part_ids(connection, row.url_id))
            elif row.attached:
                files = select(_FILES.text).where(_FILES.url_id == row.url_id).order_by(*_IN_ORDER)
                text = text._replace(attachments=connection.scalars(files).all())
            yield row, text
        if len(rows) < _BATCH:
            return
        after = rows[-1].id


def part_ids(connection: Connection, url_id: str) -> list[int]:
    query = select(_FILES.id).where(_FILES.url_id == url_id).order_by(*_IN_ORDER)
    return list(connection.scalars(query))


def read_part(connection: Connection, part_id: int, language: str | None) -> Text:
    """Empty if its file has been replaced meanwhile."""
    body = connection.scalar(select(_FILES.text).where(_FILES.id == part_id))
    return Text(None, body or "", language=language)
