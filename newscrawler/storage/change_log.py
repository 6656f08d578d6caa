"""Keep `changes.jsonl` and the database level: each gets what only the other has."""

import logging
from pathlib import Path

from sqlalchemy import Connection, select

from newscrawler.storage import journal, listings, shared_changes
from newscrawler.storage.changes import FILE, apply_once, begin_file, carry_out, change, make
from newscrawler.storage.connection import batches, is_bad_row
from newscrawler.storage.ordering import take_turn
from newscrawler.storage.schema import seeds

logger = logging.getLogger(__name__)

_LISTINGS_AT_ONCE = 20_000


def log_listings(connection: Connection, folder: Path) -> bool:
    """Log a stretch of the listings under further seeds. False once there is no more.

    These follow the database, so that closing a link waits for no file. Each node logs them all,
    and so has those of its own articles. Raises `Fatal`.
    """
    path, last = folder / FILE, listings.last_id(connection)
    if (after := journal.mark(connection, _listed(path))) >= last:
        return False
    up_to = min(last, after + _LISTINGS_AT_ONCE)
    entries = []
    for seed, url_ids in listings.further(connection, after, up_to).items():
        url = connection.scalar(select(seeds.c.url).where(seeds.c.seed_id == seed)) or ""
        for batch in batches(url_ids):
            entries.append(change("listing", url, "", {"seed_id": seed, "url_ids": list(batch)}))
    make(connection, folder, *entries)
    journal.set_mark(connection, _listed(path), up_to)
    return up_to < last


def _listed(path: Path) -> str:
    """The mark of the last listing that this file has."""
    return f"listings {journal.file_id(path)}"


def _has_all_listings(connection: Connection, path: Path) -> bool:
    take_turn(connection)
    after = journal.mark(connection, _listed(path))
    return not listings.further(connection, after, listings.last_id(connection))


def catch_up(connection: Connection, folder: Path) -> bool:
    """Apply a stretch of what the database lacks. False once there is no more.

    Call it once the folder's articles are stored, and commit after each call.
    """
    # Only MySQL has nodes, each with a file of its own.
    is_shared = connection.dialect.name == "mysql"
    # First, since what waits for these articles may be older than what this file has of them.
    if is_shared and shared_changes.apply_waiting(connection):
        return True
    path = folder / FILE
    if not path.exists():
        begin_file(connection, folder)
        return False
    position = journal.stored_up_to(connection, path)
    lines = [line for line in journal.read_lines(path, position) if line.endswith(b"\n")]
    # The listings that come out of the file are not to go into it again.
    is_level = any(b'"listing"' in line for line in lines) and _has_all_listings(connection, path)
    for line in filter(bytes.strip, lines):
        try:
            entry = journal.parse_line(line) or {}
            if is_shared:
                shared_changes.apply_or_keep(connection, entry)
            else:
                apply_once(connection, entry, carry_out)
        except Exception as error:
            if not (isinstance(error, KeyError) or is_bad_row(error)):
                raise
            logger.warning("Left out a line of %s, %r: it is not a change.", path, line[:80])
    if is_level:
        journal.set_mark(connection, _listed(path), listings.last_id(connection))
    if lines:
        journal.save_checkpoint(connection, path, position + sum(map(len, lines)))
    return bool(lines)
