"""Log what the saved searches have yet to deliver, so that a rebuilt database delivers it once.

It is the last line of `alerts.secret`. Its `parts` have each search's counts, unsent messages and
waiting stories, and the news that is still to be matched. A database knows its own line by the `id`
among its applied changes, and overwrites no other before it has been brought back.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from sqlalchemy import Connection, and_, func, select

from newscrawler.monitor.alerts import private_file, searches
from newscrawler.storage import journal, news
from newscrawler.storage.connection import Row, batches, is_among, upsert
from newscrawler.storage.runs import clock
from newscrawler.storage.schema import (
    alerts,
    applied_changes,
    articles,
    saved_searches,
    search_matches,
    unmatched_news,
)

# The part that belongs to no search.
_NEWS = "news"
_COUNTS = "told", "reprints", "new_reprints"
# The longest from a story's `stored_at` until the checkpoint of its file has passed it.
_SLACK_SECONDS = 600
_IS_WAITING = search_matches.c.waiting_since > 0
_MARKS = select(
    *(
        query.scalar_subquery()
        for query in (
            select(func.max(alerts.c.id)),
            select(func.max(articles.c.id)),
            select(func.sum(unmatched_news.c.id)),
            select(func.sum(alerts.c.id)),
            select(func.count()).where(_IS_WAITING),
            select(func.sum(saved_searches.c.told + saved_searches.c.reprints)),
        )
    )
)


class Seen(NamedTuple):
    """The log has the messages up to this id."""

    alert_id: int
    others: tuple[object, ...]


def log(connection: Connection, records: Path, seen: Seen | None, is_last: bool) -> Seen | None:
    """Returns `seen` for the next call, or None while the line is not this database's.

    `records` is `articles.jsonl`. With `is_last`, the run does nothing more. Raises `Fatal`.
    """
    position = journal.stored_up_to(connection, records)
    alert_id, *others = connection.execute(_MARKS).one()
    if seen == (marks := Seen(alert_id or 0, (position, is_last, *others))):
        return marks
    private_file.take_turn(connection)
    if not (old := private_file.read_progress(records.parent)):
        old = {"id": uuid4().hex, "parts": {}}
        # Before the file has it, or a kill would make the line look like another database's.
        _is_new(connection, old["id"])
        connection.commit()
        private_file.take_turn(connection)
    elif not connection.scalar(select(applied_changes).where(applied_changes.c.id == old["id"])):
        return None
    # Other nodes may have brought these stories back by now.
    missing = _put_back(connection, {k: p.get("missing", {}) for k, p in old["parts"].items()})
    checkpoint = journal.checkpoint_at(records, position)
    reached = asdict(checkpoint) if checkpoint else None
    parts = _parts(
        connection, list(_stored_later(records, reached, clock(connection) - _SLACK_SECONDS))
    )
    for key, stories in missing.items():
        parts[key]["missing"] = stories
    new = {"id": old["id"], "parts": parts, "reached": reached}
    # On MySQL, other nodes may go on sending.
    new |= {"is_last": is_last, "is_alone": connection.dialect.name == "sqlite"}
    if new != {name: old.get(name) for name in new}:
        private_file.write_progress(records.parent, new | {"at": clock(connection)})
    return marks


def _parts(connection: Connection, latest: list[str]) -> dict[str, Row]:
    """`latest` has the `url_id`s of the articles that `restore` would take for news."""
    table, match = saved_searches.c, search_matches.c
    by_id: dict[int, Row] = defaultdict(dict)
    has_told = table.told + table.reprints > 0
    # In the order in which a story moves on, so that another node's work hides none.
    notes = select(articles.c.url_id, articles.c.id, func.max(unmatched_news.c.new_at))
    notes = notes.join_from(unmatched_news, articles, articles.c.id == unmatched_news.c.article_id)
    noted = connection.execute(notes.group_by(articles.c.url_id, articles.c.id)).all()
    matches = select(match.search_id, articles.c.url_id, match.waiting_since)
    matches = matches.join(articles, articles.c.id == match.article_id)
    wanted = [_IS_WAITING]
    if ids := list({*(row.id for row in noted), *_ids(connection, latest).values()}):
        # A story that is to be matched again may have been told already.
        recent = match.search_id.in_(select(table.id).where(has_told)), match.article_id >= min(ids)
        wanted.append(and_(*recent, is_among(match.article_id + 0, ids)))
    for these in wanted:
        for search_id, url_id, since in connection.execute(matches.where(these)):
            by_id[search_id].setdefault("stories", {})[url_id] = since
    for row in connection.execute(select(alerts).where(alerts.c.search_id > 0).order_by("id")):
        message = {name: getattr(row, name) for name in ("event", "created_at", "is_in_doubt")}
        by_id[row.search_id].setdefault("messages", []).append(message)
    parts: dict[str, Row] = defaultdict(dict)
    parts[_NEWS]["stories"] = {url_id: new_at for url_id, _, new_at in noted}
    query = select(*table[("id", "name_key", "created_at", "digest_at", *_COUNTS)])
    active = connection.execute(query.where(has_told | is_among(table.id, by_id)))
    for search_id, name_key, created_at, digest_at, *counts in active:
        own = {"counts": counts, "digest_at": digest_at}
        parts[searches.line_id(name_key, created_at)] = by_id[search_id] | own
    return parts


def restore(connection: Connection, records: Path) -> None:
    """Once the searches and the file's articles are back. Raises `Fatal`."""
    private_file.take_turn(connection)
    line = private_file.read_progress(records.parent)
    if not (line["is_alone"] if line else connection.dialect.name == "sqlite"):
        news.note_doubt(connection)
    if not (line and _is_new(connection, line["id"])):
        return
    known, stories = _searches(connection), {}
    for key, part in line["parts"].items():
        # Each node logs the same, so one that stopped earlier has nothing to add.
        if _latest(connection, key, line["at"]) <= line["at"]:
            stories[key] = part.get("missing", {}) | part.get("stories", {})
            if key in known:
                is_in_doubt = not (line["is_last"] and line["is_alone"])
                _restore_search(connection, known[key], part, is_in_doubt)
    missing = _put_back(connection, stories)
    latest = _latest(connection, _NEWS, line["at"])
    since = latest if latest > line["at"] else line["at"] - _SLACK_SECONDS
    for url_ids in batches(list(_stored_later(records, line["reached"], since))):
        news.note_brought_back(connection, url_ids, with_undated=not line["is_last"])
    # These stories were stored after the searches were added, though before they came back.
    if first := connection.scalar(select(func.min(unmatched_news.c.article_id))):
        later = saved_searches.update().where(saved_searches.c.after_id >= first)
        connection.execute(later.values(after_id=first - 1))
    if missing:
        parts = {
            key: part | {"missing": missing.get(key, {})} for key, part in line["parts"].items()
        }
        private_file.write_progress(records.parent, line | {"parts": parts})


