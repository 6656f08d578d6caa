"""`alerts.secret`: a line for each saved search, in a file that only its owner can read.

Its last line is that of `progress.py`.
"""

import json
import logging
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from sqlalchemy import Connection

from newscrawler.errors import Fatal
from newscrawler.storage import journal
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import arrivals

logger = logging.getLogger(__name__)

# Not .jsonl, since people pass those on together.
FILE = "alerts.secret"
MISSING = f"its address is not in {FILE}: add the alert again"
_PROGRESS = b'{"progress": '


def take_turn(connection: Connection) -> None:
    """Begin a transaction during which no other process writes the file."""
    connection.rollback()
    connection.execute(arrivals.update().values(turns=arrivals.c.turns + 1))


def _halves(folder: Path) -> tuple[bytes, bytes]:
    """The searches' lines, and the last. That one changes often, and they are long to read."""
    try:
        lines, start, rest = (folder / FILE).read_bytes().partition(_PROGRESS)
    except FileNotFoundError:
        return b"", b""
    except OSError as error:
        raise Fatal(f"Cannot read {folder / FILE}: {error.strerror}.") from error
    last, _, added = (start + rest).partition(b"\n")
    return lines + added, last


def read(folder: Path) -> Sequence[Row]:
    """Raises `Fatal`, as do the others."""
    return _entries(folder / FILE, _halves(folder)[0])


def read_progress(folder: Path) -> Row | None:
    line = _halves(folder)[1]
    try:
        return json.loads(line)["progress"] if line else None
    except ValueError:
        logger.warning("Left out the last line of %s: it is damaged.", folder / FILE)
        return None


@lru_cache(maxsize=1)
def _entries(path: Path, content: bytes) -> Sequence[Row]:
    """A crawl asks whenever it has something to send."""
    lines = list(filter(bytes.strip, content.splitlines()))
    entries = [entry for entry in map(journal.parse_line, lines) if entry and "fields" in entry]
    if len(entries) < len(lines):
        logger.warning("Left out a line of %s: it is not an alert.", path)
    return entries


def write(folder: Path, entries: Sequence[Row]) -> None:
    if progress := read_progress(folder):
        for entry in entries:
            if not entry["fields"]:
                progress["parts"].pop(entry["id"], None)
    _replace(folder, b"".join(map(journal.json_line, entries)), progress)


def write_progress(folder: Path, progress: Row) -> None:
    _replace(folder, _halves(folder)[0], progress)


def _replace(folder: Path, lines: bytes, progress: Row | None) -> None:
    """Whole, so that no trace stays of a destination that was removed."""
    if progress:
        lines = (lines.rstrip() + b"\n").lstrip() + journal.json_line({"progress": progress})
    path, draft = folder / FILE, folder / f"{FILE}.part"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if os.name == "posix" and os.geteuid() == 0:  # under sudo, for a service's crawls
                os.fchown(file.fileno(), folder.stat().st_uid, -1)
            file.write(lines)
        journal.sync(draft)
        draft.replace(path)
        journal.sync(path)
    except OSError as error:
        raise Fatal.cannot_write(path, error) from error


def addresses(entries: Sequence[Row]) -> dict[str, str]:
    """By their receivers' ids."""
    live = filter(None, (entry["fields"] for entry in entries))
    return {fields["receiver_id"]: fields["url"] for fields in live}


def addresses_beside(connection: Connection) -> dict[str, str]:
    """Those that a SQLite database leaves to the file. Raises `Fatal`."""
    if connection.dialect.name != "sqlite":
        return {}
    return addresses(read(Path(connection.engine.url.database or "").parent))
