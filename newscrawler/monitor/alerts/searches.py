"""The saved searches in the database. Change them inside `log.logged`."""

import shlex
import unicodedata
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, exists, func, select

from newscrawler.core.utils import md5
from newscrawler.monitor.alerts.destinations import Destination
from newscrawler.monitor.alerts.queue import WEBHOOK, destination_of, digest, id_of
from newscrawler.storage.connection import Row, upsert
from newscrawler.storage.runs import clock
from newscrawler.storage.schema import (
    alerts,
    articles,
    receivers,
    saved_searches,
    search_matches,
)

_VERSION = select(
    func.count(), func.max(saved_searches.c.id), func.sum(saved_searches.c.changed_at)
)


@dataclass(frozen=True)
class SavedSearch:
    id: int
    name: str
    # The arguments of `Filters.parse`, which are also the monitor's parameters.
    filters: Row
    destination: Destination
    every: int | None
    told: int
    reprints: int
    unsent: int
    # Why its receiver did not take the last message.
    problem: str | None

    @property
    def as_typed(self) -> str:
        words = []
        for name, value in self.filters.items():
            if name == "q":
                words.append(value)
            elif isinstance(value, list):
                words += [f"--{name} {shlex.quote(each)}" for each in value]
            else:
                words.append(f"--{name}" if value == "true" else f"--no-{name}")
        return " ".join(sorted(words, key=lambda word: word != self.filters.get("q")))


def _key(name: str) -> str:
    return digest(unicodedata.normalize("NFKC", name).strip().casefold())


def line_id(name_key: str, created_at: float) -> str:
    """By which the file knows a search."""
    return md5(f"alert {name_key} {created_at:.3f}")


def version(connection: Connection) -> tuple[Any, ...]:
    """It changes when a search is added, replaced or removed."""
    return tuple(connection.execute(_VERSION).one())


def save(
    connection: Connection,
    name: str,
    filters: Row,
    to: Destination,
    every: int | None,
    receiver_id: str | None = None,
) -> bool:
    """True if it replaces one of that name, whose waiting alerts go to the new destination."""
    table, now = saved_searches, clock(connection)
    receiver_id = receiver_id or id_of(to)
    overwrite_what_is_deleted(connection)
    upsert(connection, receivers, [{"id": receiver_id, **vars(to)}], ["id"], ["url", "room"])
    values: Row = {"name": name, "filters": filters, "receiver_id": receiver_id, "every": every}
    values |= {"changed_at": now, "digest_at": every and now + every}
    old = connection.execute(select(table).where(table.c.name_key == _key(name))).first()
    if not old:
        last = connection.scalar(select(func.max(articles.c.id))) or 0
        first = {"name_key": _key(name), "created_at": now, "after_id": last}
        connection.execute(table.insert().values(values | first))
        return False
    if old.every == every:
        del values["digest_at"]
    connection.execute(table.update().where(table.c.id == old.id).values(values))
    moved = alerts.update().where(alerts.c.search_id == old.id)
    connection.execute(moved.values(receiver_id=receiver_id, due_at=0))
    _forget_unused_receivers(connection)
    return True


def remove(connection: Connection, search_id: int) -> None:
    overwrite_what_is_deleted(connection)
    for column in (saved_searches.c.id, search_matches.c.search_id, alerts.c.search_id):
        connection.execute(column.table.delete().where(column == search_id))
    _forget_unused_receivers(connection)


def overwrite_what_is_deleted(connection: Connection) -> None:
    """So that a file that is passed on holds no trace of a destination that was removed."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")


def _forget_unused_receivers(connection: Connection) -> None:
    is_used = exists().where(saved_searches.c.receiver_id == receivers.c.id)
    connection.execute(receivers.delete().where(receivers.c.id != WEBHOOK, ~is_used))


def receiver_of(connection: Connection, search_id: int) -> Row:
    query = select(receivers).join(saved_searches, receivers.c.id == saved_searches.c.receiver_id)
    return dict(connection.execute(query.where(saved_searches.c.id == search_id)).mappings().one())


def stored(connection: Connection, name: str | None = None) -> list[SavedSearch]:
    """All, by name, or the one of this name."""
    table = saved_searches
    query = select(table, *receivers.c["url", "format", "language", "room", "problem"])
    query = query.join(receivers, receivers.c.id == table.c.receiver_id)
    if name is not None:
        query = query.where(table.c.name_key == _key(name))
    counts = select(alerts.c.search_id, func.count()).group_by(alerts.c.search_id)
    unsent: dict[Any, int] = dict(connection.execute(counts).all())
    found = [
        SavedSearch(
            destination=destination_of(dict(row)),
            unsent=unsent.get(row["id"], 0),
            **{
                k: row[k] for k in ("id", "name", "filters", "every", "told", "reprints", "problem")
            },
        )
        for row in connection.execute(query).mappings()
    ]
    return sorted(found, key=lambda search: search.name.casefold())
