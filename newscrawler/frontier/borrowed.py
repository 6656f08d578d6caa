"""Find the site's story that a text is taken from, by the passages that are kept for reprints."""

from collections.abc import Sequence

from sqlalchemy import Connection, func, select

from newscrawler.core.edits import share_from
from newscrawler.core.sites import site_key
from newscrawler.core.traits import share_in
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import articles, sketch_keys, sketches

_MOST_HOLDERS, _MOST_REPRINTS = 4, 200
_NEIGHBOURS = 12


def owner(connection: Connection, text: str, keys: Sequence[int], stored: Row) -> Row | None:
    """A story of the stored one's site, with another headline. `keys` are of the text's sketch."""
    site = site_key(stored["url"])
    for article_id, url in _with_passages(connection, keys):
        if article_id == stored["id"] or site_key(url) != site:
            continue
        query = select(*articles.c["id", "title", "body"]).where(articles.c.id == article_id)
        other = dict(connection.execute(query).mappings().one())
        ours, theirs = (share_in(it["title"] or "", text) for it in (stored, other))
        # It may be the other one that has the wrong text.
        is_ours = other["title"] == stored["title"] or (ours >= 0.5 and theirs < 0.3)
        if not is_ours and share_from(text, other["body"]) >= 0.6:
            return other
    return None


def _with_passages(connection: Connection, keys: Sequence[int]) -> list[tuple[int, str]]:
    """With their reprints, for which one story holds the passages."""
    holder = sketch_keys.c.article_id
    query = select(holder).where(sketch_keys.c.passage.in_(keys)).group_by(holder)
    holders = connection.scalars(query.order_by(func.count().desc()).limit(_MOST_HOLDERS)).all()
    own = sketches.alias()
    groups = select(own.c.original_id).where(own.c.article_id.in_(holders))
    members = select(articles.c.id, articles.c.url).join(
        sketches, sketches.c.article_id == articles.c.id
    )
    members = members.where(sketches.c.original_id.in_(groups)).limit(_MOST_REPRINTS)
    return [(row.id, row.url) for row in connection.execute(members)]


def neighbours(connection: Connection, stored: Row, column: str = "body") -> list[str]:
    """The texts or titles of its seed's latest other stories, which show what is common."""
    start = func.coalesce(func.substr(articles.c[column], 1, 5000), "")
    query = select(start).order_by(articles.c.id.desc())
    query = query.where(articles.c.seed_key == stored["seed_key"], articles.c.id != stored["id"])
    return list(connection.scalars(query.limit(_NEIGHBOURS)))
