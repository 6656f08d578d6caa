"""Alerts wait in order for each receiver, until one run has sent them."""

import hashlib
import logging
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, func, select

from newscrawler.core.entries import DAY
from newscrawler.errors import Fatal
from newscrawler.monitor.alerts import private_file
from newscrawler.monitor.alerts.destinations import Blame, Destination, Failure
from newscrawler.storage.connection import MySQL, Row, SQLite, upsert
from newscrawler.storage.reading import open_archive
from newscrawler.storage.runs import clock
from newscrawler.storage.schema import alerts, receivers, runs

logger = logging.getLogger(__name__)

# The row in `receivers` on which runs take turns to send to their WEBHOOK_URL.
WEBHOOK = "0" * 32
# Longer than a delivery can take, so that only a dead sender's turn is taken over.
CLAIM_SECONDS = 60
KEPT_SECONDS = 14 * DAY
# For a courier to note an outcome, and between two looks at whether it has.
_NOTING_SECONDS, _LOOK_SECONDS = 5, 0.25
FIRST_PAUSE, LONGEST_PAUSE = 5, 900
# From this attempt on, an answer that may mean either is taken to be about the message.
_SUSPECT_ATTEMPT = 4

# These are built once, since they run for every message.
_THIS = receivers.c.id == bindparam("key")
_RECEIVER = select(receivers).where(_THIS)
_NEXT_TURN = receivers.update().where(_THIS).values(turn=receivers.c.turn + 1)
_PASS_TURN = _NEXT_TURN.where(receivers.c.turn == bindparam("seen"))
_IS_DUE = (alerts.c.due_at <= bindparam("now")) | (
    func.coalesce(alerts.c.tried_at, 0) < bindparam("began_at")
)
_FIRST = (
    select(alerts, _IS_DUE.label("is_due"))
    .where(alerts.c.receiver_id.is_not_distinct_from(bindparam("key")))
    .where(_IS_DUE | alerts.c.is_refused.is_not(True))
    .order_by(alerts.c.id)
    .limit(1)
)
_DELETE = alerts.delete().where(alerts.c.id == bindparam("key"))


class Sender(NamedTuple):
    run_id: str
    # A run does not sit out the pauses of those before it: a short one would never get its turn.
    began_at: float


class Alert(NamedTuple):
    id: int
    receiver_id: str
    event: Row
    attempts: int
    # Its sender's, in `receivers`.
    turn: int


def destination_of(row: Row) -> Destination:
    return Destination(row["url"], row["format"], row["language"], row["room"])


def digest(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode(errors="replace")).hexdigest()[:32]


def id_of(to: Destination) -> str:
    return digest(to.url, to.format, to.language)


def is_whole(receiver_id: str, to: Destination) -> bool:
    """SQLite keeps only as much of an address as is shown."""
    return id_of(to) == receiver_id


def whole_destinations(connection: Connection, rows: Iterable[Row]) -> dict[str, Destination]:
    """Of those of these receivers whose address is known. Raises `Fatal`."""
    urls = private_file.addresses_beside(connection)
    found = {r["id"]: destination_of(r | {"url": urls.get(r["id"], r["url"])}) for r in rows}
    return {key: to for key, to in found.items() if is_whole(key, to)}


def _stored(receiver_id: str) -> str | None:
    return None if receiver_id == WEBHOOK else receiver_id


def _for(receiver_id: str) -> ColumnElement[bool]:
    return alerts.c.receiver_id == _stored(receiver_id)


def waiting(connection: Connection) -> dict[str, Destination | None]:
    """The receivers that have alerts to take. That of `WEBHOOK` is each run's own."""
    keys = connection.scalars(select(alerts.c.receiver_id).distinct()).all()
    found: dict[str, Destination | None] = {WEBHOOK: None} if None in keys else {}
    if any(keys):
        query = select(receivers).where(receivers.c.id.in_(select(alerts.c.receiver_id)))
        rows, problem = list(map(dict, connection.execute(query).mappings())), private_file.MISSING
        try:
            found |= whole_destinations(connection, rows)
        except Fatal:
            problem = f"the crawl's user cannot read {private_file.FILE}"
        for row in rows:
            if row["id"] not in found and row["problem"] != problem:
                logger.warning("An alert to %s waits (%s).", destination_of(row), problem)
                this = receivers.c.id == row["id"]
                connection.execute(receivers.update().where(this).values(problem=problem))
    return found


