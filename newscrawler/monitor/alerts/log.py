"""Keep the saved searches and their file level with each other, so that a database can be rebuilt.

A line has the form of those in `changes.jsonl`. Its `id` stays the same from a search's first `add`
to its removal, which leaves a line with no fields. The database notes the ids of the removed among
its applied changes, so an older file, such as another node's, brings none of them back.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, select

from newscrawler.errors import Fatal
from newscrawler.monitor.alerts import private_file, progress, searches
from newscrawler.monitor.alerts.queue import destination_of, is_whole
from newscrawler.storage import news
from newscrawler.storage.connection import Row, batches, upsert
from newscrawler.storage.runs import clock
from newscrawler.storage.schema import applied_changes, receivers, saved_searches

logger = logging.getLogger(__name__)

_OF_SEARCH = "name", "filters", "receiver_id", "every", "digest_at", "created_at", "changed_at"
_OF_RECEIVER = "url", "format", "language", "room"


@contextmanager
def logged(connection: Connection, folder: Path) -> Iterator[None]:
    """For changing the searches: they are logged, and then committed. Raises `Fatal`."""
    lines, before = _begin(connection, folder)
    yield
    _finish(connection, folder, lines, before, _stored(connection))


def _begin(connection: Connection, folder: Path) -> tuple[Sequence[Row], dict[str, Row]]:
    private_file.take_turn(connection)
    searches.overwrite_what_is_deleted(connection)
    lines = private_file.read(folder)
    return lines, _apply(connection, lines)


def _finish(
    connection: Connection,
    folder: Path,
    lines: Sequence[Row],
    before: dict[str, Row],
    after: dict[str, Row],
) -> None:
    gone = {key: line for key, line in before.items() if key not in after}
    upsert(connection, applied_changes, [{"id": key} for key in gone], ["id"])
    known = {line["id"]: line for line in lines} | gone
    new = {key: line | {"fields": None} for key, line in known.items() if key not in after}
    addresses = private_file.addresses(lines)
    for key, line in after.items():
        fields = line["fields"]
        if not is_whole(fields["receiver_id"], destination_of(fields)):
            fields["url"] = addresses.get(fields["receiver_id"], fields["url"])
        new[key] = line
    if new != {line["id"]: line for line in lines}:
        private_file.write(folder, list(new.values()))
    _leave_addresses_to_file(connection)
    connection.commit()


def catch_up(connection: Connection, records: Path, seen: object = None) -> object:
    """For a crawl that has stored its `articles.jsonl`. Returns `seen` for its next call."""
    folder = records.parent
    if seen == searches.version(connection) and (folder / private_file.FILE).exists():
        return seen
    try:
        lines, stored = _begin(connection, folder)
        version = searches.version(connection)
        _finish(connection, folder, lines, stored, stored)
        if seen is None:
            progress.restore(connection, records)
            connection.commit()
    except Fatal as error:
        # A file that this user may not read or write is no reason to stop collecting.
        connection.rollback()
        logger.warning("%s The alerts stay as the database has them.", error)
        return seen
    return version


def _stored(connection: Connection) -> dict[str, Row]:
    query = select(*saved_searches.c[("name_key", *_OF_SEARCH)], *receivers.c[_OF_RECEIVER])
    query = query.join(receivers, receivers.c.id == saved_searches.c.receiver_id)
    lines = {}
    for name_key, *values in connection.execute(query).all():
        fields = dict(zip((*_OF_SEARCH, *_OF_RECEIVER), values, strict=True))
        key = searches.line_id(name_key, fields["created_at"])
        head = {"id": key, "change": "alert", "url": "", "url_id": name_key}
        lines[key] = head | {"fields": fields}
    return lines


def _apply(connection: Connection, lines: Sequence[Row]) -> dict[str, Row]:
    """Returns the searches that the database then has."""
    table = saved_searches
    removed = [{"id": line["id"]} for line in lines if not line["fields"]]
    upsert(connection, applied_changes, removed, ["id"])
    stored = _stored(connection)
    dead = {
        key
        for keys in batches([*stored, *(line["id"] for line in lines)])
        for key in connection.scalars(select(applied_changes).where(applied_changes.c.id.in_(keys)))
    }
    for key in dead.intersection(stored):
        named = table.c.name_key == stored.pop(key)["url_id"]
        searches.remove(connection, connection.scalars(select(table.c.id).where(named)).one())
    changed_at = {line["url_id"]: line["fields"]["changed_at"] for line in stored.values()}
    newer = [
        line
        for line in lines
        if line["id"] not in dead
        and line["fields"]["changed_at"] > changed_at.get(line["url_id"], 0)
    ]
    if any(line["url_id"] not in changed_at for line in newer):
        news.note_rebuilding(connection)
    for line in newer:
        _restore(connection, line["url_id"], line["fields"])
    return _stored(connection) if newer else stored


def _restore(connection: Connection, name_key: str, fields: Row) -> None:
    now, every = clock(connection), fields["every"]
    to = destination_of(fields)
    searches.save(connection, fields["name"], fields["filters"], to, every, fields["receiver_id"])
    times = {name: fields[name] for name in ("created_at", "changed_at")}
    times["digest_at"] = every and now + every - (now - fields["digest_at"]) % every
    named = saved_searches.c.name_key == name_key
    connection.execute(saved_searches.update().where(named).values(times))


def _leave_addresses_to_file(connection: Connection) -> None:
    """Others may read a SQLite file, or be given it. MySQL's nodes have no file in common."""
    if connection.dialect.name == "sqlite":
        for row in (
            connection.execute(select(receivers).where(receivers.c.url > "")).mappings().all()
        ):
            if is_whole(row["id"], to := destination_of(dict(row))):
                this = receivers.c.id == row["id"]
                connection.execute(receivers.update().where(this).values(url=str(to)))
