"""Keep `changes.jsonl` and the database level: each gets what only the other has."""

import logging
import time
from pathlib import Path

from sqlalchemy import Connection, select

from newscrawler.core.entries import DAY
from newscrawler.core.utils import md5
from newscrawler.storage import journal, listings, records, versions
from newscrawler.storage.changes import FILE, apply_once, begin_file, carry_out, change, log
from newscrawler.storage.connection import Row, batches, is_bad_row, upsert
from newscrawler.storage.ordering import take_turn
from newscrawler.storage.schema import applied_changes, checkpoints, revisions, seeds

logger = logging.getLogger(__name__)

_LISTINGS_AT_ONCE = 20_000
# For every node to have run, once a database is rebuilt.
_WAITING_SECONDS = 7 * DAY


def log_listings(connection: Connection, folder: Path) -> bool:
    """Log a stretch of the listings under further seeds. False once there is no more.

    These follow the database, so that closing a link waits for no file. Each node logs them all,
    and so has those of its own articles. Raises `Fatal`.
    """
    path, last = folder / FILE, listings.last_id(connection)
    if (after := _listed_up_to(connection, path)) >= last:
        return False
    up_to = min(last, after + _LISTINGS_AT_ONCE)
    entries = []
    for seed, url_ids in listings.further(connection, after, up_to).items():
        url = connection.scalar(select(seeds.c.url).where(seeds.c.seed_id == seed)) or ""
        for batch in batches(url_ids):
            entries.append(change("listing", url, "", {"seed_id": seed, "url_ids": list(batch)}))
    if entries:
        if not path.exists():
            begin_file(connection, folder)
        log(folder, *entries)
        connection.execute(applied_changes.insert(), [{"id": entry["id"]} for entry in entries])
    _note_listed(connection, path, up_to)
    return up_to < last


def _listings_key(path: Path) -> str:
    """Of the checkpoint whose position is the last listing that this file has."""
    return md5(f"listings {journal.file_id(path)}")


def _listed_up_to(connection: Connection, path: Path) -> int:
    query = select(checkpoints.c.position).where(checkpoints.c.file_id == _listings_key(path))
    return connection.scalar(query) or 0


def _note_listed(connection: Connection, path: Path, position: int) -> None:
    key = _listings_key(path)
    row = {"file_id": key, "position": position, "digest": key}
    upsert(connection, checkpoints, [row], ["file_id"], ["position"])


def _has_all_listings(connection: Connection, path: Path) -> bool:
    take_turn(connection)
    after = _listed_up_to(connection, path)
    return not listings.further(connection, after, listings.last_id(connection))


def _waiting_key(path: Path) -> str:
    """Of the checkpoint whose position is when a change of this file first lacked its article."""
    return md5(f"waiting {journal.file_id(path)}")


def _note_waiting(connection: Connection, path: Path) -> None:
    key = _waiting_key(path)
    row = {"file_id": key, "position": int(time.time()), "digest": key}
    upsert(connection, checkpoints, [row], ["file_id"])


def go_back_for_waiting(connection: Connection, folder: Path) -> None:
    """Have `catch_up` read the file again, if other nodes may yet bring back its articles."""
    path = folder / FILE
    since = select(checkpoints.c.position).where(checkpoints.c.file_id == _waiting_key(path))
    if (connection.scalar(since) or 0) > time.time() - _WAITING_SECONDS:
        read = checkpoints.c.file_id == journal.file_id(path)
        connection.execute(checkpoints.delete().where(read))


def catch_up(connection: Connection, folder: Path) -> bool:
    """Apply and commit a stretch of what the database lacks. False once there is no more."""
    path = folder / FILE
    if not path.exists():
        begin_file(connection, folder)
        return False
    position = journal.stored_up_to(connection, path)
    lines = [line for line in journal.read_lines(path, position) if line.endswith(b"\n")]
    # The listings that come out of the file are not to go into it again.
    is_level = any(b'"listing"' in line for line in lines) and _has_all_listings(connection, path)
    # Only MySQL has nodes, each with a file of its own.
    is_shared = connection.dialect.name == "mysql"
    how = _apply_in_its_place if is_shared else carry_out
    for line in filter(bytes.strip, lines):
        try:
            if not apply_once(connection, journal.parse_line(line) or {}, how) and is_shared:
                _note_waiting(connection, path)
        except Exception as error:
            if not (isinstance(error, KeyError) or is_bad_row(error)):
                raise
            logger.warning("Left out a line of %s, %r: it is not a change.", path, line[:80])
    if is_level:
        _note_listed(connection, path, listings.last_id(connection))
    if lines:
        journal.save_checkpoint(connection, path, position + sum(map(len, lines)))
    return bool(lines)


def _apply_in_its_place(connection: Connection, entry: Row) -> bool:
    """Another node's file may have brought later versions of its story already."""
    values = entry["fields"]
    is_a_text = entry["change"] in ("revision", "correction") and "body" in values
    known = versions.load(connection, entry["url_id"]) if is_a_text else []
    at = values.get("captured_at") or entry["at"]
    if not (later := next((it for it in known[1:] if it["seen_at"] > at), None)):
        return carry_out(connection, entry)
    names = records.fields(revisions)
    if entry["change"] == "correction":
        before = known[known.index(later) - 1]
        this = revisions.c.url_id == entry["url_id"], revisions.c.revision == before["revision"]
        corrected = {name: values[name] for name in names if name in values}
        connection.execute(revisions.update().where(*this).values(corrected))
        return True
    version = {name: (later | values).get(name) for name in names}
    version |= {"stored_at": at, "replaced_at": later["seen_at"]}
    version["captured_at"] = values.get("captured_at")
    versions.insert(connection, known[-1], version)
    return True