def claim(
    connection: Connection, receiver_id: str, sender: Sender, sending_seconds: float = 0
) -> Alert | float | None:
    """The next alert, or the seconds to wait before asking again. None if none is ours now."""
    now, this = clock(connection), {"key": receiver_id}
    if not (receiver := connection.execute(_RECEIVER, this).first()):
        if receiver_id != WEBHOOK:
            return None
        upsert(connection, receivers, [{"id": WEBHOOK}], ["id"])
        return 0.0
    asked = {"key": _stored(receiver_id), "now": now, "began_at": sender.began_at}
    if not (first := connection.execute(_FIRST, asked).first()) or not first.is_due:
        return None
    if receiver.free_at > now:
        if not receiver.sender:
            return float(receiver.free_at - now)
        state = connection.scalar(select(runs.c.state).where(runs.c.id == receiver.sender))
        if receiver.sender != sender.run_id and state in (None, "running"):
            return None
        # Its run is over, but a courier may still be at work.
        taken_at = receiver.free_at - CLAIM_SECONDS
        if now < taken_at + sending_seconds + _NOTING_SECONDS:
            return _LOOK_SECONDS
    mine = {"sender": sender.run_id, "alert_id": first.id, "free_at": now + CLAIM_SECONDS}
    if not connection.execute(_PASS_TURN, this | mine | {"seen": receiver.turn}).rowcount:
        return None
    lost = receiver.alert_id if receiver.sender else None
    if lost:
        connection.execute(alerts.update().where(alerts.c.id == lost).values(is_in_doubt=True))
    doubt = {"may_be_repeat": True} if first.is_in_doubt or first.id == lost else {}
    return Alert(first.id, receiver_id, first.event | doubt, first.attempts + 1, receiver.turn + 1)


def note(connection: Connection, alert: Alert, pause: float, failure: Failure | None) -> int:
    """The outcome of a try; a second time it does nothing. Returns how many alerts are given up."""
    freed = {
        "key": alert.receiver_id,
        "seen": alert.turn,
        "sender": None,
        "free_at": clock(connection) + max(pause, failure.wait if failure else 0),
        "problem": failure and failure.reason,
    }
    is_news = connection.execute(_PASS_TURN, freed).rowcount
    if not failure:
        _settle(connection, alert)
    return _put_off(connection, alert, failure) if failure and is_news else 0


def note_alone(place: SQLite | MySQL, alert: Alert, pause: float, failure: Failure | None) -> None:
    """For a courier whose crawl has died."""
    with open_archive(place) as connection:
        note(connection, alert, pause, failure)
        connection.commit()


def _settle(connection: Connection, alert: Alert) -> None:
    done = [alert.id]
    if alert.receiver_id == WEBHOOK:
        # Or word of a seed's trouble, once refused, could arrive after that of its recovery.
        earlier = select(alerts.c.id, alerts.c.event).where(_for(WEBHOOK), alerts.c.id < alert.id)
        done += [
            key for key, event in connection.execute(earlier) if _same_seed(event, alert.event)
        ]
    connection.execute(_DELETE, [{"key": each} for each in done])


def _same_seed(one: Row, other: Row) -> bool:
    return all(one.get(name) == other.get(name) for name in ("spider", "url"))


def _put_off(connection: Connection, alert: Alert, failure: Failure) -> int:
    now = clock(connection)
    backoff = min(FIRST_PAUSE * 2 ** min(alert.attempts - 1, 16), LONGEST_PAUSE)
    is_suspect = failure.blame is Blame.EITHER and alert.attempts >= _SUSPECT_ATTEMPT
    later = {
        "attempts": alert.attempts,
        "tried_at": now,
        "due_at": now if failure.wait else now + backoff,
        "is_refused": failure.blame is Blame.MESSAGE or is_suspect,
        "is_in_doubt": failure.may_have_arrived or "may_be_repeat" in alert.event,
    }
    connection.execute(alerts.update().where(alerts.c.id == alert.id).values(later))
    expired = _for(alert.receiver_id), alerts.c.created_at < now - KEPT_SECONDS
    return connection.execute(alerts.delete().where(*expired)).rowcount
