"""Find the article that is stored under an address, or under an alias of it."""

from collections.abc import Sequence
from datetime import UTC, datetime

from sqlalchemy import Connection, bindparam, exists, select, union_all

from newscrawler.storage.connection import Row, batches
from newscrawler.storage.schema import aliases, articles, links, listings, rechecks

# Built once, since it runs for every story.
_STORED_ID = union_all(
    select(articles.c.url_id).where(articles.c.url_id == bindparam("address")),
    select(aliases.c.article_url_id).where(aliases.c.url_id == bindparam("address")),
)


def stored_id(connection: Connection, url_id: str) -> str | None:
    found: str | None = connection.scalar(_STORED_ID, {"address": url_id})
    return found


def find(connection: Connection, url_id: str) -> Row | None:
    """Enough of the article to recognise it."""
    query = select(
        *(articles.c[name] for name in ("url", "url_id", "title", "published_at", "body")),
        *(rechecks.c.text_key, rechecks.c.title_key),
        # Whether a list has named its own address.
        exists()
        .where(listings.c.article_id == articles.c.id, links.c.seed_id == listings.c.seed_id)
        .where(links.c.url_id == articles.c.url_id)
        .label("is_listed"),
    ).outerjoin_from(articles, rechecks, rechecks.c.url_id == articles.c.url_id)
    query = query.where(articles.c.url_id == stored_id(connection, url_id))
    row = connection.execute(query).mappings().first()
    return dict(row) if row else None


def publication_times(connection: Connection, url_ids: Sequence[str]) -> dict[str, float]:
    """Of the dated articles that are stored under these addresses, or under aliases of them."""
    dated = articles.c.published_at.is_not(None)
    own = select(articles.c.url_id, articles.c.sort_time).where(articles.c.url_id.in_(url_ids))
    other = select(aliases.c.url_id, articles.c.sort_time).where(aliases.c.url_id.in_(url_ids))
    other = other.join_from(aliases, articles, articles.c.url_id == aliases.c.article_url_id)
    rows = connection.execute(union_all(own.where(dated), other.where(dated)))
    return {row.url_id: row.sort_time for row in rows}


def has_moved_since(connection: Connection, url_ids: Sequence[str], at: float) -> bool:
    """Whether one of these addresses leads to a story that was stored under another by then."""
    before = datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")
    query = select(articles.c.id).join(aliases, articles.c.url_id == aliases.c.article_url_id)
    query = query.where(articles.c.stored_at < before).limit(1)
    return any(connection.scalar(query.where(aliases.c.url_id.in_(it))) for it in batches(url_ids))
