"""A health alert is queued in the transaction of the change that it tells of."""

from uuid import uuid4

from sqlalchemy import Connection, select

from newscrawler.monitor.health.reports import LEAST_GRACE, Watches
from newscrawler.monitor.health.verdicts import Verdict
from newscrawler.monitor.health.wording import iso_time
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import alerts, seed_health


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
