"""The columns by which articles are sorted and filtered, worked out from their fields."""

from datetime import UTC, datetime, time
from functools import lru_cache

from newscrawler.core.models import Moment, moment_from_iso
from newscrawler.core.urls import url_id
from newscrawler.storage.connection import Row

# No article's `local_time` is further than this from its `sort_time`.
CLOCK_SLACK = 2 * 86400


def seconds(moment: datetime) -> int:
    """Since 1970. A time with no zone counts as UTC."""
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


@lru_cache(maxsize=4096)
def seed_key(seed_url: str) -> str:
    return url_id(seed_url)


def ordering_columns(record: Row) -> Row:
    published = moment_from_iso(record["published_at"] or None)
    sort_time, local_time = _times(published, seconds(datetime.fromisoformat(record["stored_at"])))
    utc = None
    if isinstance(published, datetime) and published.tzinfo:
        utc = published.astimezone(UTC).replace(tzinfo=None)
    return {
        "published_utc": utc,
        "sort_time": sort_time,
        "local_time": local_time,
        "seed_key": seed_key(record["seed_url"]) if record["seed_url"] else None,
    }


def _times(published: Moment | None, stored: int) -> tuple[int, int]:
    if published is None:
        return stored, stored
    if isinstance(published, datetime):
        instant, clock = seconds(published), seconds(published.replace(tzinfo=None))
    else:
        clock = seconds(datetime.combine(published, time(12)))
        instant = min(clock, stored)
    # A date in the future would hold the top of every list until it came.
    return (stored, stored) if clock - stored > CLOCK_SLACK else (instant, clock)
