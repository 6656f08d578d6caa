"""The columns by which articles are sorted and filtered, worked out from their fields."""

from contextlib import suppress
from datetime import UTC, datetime, time
from functools import lru_cache

from sqlalchemy import Connection

from newscrawler.core.models import Moment, moment_from_iso
from newscrawler.core.seeds import Seed
from newscrawler.core.urls import url_id
from newscrawler.storage.connection import Row
from newscrawler.storage.schema import arrivals

# No article's `local_time` is further than this from its `sort_time`.
CLOCK_SLACK = 2 * 86400


def seconds(moment: datetime) -> int:
    """Since 1970. A time with no zone counts as UTC."""
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


@lru_cache(maxsize=4096)
def seed_key(seed_url: str) -> str:
    return url_id(seed_url)


@lru_cache(maxsize=4096)
def seed_id(seed_url: str | None, spider: str = "news") -> str:
    """A user's own spider may store records with no seed. They share an id that no seed has."""
    return Seed(seed_url, section=spider).id if seed_url else "f" * 32


def take_turn(connection: Connection) -> None:
    """Keep other writers of articles and listings waiting until this transaction ends.

    MySQL hands out ids on insertion, so a lower one could be committed after a higher one, and
    whoever reads on from the last id seen would miss it. SQLite has one writer at a time anyway.
    """
    if connection.dialect.name == "mysql":
        connection.execute(arrivals.update().values(turns=arrivals.c.turns + 1))


def published_utc(published_at: str | None) -> datetime | None:
    """None unless both the time of day and the zone are known."""
    with suppress(ValueError, TypeError, OverflowError):  # a user's pipeline may set anything
        published = moment_from_iso(published_at or None)
        if isinstance(published, datetime) and published.tzinfo:
            return published.astimezone(UTC)
    return None


def ordering_columns(record: Row) -> Row:
    published = moment_from_iso(record["published_at"] or None)
    sort_time, local_time = _times(published, seconds(datetime.fromisoformat(record["stored_at"])))
    utc = published_utc(record["published_at"])
    return {
        "published_utc": utc and utc.replace(tzinfo=None),
        "sort_time": sort_time,
        "local_time": local_time,
        "seed_key": seed_key(record["seed_url"]) if record["seed_url"] else None,
    }


def sort_times(published: Moment) -> tuple[int, int]:
    """The least and the greatest that an article has, unless it was dated days ahead."""
    if isinstance(published, datetime):
        return seconds(published), seconds(published)
    noon = seconds(datetime.combine(published, time(12)))
    return noon - 86400, noon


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
