"""Read failures by cause, jars by artifact, pictures, and an article's earlier versions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, func, select

from newscrawler.storage import failed_urls
from newscrawler.storage.connection import Row, exact
from newscrawler.storage.known_seeds import seed_ids
from newscrawler.storage.schema import articles, failures, jars, revisions


@dataclass(frozen=True, slots=True)
class Cause:
    reason: str
    status: int | None
    count: int
    last_seen: str


@dataclass(frozen=True, slots=True)
class Artifact:
    # Both are None for the jars that lie outside Maven's layout.
    group_id: str | None
    artifact_id: str | None
    versions: int
    jars: int
    size: int | None
    modified_at: str | None

    @property
    def name(self) -> str:
        return f"{self.group_id}:{self.artifact_id}" if self.artifact_id else ""


@dataclass(frozen=True)
class Stretch:
    rows: list[Row]
    # The `before` that asks for the rows after these.
    following: int | None


def _failing_under(connection: Connection, seeds: Sequence[str]) -> ColumnElement[bool]:
    """With no seeds given, under any that is still followed."""
    if seeds:
        return failed_urls.all_of_seeds(seed_ids(connection, seeds, failures))
    return failed_urls.is_current()


def causes(connection: Connection, seeds: Sequence[str] = ()) -> list[Cause]:
    """The commonest first. Reads the whole table."""
    reason = exact(connection, failures.c.reason)
    facts = func.max(failures.c.status), func.count(), func.max(failures.c.last_seen)
    query = select(reason, *facts).where(_failing_under(connection, seeds)).group_by(reason)
    found = (Cause(*row) for row in connection.execute(query))
    return sorted(found, key=lambda cause: (-cause.count, cause.reason))


def failed_for(
    connection: Connection, reason: str, seeds: Sequence[str], limit: int, before: int | None
) -> Stretch:
    """Each row has its `referrers`."""
    wanted = exact(connection, failures.c.reason) == reason, _failing_under(connection, seeds)
    found = latest(connection, failures, limit, before, *wanted)
    referrers = failed_urls.referrers(connection, [row["url_id"] for row in found.rows])
    rows = [row | {"referrers": referrers[row["url_id"]]} for row in found.rows]
    return Stretch(rows, found.following)


def versions_before(connection: Connection, article: Row, limit: int) -> list[Row]:
    """The latest first."""
    earlier = revisions.c.url_id == article["url_id"], revisions.c.revision < article["revision"]
    query = select(revisions).where(*earlier).order_by(revisions.c.revision.desc()).limit(limit)
    return [dict(row) for row in connection.execute(query).mappings()]


def stored_since(connection: Connection, article_ids: Sequence[int], since: str) -> set[int]:
    wanted = articles.c.id.in_(article_ids), articles.c.stored_at >= since
    return set(connection.scalars(select(articles.c.id).where(*wanted)))


def artifacts(connection: Connection) -> list[Artifact]:
    """By name. Reads the whole table."""
    names = [exact(connection, column) for column in (jars.c.group_id, jars.c.artifact_id)]
    versions = func.count(exact(connection, jars.c.version).distinct())
    facts = versions, func.count(), func.sum(jars.c.size), func.max(jars.c.modified_at)
    rows: Iterable[Any] = connection.execute(select(*names, *facts).group_by(*names))
    found = (Artifact(*row) for row in rows)
    return sorted(found, key=lambda artifact: (artifact.name.casefold(), artifact.name))


def jars_of(connection: Connection, group_id: str | None, artifact_id: str | None) -> list[Row]:
    query = select(*jars.c["url", "version", "classifier", "size", "modified_at", "path"])
    for column, name in ((jars.c.group_id, group_id), (jars.c.artifact_id, artifact_id)):
        # The plain comparison is the one that an index can answer.
        query = query.where(column == name, exact(connection, column) == name)
    return [dict(row) for row in connection.execute(query).mappings()]


def latest(
    connection: Connection,
    table: Table,
    limit: int,
    before: int | None,
    *conditions: ColumnElement[bool],
) -> Stretch:
    """The last stored first. A page deep in the table costs what the first one does."""
    query = select(table).where(*conditions).order_by(table.c.id.desc()).limit(limit + 1)
    if before:
        query = query.where(table.c.id < before)
    rows = [dict(row) for row in connection.execute(query).mappings()]
    return Stretch(rows[:limit], rows[limit - 1]["id"] if len(rows) > limit else None)
