"""The seeds that an archive knows, and those that a typed URL or title stands for."""

from collections.abc import Iterator, Sequence
from itertools import chain

from sqlalchemy import Connection, Table, select

from newscrawler.core.urls import absolute_url
from newscrawler.storage.connection import exact
from newscrawler.storage.counts import ALL_TIME, SPIDERS
from newscrawler.storage.filters import StoredSeed, article_seeds
from newscrawler.storage.ordering import seed_id
from newscrawler.storage.schema import articles, failures, seed_health, stored_counts


def followed_seeds(connection: Connection, spiders: Sequence[str]) -> list[StoredSeed]:
    """Those that crawls have taken up, until a month after they were retired."""
    query = select(*seed_health.c["url", "title", "spider"])
    rows = connection.execute(query.where(seed_health.c.spider.in_(spiders)))
    return [StoredSeed(*row) for row in rows]


def _seeds_of(connection: Connection, table: Table) -> Iterator[StoredSeed]:
    yield from followed_seeds(connection, [SPIDERS[table]])
    if table is articles:
        yield from article_seeds(connection)
        return
    query = select(exact(connection, table.c.seed_url), table.c.seed_title)
    query = query.where(table.c.seed_url.is_not(None))
    for url, title in connection.execute(query.distinct()).all():
        yield StoredSeed(url, title, SPIDERS[table])


def _tables(table: Table) -> list[Table]:
    """A failure may be any spider's, and what else there is belongs to articles."""
    return list(SPIDERS) if table is failures else [table if table in SPIDERS else articles]


def _is_url(typed: str) -> bool:
    return typed.lower().startswith(("http://", "https://")) and bool(absolute_url(typed, typed))


def seed_ids(connection: Connection, typed: Sequence[str], table: Table = articles) -> set[str]:
    """Of the seeds with these URLs or titles."""
    tables = _tables(table)
    found = {seed_id(url, SPIDERS[each]) for url in filter(_is_url, typed) for each in tables}
    if titles := {text.casefold() for text in typed if not _is_url(text)}:
        known = chain.from_iterable(_seeds_of(connection, each) for each in tables)
        found |= {seed.id for seed in known if (seed.title or "").casefold() in titles}
    return found


def stored_from(connection: Connection, seed_id: str) -> int:
    this = stored_counts.c.day == ALL_TIME, stored_counts.c.seed_id == seed_id
    return connection.scalar(select(stored_counts.c.number).where(*this)) or 0


def unknown(connection: Connection, typed: Sequence[str], table: Table = articles) -> list[str]:
    """Those of these URLs and titles that name no seed of the archive."""

    def is_known(key: str) -> bool:
        followed = select(seed_health.c.seed_id).where(seed_health.c.seed_id == key)
        return bool(stored_from(connection, key) or connection.scalar(followed))

    return [text for text in typed if not any(map(is_known, seed_ids(connection, [text], table)))]
