"""Create the tables, or bring an older archive's up to date."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, func, inspect, or_, select
from sqlalchemy.schema import CreateColumn

from newscrawler.core.urls import absolute_url, url_id
from newscrawler.errors import Fatal
from newscrawler.storage import failed_urls, links, listings, rechecks
from newscrawler.storage.connection import upsert
from newscrawler.storage.schema import (
    SQLITE_TERMS,
    aliases,
    arrivals,
    articles,
    metadata,
    reprint_progress,
    schema_version,
    search_documents,
    search_progress,
    search_queue,
    seeds,
)


def _add_what_is_missing(connection: Connection) -> None:
    """Tables, columns and indexes. What is there stays as it is."""
    existing = set(inspect(connection).get_table_names())
    for table in metadata.sorted_tables:
        if table.name not in existing:
            table.create(connection)  # with its indexes
            continue
        present = {column["name"] for column in inspect(connection).get_columns(table.name)}
        for column in table.columns:
            if column.name not in present:
                definition = CreateColumn(column).compile(connection)
                connection.exec_driver_sql(f"ALTER TABLE {table.name} ADD COLUMN {definition}")
        for index in table.indexes:
            index.create(connection, checkfirst=True)
    if connection.dialect.name == "sqlite":
        for statement in SQLITE_TERMS:
            connection.exec_driver_sql(statement)


def _drop_search_index(connection: Connection) -> None:
    """It is built anew in the background, and searches read the articles meanwhile."""
    revision = search_progress.c.revision + 1
    connection.execute(search_progress.update().values(indexed_up_to=0, revision=revision))
    connection.execute(search_queue.delete())
    search_documents.drop(connection, checkfirst=True)
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("DROP TABLE IF EXISTS search_terms")


def _key_the_version(connection: Connection) -> None:
    """Managed and replicated servers want a primary key on every table."""
    key = inspect(connection).get_pk_constraint(schema_version.name)["constrained_columns"]
    if connection.dialect.name == "mysql" and not key:
        connection.exec_driver_sql(f"ALTER TABLE {schema_version.name} ADD PRIMARY KEY (version)")


def _alias_unresolved_urls(connection: Connection) -> None:
    """Format 1 has URLs with `..` or a backslash in them, which links no longer lead to."""
    odd = or_(*(articles.c.url.contains(it, autoescape=True) for it in ("/./", "/../", "%5C")))
    for stored_id, url in connection.execute(
        select(articles.c.url_id, articles.c.url).where(odd)
    ).all():
        path, mark, query = url.partition("?")
        resolved = absolute_url("", path.replace("%5C", "/") + mark + query)
        if resolved and (key := url_id(resolved)) != stored_id:
            upsert(connection, aliases, [{"url_id": key, "article_url_id": stored_id}], ["url_id"])


def _to_format_2(connection: Connection) -> None:
    _drop_search_index(connection)
    _key_the_version(connection)
    _add_what_is_missing(connection)
    upsert(connection, reprint_progress, [{"id": 1}], ["id"])
    _alias_unresolved_urls(connection)
    rechecks.watch_recent(connection)
    listings.list_all(connection, int(links.State.DONE))
    failed_urls.find_sources(connection)
    renamed = func.replace(seeds.c.memory, '"rhythm": {', '"history": {')
    connection.execute(seeds.update().values(memory=renamed))


# Step N turns format N + 1 into format N + 2. MySQL commits each ALTER by itself, so a step
# must be safe to run again after a kill.
UPGRADES: list[Callable[[Connection], None]] = [_to_format_2]

_BEING_CREATED = 0


def current_version() -> int:
    return len(UPGRADES) + 1


def stored_version(connection: Connection) -> int:
    """The archive's format, or 0 where there is no finished archive."""
    if not inspect(connection).has_table(schema_version.name):
        return _BEING_CREATED
    return connection.scalar(select(schema_version.c.version)) or _BEING_CREATED


def migrate(connection: Connection) -> None:
    if stored_version(connection) == current_version():
        return
    with _alone(connection):
        version = stored_version(connection)
        if version > current_version():
            raise Fatal(
                f"The archive has format {version}, from a newer newscrawler than this one, "
                f"which reads up to format {current_version()}."
            )
        if version == _BEING_CREATED:
            _create(connection)
            return
        for reached, upgrade in enumerate(UPGRADES[version - 1 :], version + 1):
            upgrade(connection)
            _stamp(connection, reached)


def _create(connection: Connection) -> None:
    existing = set(inspect(connection).get_table_names())
    taken = sorted(existing & set(metadata.tables))
    if taken and schema_version.name not in existing:
        raise Fatal(
            f"The database already has a table named {taken[0]} that newscrawler did not make: "
            "give the crawler a database of its own."
        )
    # First, so that a creation that was cut short is told from another program's tables.
    schema_version.create(connection, checkfirst=True)
    _add_what_is_missing(connection)
    for single_row in (arrivals, search_progress, reprint_progress):
        upsert(connection, single_row, [{"id": 1}], ["id"])
    _stamp(connection, current_version())


def _stamp(connection: Connection, version: int) -> None:
    connection.execute(schema_version.delete())
    connection.execute(schema_version.insert().values(version=version))


@contextmanager
def _alone(connection: Connection) -> Iterator[None]:
    """Keep other runs that start at the same moment out until the work is committed."""
    connection.rollback()
    if connection.dialect.name == "sqlite":
        usual = connection.exec_driver_sql("PRAGMA cache_size").scalar_one()
        # Up to 200 MB, which takes a third off the upgrade of a large archive.
        connection.exec_driver_sql("PRAGMA cache_size = -200000")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        yield
        connection.commit()
        connection.exec_driver_sql(f"PRAGMA cache_size = {usual:d}")
        connection.commit()
        return
    name = func.concat("newscrawler ", func.left(func.database(), 50))
    while not connection.scalar(select(func.get_lock(name, 5))):
        pass
    try:
        yield
        connection.commit()
    finally:
        if not connection.invalidated:
            connection.execute(select(func.release_lock(name)))
