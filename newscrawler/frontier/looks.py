"""When to look at a stored story again."""

import time

from newscrawler.core.entries import DAY, epoch
from newscrawler.core.models import Article
from newscrawler.errors import Failed
from newscrawler.storage.links import QueuedLink
from newscrawler.storage.rechecks import CALENDAR, HOUR, MOST_LOOKS, Watch

# Between the two looks that must agree that a story is gone.
A_DAY_APART = DAY - HOUR
_OLD = 7 * DAY
# A look serves for one that would be due so soon after it.
_TOO_CLOSE = HOUR / 2
# More looks for a story that is not whole, or is gone: after it was stored, or first missed.
_SOON, _AT_LAST = 3 * DAY - HOUR, 14 * DAY - HOUR


def first_look(
    article_id: str, queued: QueuedLink, article: Article, servers_time: float | None
) -> Watch:
    """By the servers' time, a story is recent even under a clock that is far ahead."""
    now = time.time()
    moment = article.published_at or queued.link.published_at or queued.link.modified_at
    is_recent = epoch(moment) > now - _OLD if moment else queued.is_recent
    if moment and servers_time:
        is_recent |= servers_time - _OLD < epoch(moment) < servers_time + DAY
    # An old page may be a cache's mistake, at a link that is new and has no row to bear it out.
    listed = queued.link.published_at or queued.link.modified_at
    if queued.fresh and not queued.link.title and not is_recent:
        is_recent = not listed or epoch(listed) > now - _OLD
    return Watch(article_id, queued, None, now if is_recent else None, stored_at=now, looked_at=now)


def count(watch: Watch, failure: Failed | None, requests: int) -> None:
    """A failed request for another story that its row names is a try of that one's link."""
    watch.looked_at, watch.has_new_row = time.time(), False
    is_awaited = watch.looked_at < (watch.awaited_since or 0) + _AT_LAST
    may_be_removal = failure and failure.is_missing and watch.looks < MOST_LOOKS
    if not (failure and is_awaited) or may_be_removal:
        watch.looks, watch.awaited_since = watch.looks + requests, None


def asks_for_parts(watch: Watch, parts: int, left: float, *, is_modified: bool) -> bool:
    """Whether a look that leaves the story so many requests goes on to its later pages and files.

    `is_modified` if the server has said so of the first page.
    """
    has_a_sign = is_modified or watch.has_new_row
    if watch.is_audited:
        return True
    if is_past_its_week(watch):
        return left > 0 and (has_a_sign or not watch.are_parts_checked)
    # The calendar's looks come first, and at its end the parts or a look to confirm a removal.
    needed = (_is_ahead(watch, CALENDAR[1]) + 1 + parts) * (1 + watch.bounces)
    return has_a_sign and parts <= left - watch.overdrawn - needed and not is_unfinished(watch)


def can_wait_an_hour(watch: Watch) -> bool:
    """Whether a change that this look finds could be confirmed so soon."""
    left = (MOST_LOOKS - watch.looks) // (1 + watch.bounces) - 1
    return left > (0 if is_past_its_week(watch) else 2) and not watch.unconfirmed


def is_past_its_week(watch: Watch) -> bool:
    """Or has none on the calendar."""
    return not _is_ahead(watch, CALENDAR[-1])


def _is_ahead(watch: Watch, after: float) -> bool:
    return bool(watch.first_at and watch.first_at + after > time.time() + _TOO_CLOSE)


def is_unfinished(watch: Watch) -> bool:
    is_incomplete = watch.is_from_feed or watch.missing_page or watch.is_left_open
    return bool(is_incomplete or watch.is_suspect or watch.awaits_sheet)


def is_back_unseen(watch: Watch) -> bool:
    """Of one that is due: its row has come back, and no look is left to see for itself."""
    return watch.is_unlisted and watch.looks >= MOST_LOOKS and not watch.awaited_since


def plan(
    watch: Watch,
    *,
    is_open: bool = False,
    is_removed: bool = False,
    is_contested: bool = False,
    has_waited: bool = False,
    has_missed_news: bool = False,
) -> None:
    """Set the time of the next look.

    `is_open` if the last one has settled nothing, and `has_waited` if the story had its first
    hour before it was stored. The last look is kept to confirm a removal, unless the story would
    otherwise stay unfinished, or unseen at the end of its week. `is_contested` if its text may be
    another link's story, and `has_missed_news` if its row has changed and the page has not come.
    """
    now, left = watch.looked_at, (MOST_LOOKS - watch.looks) // (1 + watch.bounces)
    needs_more = is_contested or is_unfinished(watch)
    start = watch.first_at or (watch.stored_at if needs_more else None)
    stages = [start + after for after in CALENDAR[has_waited:]] if start else []
    if is_removed and watch.missing_since:
        stages.append(watch.missing_since + _AT_LAST)
        stages += [] if watch.is_unlisted else [watch.missing_since + _SOON]
    elif needs_more:
        stages += [watch.stored_at + _SOON, watch.stored_at + _AT_LAST]
    if watch.strayed_at and not is_removed:
        stages += [watch.strayed_at + after for after in CALENDAR[1:]]
        needs_more = True
    ahead = sorted(at for at in stages if at > now + _TOO_CLOSE)
    week = start + CALENDAR[-1] if start and start + CALENDAR[-1] in ahead else None
    # That of a story which has left its list waits for its row to come back.
    is_last_kept = (is_removed and watch.is_unlisted) or not (
        watch.missing_since or is_open or needs_more or week
    )
    if watch.awaited_since:
        is_first_try = now < watch.awaited_since + CALENDAR[0]
        watch.due_at = now + (CALENDAR[0] if is_first_try else A_DAY_APART)
    elif left <= is_last_kept:
        watch.due_at = None
    elif week and (left == 2 or (left == 1 and not watch.missing_since)):
        watch.due_at = week
    elif has_missed_news:
        watch.due_at = now + CALENDAR[0]
    elif watch.missing_since and not is_removed:
        watch.due_at = now + A_DAY_APART
        if now < watch.missing_since + A_DAY_APART:
            watch.due_at = max(watch.missing_since + A_DAY_APART, now + CALENDAR[0])
    elif watch.unconfirmed:
        watch.due_at = now + CALENDAR[0]
    elif ahead:
        watch.due_at = ahead[-1] if left == 1 else ahead[0]
    else:
        # The last two are not both spent on one outage.
        pause = _OLD if is_removed else _SOON if left <= 2 else A_DAY_APART
        watch.due_at = now + pause if is_open else None
