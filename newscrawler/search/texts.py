"""Read what a search looks through from the archive: articles' texts, and those of their files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, select

from newscrawler.search.terms import Text
from newscrawler.storage.connection import batches
from newscrawler.storage.schema import articles, attachment_texts

_BATCH = 100


def read_texts(
    connection: Connection, *conditions: ColumnElement[bool], after: int = 0
) -> Iterator[tuple[Any, Text]]:
    """In order of arrival, each after a row that has its `id` and `sort_time`."""
    names = "id sort_time url_id title body authors source tags language".split()
    has_files = exists().where(attachment_texts.c.url_id == articles.c.url_id).label("has_files")
    query = select(*(articles.c[name] for name in names), has_files).where(*conditions)
    query = query.order_by(articles.c.id).limit(_BATCH)
    while rows := connection.execute(query.where(articles.c.id > after)).all():
        for row in rows:
            # One article's at a time, since they can be long.
            files = attached_texts(connection, [row.url_id])[row.url_id] if row.has_files else []
            credits = row.authors, row.source, row.tags
            yield row, Text(row.title, row.body, *credits, row.language, files)
        if len(rows) < _BATCH:
            return
        after = rows[-1].id


def attached_texts(connection: Connection, url_ids: Sequence[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    files = attachment_texts.c
    query = select(files.url_id, files.text).order_by(files.url_id, files.sha256)
    for batch in batches(url_ids):
        for url_id, text in connection.execute(query.where(files.url_id.in_(batch))):
            found[url_id].append(text)
    return found
