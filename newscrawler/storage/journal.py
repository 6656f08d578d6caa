"""A JSON-lines file that is also the database's write-ahead log.

A record goes into the file first, and the file is synced before the database commits the record.
A checkpoint in the database says how much of the file the database holds, and a run begins by
storing what lies past it.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import accumulate
from pathlib import Path
from typing import BinaryIO

from filelock import BaseFileLock, FileLock, Timeout
from sqlalchemy import Connection, Select, select

from newscrawler.core.utils import md5
from newscrawler.errors import Fatal
from newscrawler.storage import files
from newscrawler.storage.connection import Row, upsert
from newscrawler.storage.schema import checkpoints

_CHUNK = 2**16
# JSON allows these raw, but str.splitlines() and some editors end a line at them.
_LINE_ENDS = {"\u2028": "\\u2028", "\u2029": "\\u2029", "\x85": "\\u0085"}


@dataclass(frozen=True)
class Checkpoint:
    """Known by the file's content, not its name, so a moved or edited file is never misread."""

    file_id: str
    position: int
    digest: str


def json_line(record: Row) -> bytes:
    line = json.dumps(record, ensure_ascii=False)
    for raw, escaped in _LINE_ENDS.items():
        line = line.replace(raw, escaped)
    return line.encode() + b"\n"


def append(path: Path, *records: Row) -> list[int]:
    """Add whole lines or nothing. Returns where each starts, and where the last ends."""
    lines = [json_line(record) for record in records]
    rest = memoryview(b"".join(lines))
    # Opened each time, so that the file can be rotated under a running watch.
    with path.open("ab", buffering=0) as file:
        start = file.tell()
        try:
            while rest:
                rest = rest[file.write(rest) :]
        except OSError:
            file.truncate(start)
            raise
    return list(accumulate(map(len, lines), initial=start))


def sync(path: Path) -> None:
    """Raises `Fatal`."""
    try:
        files.sync(path.parent, [path.name])
    except OSError as error:
        raise Fatal.cannot_write(path, error) from error


def lock_for(path: Path) -> BaseFileLock:
    return FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)


def take_over(path: Path, lock: BaseFileLock) -> None:
    """Raises `Fatal`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        mend(path)
        sync(path)  # what a killed run left, which is about to be stored
    except Timeout:
        taken = f"Another run is already writing {path}: wait, or set another DATA_DIR."
        raise Fatal(taken) from None
    except OSError as error:
        raise Fatal.cannot_write(path, error) from error


def mend(path: Path) -> None:
    """Drop a last line that a kill cut short. A whole one that only lacks its line end stays."""
    with path.open("a+b") as file:
        start = _last_line_start(file)
        file.seek(start)
        if not (tail := file.read()):
            return
        if parse_line(tail) is None:
            file.truncate(start)
        else:
            file.write(b"\n")


def _last_line_start(file: BinaryIO) -> int:
    end = file.seek(0, os.SEEK_END)
    while end:
        start = file.seek(max(0, end - _CHUNK))
        if (found := file.read(end - start).rfind(b"\n")) >= 0:
            return start + found + 1
        end = start
    return 0


def parse_line(line: bytes) -> Row | None:
    try:
        record = json.loads(line)
    except ValueError:
        return None
    return record if isinstance(record, dict) and "url_id" in record and "url" in record else None


def read_lines(path: Path, position: int) -> list[bytes]:
    """About a megabyte of whole lines."""
    with path.open("rb") as file:
        file.seek(position)
        return file.readlines(2**20)


def checkpoint_at(path: Path, position: int) -> Checkpoint | None:
    """None unless a line of the file that is there now ends at this position."""
    try:
        with path.open("rb") as file:
            first = file.readline()
            start = file.seek(max(0, position - 1024))
            before = file.read(position - start)
    except FileNotFoundError:
        return None
    if len(before) < position - start or not before.endswith(b"\n"):
        return None
    return Checkpoint(md5(first), position, md5(before))


def file_id(path: Path) -> str:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return md5(file.readline())
    return md5(b"")


def stored_up_to(connection: Connection, path: Path) -> int:
    """The position up to which the database holds the file; 0 for a file that it does not know."""
    query = select(checkpoints).where(checkpoints.c.file_id == file_id(path))
    row = connection.execute(query).mappings().first()
    if row and checkpoint_at(path, row["position"]) == Checkpoint(**row):
        return int(row["position"])
    return 0


def save_checkpoint(connection: Connection, path: Path, position: int) -> None:
    if checkpoint := checkpoint_at(path, position):
        upsert(connection, checkpoints, [asdict(checkpoint)], ["file_id"], ["position", "digest"])


def mark(connection: Connection, name: str) -> int:
    """A number that is kept beside the files' checkpoints; 0 until it is set."""
    return connection.scalar(mark_query(name)) or 0


def mark_query(name: str) -> Select[int]:
    return select(checkpoints.c.position).where(checkpoints.c.file_id == md5(name))


def set_mark(connection: Connection, name: str, value: int) -> None:
    row = asdict(Checkpoint(md5(name), value, md5(name)))
    upsert(connection, checkpoints, [row], ["file_id"], ["position"])
