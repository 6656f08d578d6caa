"""Keep files out of the empty folder that shows where a disk or a share is not mounted."""

import os
import re
import socket
from pathlib import Path

from sqlalchemy import Connection, select

from newscrawler.core.utils import md5
from newscrawler.errors import Fatal
from newscrawler.storage.connection import upsert
from newscrawler.storage.schema import mounts

# Linux's lists of what is mounted, which has bind mounts too, and of what should be.
MOUNTED, PLANNED = Path("/proc/self/mounts"), Path("/etc/fstab")


def _points_in(table: Path) -> set[Path]:
    try:
        lines = os.fsdecode(table.read_bytes()).splitlines()
    except OSError:  # not on this system
        return set()
    points = (row[1] for row in map(str.split, lines) if row[1:] and not row[0].startswith("#"))
    return {Path(re.sub(r"\\([0-7]{3})", lambda it: chr(int(it[1], 8)), each)) for each in points}


def _mounted_above(folder: Path) -> list[Path]:
    """The nearest first."""
    listed = _points_in(MOUNTED)
    is_mounted = listed.__contains__ if listed else os.path.ismount
    return [each for each in (folder, *folder.parents[:-1]) if is_mounted(each)]


def require_mounted(folder: Path, known_point: str | None = None) -> None:
    """A folder that has files in it is in use where it is, as after a move. Raises `Fatal`."""
    real = Path(os.path.realpath(folder))
    expected = _points_in(PLANNED) | {Path(known_point or "/")}
    missing = expected.intersection((real, *real.parents[:-1]))
    missing = missing and missing.difference(_mounted_above(real))
    if missing and not any(each.is_file() for each in real.rglob("*")):
        raise Fatal(
            f"Nothing is mounted at {min(missing)}, so {folder} is empty: mount it, "
            "or put any file into that folder to use it as it is."
        )


def _key(folder: Path) -> str:
    """Another node may have the same path on a disk of its own."""
    return md5(f"{socket.gethostname()} {folder}")


def point_of(folder: Path) -> str | None:
    """Where the folder's file system is mounted, unless it is the root."""
    return next(map(str, _mounted_above(Path(os.path.realpath(folder)))), None)


def last_point(connection: Connection, folder: Path) -> str | None:
    point: str | None = connection.scalar(select(mounts.c.point).where(mounts.c.id == _key(folder)))
    return point


def note_point(connection: Connection, folder: Path, point: str | None) -> None:
    upsert(connection, mounts, [{"id": _key(folder), "point": point}], ["id"], ["point"])
