"""Turn a saved search's waiting matches into alerts, in the transaction that marks them told."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection, bindparam, func, select

from newscrawler.monitor.alerts import messages
from newscrawler.monitor.alerts.queue import destination_of, digest
from newscrawler.monitor.alerts.searches import line_id
from newscrawler.monitor.health.wording import iso_time
from newscrawler.search.reprints import grouped, groups_of
from newscrawler.storage import news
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
# Grouping takes a few seconds, unless it has failed.
GROUPING_SECONDS = 20
_IS_WAITING = search_matches.c.waiting_since > 0

_IDS: Any = bindparam("ids", expanding=True)
_COLUMNS = "id", "sort_time", *STORY_FIELDS
_STORIES = select(*articles.c[_COLUMNS]).where(articles.c.id.in_(_IDS))
_own, _other, _told = sketches.alias(), sketches.alias(), search_matches.alias()
# The waiting matches of some searches that have the text of one that the same search has told.
_REPEATS = select(search_matches.c.search_id, search_matches.c.article_id).where(
    search_matches.c.search_id.in_(_IDS),
    _IS_WAITING,
    select(_own)
    .join(_other, _other.c.original_id == _own.c.original_id + 0)
    .join(_told, _told.c.article_id == _other.c.article_id)
    .where(_own.c.article_id == search_matches.c.article_id)
    .where(_told.c.search_id == search_matches.c.search_id)
    .where(func.coalesce(_told.c.waiting_since, 0) == 0)
    .exists(),
)
_MARK_TOLD = (
    search_matches.update()
    .where(search_matches.c.search_id == bindparam("search"))
    .where(search_matches.c.article_id == bindparam("article"))
    .values(waiting_since=None)
)
_COUNT = saved_searches.update().where(saved_searches.c.id == bindparam("key"))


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
    now, is_grouped = clock(connection), grouped(connection)
    waiting = defaultdict(list)
    matches = select(search_matches).where(search_matches.c.search_id.in_(search_ids), _IS_WAITING)
    for search_id, article_id, since in connection.execute(matches).all():
        is_early = may_wait and not is_grouped(article_id) and since > now - GROUPING_SECONDS
        waiting[search_id, is_early].append(article_id)
    query = select(table, *receivers.c["url", "format", "language", "room"]).where(these)
    query = query.join(receivers, receivers.c.id == table.c.receiver_id)
    searches = [
        dict(search)
        for search in connection.execute(query).mappings()
        if (search["digest_at"] <= now if search["every"] else waiting[search["id"], False])
    ]
    if searches:
        _tell_all(connection, searches, {s["id"]: waiting[s["id"], False] for s in searches}, now)
    return any(is_held for _, is_held in waiting)


def _tell_all(
    connection: Connection, searches: list[Row], matched: dict[int, list[int]], now: float
) -> None:
    """With a few statements for them all, since the crawl's own writes wait meanwhile."""
    ids = sorted(set().union(*matched.values()))
    rows = {
        row[0]: dict(zip(_COLUMNS, row, strict=True))
        for batch in batches(ids)
        for row in connection.execute(_STORIES, {"ids": batch}).all()
    }
    groups = groups_of(connection, ids)
    firsts = {each: first for each, first in groups.items() if first != each and each in rows}
    old = news.from_before_rebuilding(connection, list(set(firsts.values())))
    unsure = news.in_doubt(connection, ids) | {each for each in firsts if firsts[each] in old}
    doubted = {rows[each]["url"] for each in unsure}
    repeats = set(connection.execute(_REPEATS, {"ids": list(matched)}).tuples())
    queued, changes = [], []
    for search in searches:
        found = [rows[each] for each in matched[search["id"]] if each in rows]
        new = [row for row in found if (search["id"], row["id"]) not in repeats]
        stories, uncounted = _fold(new, groups), search["new_reprints"] + len(found) - len(new)
        kind, every = "digest" if search["every"] else "match", search["every"]
        place = {"receiver_id": search["receiver_id"], "search_id": search["id"], "created_at": now}
        # Apart from the others, so that they make the message that they may have made before.
        for is_in_doubt in (True, False):
            some = [each for each in stories if (each["url"] in doubted) is is_in_doubt]
            for part in messages.in_messages(some, destination_of(search)):
                made = event(kind, search["name"], search["filters"], part, now)
                made |= {"id": _id_of(search, part), "reprints": uncounted}
                queued.append(place | {"event": made, "is_in_doubt": is_in_doubt})
                uncounted = 0
        changes.append(
            {
                "key": search["id"],
                "told": search["told"] + len(stories),
                "reprints": search["reprints"] + len(found) - len(stories),
                "new_reprints": uncounted,
                "digest_at": every and now + every - (now - search["digest_at"]) % every,
            }
        )
    told = [{"search": key, "article": each} for key, own in matched.items() for each in own]
    for statement, values in ((_MARK_TOLD, told), (alerts.insert(), queued), (_COUNT, changes)):
        if values:
            connection.execute(statement, values)


def _id_of(search: Row, stories: Sequence[Row]) -> str:
    """The same on every node, and in a rebuilt database."""
    own = line_id(search["name_key"], search["created_at"])
    return digest(own, *sorted(story["url"] for story in stories))


def _fold(rows: list[Row], groups: dict[int, int]) -> list[Row]:
    """The earliest story of each group."""
    stories: dict[int, Row] = {}
    for row in sorted(rows, key=lambda row: (row["sort_time"], row["id"])):
        if first := stories.get(groups[row["id"]]):
            first["reprints"] += 1
        else:
            stories[groups[row["id"]]] = story_of(row)
    return list(stories.values())
