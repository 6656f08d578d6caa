"""What later runs ask and change in the jars table."""

from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, func, literal, null, select, union_all

from newscrawler.storage.connection import Row, batches, exact
from newscrawler.storage.schema import aliases, failures, jars

_IDS = bindparam("ids", expanding=True)  # type: ignore[var-annotated]
_KNOWN = union_all(
    select(
        jars.c.url_id, jars.c.purl, jars.c.modified_at, jars.c.path, literal(True).label("has_row")
    ).where(jars.c.url_id.in_(_IDS)),
    select(aliases.c.url_id, null(), null(), null(), literal(False)).where(
        aliases.c.url_id.in_(_IDS)
    ),
)


def has_jars(connection: Connection) -> bool:
    return connection.scalar(select(jars.c.id).limit(1)) is not None


def find_jars(connection: Connection, url_ids: Sequence[str]) -> dict[str, Row | None]:
    """The known ones. One that the database has refused has no row."""
    return {
        row["url_id"]: dict(row) if row["has_row"] else None
        for batch in batches(url_ids)
        for row in connection.execute(_KNOWN, {"ids": list(batch)}).mappings()
    }


def update_jars(connection: Connection, changes: Sequence[Row]) -> None:
    for change in changes:
        connection.execute(jars.update().where(jars.c.url_id == change["url_id"]).values(change))


def other_jar_at(connection: Connection, path: str, url_id: str) -> str | None:
    """The URL of another jar that is saved there. Many disks ignore the case of names."""
    same_place = func.lower(jars.c.path) == func.lower(path)
    url: str | None = connection.scalar(
        select(jars.c.url).where(same_place, jars.c.url_id != url_id).limit(1)
    )
    return url


def failed_below(connection: Connection, seed_url: str) -> set[str]:
    """The ids of the URLs that failed on earlier walks of this seed."""
    is_own = exact(connection, failures.c.seed_url) == seed_url
    return set(connection.scalars(select(failures.c.url_id).where(is_own)))
