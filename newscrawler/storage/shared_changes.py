"""Apply the changes of several nodes, whose files reach a rebuilt database in any order."""

import json
import logging
from collections.abc import Sequence
from itertools import pairwise

from sqlalchemy import Connection, select

from newscrawler.core.attached import have_changed, stored_files
from newscrawler.storage import records, versions
from newscrawler.storage.changes import apply_once, carry_out
from newscrawler.storage.connection import Row, is_bad_row
from newscrawler.storage.ordering import take_turn
from newscrawler.storage.schema import articles, revisions, waiting_changes

logger = logging.getLogger(__name__)


def add_articles(connection: Connection, lines: Sequence[Row]) -> None:
    """From a node's file. Another node may have fetched a later version of one meanwhile."""
    records.adder(articles)(connection, lines)
    query = select(*articles.c["url_id", "stored_at"])
    query = query.where(articles.c.url_id.in_([line["url_id"] for line in lines]))
    stored_at = {row.url_id: row.stored_at for row in connection.execute(query)}
    for line in lines:
        if line["stored_at"] < stored_at[line["url_id"]]:
            known = versions.load(connection, line["url_id"])
            if (at := line.get("captured_at") or line["stored_at"]) < known[0]["seen_at"]:
                _put_before(connection, line, at, known[0], known[-1])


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
            if kind == "revision":
                _put_before(connection, values, at, later, article)
            else:
                _correct_before(connection, values, later)
            return True
    if is_fetched_anew and kind in ("deletion", "withdrawal"):
        undone = [it for it in reversed(known) if it["seen_at"] <= entry["at"]]
        for version in undone[: None if kind == "deletion" else 1]:
            versions.remove(connection, version)
        _fold_repeats(connection, entry["url_id"])
        return True
    if is_fetched_anew and kind in ("removal", "return"):
        return True
    if kind in ("removal", "return") and (article["removed_at"] or "") > entry["at"]:
        return True
    if kind == "return" and not article["removed_at"]:
        return False  # its removal is yet to come
    return carry_out(connection, entry)


def _put_before(connection: Connection, values: Row, at: str, later: Row, article: Row) -> None:
    version = {name: (later | values).get(name) for name in records.fields(revisions)}
    version |= {"stored_at": at, "replaced_at": later["seen_at"], "revision": later["revision"]}
    versions.insert(connection, article, version | {"captured_at": values.get("captured_at")})
    _fold_repeats(connection, article["url_id"])


def _correct_before(connection: Connection, values: Row, later: Row) -> None:
    this = revisions.c.url_id == later["url_id"], revisions.c.revision == later["revision"] - 1
    names = values.keys() & set(records.fields(revisions)) - {"revision", "stored_at"}
    connection.execute(revisions.update().where(*this).values({it: values[it] for it in names}))
    _fold_repeats(connection, later["url_id"])


def _fold_repeats(connection: Connection, url_id: str) -> None:
    """A story that was fetched anew is no new version by that."""
    for version, later in reversed([*pairwise(versions.load(connection, url_id))]):
        is_same = all(version[name] == later[name] for name in ("title", "body"))
        if is_same and not have_changed(stored_files(later), stored_files(version)):
            versions.remove(connection, version)
