"""The tables that users read: articles, jars, images and failures."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any

from sqlalchemy import Connection, Select, Table, bindparam, literal_column, select, text

from newscrawler.storage import attachments, counts, failed_urls, listings, news
from newscrawler.storage.connection import Row, batches, upsert
from newscrawler.storage.ordering import ordering_columns, published_utc, seed_id, take_turn
from newscrawler.storage.schema import (
    aliases,
    articles,
    failure_sources,
    failures,
    images,
    jars,
    reprint_queue,
    revisions,
    search_queue,
)

EXPORTED = {table.name: table for table in (articles, revisions, jars, images, failures)}

_INTERNAL = ("id", "published_utc", "sort_time", "local_time", "seed_key", "is_transient")
# Worked out whenever a text is given out, so that no change to it can leave them behind.
DERIVED = ("published_utc", "body_sha256")
# A literal: the MySQL driver binds no values after the rows of a batch.
_ONE_MORE = failures.c.attempts + literal_column("1")


def fields(table: Table) -> list[str]:
    """Those of a record's fields that are stored."""
    return [column.name for column in table.columns if column.name not in _INTERNAL]


@cache
def all_fields(table: Table, is_folded: bool | None = None) -> tuple[str, ...]:
    """A record's fields, in the files, exports and API alike. Folding adds a count."""
    count = ("reprints",) if is_folded and table is articles else ()
    return (*fields(table), *(DERIVED if table in (articles, revisions) else ()), *count)


def derived(article: Mapping[str, Any]) -> Row:
    utc = published_utc(article["published_at"])
    return {
        "published_utc": utc and utc.isoformat(timespec="seconds"),
        "body_sha256": _digest(article["body"] or ""),
    }


@lru_cache(maxsize=32)
def _digest(body: str) -> str:
    """The loader and each pipeline ask for it."""
    return hashlib.sha256(body.encode(errors="replace")).hexdigest()


def as_record(table: Table, row: Mapping[str, Any], is_folded: bool | None = None) -> Row:
    """With `all_fields`, and no others."""
    return with_derived(table, {name: row.get(name) for name in all_fields(table, is_folded)})


def with_derived(table: Table, record: Row) -> Row:
    return record | derived(record) if table in (articles, revisions) else record


def now_text() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@cache
def adder(table: Table) -> Callable[[Connection, Sequence[Row]], None]:
    """The function that stores a table's records. One that is there already stays as it is."""
    names = fields(table)
    # For the lines that an earlier release wrote into the JSON-lines file.
    empty = {c.name: json.loads(c.info["empty"]) for c in table.columns if "empty" in c.info}

    def add(connection: Connection, records: Sequence[Row]) -> None:
        rows = [{name: record.get(name, empty.get(name)) for name in names} for record in records]
        for row in rows:
            check_size(connection, row)
            if table is articles:
                row |= ordering_columns(row)
        if table is articles:
            take_turn(connection)
            upsert(connection, table, rows, ["url_id"])
            listings.list_new(connection, rows)
            attachments.note_new(connection, rows)
            return
        if table in counts.SPIDERS:
            _count_new(connection, table, rows)
        upsert(connection, table, rows, ["url_id"])

    return add


