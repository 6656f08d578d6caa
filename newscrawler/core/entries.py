"""A list's links, with the identity and age by which a visit judges them."""

from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Literal

from newscrawler.core.models import Link, Moment

# Lists show rough times, often a bare day in an unknown zone.
DAY = 86400
# The sitemap protocol's limit. Any list may turn out to be a sitemap.
MAX_LIST_BYTES = 50 * 2**20


@dataclass(frozen=True, slots=True)
class Entry:
    url_id: str
    link: Link
    time: float | None

    def is_before(self, limit: float | None) -> bool:
        """Whether it is surely older than the limit."""
        return limit is not None and self.time is not None and self.time < limit - DAY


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


def epoch(moment: Moment) -> float:
    """For ordering only: a moment with no zone counts as UTC."""
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def since_epoch(since: date | None) -> float | None:
    return epoch(since) if since else None
