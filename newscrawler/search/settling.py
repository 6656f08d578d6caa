"""Get whole answers from InnoDB's full-text index while it is being written.

After a write, InnoDB may move all the terms that it has in memory to its tables. It empties the
memory before it commits, so a search at that moment finds them in neither. That befalls each
term once, so of two searches with the move's end between them, one is whole.
"""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, Select, exists, func, or_, select
from sqlalchemy.dialects.mysql import match

from newscrawler.search import terms
from newscrawler.storage.schema import (
    articles,
    search_documents,
    search_parts,
    search_progress,
    search_queue,
)

# A move follows its write at once, and has ended after so long.
_MOVE_SECONDS = 10
_PAUSE = 0.005
_LAST_WRITTEN = select(search_progress.c.last_written).where(
    or_(
        search_progress.c.written_at + _MOVE_SECONDS > func.unix_timestamp(),
        # A write that is under way shows only in that its work is still waiting.
        exists().where(articles.c.id > search_progress.c.indexed_up_to),
        exists().where(~search_queue.c.too_long),
        exists().where(search_parts.c.is_indexed.is_(None)),
    )
)


def note_written(connection: Connection, last_id: int) -> None:
    values = {"last_written": last_id, "written_at": func.unix_timestamp()}
    connection.execute(search_progress.update().values(values))


def all_rows(connection: Connection, query: Select[Any]) -> Sequence[Row[Any]]:
    """Of a query to the full-text index. In no order, and perhaps past its limit."""
    rows = connection.execute(query).all()
    if connection.dialect.name != "mysql":
        return rows
    connection.rollback()  # or a write that began during the search would not show
    if not (last_id := connection.scalar(_LAST_WRITTEN)):
        return rows
    _wait_until_found(connection, last_id)
    return list({*rows, *connection.execute(query)})


def _wait_until_found(connection: Connection, article_id: int) -> None:
    """The document that was written last is among any that are being moved."""
    is_it = search_documents.c.article_id == article_id
    own = terms.in_block(
        [terms.slice_term(article_id // terms.MYSQL_SLICE)], article_id // terms.MYSQL_BLOCK
    )
    has_term = match(search_documents.c.lookup, against=own).in_boolean_mode()
    is_hidden = select(exists().where(is_it) & ~exists().where(is_it, has_term))
    until = time.monotonic() + _MOVE_SECONDS
    while connection.scalar(is_hidden) and time.monotonic() < until:
        connection.rollback()
        time.sleep(_PAUSE)