def _count_new(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    new = {row["url_id"]: row for row in reversed(rows)}
    for known in _keys_in(connection, table, list(new)):
        del new[known]
    spider = counts.SPIDERS[table]
    stored = (counts.Stored(seed_id(r["seed_url"], spider), r["stored_at"]) for r in new.values())
    counts.count_stored(connection, stored)


def largest_statement(connection: Connection) -> int:
    """In bytes. MySQL answers a larger one by hanging up, which would pass for an outage."""
    if "packet" not in connection.info:
        connection.info["packet"] = connection.scalar(text("SELECT @@max_allowed_packet"))
    return int(connection.info["packet"]) - 4096


def check_size(connection: Connection, row: Row) -> None:
    if connection.dialect.name != "mysql":
        return
    content = "".join(map(str, row.values())).encode()
    escapes = sum(content.count(byte) for byte in b"\0\n\r\\'\"\x1a")
    if len(content) + escapes > largest_statement(connection):
        raise ValueError("larger than the server's max_allowed_packet: raise that, and crawl again")


def update_article(connection: Connection, article_id: int, changes: Row) -> None:
    """Change a stored article's fields. Its place in lists, the index and its group follows."""
    changes = {name: value for name, value in changes.items() if name not in DERIVED}
    check_size(connection, changes)
    this = articles.c.id == article_id
    names = "published_at", "stored_at", "seed_url", "url_id", *counts.Published._fields
    placing = select(*articles.c[names])
    stored = connection.execute(placing.where(this).with_for_update()).mappings().one()
    values = changes | ordering_columns(dict(stored) | changes)
    connection.execute(articles.update().where(this).values(values))
    listings.move(connection, article_id, *map(counts.Published.of, (stored, {**stored, **values})))
    if "attachments" in changes:
        attachments.note_changed(connection, stored["url_id"], changes["attachments"] or [])
    if changes.keys() & {"attachments", "title", "body", "authors", "source", "tags", "language"}:
        reindex(connection, [article_id])
    if changes.keys() & {"body", "published_at", "url", "original_url"}:
        regroup(connection, article_id)


def regroup(connection: Connection, article_id: int) -> None:
    """Call this in the transaction that deletes the article or changes its text or time."""
    connection.execute(reprint_queue.insert().values(article_id=article_id))


def reindex(connection: Connection, article_ids: Sequence[int]) -> None:
    """Call this in the transaction that deletes these articles or changes what is searched."""
    if article_ids:
        connection.execute(search_queue.insert(), [{"article_id": each} for each in article_ids])
        news.note_changed(connection, article_ids)


def stored_among(connection: Connection, url_ids: Sequence[str], of: Table = articles) -> set[str]:
    return {url_id for table in (of, aliases) for url_id in _keys_in(connection, table, url_ids)}


def _keys_in(connection: Connection, table: Table, url_ids: Sequence[str]) -> list[str]:
    found = (connection.scalars(_key_query(table), {"ids": list(it)}) for it in batches(url_ids))
    return [url_id for batch in found for url_id in batch]


@cache
def _key_query(table: Table) -> Select[Any]:
    return select(table.c.url_id).where(table.c.url_id.in_(bindparam("ids", expanding=True)))


def add_aliases(connection: Connection, rows: Sequence[Row]) -> None:
    upsert(connection, aliases, rows, ["url_id"])


def remove_aliases(connection: Connection, url_ids: Sequence[str]) -> None:
    connection.execute(aliases.delete().where(aliases.c.url_id.in_(url_ids)))


def add_failures(connection: Connection, rows: Sequence[Row]) -> None:
    """A row's `spider` is the section of its seed, if that is not news."""
    now = now_text()
    told = ["status", "reason", "referrer", "seed_url", "is_transient"]
    first = {"attempts": 1, "first_seen": now, "last_seen": now}
    upsert(
        connection,
        failures,
        [{name: row.get(name) for name in ("url", "url_id", *told)} | first for row in rows],
        ["url_id"],
        [*told, "last_seen"],
        attempts=_ONE_MORE,
    )
    sources = [
        failed_urls.Source(
            r["url_id"], seed_id(r["seed_url"], r.get("spider", "news")), r["referrer"]
        )
        for r in rows
    ]
    failed_urls.add_sources(connection, sources)


def rename_failures(connection: Connection, new_ids: dict[str, str]) -> None:
    for old in _keys_in(connection, failures, list(new_ids)):
        clear_failures(connection, [new_ids[old]])
        for table in (failures, failure_sources):
            connection.execute(
                table.update().where(table.c.url_id == old), {"url_id": new_ids[old]}
            )


def clear_failures(connection: Connection, url_ids: Sequence[str]) -> None:
    if connection.execute(failures.delete().where(failures.c.url_id.in_(url_ids))).rowcount:
        failed_urls.clear_sources(connection, url_ids)
