"""Where the database is, how to open it, and what its errors mean."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    Insert,
    NullPool,
    Table,
    create_engine,
    event,
    literal_column,
)
from sqlalchemy.dialects import mysql, sqlite
from sqlalchemy.exc import DataError, DBAPIError, IntegrityError, StatementError

from newscrawler.errors import Fatal
from newscrawler.storage.mysql_tls import TLS_ERROR, Tls

Row = dict[str, Any]
T = TypeVar("T")

OLDEST_SQLITE = (3, 32)
_BUSY_SECONDS = 30
# MySQL's codes for: too many connections, shutting down, lock wait, deadlock, read-only during a
# failover, connection killed, cannot connect, unknown host, gone away, lost, closed when idle;
# and MariaDB's for a row that changed since the transaction's snapshot.
_PASSING_CODES = {
    1040,
    1053,
    1205,
    1213,
    1290,
    1927,
    2002,
    2003,
    2005,
    2006,
    2013,
    2055,
    4031,
    1020,
    TLS_ERROR,  # how a lost connection shows under TLS
}
# A value that the column cannot hold, a trigger's refusal, a failed check.
_BAD_ROW_CODES = {1292, 1366, 1644, 3140, 3819, 4025}
_MYSQL_CAUSES = {
    1044: "the user has no rights on that database (check MYSQL_DBNAME and the grants)",
    1045: "the user or password was refused (check MYSQL_USER and MYSQL_PASSWORD)",
    1698: "the user or password was refused (check MYSQL_USER and MYSQL_PASSWORD)",
    1049: "there is no such database (create it, or check MYSQL_DBNAME)",
    3159: "the server requires TLS (check MYSQL_SSL_MODE)",
    2005: "the host name is not known (check MYSQL_HOST)",
} | dict.fromkeys((2002, 2003), "the host does not answer (check MYSQL_HOST and MYSQL_PORT)")


@dataclass(frozen=True)
class SQLite:
    path: Path

    def __str__(self) -> str:
        return str(self.path)


@dataclass(frozen=True)
class MySQL:
    host: str
    port: int | None
    name: str
    user: str | None
    password: str | None = field(repr=False)
    tls: Tls = field(default_factory=Tls)

    def __str__(self) -> str:
        return f"MySQL database {self.name} at {self.host}:{self.port or 3306}"


def open_engine(
    place: SQLite | MySQL, silent_seconds: int | None = None, read_seconds: int = 30
) -> Engine:
    """An engine with no pool of its own: its user holds the one connection.

    MySQL ends a connection, and so frees its locks, once it has been silent for so many seconds.
    """
    create = partial(
        create_engine,
        poolclass=NullPool,
        hide_parameters=True,
        json_serializer=partial(json.dumps, ensure_ascii=False),
    )
    if isinstance(place, SQLite):
        _require_recent_sqlite()
        options = {"check_same_thread": False, "timeout": _BUSY_SECONDS}
        engine = create(URL.create("sqlite", database=str(place.path)), connect_args=options)
        event.listen(engine, "connect", _prepare_sqlite)
        # Many rows to a statement. After each one the thread has to win the interpreter back from
        # a busy reactor, which takes far longer than the insert.
        engine.dialect.use_insertmanyvalues_wo_returning = True
        engine.dialect.insertmanyvalues_page_size = 32
        return engine
    # The driver takes "localhost" to mean its default socket, and would ignore the port.
    host = "127.0.0.1" if place.host == "localhost" and place.port else place.host
    url = URL.create("mysql+mysqldb", place.user, place.password, host, place.port, place.name)
    timeouts = {"connect_timeout": 10, "read_timeout": read_seconds, "write_timeout": 30}
    # Strict, or a lax server would cut or alter a value without a word.
    session: dict[str, Any] = {
        "charset": "utf8mb4",
        "sql_mode": "STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION",
    }
    session["binary_prefix"] = True  # or the server checks bytes as if they were text
    if silent_seconds:
        session["init_command"] = f"SET SESSION wait_timeout = {silent_seconds:d}"
    try:
        engine = create(url, connect_args=timeouts | session)
    except ImportError as error:
        raise Fatal(
            f"MYSQL_HOST is set, but the mysqlclient driver cannot be loaded ({error}): install "
            "pkg-config and libmariadb-dev, then run `make setup` or `pip install mysqlclient`."
        ) from error
    event.listen(engine, "do_connect", place.tls.connect)
    return engine


def _require_recent_sqlite() -> None:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise Fatal(
            f"This Python has SQLite {sqlite3.sqlite_version}, and the archive needs "
            f"{'.'.join(map(str, OLDEST_SQLITE))} or later: use a newer Python, or set MYSQL_HOST."
        )


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # WAL lets exports and other spiders work beside a crawl. SQLite does not wait for the lock
    # that the switch needs, so two runs that create the file together have to take turns.
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            break
        except sqlite3.OperationalError as error:
            if not _is_busy(error) or time.monotonic() > deadline:
                raise
            time.sleep(0.05)
    connection.execute("PRAGMA synchronous=NORMAL")


def _is_busy(error: BaseException | None) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED"))


def _code(error: DBAPIError) -> Any:
    return error.orig.args[0] if error.orig and error.orig.args else None


def is_transient(error: DBAPIError) -> bool:
    """Whether the same statement is likely to work a little later."""
    return error.connection_invalidated or _is_busy(error.orig) or _code(error) in _PASSING_CODES


def is_bad_row(error: Exception) -> bool:
    """Whether the values were to blame, and not the database."""
    if isinstance(error, DBAPIError):
        return isinstance(error, DataError | IntegrityError) or _code(error) in _BAD_ROW_CODES
    return isinstance(error, StatementError | ValueError | TypeError)


def cause(error: Exception) -> str:
    """The driver's own words, without the statement."""
    original = getattr(error, "orig", None) or error
    return str(original.args[-1]) if original.args else repr(original)


