"""Turn a saved search's waiting matches into alerts, in the transaction that marks them told."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, select

from newscrawler.monitor.alerts import messages
from newscrawler.monitor.alerts.queue import destination_of
from newscrawler.monitor.health.wording import iso_time
from newscrawler.search.reprints import grouped_up_to, groups_of
from newscrawler.storage.connection import Row, batches
from newscrawler.storage.runs import clock
from newscrawler.storage.schema import (
    alerts,
    articles,
    receivers,
    saved_searches,
    search_matches,
    sketches,
)

STORY_FIELDS = ("url", "title", "published_at", "source", "seed_title", "seed_url")
# Grouping takes a few seconds, unless it has a whole archive to catch up on.
GROUPING_SECONDS = 20
_IS_WAITING = search_matches.c.waiting_since > 0


def event(kind: str, name: str, filters: Row, stories: Sequence[Row], now: float) -> Row:
    head = {"id": uuid4().hex, "event": kind, "at": iso_time(now), "alert": name}
    return head | {"query": filters.get("q"), "stories": list(stories), "reprints": 0}


def story_of(article: Row) -> Row:
    return {name: article[name] for name in STORY_FIELDS} | {"reprints": 0}


def due(connection: Connection, with_digests: bool) -> list[int]:
    """The searches that have something to tell, and those whose digest has its turn."""
    table = saved_searches
    matched = select(search_matches.c.search_id).where(_IS_WAITING)
    prompt = select(table.c.id).where(table.c.every.is_(None), table.c.id.in_(matched))
    found = list(connection.scalars(prompt))
    if with_digests:
        digests = select(table.c.id).where(table.c.digest_at <= clock(connection))
        found += connection.scalars(digests)
    return found


def tell(connection: Connection, search_ids: Sequence[int], may_wait: bool) -> bool:
    """True if some matches are held back until it is known whether they are reprints."""
    table = saved_searches
    these = table.c.id.in_(search_ids)
    # Before anything is read, so that of two runs the second sees what the first has done.
    connection.execute(table.update().where(these).values(told=table.c.told))
    now, grouped = clock(connection), grouped_up_to(connection)
    waiting = defaultdict(list)
    matches = select(search_matches).where(search_matches.c.search_id.in_(search_ids), _IS_WAITING)
    for match in connection.execute(matches):
        is_early = match.article_id > grouped and match.waiting_since > now - GROUPING_SECONDS
        waiting[match.search_id, is_early and may_wait].append(match.article_id)
    query = select(table, *receivers.c["url", "format", "language", "room"]).where(these)
    query = query.join(receivers, receivers.c.id == table.c.receiver_id)
    for search in connection.execute(query).mappings().all():
        ids = waiting[search["id"], False]
        if search["digest_at"] <= now if search["every"] else ids:
            _tell_one(connection, dict(search), ids, now)
    return any(is_held for _, is_held in waiting)


def _fold(connection: Connection, search_id: int, rows: list[Any]) -> tuple[list[Row], int]:
    """The earliest story of each group that is new, and how many repeat what was told before."""
    own, other = sketches.alias(), sketches.alias()
    told = select(own.c.article_id).join(other, other.c.original_id == own.c.original_id)
    told = told.join(search_matches, search_matches.c.article_id == other.c.article_id)
    told = told.where(search_matches.c.search_id == search_id)
    told = told.where(search_matches.c.waiting_since.is_(None))
    ids = [row["id"] for row in rows]
    repeats = {
        article_id
        for batch in batches(ids)
        for article_id in connection.scalars(told.where(own.c.article_id.in_(batch)).distinct())
    }
    groups = groups_of(connection, ids)
    stories: dict[int, Row] = {}
    for row in sorted(rows, key=lambda row: (row["sort_time"], row["id"])):
        if row["id"] in repeats:
            continue
        if first := stories.get(groups[row["id"]]):
            first["reprints"] += 1
        else:
            stories[groups[row["id"]]] = story_of(row)
    return list(stories.values()), len(repeats)


def _tell_one(connection: Connection, search: Row, ids: Sequence[int], now: float) -> None:
    rows: list[Any] = []
    for batch in batches(ids):
        query = select(*articles.c[("id", "sort_time", *STORY_FIELDS)])
        rows += connection.execute(query.where(articles.c.id.in_(batch))).mappings()
    stories, repeats = _fold(connection, search["id"], rows)
    mine = search_matches.c.search_id == search["id"]
    for batch in batches(ids):
        told = search_matches.update().where(mine, search_matches.c.article_id.in_(batch))
        connection.execute(told.values(waiting_since=None))
    uncounted = search["new_reprints"] + repeats
    for part in messages.in_messages(stories, destination_of(search)):
        kind = "digest" if search["every"] else "match"
        made = event(kind, search["name"], search["filters"], part, now) | {"reprints": uncounted}
        place = {"receiver_id": search["receiver_id"], "search_id": search["id"]}
        connection.execute(alerts.insert(), {"event": made, "created_at": now} | place)
        uncounted = 0
    changes = {
        "told": search["told"] + len(stories),
        "reprints": search["reprints"] + len(rows) - len(stories),
        "new_reprints": uncounted,
    }
    if every := search["every"]:
        changes["digest_at"] = now + every - (now - search["digest_at"]) % every
    this = saved_searches.c.id == search["id"]
    connection.execute(saved_searches.update().where(this), changes)
