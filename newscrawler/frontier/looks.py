"""When to look at a stored story again."""

import time

from newscrawler.core.entries import DAY, epoch
from newscrawler.core.models import Article
from newscrawler.storage.links import QueuedLink
from newscrawler.storage.rechecks import CALENDAR, HOUR, Watch
from newscrawler.storage.rows import MOST_LOOKS

# Between the two looks that must agree that a story is gone.
A_DAY_APART = DAY - HOUR
_OLD = 7 * DAY
_MENDING = 14 * DAY


def first_look(article_id: str, queued: QueuedLink, article: Article) -> Watch:
    now = time.time()
    moment = article.published_at or queued.link.published_at or queued.link.modified_at
    is_recent = epoch(moment) > now - _OLD if moment else queued.fresh
    return Watch(article_id, queued, None, now if is_recent else None, stored_at=now, looked_at=now)


def plan(watch: Watch, *, is_settled: bool = True, is_removed: bool = False) -> None:
    """Set the time of the next look. `is_settled` unless the last one showed nothing."""
    now = watch.looked_at
    is_unfinished = watch.is_suspect or watch.is_from_feed or watch.missing_page
    if is_unfinished and now < watch.stored_at + _MENDING:
        # The story itself is still owed, so it is tried as often as a link that has failed.
        watch.due_at = now + CALENDAR[now - watch.stored_at > 3 * HOUR]
        return
    if is_removed and watch.is_still_listed and now < (watch.missing_since or 0) + _MENDING:
        watch.due_at = now + CALENDAR[1]  # as for any dead link that is still listed
        return
    stages = [watch.first_at + after for after in CALENDAR] if watch.first_at else []
    ahead = [at for at in stages if at > now + HOUR / 2]
    left = MOST_LOOKS - watch.looks
    if left == 1 and ahead:
        ahead = ahead[-1:]  # the last look is kept for the end of the week
    elif watch.missing_since and not is_removed:
        ahead = [max(watch.missing_since + A_DAY_APART, now + CALENDAR[0])]
    elif watch.unconfirmed:
        ahead = [now + CALENDAR[0]]
    elif not is_settled and not ahead:
        ahead = [now + CALENDAR[1]]
    elif is_removed and not ahead:
        ahead = [now + _OLD]
    watch.due_at = ahead[0] if ahead and left > 0 else None
