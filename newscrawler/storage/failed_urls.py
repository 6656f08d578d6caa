"""The seeds and pages that lead to each failure."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, exists, func, select

from newscrawler.core.urls import url_id
from newscrawler.storage.connection import batches, upsert
from newscrawler.storage.ordering import seed_id
from newscrawler.storage.schema import failure_sources, failures, seed_health

# A pager's addresses may differ on every visit.
MOST_SOURCES = 20
_OF_FAILURE = failure_sources.c.url_id == failures.c.url_id
_READ_AT_ONCE = 5000


class Source(NamedTuple):
    url_id: str
    seed_id: str
    referrer: str | None


def add_sources(connection: Connection, sources: Sequence[Source]) -> None:
    rows = [
        source._asdict() | {"referrer_id": url_id(source.referrer) if source.referrer else ""}
        for source in sources
    ]
    upsert(connection, failure_sources, rows, ["url_id", "seed_id", "referrer_id"])


def add_referrer(connection: Connection, url_ids: Sequence[str], seed: str, referrer: str) -> None:
    """A list page shows these links, which have failed before."""
    known = select(func.count()).where(_OF_FAILURE).scalar_subquery()
    for batch in batches(url_ids):
        query = select(failures.c.url_id).where(failures.c.url_id.in_(batch), known < MOST_SOURCES)
        add_sources(connection, [Source(key, seed, referrer) for key in connection.scalars(query)])


def clear_sources(connection: Connection, url_ids: Sequence[str]) -> None:
    connection.execute(failure_sources.delete().where(failure_sources.c.url_id.in_(url_ids)))


def referrers(connection: Connection, url_ids: Sequence[str]) -> dict[str, list[str]]:
    found = defaultdict(set)
    query = select(failure_sources.c.url_id, failure_sources.c.referrer)
    for key, referrer in connection.execute(query.where(failure_sources.c.url_id.in_(url_ids))):
        if referrer:
            found[key].add(referrer)
    return {key: sorted(found[key]) for key in url_ids}


def of_seeds(seed_ids: Collection[str]) -> ColumnElement[bool]:
    """For a walk along the failures in many statements."""
    return exists().where(_OF_FAILURE, failure_sources.c.seed_id.in_(sorted(seed_ids)))


def all_of_seeds(seed_ids: Collection[str]) -> ColumnElement[bool]:
    """The same failures for one statement, which then reads no other seed's."""
    theirs = failure_sources.c.seed_id.in_(sorted(seed_ids))
    return failures.c.url_id.in_(select(failure_sources.c.url_id).where(theirs))


def is_current() -> ColumnElement[bool]:
    """Some seed that leads to it is still followed."""
    retired = select(seed_health.c.seed_id).where(seed_health.c.retired_at.is_not(None))
    return exists().where(_OF_FAILURE, failure_sources.c.seed_id.not_in(retired))


def forget_seeds(connection: Connection, seed_ids: Sequence[str]) -> None:
    """With the failures to which no other seed leads."""
    theirs = failure_sources.c.seed_id.in_(seed_ids)
    url_ids = connection.scalars(select(failure_sources.c.url_id).where(theirs).distinct()).all()
    connection.execute(failure_sources.delete().where(theirs))
    for batch in batches(url_ids):
        orphaned = failures.c.url_id.in_(batch), ~exists().where(_OF_FAILURE)
        connection.execute(failures.delete().where(*orphaned))


def find_sources(connection: Connection) -> None:
    """For an archive from before they were kept, where a failure names its last one alone."""
    spiders = defaultdict(list)
    for url, spider in connection.execute(select(seed_health.c.url, seed_health.c.spider)):
        spiders[url].append(spider)
    query = select(*failures.c["id", "url_id", "seed_url", "referrer"]).order_by(failures.c.id)
    last = 0
    while rows := connection.execute(query.where(failures.c.id > last).limit(_READ_AT_ONCE)).all():
        sources = [
            Source(row.url_id, seed_id(row.seed_url, spider), row.referrer)
            for row in rows
            for spider in spiders.get(row.seed_url, ["news"])
        ]
        add_sources(connection, sources)
        last = rows[-1].id
