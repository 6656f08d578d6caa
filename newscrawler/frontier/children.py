"""Which of an index's sitemaps are worth reading, and in what order."""

import calendar
import re
import time
from collections.abc import Sequence
from urllib.parse import urlsplit

from newscrawler.core.entries import DAY, Entry
from newscrawler.frontier import gaps
from newscrawler.storage.memories import Floor, Source

# An index may list thousands. These bound the requests of one ordinary visit.
MAX_CHANGED = 20
LIKELIEST = 5
IN_TURN = 5
# Lastmods this close may only say in which order the files were written.
_ONE_WRITING = 600

_FILLER = {"sitemap", "sitemaps", "wp", "xml", "gz", "post", "posts", "index"}
_NOT_STORIES = {
    *("category", "categories", "tag", "tags", "taxonomy", "taxonomies", "format"),
    *("author", "authors", "user", "users", "page", "pages", "sections", "attachment"),
}
_NUMBERED_PAGE = re.compile(r"(?<!posts-)page[-_]?\d")
_PERIOD = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[-_/]|&m+=|&month=)?(0[1-9]|1[0-2])(?:\d\d)?(?!\d)")


def of_stories(sitemaps: Sequence[Entry]) -> list[Entry]:
    """Without those whose whole name says tags, authors or fixed pages, unless that is all."""
    return [entry for entry in sitemaps if _may_list_stories(entry.link.url)] or list(sitemaps)


def _may_list_stories(url: str) -> bool:
    name = urlsplit(url).path.rpartition("/")[2].lower()
    words = set(re.findall("[a-z]+", name)) - _FILLER
    return not words or not words <= _NOT_STORIES or bool(_NUMBERED_PAGE.search(name))


def newest_possible(source: Source) -> float | None:
    """When its last entry was published, at the latest, by its lastmod or a month in its name."""
    limits = [] if source.listed_at is None else [source.listed_at + DAY]
    parts = urlsplit(source.url)
    if period := _PERIOD.search(f"{parts.path}?{parts.query}"):
        limits.append(calendar.timegm((int(period[1]), int(period[2]), 1, 0, 0, 0)) + 32 * DAY)
    return min(limits, default=None)


def _newest_from(children: Sequence[Source]) -> float:
    """The time from which they count as the newest. 0 if none is dated."""
    times = filter(None, map(newest_possible, children))
    return max((each - _ONE_WRITING for each in times), default=0)


def likeliest_first(children: Sequence[Source]) -> list[Source]:
    last, tie = max((child.position for child in children), default=0), _newest_from(children)

    def rank(child: Source) -> tuple[bool, float, bool, int]:
        newest = newest_possible(child)
        for_news = "news" in urlsplit(child.url).path.rpartition("/")[2].lower()
        # Undated ones run from old to new on some sites and from new to old on others.
        from_an_end = min(child.position, last - child.position)
        return not (for_news and newest is None), -min(newest or 0, tie), not for_news, from_an_end

    return sorted(children, key=lambda child: (rank(child), child.position))


def to_poll(children: Sequence[Source], floor: Floor, backfilling: bool) -> list[Source]:
    """Those an ordinary visit asks for. An unchanged lastmod is not trusted: many are stale."""
    # One that has brought news under an old lastmod shows that others as old may too.
    belied = (newest_possible(child) for child in children if child.fruitful_at)
    # News must go somewhere, so the newest are never too old, as where all lastmods are frozen.
    oldest = min(filter(None, [floor.at, _newest_from(children), *belied])) if floor.at else None
    ranked = [
        child
        for child in likeliest_first(children)
        if child.read_at
        or not child.from_the_start
        or not (backfilling or (_is_before(child, oldest) and not _is_a_gap(child)))
    ]
    changed = [child for child in ranked if _has_changed(child) or _is_a_gap(child)][:MAX_CHANGED]
    fruitful = sorted(ranked, key=lambda child: -child.fruitful_at)[: LIKELIEST - 2]
    chosen = {child.url_id: child for child in (*changed, *fruitful, *ranked[:LIKELIEST])}
    rest = [child for child in ranked if child.url_id not in chosen]
    return [*chosen.values(), *sorted(rest, key=lambda child: child.read_at or 0)[:IN_TURN]]


def _is_a_gap(child: Source) -> bool:
    return time.time() - (child.unread_since or 0) < gaps.KEPT_SECONDS


def _is_before(child: Source, moment: float | None) -> bool:
    newest = newest_possible(child)
    return moment is not None and newest is not None and newest < moment


def _has_changed(child: Source) -> bool:
    if child.read_at is None:
        return not child.from_the_start or child.listed_at is not None
    return child.listed_at != child.read_listed_at
