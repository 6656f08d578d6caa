"""The site rules that every node reads."""

import logging

from sqlalchemy import Connection, func, select

from newscrawler.core.utils import md5
from newscrawler.errors import Fatal
from newscrawler.rules import Rule
from newscrawler.storage.connection import Row, upsert
from newscrawler.storage.records import now_text
from newscrawler.storage.schema import rules

logger = logging.getLogger(__name__)


def save(connection: Connection, name: str, source: str, added_at: str | None = None) -> None:
    row = {"id": md5(name), "name": name, "source": source, "added_at": added_at or now_text()}
    row_with_sum = row | {"checksum": int(md5(source)[:10], 16)}
    upsert(connection, rules, [row_with_sum], ["id"], ["source", "added_at", "checksum"])


def remove(connection: Connection, name: str) -> bool:
    return bool(connection.execute(rules.delete().where(rules.c.id == md5(name))).rowcount)


def stored(connection: Connection) -> list[Row]:
    rows = connection.execute(select(rules.c.name, rules.c.source, rules.c.added_at)).mappings()
    return sorted(map(dict, rows), key=lambda row: row["name"])


def revision(connection: Connection) -> int:
    """Changes whenever a rule does, and is 0 when there is none."""
    return int(connection.scalar(select(func.sum(rules.c.checksum))) or 0)


def load(connection: Connection) -> list[Rule]:
    """One that a newer release wrote, and this one cannot read, is reported and left out."""
    # Here, so that a crawl with no rules does not load the parser.
    from newscrawler.rules.parsing import parse_rule

    loaded = []
    for row in stored(connection):
        try:
            loaded.append(parse_rule(row["source"], f"The stored rule for {row['name']}"))
        except Fatal as error:
            logger.warning("%s It is not used.", error)
    return loaded
