"""Bring the full-text index level with the articles, one batch a transaction.

A batch is read, turned into terms with no lock held, and written only if no other indexer has
written since. So any number can run, and be killed, without skipping or doubling an article.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from sqlalchemy import Connection, func, select, union
from sqlalchemy.exc import DBAPIError

from newscrawler.search import reprints, settling
from newscrawler.search.sketches import sketches
from newscrawler.search.terms import FIELDS, Document, Text, documents
from newscrawler.search.texts import read_part, read_texts
from newscrawler.storage.connection import batches, is_transient
from newscrawler.storage.reading import is_read_only
from newscrawler.storage.records import largest_statement
from newscrawler.storage.schema import (
    FIRST_PART,
    VERSIONS,
    articles,
    search_documents,
    search_parts,
    search_progress,
    search_queue,
)

_BATCH_ARTICLES = 500
# Writing this much keeps a crawl waiting for SQLite's lock for well under a second.
_BATCH_CHARACTERS = 1_000_000
_BATCH_PARTS = 3
_COLUMNS = (*FIELDS, "marks")
_IS_WAITING = search_parts.c.is_indexed.is_(None)


class Outcome(Enum):
    LEVEL = auto()
    # Time ran out, or the database was busy.
    BEHIND = auto()
    READ_ONLY = auto()


@dataclass(frozen=True)
class Batch:
    # By their articles' ids, rising. Or else they are all parts of long files.
    texts: dict[int, Text]
    # The progress that the batch starts from, and where it takes it.
    revision: int
    indexed_up_to: int
    # The entries of the queue that it settles, each with its article, which may be gone.
    queued: dict[int, int]


def catch_up(
    connection: Connection, seconds: float | None = None, *, only_reprints: bool = False
) -> Outcome:
    """Index and group what is waiting, and commit. No batch is begun after `seconds`."""
    started = time.monotonic()
    connection.rollback()
    try:
        while True:
            batch = None if only_reprints else read_batch(connection)
            ungrouped = reprints.read_batch(connection, _BATCH_ARTICLES)
            connection.rollback()
            if not (batch or ungrouped):
                break
            if seconds is not None and time.monotonic() - started > seconds:
                return Outcome.BEHIND
            if ungrouped:
                reprints.write_batch(connection, ungrouped, sketches(ungrouped.texts))
                connection.commit()
            if batch:
                write_batch(connection, batch, documents(batch.texts, connection.dialect.name))
                connection.commit()
    except DBAPIError as error:
        if is_read_only(error):
            return Outcome.READ_ONLY
        if is_transient(error) and not error.connection_invalidated:
            return Outcome.BEHIND
        raise
    finally:
        connection.rollback()
    return Outcome.LEVEL


def waiting(connection: Connection) -> int:
    """How many articles are still to be indexed."""
    mark = indexed_up_to(connection)
    new = select(func.count()).where(articles.c.id > mark)
    entry = search_queue.c
    changed = select(entry.article_id).where(~entry.too_long, entry.article_id <= mark)
    begun = union(changed, select(search_parts.c.article_id).where(_IS_WAITING))
    queries = new, select(func.count()).select_from(begun.subquery())
    return sum(connection.execute(query).scalar_one() for query in queries)


def indexed_up_to(connection: Connection) -> int:
    return int(connection.execute(select(search_progress.c.indexed_up_to)).scalar_one())


def clear(connection: Connection) -> None:
    """Empty the index, so that it is built anew."""
    progress = search_progress.update().values(revision=search_progress.c.revision + 1)
    connection.execute(progress.values(indexed_up_to=0, languages=None))
    connection.execute(search_documents.delete())
    connection.execute(search_queue.delete())
    connection.execute(search_parts.delete())
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("INSERT INTO search_terms(search_terms) VALUES ('delete-all')")


def read_batch(connection: Connection, size: int = _BATCH_ARTICLES) -> Batch | None:
    """The next articles to index: changed ones first, then new ones, then their long files."""
    progress = connection.execute(select(search_progress)).one()
    mark = progress.indexed_up_to
    queue = select(search_queue).where(~search_queue.c.too_long, search_queue.c.article_id <= mark)
    entries = connection.execute(queue.order_by(search_queue.c.id).limit(size)).all()
    changed = [entry.article_id for entry in entries]
    which, after = ([articles.c.id.in_(changed)], 0) if changed else ([], mark)
    texts, characters = {}, 0
    for row, text in islice(read_texts(connection, *which, after=after), size):
        texts[row.id] = text
        characters += text.size
        if characters > _BATCH_CHARACTERS:
            entries = [entry for entry in entries if entry.article_id <= row.id]
            break
    if changed:
        queued = {entry.id: entry.article_id for entry in entries}
        return Batch(texts, progress.revision, mark, queued)
    if texts:
        return Batch(texts, progress.revision, max(texts), {})
    query = select(search_parts).where(_IS_WAITING).order_by(search_parts.c.id).limit(_BATCH_PARTS)
    for part in connection.execute(query).all():
        texts[FIRST_PART + part.id] = read_part(connection, part.id, part.language)
    return Batch(texts, progress.revision, mark, {}) if texts else None


def write_batch(connection: Connection, batch: Batch, made: Sequence[Document]) -> None:
    """Does nothing if another indexer was quicker, or if this batch is written already."""
    claim = search_progress.update().where(search_progress.c.revision == batch.revision)
    claim = claim.values(revision=batch.revision + 1, indexed_up_to=batch.indexed_up_to)
    if not connection.execute(claim).rowcount:
        return
    if batch.queued:
        _forget(connection, list(batch.queued.values()), list(batch.queued))
    known = (connection.scalar(select(search_progress.c.languages)) or "").split()
    if new := {each.language for each in made} - set(known):
        languages = " ".join(sorted([*known, *new]))
        connection.execute(search_progress.update().values(languages=languages))
    are_parts = min(batch.texts, default=0) >= FIRST_PART
    if connection.dialect.name == "mysql":
        written = set(_insert_in_mysql(connection, made))
    else:
        written = set(_insert_in_sqlite(connection, made, are_new=not (batch.queued or are_parts)))
    if are_parts:
        for each in batch.texts:
            this = search_parts.update().where(search_parts.c.id == each - FIRST_PART)
            connection.execute(this.values(is_indexed=each in written))
        return
    _list_parts(connection, batch)
    if too_long := [key for key, text in batch.texts.items() if text.parts or key not in written]:
        entries = [{"article_id": each, "too_long": True} for each in too_long]
        connection.execute(search_queue.insert(), entries)


def _list_parts(connection: Connection, batch: Batch) -> None:
    """Those that an edit has left as they were stay in the index."""
    part = search_parts.c
    new = {(each, key, text.language) for key, text in batch.texts.items() for each in text.parts}
    query = select(*part["id", "article_id", "language"])
    listed = query.where(part.article_id.in_(batch.queued.values()))
    old = set(map(tuple, connection.execute(listed))) if batch.queued else set()
    for ids in batches([each[0] for each in old - new]):
        connection.execute(search_parts.delete().where(part.id.in_(ids)))
        _forget(connection, [FIRST_PART + each for each in ids], [])
    if rows := [dict(zip(query.selected_columns.keys(), it, strict=True)) for it in new - old]:
        connection.execute(search_parts.insert(), rows)


def _forget(connection: Connection, ids: list[int], queued: list[int]) -> None:
    # SQLite's old terms stay behind, since it cannot remove them without the old text. With their
    # document gone they lead nowhere.
    connection.execute(search_documents.delete().where(search_documents.c.article_id.in_(ids)))
    was_too_long = search_queue.c.too_long & search_queue.c.article_id.in_(ids)
    connection.execute(search_queue.delete().where(search_queue.c.id.in_(queued)))
    connection.execute(search_queue.delete().where(was_too_long))


def _insert_in_mysql(connection: Connection, made: Sequence[Document]) -> list[int]:
    room = largest_statement(connection)
    rows, written = [], []
    for each in made:
        columns = [text.encode() for text in each.columns]
        if sum(map(len, columns)) + len(each.lookup) <= room:
            keys = {"id": each.article_id * VERSIONS, "article_id": each.article_id}
            rows.append(dict(zip(_COLUMNS, columns, strict=True), **keys, lookup=each.lookup))
            written.append(each.article_id)
    if rows:
        connection.execute(search_documents.insert(), rows)
        settling.note_written(connection, written[-1])
    return written


def _insert_in_sqlite(connection: Connection, made: Sequence[Document], are_new: bool) -> list[int]:
    run = connection.exec_driver_sql
    latest = "SELECT max(rowid) FROM search_terms WHERE rowid BETWEEN ? AND ?"
    by_id = {}
    for each in made:
        first, last = each.article_id * VERSIONS, (each.article_id + 1) * VERSIONS - 1
        taken = None if are_new else run(latest, (first, last)).scalar()
        # One that has run out of versions is read by each search, as if it were too long.
        if taken != last:
            by_id[taken + 1 if taken else first] = each
    if by_id:
        keys = [(number, each.article_id) for number, each in by_id.items()]
        run("INSERT INTO search_documents(id, article_id) VALUES (?, ?)", keys)
        insert = f"INSERT INTO search_terms(rowid, {', '.join(_COLUMNS)})"
        rows = [(number, *each.columns) for number, each in by_id.items()]
        run(f"{insert} VALUES (?{', ?' * len(_COLUMNS)})", rows)
    return [each.article_id for each in by_id.values()]
