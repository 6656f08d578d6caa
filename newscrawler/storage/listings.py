"""Which seeds list each article: the one that led to it, and any that showed it later."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, bindparam, exists, func, literal, select

from newscrawler.storage import counts, news
from newscrawler.storage.connection import Row, batches
from newscrawler.storage.counts import WHOLE_ARCHIVE, Published, Stored
from newscrawler.storage.ordering import seed_id, take_turn
from newscrawler.storage.schema import aliases, articles, links, listings


class _Listing(NamedTuple):
    seed_id: str
    article_id: int
    published: Published
    stored_at: str


_OF_ARTICLE = listings.c.article_id == articles.c.id
# These are built once, since they run for every batch of stories.
_UNLISTED = select(articles.c.url_id, articles.c.id).where(
    articles.c.url_id.in_(bindparam("url_ids", expanding=True)), ~exists().where(_OF_ARTICLE)
)
_LINKED: Select[Any] = (
    select(links.c.seed_id, articles.c.id)
    .select_from(links.outerjoin(aliases, aliases.c.url_id == links.c.url_id))
    .join(articles, articles.c.url_id == func.coalesce(aliases.c.article_url_id, links.c.url_id))
    .where(~exists().where(_OF_ARTICLE, listings.c.seed_id == links.c.seed_id))
)
_SOME_LINKED = _LINKED.add_columns(*articles.c[(*Published._fields, "stored_at")]).where(
    links.c.seed_id == bindparam("seed"), links.c.url_id.in_(bindparam("url_ids", expanding=True))
)


def list_new(connection: Connection, rows: Sequence[Row]) -> None:
    """List those of these articles that this transaction has inserted, each under its own seed."""
    by_id = {row["url_id"]: row for row in reversed(rows)}
    new = [
        _Listing(seed_id(row["seed_url"]), article_id, Published.of(row), row["stored_at"])
        for batch in batches(list(by_id))
        for url_id, article_id in connection.execute(_UNLISTED, {"url_ids": batch}).all()
        for row in [by_id[url_id]]
    ]
    _add(connection, new, are_new_articles=True)
    news.note_stored(connection, [listing.article_id for listing in new])


def list_linked(connection: Connection, finished: Iterable[tuple[str, str]]) -> None:
    """Takes the `seed_id` and `url_id` of links that have led to an article."""
    by_seed = defaultdict(list)
    for seed, url_id in finished:
        by_seed[seed].append(url_id)
    found = {
        _Listing(row.seed_id, row.id, Published.of(row._mapping), row.stored_at)
        for seed, url_ids in by_seed.items()
        for batch in batches(url_ids)
        for row in connection.execute(_SOME_LINKED, {"seed": seed, "url_ids": batch})
    }
    if found:
        take_turn(connection)
        _add(connection, list(found))


def list_under(connection: Connection, seed: str, url_ids: Sequence[str]) -> None:
    """List those of these articles that the archive has."""
    take_turn(connection)
    query = select(*articles.c[("id", "url_id", *Published._fields, "stored_at")])
    query = query.where(~exists().where(_OF_ARTICLE, listings.c.seed_id == seed))
    for batch in batches(url_ids):
        rows = connection.execute(query.where(articles.c.url_id.in_(batch))).all()
        _add(
            connection, [_Listing(seed, r.id, Published.of(r._mapping), r.stored_at) for r in rows]
        )


def last_id(connection: Connection) -> int:
    return connection.scalar(select(func.max(listings.c.id))) or 0


def further(connection: Connection, after: int, up_to: int) -> dict[str, list[str]]:
    """Of the listings with these ids, those that an article's own record does not tell of.

    By `seed_id`, the `url_id` of each article.
    """
    other = listings.alias()
    is_earlier = other.c.article_id == listings.c.article_id, other.c.id + 0 < listings.c.id
    url_id = select(articles.c.url_id).where(_OF_ARTICLE).scalar_subquery()
    query = select(listings.c.seed_id, url_id).where(listings.c.id.between(after + 1, up_to))
    found = defaultdict(list)
    for seed, key in connection.execute(query.where(exists().where(*is_earlier))):
        found[seed].append(key)
    return found


def _add(connection: Connection, new: list[_Listing], are_new_articles: bool = False) -> None:
    if not new:
        return
    new.sort(key=lambda listing: listing.article_id)
    rows = [{"seed_id": each.seed_id, "article_id": each.article_id} for each in new]
    connection.execute(listings.insert(), rows)
    counts.count_stored(connection, (Stored(each.seed_id, each.stored_at) for each in new))
    published = [(each.seed_id, each.published) for each in new]
    if are_new_articles:
        published += [(WHOLE_ARCHIVE, each.published) for each in new]
    counts.count_published(connection, published)


def seeds_of(connection: Connection, article_id: int) -> list[str]:
    """Their ids, in the order in which they listed it."""
    query = select(listings.c.seed_id).where(listings.c.article_id == article_id)
    return list(connection.scalars(query.order_by(listings.c.id)))


def move(connection: Connection, article_id: int, old: Published, new: Published) -> None:
    if old != new:
        seeds = [WHOLE_ARCHIVE, *seeds_of(connection, article_id)]
        for published, change in ((old, -1), (new, 1)):
            counts.count_published(connection, [(seed, published) for seed in seeds], change)


def forget(connection: Connection, article: Row) -> None:
    """Call this in the transaction that deletes an article."""
    seeds = seeds_of(connection, article["id"])
    connection.execute(listings.delete().where(listings.c.article_id == article["id"]))
    counts.count_stored(connection, (Stored(seed, article["stored_at"], -1) for seed in seeds))
    times = [(seed, Published.of(article)) for seed in (WHOLE_ARCHIVE, *seeds)]
    counts.count_published(connection, times, -1)


def list_all(connection: Connection, done: int) -> None:
    """For an archive from before the listings. `done` is the state of a finished link.

    An article's first listing takes its id, so a cursor that a program has kept stays good.
    """
    connection.execute(listings.delete())
    firsts = select(func.min(articles.c.id).label("id")).group_by(articles.c.seed_key).subquery()
    seeds = select(articles.c.seed_key, articles.c.seed_url).join(
        firsts, firsts.c.id == articles.c.id
    )
    for key, url in connection.execute(seeds).all():
        own = select(articles.c.id, literal(seed_id(url)), articles.c.id.label("article_id"))
        own = own.where(articles.c.seed_key == key)
        connection.execute(listings.insert().from_select(["id", "seed_id", "article_id"], own))
    shared = _LINKED.where(links.c.state == done).distinct().order_by(articles.c.id)
    connection.execute(listings.insert().from_select(["seed_id", "article_id"], shared))
    counts.recount(connection)
