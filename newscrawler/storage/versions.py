"""An article's versions in the order of time, which captures may fill in from any side."""

from sqlalchemy import Connection, select

from newscrawler.storage.connection import Row
from newscrawler.storage.schema import articles, revisions


def load(connection: Connection, url_id: str) -> list[Row]:
    """Oldest first, so the article is the last. `seen_at` is when each was first seen."""
    query = select(articles).where(articles.c.url_id == url_id)
    if not (article := connection.execute(query).mappings().first()):
        return []
    query = select(revisions).where(revisions.c.url_id == url_id).order_by(revisions.c.revision)
    earlier = [dict(row, seen_at=row["stored_at"]) for row in connection.execute(query).mappings()]
    stored_at = earlier[-1]["replaced_at"] if earlier else article["stored_at"]
    return [*earlier, dict(article, seen_at=article["captured_at"] or stored_at)]


def insert(connection: Connection, article: Row, version: Row) -> None:
    """Before the one that has its `revision` so far."""
    own = revisions.c.url_id == article["url_id"]
    # One by one, from the top: no two may have the same number at any moment.
    for number in range(article["revision"] - 1, version["revision"] - 1, -1):
        this = revisions.update().where(own, revisions.c.revision == number)
        connection.execute(this.values(revision=number + 1))
    connection.execute(revisions.insert().values(version))
    counted = articles.update().where(articles.c.id == article["id"])
    connection.execute(counted.values(revision=article["revision"] + 1))
    backdate(connection, article | {"revision": article["revision"] + 1}, version)


def remove(connection: Connection, version: Row) -> None:
    """An earlier one. The next takes its number, and its time."""
    own, key = revisions.c.url_id == version["url_id"], articles.c.url_id == version["url_id"]
    connection.execute(revisions.delete().where(own, revisions.c.revision == version["revision"]))
    later = select(revisions.c.revision).where(own, revisions.c.revision > version["revision"])
    for number in connection.scalars(later.order_by(revisions.c.revision)).all():
        this = revisions.update().where(own, revisions.c.revision == number)
        connection.execute(this.values(revision=number - 1))
    connection.execute(articles.update().where(key).values(revision=articles.c.revision - 1))
    this = revisions.update().where(own, revisions.c.revision == version["revision"])
    connection.execute(this.values(stored_at=version["stored_at"]))


def backdate(connection: Connection, article: Row, seen: Row) -> None:
    """The version with this `revision` was there at `captured_at` already, or else `stored_at`."""
    number, at = seen["revision"], seen["captured_at"] or seen["stored_at"]
    if number == article["revision"]:
        this = articles.update().where(articles.c.id == article["id"])
        connection.execute(this.values(captured_at=at))
    own = revisions.update().where(revisions.c.url_id == article["url_id"])
    times = {"captured_at": seen["captured_at"], "stored_at": at}
    connection.execute(own.where(revisions.c.revision == number).values(times))
    connection.execute(own.where(revisions.c.revision == number - 1).values(replaced_at=at))