def unusable(place: SQLite | MySQL, error: DBAPIError) -> Fatal:
    if _code(error) == TLS_ERROR:
        return Fatal(f"Cannot use {place}: {cause(error)} (check MYSQL_SSL_MODE and MYSQL_SSL_CA).")
    return Fatal(f"Cannot use {place}: {_MYSQL_CAUSES.get(_code(error), cause(error))}.")


def batches(values: Sequence[T], size: int = 500) -> Iterator[Sequence[T]]:
    """Few enough for one statement. MariaDB joins a list of 1,000, and may then use no index."""
    return (values[start : start + size] for start in range(0, len(values), size))


def exact(connection: Connection, text: ColumnElement[Any]) -> ColumnElement[Any]:
    """MySQL would take HTTPClient and httpclient for one name."""
    return text.collate("utf8mb4_bin") if connection.dialect.name == "mysql" else text


def is_among(number: ColumnElement[int], numbers: Iterable[int]) -> ColumnElement[bool]:
    """Written out, since binding thousands of values costs more than running the statement."""
    listed = ",".join(f"{each:d}" for each in numbers) or "NULL"
    return number.bool_op("IN")(literal_column(f"({listed})"))


def upsert(
    connection: Connection,
    table: Table,
    rows: Sequence[Row],
    key: Sequence[str],
    replace: Iterable[str] = (),
    **computed: Any,
) -> None:
    """Insert rows. Where the key is taken, set only the `replace` and `computed` columns.

    A computed value may be a function, which is given the columns of the row that was offered.
    Pass the same one each time, and the statement is built once.
    """
    if rows:
        statement = _upsert(connection.dialect.name, table, tuple(key), tuple(replace), **computed)
        connection.execute(statement, rows)


# Building the statement takes longer than running it for a small batch.
@lru_cache(maxsize=256)
def _upsert(
    dialect: str, table: Table, key: tuple[str, ...], replace: tuple[str, ...], **computed: Any
) -> Insert:
    def changes_from(new: Any) -> Row:
        made = {name: value(new) if callable(value) else value for name, value in computed.items()}
        return {name: new[name] for name in replace} | made

    if dialect == "sqlite":
        lite = sqlite.insert(table)
        if changes := changes_from(lite.excluded):
            return lite.on_conflict_do_update(key, set_=changes)
        return lite.on_conflict_do_nothing(key)
    # Not INSERT IGNORE, which also turns real errors into warnings.
    my = mysql.insert(table)
    return my.on_duplicate_key_update(changes_from(my.inserted) or {key[0]: table.c[key[0]]})
