"""What later runs ask and change in the jars table."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from newscrawler.storage.connection import Row, batches
from newscrawler.storage.schema import failures, jars


def has_jars(connection: Connection) -> bool:
    return connection.scalar(select(jars.c.id).limit(1)) is not None


def find_jars(connection: Connection, url_ids: Sequence[str]) -> dict[str, Row]:
    query = select(jars.c.url_id, jars.c.purl, jars.c.modified_at, jars.c.path)
    return {
        row["url_id"]: dict(row)
        for batch in batches(url_ids)
        for row in connection.execute(query.where(jars.c.url_id.in_(batch))).mappings()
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
    return set(connection.scalars(select(failures.c.url_id).where(failures.c.seed_url == seed_url)))
