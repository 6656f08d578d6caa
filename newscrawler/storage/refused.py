"""Records that are in a JSON-lines file and that the database has refused, mostly for their size.

They are stored from the file once the server takes larger statements.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

from sqlalchemy import Connection, select

from newscrawler.storage import journal, records
from newscrawler.storage.connection import Row, upsert
from newscrawler.storage.schema import applied_changes, refused_records


def _limit(connection: Connection) -> int:
    return records.largest_statement(connection) if connection.dialect.name == "mysql" else 0


def note(connection: Connection, path: Path, url_id: str) -> None:
    row = {"file_id": journal.file_id(path), "url_id": url_id, "room": _limit(connection)}
    upsert(connection, refused_records, [row], ["file_id", "url_id"], ["room"])


def of_file(connection: Connection, path: Path) -> dict[str, bool]:
    """By `url_id`, whether the server has more room now than when it refused the record."""
    query = select(refused_records).where(refused_records.c.file_id == journal.file_id(path))
    return {row.url_id: row.room < _limit(connection) for row in connection.execute(query).all()}


def lines_about(path: Path, url_ids: Collection[str]) -> list[Row]:
    if not path.exists():
        return []
    with path.open("rb") as file:
        return [r for r in map(journal.parse_line, file) if r and r["url_id"] in url_ids]


def still_due(connection: Connection, changes: Sequence[Row]) -> Sequence[Row]:
    """Of one article's changes, those that no later one has overtaken."""
    ids = [each["id"] for each in changes]
    applied = connection.scalars(select(applied_changes.c.id).where(applied_changes.c.id.in_(ids)))
    return changes[max(map(ids.index, applied), default=-1) + 1 :]


def settle(connection: Connection, url_id: str) -> None:
    connection.execute(refused_records.delete().where(refused_records.c.url_id == url_id))
    records.clear_failures(connection, [url_id])
