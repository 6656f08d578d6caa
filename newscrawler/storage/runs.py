"""Every run of a spider: what it was asked, whether it is alive, and how it ended."""

import time
from dataclasses import dataclass, replace
from datetime import UTC
from typing import Any

from sqlalchemy import Connection, func, select

from newscrawler.storage.connection import Row, upsert
from newscrawler.storage.schema import runs

BEAT_SECONDS = 10
DEAD_AFTER_SECONDS = 45
RUNS_KEPT = 500


@dataclass(frozen=True)
class Run:
    """Times are seconds since 1970."""

    id: str
    spider: str
    host: str
    process_id: int
    arguments: dict[str, Any]
    seed_file: str | None
    started_at: float
    alive_at: float
    ended_at: float | None
    # running, finished, stopped, failed or died
    state: str
    error: str | None
    stored: int
    known: int
    failed: int

    @property
    def is_running(self) -> bool:
        return self.state == "running"

    @property
    def is_watch(self) -> bool:
        return bool(self.arguments.get("watch"))


def clock(connection: Connection) -> float:
    """The database's own, on which all nodes agree."""
    if connection.dialect.name == "sqlite":
        return time.time()
    now = connection.execute(select(func.utc_timestamp(6))).scalar_one()
    return float(now.replace(tzinfo=UTC).timestamp())


def begin(connection: Connection, row: Row) -> None:
    now = clock(connection)
    # An earlier run in the same place cannot be alive: it held the same file lock.
    earlier = runs.c.place == row["place"], runs.c.state == "running", runs.c.id != row["id"]
    if dead := connection.scalars(select(runs.c.id).where(*earlier)).all():
        connection.execute(runs.update().where(runs.c.id.in_(dead)).values(state="died"))
    upsert(connection, runs, [row | {"started_at": now, "alive_at": now}], ["id"])
    last_kept = select(runs.c.alive_at).order_by(runs.c.alive_at.desc()).offset(RUNS_KEPT - 1)
    if oldest := connection.scalar(last_kept.limit(1)):
        cut = min(oldest, now - DEAD_AFTER_SECONDS)
        connection.execute(runs.delete().where(runs.c.alive_at < cut))


def update(connection: Connection, run_id: str, changes: Row) -> None:
    """A sign of life, or with another `state` than running, the end."""
    now = clock(connection)
    times = {"alive_at": now, "ended_at": None if changes["state"] == "running" else now}
    connection.execute(runs.update().where(runs.c.id == run_id).values(changes | times))


def recent(connection: Connection, limit: int | None = 20) -> list[Run]:
    """All that are running, and then the `limit` latest of the others."""
    silent_since = clock(connection) - DEAD_AFTER_SECONDS
    columns = (column for column in runs.columns if column.name != "place")
    running, over = [], []
    for row in connection.execute(select(*columns).order_by(runs.c.started_at.desc())).mappings():
        run = Run(**row)
        if run.is_running and run.alive_at < silent_since:
            run = replace(run, state="died")
        if run.is_running:
            running.append(run)
        else:
            over.append(run)
    return running + over[:limit]
