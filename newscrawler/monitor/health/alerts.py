"""An alert is written with the change that it tells of, and waits until one node has sent it."""

from typing import NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, select

from newscrawler.monitor.health.habit import DAY
from newscrawler.monitor.health.reports import LEAST_GRACE, Watches
from newscrawler.monitor.health.verdicts import Verdict
from newscrawler.monitor.health.wording import iso_time
from newscrawler.storage.connection import Row
from newscrawler.storage.runs import clock
from newscrawler.storage.schema import alerts, seed_health

# Longer than a delivery can take, so that only a dead sender's alert is taken over.
CLAIM_SECONDS = 60
KEPT_SECONDS = 14 * DAY


class Alert(NamedTuple):
    id: int
    event: Row
    attempts: int


def announce(connection: Connection, seed: Row, verdict: Verdict, now: float) -> None:
    event = {
        "id": uuid4().hex,
        "event": "trouble" if verdict.needs_attention else "recovery",
        "at": iso_time(now),
        **{name: seed[name] for name in ("spider", "url", "title")},
        **vars(verdict),
    }
    connection.execute(alerts.insert().values(event=event, created_at=now))


def announce_overdue(connection: Connection) -> None:
    """A dead watch cannot speak for its seeds, so any other run does."""
    table, watches = seed_health, Watches(connection)
    untold = ~table.c.is_announced, table.c.due_at < watches.now - LEAST_GRACE
    names = ("seed_id", "spider", "url", "title", "seed_file", "host", "run_id", "due_at")
    query = select(*table.c[(*names, "retired_at", "visited_at", "since")]).where(*untold)
    for seed in map(dict, connection.execute(query).mappings().all()):
        if (verdict := watches.overdue(seed)) and not watches.retired(seed):
            mark = table.update().where(table.c.seed_id == seed["seed_id"], *untold)
            if connection.execute(mark.values(is_announced=True)).rowcount:
                announce(connection, seed, verdict, watches.now)


def claim(connection: Connection, sender: str, even_early: bool) -> Alert | None:
    """The oldest alert, unless it has to wait: a recovery must not overtake its trouble."""
    oldest = connection.execute(select(alerts).order_by(alerts.c.id).limit(1)).first()
    if not oldest:
        return None
    now = clock(connection)
    if oldest.due_at > now and oldest.sender != sender and (oldest.sender or not even_early):
        return None
    unchanged = alerts.c.id == oldest.id, alerts.c.attempts == oldest.attempts
    mine = {"sender": sender, "due_at": now + CLAIM_SECONDS, "attempts": oldest.attempts + 1}
    if connection.execute(alerts.update().where(*unchanged).values(mine)).rowcount:
        return Alert(oldest.id, oldest.event, oldest.attempts + 1)
    return None


def settle(connection: Connection, alert: Alert) -> None:
    connection.execute(alerts.delete().where(alerts.c.id == alert.id))


def put_off(connection: Connection, alert: Alert, seconds: float) -> None:
    now = clock(connection)
    statement = alerts.update().where(alerts.c.id == alert.id)
    connection.execute(statement.values(sender=None, due_at=now + seconds))
    connection.execute(alerts.delete().where(alerts.c.created_at < now - KEPT_SECONDS))
