"""What each seed's list last showed of a story, so that a changed row brings on a look at it."""

import re
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlalchemy import Connection, bindparam, func, select

from newscrawler.core.entries import DAY, Entry, epoch
from newscrawler.core.models import Link
from newscrawler.core.plain_text import width
from newscrawler.core.traits import titles_agree
from newscrawler.storage import memories, rechecks, stories
from newscrawler.storage.connection import batches
from newscrawler.storage.links import QueuedLink, queued_from_text
from newscrawler.storage.rechecks import CALENDAR, MOST_LOOKS, Watch
from newscrawler.storage.schema import links

# In place of a row's time, from a look that finds its story gone until a list shows it again.
_GONE = -1
_COUNTS = re.compile(r"[(\[（【][^()\[\]（）【】]{0,15}[)\]）】]\s*$")
# "3 hours ago" and "yesterday" are rough.
_ROUGH = DAY / 2
# `row_title` has the key of a row's headline below this, and that of a feed's text above it.
_TEXT = 2**32
_BREAK = re.compile(r"<(?:/?(?:p|div|li|h\d)|br)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")

_NOTE = links.update().where(
    links.c.seed_id == bindparam("seed"), links.c.url_id == bindparam("link")
)


def _shown(link: Link) -> tuple[int, float | None]:
    title = _COUNTS.sub("", link.title or "").strip()
    moment = link.modified_at or link.published_at
    return zlib.crc32(title.encode(errors="replace")), epoch(moment) if moment else None


def _text_key(link: Link) -> int:
    """0 if it has none. Short lines are left out, since they may be counters."""
    lines = (_TAG.sub("", block).strip() for block in _BREAK.split((link.html or "")[:50_000]))
    text = "".join(line for line in lines if width(line) > 60)
    return zlib.crc32(text.encode(errors="replace")) >> 1


def _as_noted(link: Link) -> tuple[int, float | None]:
    title, at = _shown(link)
    return _text_key(link) * _TEXT + title, at


def note(connection: Connection, queued_links: Sequence[QueuedLink]) -> None:
    _note(connection, [(q.seed_id, q.url_id, *_as_noted(q.link)) for q in queued_links])


def has_headline(connection: Connection, seed_id: str, url_id: str) -> bool | None:
    """Of the row that leads to this address. None if the seed has listed none."""
    one = links.c.seed_id == seed_id, links.c.url_id == url_id
    if not (row := connection.execute(select(links.c.lead, links.c.row_title).where(*one)).first()):
        return None
    if row.lead:
        return bool(queued_from_text(seed_id, row.lead).link.title)
    return bool((row.row_title or 0) % _TEXT)


def note_gone(connection: Connection, queued: QueuedLink) -> bool:
    """True if no list has shown it since it was last found gone."""
    one = links.c.seed_id == queued.seed_id, links.c.url_id == queued.url_id
    was_gone = connection.scalar(select(links.c.row_time).where(*one)) == _GONE
    connection.execute(links.update().where(*one).values(row_time=_GONE))
    return bool(was_gone)


def may_have_rolled_off(connection: Connection, watch: Watch, published: float) -> bool:
    """Whether newer stories would fill all that is read of its list."""
    seed_id = watch.queued.seed_id
    memory = memories.load_seed(connection, seed_id)
    room = len(memory.top) * (max(memory.depth, 1) if memory.has_pager else 1)
    is_newer = (links.c.row_time > published) | (links.c.appeared_at > watch.stored_at)
    query = select(func.count()).where(links.c.seed_id == seed_id, is_newer)
    return 0 < room <= connection.execute(query).scalar_one()


def _note(connection: Connection, rows: Sequence[tuple[str, str, int, float | None]]) -> None:
    if rows:
        names = ("seed", "link", "row_title", "row_time")
        connection.execute(_NOTE, [dict(zip(names, row, strict=True)) for row in rows])


