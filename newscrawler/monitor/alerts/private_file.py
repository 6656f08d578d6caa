"""`alerts.secret`: a line for each saved search, in a file that only its owner can read."""

import logging
import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from sqlalchemy import Connection

from newscrawler.errors import Fatal
from newscrawler.storage import journal
from newscrawler.storage.connection import Row

logger = logging.getLogger(__name__)

# Not .jsonl, since people pass those on together.
FILE = "alerts.secret"
MISSING = f"its address is not in {FILE}: add the alert again"


def read(folder: Path) -> Sequence[Row]:
    """Raises `Fatal`."""
    path = folder / FILE
    try:
        return _entries(path, path.read_bytes())
    except FileNotFoundError:
        return []
    except OSError as error:
        raise Fatal(f"Cannot read {path}: {error.strerror}.") from error


@lru_cache(maxsize=1)
def _entries(path: Path, content: bytes) -> Sequence[Row]:
    """A crawl asks whenever it has something to send."""
    lines = list(filter(bytes.strip, content.splitlines()))
    entries = [entry for entry in map(journal.parse_line, lines) if entry and "fields" in entry]
    if len(entries) < len(lines):
        logger.warning("Left out a line of %s: it is not an alert.", path)
    return entries


def write(folder: Path, entries: Sequence[Row]) -> None:
    """Whole, so that no trace stays of a destination that was removed. Raises `Fatal`."""
    path, draft = folder / FILE, folder / f"{FILE}.part"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if os.name == "posix" and os.geteuid() == 0:  # under sudo, for a service's crawls
                os.fchown(file.fileno(), folder.stat().st_uid, -1)
            file.writelines(map(journal.json_line, entries))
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
