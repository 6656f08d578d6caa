"""Stories with the same text: who belongs with whom, and the backlog of those still to group.

As with the index, a batch is read, sketched with no lock held, and written only if nobody else has
written since. So any number of nodes and commands can do this, and be killed.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from newscrawler.core.sites import site_key
from newscrawler.search import grouping
from newscrawler.search.likeness import Story
from newscrawler.search.sketches import MOST_CHARACTERS, Sketch
from newscrawler.storage.connection import batches
from newscrawler.storage.schema import (
    articles,
    reprint_progress,
    reprint_queue,
    sketch_keys,
    sketches,
)

_BATCH_ARTICLES = 200
# Of many that wait, so many are grouped first. The others become the backlog.
NEWEST = 2000
_LAST_ID = select(func.max(articles.c.id))


@dataclass(frozen=True)
class Batch:
    # By their articles' ids.
    texts: dict[int, str]
    rows: Sequence[Any]
    # The progress that the batch starts from, and where it takes it.
    revision: int
    reached: dict[str, int]
    # The entries of the queue that it settles, each with its article, which may be gone.
    queued: dict[int, int]
    # Whether nothing else was waiting when it was read.
    is_last: bool


def grouped(connection: Connection) -> Callable[[int], bool]:
    """Tells by its id whether an article has been put into its group by now."""
    progress = connection.execute(select(reprint_progress)).one()
    backlog = range(progress.backlog_after + 1, progress.backlog_up_to + 1)
    return lambda article_id: article_id <= progress.grouped_up_to and article_id not in backlog


def all_grouped_up_to(connection: Connection) -> int:
    """The id up to which no article is still waiting for its group."""
    progress = connection.execute(select(reprint_progress)).one()
    has_backlog = progress.backlog_after < progress.backlog_up_to
    return int(progress.backlog_after if has_backlog else progress.grouped_up_to)


def groups_of(connection: Connection, article_ids: Sequence[int]) -> dict[int, int]:
    """For each article, the id of its group's first to arrive: its own, if it stands alone.

    That stays the same as copies arrive, unless one joins two groups or a member's text changes.
    """
    member = sketches.alias()
    first = select(func.min(member.c.article_id))
    first = first.where(member.c.original_id == sketches.c.original_id)
    query = select(sketches.c.article_id, first.scalar_subquery())
    return {each: each for each in article_ids} | {
        article_id: group
        for ids in batches(article_ids)
        for article_id, group in connection.execute(query.where(sketches.c.article_id.in_(ids)))
    }


def clear(connection: Connection) -> None:
    """Forget the groups, so that they are made anew."""
    progress = reprint_progress.update().values(revision=reprint_progress.c.revision + 1)
    connection.execute(progress.values(grouped_up_to=0, backlog_after=0, backlog_up_to=0))
    for table in (sketches, sketch_keys, reprint_queue):
        connection.execute(table.delete())


def read_batch(connection: Connection, size: int = _BATCH_ARTICLES) -> Batch | None:
    """The next articles to group: changed ones, then new ones, and then those of the backlog."""
    progress = connection.execute(select(reprint_progress)).one()
    mark, after, up_to = progress.grouped_up_to, progress.backlog_after, progress.backlog_up_to
    changed = reprint_queue.c.article_id
    queue = select(reprint_queue).where(changed <= mark, ~changed.between(after + 1, up_to))
    entries = connection.execute(queue.order_by(reprint_queue.c.id).limit(size))
    queued = {entry.id: entry.article_id for entry in entries}
    # As after an upgrade or an import. Alerts are not to wait for all that to be grouped.
    if after == up_to and (latest := connection.scalar(_LAST_ID) or 0) > mark + 2 * NEWEST:
        after, up_to, mark = mark, latest - NEWEST, latest - NEWEST
    body = func.substr(articles.c.body, 1, MOST_CHARACTERS).label("body")
    query = select(*articles.c["id", "sort_time", "url", "published_at", "original_url"], body)
    in_order, room = query.order_by(articles.c.id), size - len(queued)
    rows = list(connection.execute(in_order.where(articles.c.id > mark).limit(room)))
    mark, room = rows[-1].id if rows else mark, room - len(rows)
    # The backlog's last batch may leave changes that have waited for it.
    is_last = room > 0 and after == up_to
    if room and after < up_to:
        older = in_order.where(articles.c.id.between(after + 1, up_to)).limit(room)
        rows += (found := connection.execute(older).all())
        after = found[-1].id if len(found) == room else up_to
    if queued:
        rows += connection.execute(query.where(articles.c.id.in_(queued.values())))
    elif is_last and not rows:
        return None
    reached = {"grouped_up_to": mark, "backlog_after": after, "backlog_up_to": up_to}
    texts = {row.id: row.body for row in rows}
    return Batch(texts, rows, progress.revision, reached, queued, is_last)


def write_batch(connection: Connection, batch: Batch, made: Mapping[int, bytes]) -> bool:
    """Must begin its transaction. False if another was quicker, or this is written already."""
    claim = reprint_progress.update().where(reprint_progress.c.revision == batch.revision)
    claim = claim.values(revision=batch.revision + 1, **batch.reached)
    if not connection.execute(claim).rowcount:
        return False
    stories = {}
    if batch.queued:
        stories = grouping.take_out(connection, set(batch.queued.values()))
        connection.execute(reprint_queue.delete().where(reprint_queue.c.id.in_(batch.queued)))
    marked = [*stories, *(row.id for row in batch.rows if row.original_url)]
    stories |= {row.id: _story(row, made[row.id]) for row in batch.rows if row.id in made}
    grouping.put_in(connection, stories, marked)
    return True


def _story(row: Any, packed: bytes) -> Story:
    site, is_timed = int(site_key(row.url)[:15], 16), "T" in (row.published_at or "")
    return Story(Sketch.unpacked(packed), site, row.sort_time, is_timed)
