"""A list's links, with the identity and age by which a visit judges them."""

import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, Literal, NamedTuple

from newscrawler.core.models import Link, Moment
from newscrawler.errors import Failed

# Lists show rough times, often a bare day in an unknown zone.
DAY = 86400
# The pause of what is done daily. Under a day, so that a run at the same hour finds it due.
DAILY = 22 * 3600
# The sitemap protocol's limit. Any list may turn out to be a sitemap.
MAX_LIST_BYTES = 50 * 2**20


class Entry(NamedTuple):
    url_id: str
    link: Link
    time: float | None

    def is_before(self, limit: float | None) -> bool:
        """Whether it is surely older than the limit."""
        return limit is not None and self.time is not None and self.time < limit - DAY

    def is_after(self, day: float | None) -> bool:
        """Whether it is surely newer than the day that begins at this time."""
        return day is not None and self.time is not None and self.time >= day + 2 * DAY

    def is_since(self, moment: float | None) -> bool:
        """Whether it is dated at the moment or later: by the day, if it has no hour."""
        if moment is None or self.time is None:
            return False
        return self.time >= moment - (60 if self.time % DAY else DAY)

    @property
    def age(self) -> tuple[float, int]:
        """Sorts the oldest first. Among undated entries, the number in the URL is all there is."""
        numbers = re.findall(r"\d{1,18}", self.link.url.split("/", 3)[-1])
        return self.time or 0, max(map(int, numbers), default=0)


@dataclass(slots=True)
class ListPage:
    url: str
    kind: Literal["page", "feed", "sitemap"]
    entries: list[Entry]
    next_page: str | None
    feeds: list[str]
    sitemaps: list[Entry]
    etag: str | None = None
    last_modified: str | None = None
    # What its site rule made of it: see `Listing`. `rule_id` changes whenever the rule does.
    rule_id: str | None = None
    landing: str | None = None
    list_url: str | None = None
    is_past_end: bool = False
    missed: list[str] = field(default_factory=list)
    # Where a feed with no next page may go on. It is asked for only when the feed has overflowed.
    older_page: str | None = None
    has_missed_pager: bool = False
    is_cut_off: bool = False
    # A temporary redirect led to it.
    is_detour: bool = False
    # It is the empty frame of a site that a script draws.
    is_shell: bool = False
    # If the browser drew it, a `Drawing` as JSON. If it could not, why.
    drawing: dict[str, Any] | None = None
    failure: Failed | None = None
    # Equal at the next visit if the list is the same, whatever else on its page has changed.
    fingerprint: str | None = None


def epoch(moment: Moment) -> float:
    """For ordering only: a moment with no zone counts as UTC."""
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day, tzinfo=UTC)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def since_epoch(since: date | None) -> float | None:
    return epoch(since) if since else None