def _restore_search(connection: Connection, search: Any, part: Row, is_in_doubt: bool) -> None:
    counts = zip(_COUNTS, part.get("counts", ()), strict=False)
    values = {name: max(getattr(search, name), count) for name, count in counts}
    if search.digest_at and part.get("stories") and part["digest_at"]:
        values["digest_at"] = min(search.digest_at, part["digest_at"])
    if values:
        this = saved_searches.c.id == search.id
        connection.execute(saved_searches.update().where(this).values(values))
    for message in part.get("messages", ()):
        if _is_new(connection, message["event"]["id"]):
            own = {"receiver_id": search.receiver_id, "search_id": search.id}
            doubt = {"is_in_doubt": True} if is_in_doubt else {}
            connection.execute(alerts.insert(), message | own | doubt)


def _put_back(connection: Connection, stories: dict[str, Row]) -> dict[str, Row]:
    """Takes each part's times by `url_id`, and returns those whose article is not there."""
    if not (url_ids := list(set[str]().union(*stories.values()))):
        return {}
    ids = _ids(connection, url_ids)
    known, missing = _searches(connection), defaultdict[str, Row](dict)
    for key, times in stories.items():
        for url_id, at in times.items():
            if key != _NEWS and key not in known:
                break
            if url_id not in ids:
                missing[key][url_id] = at
            elif key == _NEWS:
                connection.execute(
                    unmatched_news.insert(), {"article_id": ids[url_id], "new_at": at}
                )
            else:
                row = {"search_id": known[key].id, "article_id": ids[url_id], "waiting_since": at}
                upsert(connection, search_matches, [row], ["search_id", "article_id"])
    return missing


def _ids(connection: Connection, url_ids: list[str]) -> dict[str, int]:
    query = select(*articles.c["url_id", "id"])
    return {
        url_id: article_id
        for some in batches(url_ids)
        for url_id, article_id in connection.execute(query.where(articles.c.url_id.in_(some)))
    }


def _stored_later(records: Path, reached: Row | None, since: float) -> Iterator[str]:
    """The articles that the line does not cover: of a killed run's last seconds, or an import."""
    position = reached["position"] if reached else 0
    if reached and journal.checkpoint_at(records, position) != journal.Checkpoint(**reached):
        position = 0
    while lines := journal.read_lines(records, position):
        position += sum(map(len, lines))
        for record in filter(None, map(journal.parse_line, lines)):
            if news.stored_at(record["stored_at"]) >= since:
                yield record["url_id"]


def _searches(connection: Connection) -> dict[str, Any]:
    rows = connection.execute(select(saved_searches))
    return {searches.line_id(row.name_key, row.created_at): row for row in rows}


def _is_new(connection: Connection, key: str) -> bool:
    """True the first time only."""
    if connection.scalar(select(applied_changes).where(applied_changes.c.id == key)):
        return False
    connection.execute(applied_changes.insert().values(id=key))
    return True


def _latest(connection: Connection, key: str, at: float) -> float:
    """The time of the latest line, with this one, that has brought this part back."""
    name = f"progress {key}"
    if (milliseconds := journal.mark(connection, name)) > at * 1000:
        return milliseconds / 1000
    journal.set_mark(connection, name, int(at * 1000))
    return at
