"""Apply the changes of several nodes, whose files reach a rebuilt database in any order."""

import json
import logging

from sqlalchemy import Connection, select

from newscrawler.storage import records, versions
from newscrawler.storage.changes import apply_once, carry_out
from newscrawler.storage.connection import Row, is_bad_row
from newscrawler.storage.ordering import take_turn
from newscrawler.storage.schema import articles, revisions, waiting_changes

logger = logging.getLogger(__name__)


def apply_or_keep(connection: Connection, entry: Row) -> None:
    """One that has to wait is applied by the node that brings what it waits for."""
    if not apply_once(connection, entry, _apply_in_its_place):
        row = {"url_id": entry["url_id"], "line": json.dumps(entry, ensure_ascii=False)}
        records.check_size(connection, row)
        connection.execute(waiting_changes.insert().values(row))


def apply_waiting(connection: Connection) -> bool:
    """True if any could be applied, which may have made way for others."""
    own = waiting_changes.c
    due = select(own.id).join(articles, articles.c.url_id == own.url_id).order_by(own.id)
    if not (ids := connection.scalars(due).all()):
        return False
    take_turn(connection)
    has_applied = False
    for key in ids:
        line = connection.scalar(select(own.line).where(own.id == key).with_for_update())
        if line and _settle(connection, json.loads(line)):
            connection.execute(waiting_changes.delete().where(own.id == key))
            has_applied = True
    return has_applied


def _settle(connection: Connection, entry: Row) -> bool:
    try:
        return apply_once(connection, entry, _apply_in_its_place)
    except Exception as error:
        if not (isinstance(error, KeyError) or is_bad_row(error)):
            raise
        logger.warning("Left out a change of %s: %r.", entry["url"], error)
        return True


def _apply_in_its_place(connection: Connection, entry: Row) -> bool:
    """Another node's file may have brought later changes of its story already."""
    kind, values = entry["change"], entry["fields"]
    known = [] if kind == "arrival" else versions.load(connection, entry["url_id"])
    if not known:
        return carry_out(connection, entry)
    article = known[-1]
    is_fetched_anew = entry["at"] < article["stored_at"]
    if kind in ("revision", "correction") and "body" in values:
        at = values.get("captured_at") or entry["at"]
        newer = known if is_fetched_anew else known[1:]
        if later := next((it for it in newer if it["seen_at"] > at), None):
            _put_before(connection, entry, at, later, known)
            return True
    if is_fetched_anew and kind in ("removal", "return", "deletion", "withdrawal"):
        return True
    if kind in ("removal", "return") and (article["removed_at"] or "") > entry["at"]:
        return True
    if kind == "return" and not article["removed_at"]:
        return False  # its removal is yet to come
    return carry_out(connection, entry)


def _put_before(connection: Connection, entry: Row, at: str, later: Row, known: list[Row]) -> None:
    values, names = entry["fields"], records.fields(revisions)
    if entry["change"] == "correction":
        this = revisions.c.url_id == entry["url_id"], revisions.c.revision == later["revision"] - 1
        corrected = {name: values[name] for name in names if name in values}
        connection.execute(revisions.update().where(*this).values(corrected))
        return
    version = {name: (later | values).get(name) for name in names}
    if later is known[0] and all(version[name] == later[name] for name in ("title", "body")):
        return
    version |= {"stored_at": at, "replaced_at": later["seen_at"]}
    version["captured_at"] = values.get("captured_at")
    if later is known[0]:
        version["revision"] = 1
    versions.insert(connection, known[-1], version)
