"""Which articles are news, and so wait to be tried against the saved searches.

One is noted in the transaction that stores it, closes its link or changes its text, with the time
at which it was new: a search that was saved later is not told of it.
"""

import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, RowMapping, Select, bindparam, func, select

from newscrawler.core.entries import DAY
from newscrawler.storage import journal
from newscrawler.storage.connection import Row, batches
from newscrawler.storage.ordering import seconds, seed_id
from newscrawler.storage.schema import aliases, articles, links, saved_searches, unmatched_news

# What a first visit, a backfill or an import finds is news only by its date, and for so long.
DATED_SECONDS = 2 * DAY
# A link that appears on a list is new from then, or from its date if its story is older than this.
BACKDATED_SECONDS = 7 * DAY
# Most sites give no seconds.
_ROUNDING = 60

# The mark of the time at which the searches came back from their file.
_REBUILT = "saved searches"
# The same, where other nodes may have told stories that this database does not know of.
_DOUBTED = "saved searches in doubt"

_ANY_SEARCH = select(saved_searches.c.id).limit(1)
_REBUILT_AT = journal.mark_query(_REBUILT)
_DATES = select(
    *articles.c["id", "sort_time", "published_at", "stored_at"], _REBUILT_AT.label("rebuilt_at")
)
_STORED = _DATES.where(articles.c.id.in_(bindparam("ids", expanding=True)))
_LINKED: Select[Any] = (
    _DATES.add_columns(*links.c["seed_id", "url_id", "appeared_at", "first_failed_at"])
    .select_from(links.outerjoin(aliases, aliases.c.url_id == links.c.url_id))
    .join(articles, articles.c.url_id == func.coalesce(aliases.c.article_url_id, links.c.url_id))
    .where(links.c.seed_id.in_(bindparam("seeds", expanding=True)))
    .where(links.c.url_id.in_(bindparam("ids", expanding=True)))
)


def is_wanted(connection: Connection) -> bool:
    return bool(connection.scalar(_ANY_SEARCH))


def note_rebuilding(connection: Connection) -> None:
    """What the files bring back from now on, on any node, is no news by itself."""
    journal.set_mark(connection, _REBUILT, int(time.time()))


def note_doubt(connection: Connection) -> None:
    journal.set_mark(connection, _DOUBTED, journal.mark(connection, _REBUILT))


def in_doubt(connection: Connection, article_ids: Sequence[int]) -> set[int]:
    """Those that the lost database may have had, and told. A first visit finds some anew."""
    if not (until := journal.mark(connection, _DOUBTED)):
        return set()
    found = set()
    for batch in batches(article_ids):
        for row in connection.execute(_STORED, {"ids": batch}):
            has_zone = row.published_at and datetime.fromisoformat(row.published_at).tzinfo
            is_early = row.published_at and row.sort_time - (0 if has_zone else DAY) <= until
            if is_early or stored_at(row.stored_at) <= until:
                found.add(row.id)
    return found


def from_before_rebuilding(connection: Connection, article_ids: Sequence[int]) -> set[int]:
    """The database does not know which searches have told of these."""
    found = (connection.execute(_STORED, {"ids": batch}) for batch in batches(article_ids))
    return {row.id for rows in found for row in rows if _is_brought_back(row._mapping)}


def _is_brought_back(row: RowMapping) -> bool:
    return bool(row["rebuilt_at"] and stored_at(row["stored_at"]) < row["rebuilt_at"])


def note_brought_back(connection: Connection, url_ids: Sequence[str], with_undated: bool) -> None:
    """For those that no search had seen when the database was lost, and their links with it."""
    rows = []
    for row in connection.execute(_DATES.where(articles.c.url_id.in_(url_ids))).mappings():
        stored = stored_at(row["stored_at"])
        link = {"appeared_at": stored} if with_undated and not row["published_at"] else {}
        if new_at := _new_at(dict(row) | link, stored):
            rows.append({"article_id": row["id"], "new_at": new_at})
    if rows:
        connection.execute(unmatched_news.insert(), rows)


def stored_at(text: str) -> int:
    return seconds(datetime.fromisoformat(text))


def note_stored(connection: Connection, article_ids: Sequence[int]) -> None:
    if article_ids and connection.scalar(_ANY_SEARCH):
        for batch in batches(article_ids):
            _note(connection, connection.execute(_STORED, {"ids": batch}).mappings().all())


def note_linked(connection: Connection, finished: Sequence[tuple[str, str]]) -> None:
    """Takes the `seed_id` and `url_id` of links that have led to an article."""
    if finished and connection.scalar(_ANY_SEARCH):
        # Few at once, since each seed is tried with each URL.
        for batch in batches(sorted(finished), 50):
            seeds, url_ids = (list(set(each)) for each in zip(*batch, strict=True))
            rows = connection.execute(_LINKED, {"seeds": seeds, "ids": url_ids}).mappings()
            _note(connection, [row for row in rows if (row["seed_id"], row["url_id"]) in batch])


def note_changed(connection: Connection, article_ids: Sequence[int]) -> None:
    """A name may come with an edit, a late page or a file's text, while the story is still news."""
    if not connection.scalar(_ANY_SEARCH):
        return
    since = time.time() - DATED_SECONDS
    for batch in batches(article_ids):
        query = select(*articles.c["id", "seed_url", "url_id", "stored_at"])
        rows = connection.execute(query.where(articles.c.id.in_(batch)))
        recent = [row for row in rows if stored_at(row.stored_at) >= since]
        note_stored(connection, [row.id for row in recent])
        note_linked(connection, [(seed_id(row.seed_url), row.url_id) for row in recent])


def _note(connection: Connection, found: Sequence[RowMapping]) -> None:
    now = time.time()
    rows = [
        {"article_id": row["id"], "new_at": new_at}
        for row in found
        if not _is_brought_back(row) and (new_at := _new_at(dict(row), now))
    ]
    if rows:
        connection.execute(unmatched_news.insert(), rows)


def _new_at(row: Row, now: float) -> float | None:
    published, appeared_at = row["published_at"] and row["sort_time"], row.get("appeared_at")
    if appeared_at and not (published and published < appeared_at - BACKDATED_SECONDS):
        return now + _ROUNDING  # the database's clock may be ahead of this one
    recent = (row.get("first_failed_at") or now) - DATED_SECONDS
    if published and (appeared_at or published >= recent):
        return float(published + _ROUNDING)
    return None
