"""What each seed's list last showed of a story, so that a changed row brings on a look at it."""

import re
import time
import zlib
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection, bindparam, select

from newscrawler.core.entries import DAY, Entry, epoch
from newscrawler.core.models import Link
from newscrawler.storage import rechecks, stories
from newscrawler.storage.connection import batches
from newscrawler.storage.links import QueuedLink
from newscrawler.storage.rechecks import Watch
from newscrawler.storage.schema import links

MOST_LOOKS = 5
# No row is like this one, so a removed story that is listed again gets a look.
_GONE = -1
_COUNTS = re.compile(r"[(\[（【][^()\[\]（）【】]{0,15}[)\]）】]\s*$")
# "3 hours ago" and "yesterday" are rough.
_ROUGH = DAY / 2

_NOTE = links.update().where(
    links.c.seed_id == bindparam("seed"), links.c.url_id == bindparam("link")
)


def _shown(link: Link) -> tuple[int, float | None]:
    title = _COUNTS.sub("", link.title or "").strip()
    moment = link.modified_at or link.published_at
    return zlib.crc32(title.encode(errors="replace")), epoch(moment) if moment else None


def note(connection: Connection, queued_links: Sequence[QueuedLink]) -> None:
    _note(connection, [(q.seed_id, q.url_id, *_shown(q.link)) for q in queued_links])


def note_gone(connection: Connection, queued: QueuedLink) -> None:
    _note(connection, [(queued.seed_id, queued.url_id, _GONE, None)])


def _note(connection: Connection, rows: Sequence[tuple[str, str, int, float | None]]) -> None:
    if rows:
        names = ("seed", "link", "row_title", "row_time")
        connection.execute(_NOTE, [dict(zip(names, row, strict=True)) for row in rows])


def compare(connection: Connection, seed_id: str, entries: Sequence[Entry]) -> int:
    """Of entries whose links are done. Returns how many stories have become due for a look."""
    query = select(links.c.url_id, links.c.row_title, links.c.row_time)
    before = {
        row.url_id: row
        for batch in batches([entry.url_id for entry in entries])
        for row in connection.execute(
            query.where(links.c.seed_id == seed_id, links.c.url_id.in_(batch))
        )
    }
    relisted, retitled, redated, noted = [], [], [], []
    for entry in entries:
        old, (title, at) = before[entry.url_id], _shown(entry.link)
        slack = 0 if entry.link.modified_at else _ROUGH
        if old.row_title == _GONE:
            relisted.append(entry)
        elif old.row_title not in (None, title) and title:
            retitled.append(entry)
        elif at and old.row_time and at > old.row_time + slack:
            redated.append(entry)
        elif old.row_title is not None:
            continue
        noted.append((seed_id, entry.url_id, title, at))
    _note(connection, noted)
    # Most of a list at once is a redesign, a new rule, or a sitemap that dates everything today.
    most = max(3, len(entries) // 2)
    changed = [entry for some in (retitled, redated) if len(some) <= most for entry in some]
    due = sum(_bring_forward(connection, seed_id, entry) for entry in changed)
    return due + sum(_bring_forward(connection, seed_id, entry, True) for entry in relisted)


def _bring_forward(
    connection: Connection, seed_id: str, entry: Entry, was_removed: bool = False
) -> bool:
    article_id = stories.stored_id(connection, entry.url_id)
    if not article_id or not (watch := rechecks.load(connection, [article_id]).get(article_id)):
        return False
    watch.is_still_listed |= was_removed
    if not (was_removed or _has_a_look_left(watch, entry)):
        return False
    queued = replace(watch.queued, seed_id=seed_id, url_id=entry.url_id, link=entry.link)
    rechecks.save(connection, [replace(watch, queued=queued, due_at=time.time())])
    return True


def _has_a_look_left(watch: Watch, entry: Entry) -> bool:
    """Past its five looks, only what may be a new story at the same address gets one."""
    old, new = watch.queued.link, entry.link
    days = [epoch(link.published_at) if link.published_at else 0 for link in (old, new)]
    may_be_new = _shown(old)[0] != _shown(new)[0] or days[1] - days[0] > _ROUGH
    return watch.looks < MOST_LOOKS or (may_be_new and time.time() - watch.looked_at > _ROUGH)