def compare(connection: Connection, seed_id: str, entries: Sequence[Entry]) -> None:
    """Of entries whose links are done."""
    query = select(links.c.url_id, links.c.row_title, links.c.row_time)
    before = {
        row.url_id: row
        for batch in batches([entry.url_id for entry in entries])
        for row in connection.execute(
            query.where(links.c.seed_id == seed_id, links.c.url_id.in_(batch))
        )
    }
    relisted, retitled, redated, reworded, noted = [], [], [], [], []
    for entry in entries:
        old, (key, at) = before[entry.url_id], _as_noted(entry.link)
        (text, title), (old_text, old_title) = divmod(key, _TEXT), divmod(old.row_title or 0, _TEXT)
        slack = 0 if entry.link.modified_at else _ROUGH
        if old.row_title is not None and title and title != old_title:
            retitled.append(entry)
        elif old.row_time == _GONE:
            relisted.append(entry)
        elif at and old.row_time and at > old.row_time + slack:
            redated.append(entry)
        elif old_text and text and text != old_text:
            reworded.append(entry)
        elif old.row_title is not None and (old_text or not text):
            continue
        noted.append((seed_id, entry.url_id, key, at))
    _note(connection, noted)
    # Most of a list at once is a redesign, a new rule, or a sitemap that dates everything today.
    most = max(3, len(entries) // 2)
    changed = [it for some in (retitled, redated, reworded) if len(some) <= most for it in some]
    for some, look_for in ((changed, _look_for_change), (relisted, _look_for_return)):
        for entry in some:
            _reschedule(connection, seed_id, entry, look_for)


def _reschedule(
    connection: Connection,
    seed_id: str,
    entry: Entry,
    look_for: Callable[[Watch, Link], float | None],
) -> None:
    article_id = stories.stored_id(connection, entry.url_id)
    if not article_id or not (watch := rechecks.load(connection, [article_id]).get(article_id)):
        return
    if due_at := look_for(watch, entry.link):
        queued = replace(watch.queued, seed_id=seed_id, url_id=entry.url_id, link=entry.link)
        rechecks.save(connection, [replace(watch, queued=queued, due_at=due_at, has_new_row=True)])


def _look_for_change(watch: Watch, new: Link) -> float | None:
    """When a row that has changed gets its look, if it does."""
    old, now, left = watch.queued.link, time.time(), MOST_LOOKS - watch.looks
    is_retitled = _shown(old)[0] != _shown(new)[0]
    is_renamed = is_retitled and not titles_agree(old.title or "", new.title or "")
    days = [epoch(link.published_at) for link in (old, new) if link.published_at]
    is_later = len(days) == 2 and days[1] - days[0] > _ROUGH
    # A row that keeps its minute has only been given another headline.
    is_renamed &= not (len(days) == 2 and days[0] == days[1] and days[0] % DAY)
    # With its looks spent, only a row that has nothing left of it names another story.
    is_another = is_renamed or is_later if left > 0 else is_renamed and (is_later or len(days) < 2)
    if is_another:
        watch.awaited_since = now
    # The last two are for the end of its week, and to confirm a removal that is found then.
    week = watch.first_at + CALENDAR[-1] if watch.first_at else 0
    if left == 2 and now < week and not (is_another or watch.missing_since):
        return week
    if left > 1 or watch.is_unlisted:
        return now
    if not (is_another or (left > 0 and not watch.due_at and (is_retitled or watch.missing_since))):
        return None
    # Each false alarm makes the next one wait longer.
    due_at = watch.looked_at + _ROUGH * 4.0 ** (1 - left)
    return min(due_at, watch.due_at or due_at)


def _look_for_return(watch: Watch, _: Link) -> float | None:
    """A list shows a story that the last look found gone."""
    if watch.is_unlisted:
        return time.time()
    if watch.missing_since and watch.due_at and watch.looks == MOST_LOOKS - 1:
        # It may well come back, and the one look that is left has the last word.
        return max(watch.due_at, watch.missing_since + 7 * DAY)
    return None
